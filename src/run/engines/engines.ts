import { HEADLESS } from '../../adapters/registry';
import { BatonError } from '../../base/errors';
import { msg } from '../../base/message';
import type { EngineId } from '../../journal/run-records';
import { api } from './api/engine';
import type { Engine } from './engine';
import { runProgram } from './program';

export const ENGINES: readonly Engine[] = [
  ...HEADLESS.map((agent): Engine => ({
    ...agent,
    keepsConversation: false,
    runTurn: (turn) => runProgram(agent, turn),
  })),
  api,
];

export function engineOf(id: EngineId): Engine {
  const engine = ENGINES.find((known) => known.id === id);
  if (!engine) throw new BatonError('blocked', msg`This run uses the engine “${id}”, which needs a newer Baton.`);
  return engine;
}
