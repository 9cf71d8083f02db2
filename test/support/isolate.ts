// Runs before any test: replaces this process's environment with a scratch one.
import fc from 'fast-check';
import { seeded } from './random';
import { enterScratchEnvironment } from './scratch';
import { restartClock } from './transcripts';

enterScratchEnvironment();

fc.configureGlobal({
  seed: Number(process.env.BATON_TEST_SEED ?? 60),
  ...seeded(50, 200),
});

export const mochaHooks = { beforeEach: restartClock };
