// `npm run bench`. Name benchmarks to run only those: `npm run bench -- hook`. docs/performance.md has the figures.
import { provideEditor } from '../test/support/editor/provide';
import { enterScratchEnvironment } from '../test/support/scratch';
import { benchActivation, benchMemory, benchPackage } from './bench/activation';
import { benchContext, benchMeter } from './bench/context';
import { benchHistory } from './bench/history';
import { benchHook } from './bench/hook';
import { benchJournal } from './bench/journal';
import { installPeers } from './bench/peers';
import { benchScale } from './bench/scale';
import { benchSnapshot } from './bench/snapshot';
import { benchUploads } from './bench/uploads';
import { benchWorktrees } from './bench/worktrees';

async function main(chosen: string[]) {
  const peers = installPeers();
  const editor = await provideEditor();
  enterScratchEnvironment();
  const benchmarks = {
    context: () => benchContext(peers),
    hook: benchHook,
    meter: () => benchMeter(peers),
    snapshot: benchSnapshot,
    scale: benchScale,
    history: benchHistory,
    activation: () => benchActivation(editor),
    memory: () => benchMemory(editor),
    package: benchPackage,
    journal: benchJournal,
    worktrees: benchWorktrees,
    uploads: benchUploads,
  };
  const unknown = chosen.find((name) => !(name in benchmarks));
  if (unknown) throw new Error(`There is no benchmark "${unknown}". There are ${Object.keys(benchmarks).join(', ')}.`);
  for (const [name, bench] of Object.entries(benchmarks)) {
    if (chosen.length === 0 || chosen.includes(name)) await bench();
  }
}

void main(process.argv.slice(2));
