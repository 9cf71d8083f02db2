// `npm run replay`: replays real histories and asks, at each handoff, whether Baton shows what had just been written.
// No labels are needed: the commit that changed the notes says which lines are new.
import path from 'node:path';
import { Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { messageOf } from '../src/base/errors';
import { clip } from '../src/base/text';
import { CLI } from '../test/support/project';
import { replay, type Handoff, type History } from './replay/history';

/** A text holds what was written if it holds this share of the lines. */
const ENOUGH = 0.8;

/** npm runs a script in the package's folder, wherever the user is. */
function resolve(file: string) {
  return path.resolve(process.env.INIT_CWD ?? '', file);
}

function parseHistory(value: string, earlier: History[] = []) {
  const [, gitDir, notes] = /^(.+):([^:]+)$/.exec(value) ?? [];
  if (!gitDir || !notes) throw new InvalidArgumentError('Expected GIT_DIR:NOTES_PATH.');
  return [...earlier, { gitDir: resolve(gitDir), notes: path.posix.normalize(notes) }];
}

function parseCount(value: string) {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(value);
}

function percent(share: number) {
  return `${Math.round(share * 100)}%`;
}

function tally(results: boolean[]) {
  const right = results.filter(Boolean).length;
  return `${right} of ${results.length}${results.length > 0 ? ` (${percent(right / results.length)})` : ''}`;
}

function printFigures(title: string, handoffs: Handoff[]) {
  const held = handoffs.flatMap(({ held }) => held ?? []);
  const steps = handoffs.flatMap(({ step }) => step ?? []);
  const holding = (text: 'brief' | 'baseline') => tally(held.map((share) => share[text] >= ENOUGH));
  console.log(title);
  console.log(`  The notes are found: ${tally(handoffs.map(({ isFound }) => isFound))}`);
  console.log(`  The brief holds what was just written: ${holding('brief')}; shell baseline: ${holding('baseline')}`);
  console.log(`  The step just written comes first: ${tally(steps.map(({ isFirst }) => isFirst))}`);
}

function printMisses({ commit, isFound, step, held }: Handoff) {
  const print = (miss: string) => console.log(`    ${commit} ${miss}`);
  if (!isFound) print('notes not found');
  if (step && !step.isFirst) print(`wrote "${clip(step.written, 80)}", shown "${clip(step.shown, 80)}"`);
  if (held && held.brief < ENOUGH) print(`brief holds ${percent(held.brief)}, baseline ${percent(held.baseline)}`);
}

const program = new Command('npm run replay --')
  .argument('<GIT_DIR:NOTES_PATH...>', 'a repository, and the path of its notes', parseHistory)
  .option('--samples <N>', 'handoffs to measure in each history', parseCount, 8)
  .option('--cli <FILE>', 'the build to measure', resolve, CLI)
  .option('--verbose', 'list each miss')
  .action((histories, { samples, cli, verbose }) => {
    const all = histories.flatMap((history) => {
      const handoffs = replay(cli, history, samples);
      printFigures(`${history.gitDir}:${history.notes}`, handoffs);
      if (verbose) handoffs.forEach(printMisses);
      return handoffs;
    });
    printFigures('All', all);
    const found = all.filter(({ isFound }) => isFound);
    if (found.length < all.length) printFigures('Where the notes are found', found);
  });

try {
  program.parse();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
