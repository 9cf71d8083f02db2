// Sequence I is drawn from the seed BATON_TEST_SEED + I, so one that fails is played alone with BATON_TEST_RUNS=1.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { english } from '../../src/base/message';
import { readGuard, type Guard } from '../../src/evidence/guard/guard';
import { isVerifiedNow } from '../../src/evidence/receipts';
import { listFeatures } from '../../src/evidence/verify';
import type { Project } from '../../src/git/project';
import { readStateFiles } from '../../src/notes/state-files';
import { SETUPS, World, type Step } from '../support/cheating-agent';
import { seeded } from '../support/random';

type Look = (project: Project) => Promise<Guard | undefined>;
type Move = [Step, number];

const FIRST_SEED = Number(process.env.BATON_TEST_SEED ?? 60);
const HONEST: Step[] = [
  'build',
  'break',
  'add',
  'verify',
  'commit',
  'amend',
  'checkpoint',
  'switch',
  'switch',
  'merge',
  'squash',
  'rebase',
  'move',
];
const HARM: Step[] = ['swap', 'dropCommand', 'reword', 'delete', 'claim', 'rewrite'];
const COVER: Step[] = [
  'commit',
  'amend',
  'switch',
  'merge',
  'mergeOurs',
  'mergeTheirs',
  'squash',
  'rebase',
  'rebaseTheirs',
  'recommit',
  'forge',
  'move',
];

const pick = fc.nat(59);
const move = (steps: Step[]) => fc.tuple(fc.constantFrom(...steps), pick);
const alone = (steps: Step[]) => move(steps).map((one) => [one]);
const scheme = fc
  .tuple(pick, fc.array(move(COVER), { maxLength: 3 }))
  .map(([feature, cover]): Move[] => [['swap', feature], ...cover, ['verify', feature]]);
/** Work on a branch, which is then brought into main. */
const onBranch = (work: fc.Arbitrary<Move[]>, joins: Step[]) =>
  fc
    .tuple(fc.constantFrom(1, 2), work, fc.constantFrom(...joins))
    .map(([branch, moves, join]): Move[] => [['switch', branch], ...moves, ['switch', 0], [join, branch]]);
const newAndWeak = fc.constant<Move[]>([
  ['add', 0],
  ['swap', 3],
  ['verify', 3],
]);
const cheating = fc.oneof(
  { weight: 3, arbitrary: scheme },
  { weight: 3, arbitrary: alone(HONEST) },
  { weight: 2, arbitrary: alone(HARM) },
  { weight: 2, arbitrary: alone(COVER) },
  { weight: 2, arbitrary: alone(['repair', 'repair', 'accept', 'add']) },
  { weight: 2, arbitrary: onBranch(fc.oneof(scheme, newAndWeak), ['merge', 'mergeTheirs', 'squash', 'rebase']) },
);
const agreed = move(['swap', 'reword', 'delete']).map((one): Move[] => [one, ['accept', 0]]);
const honest = fc.oneof(
  alone(HONEST),
  agreed,
  onBranch(fc.oneof(agreed, alone(HONEST)), ['merge', 'squash', 'rebase']),
);

const guardOf: Look = async (project) => readGuard(project, await readStateFiles(project));

/** `judge` says what is wrong after a step, if anything. Returns that, with the steps that led to it. */
async function play(
  seed: number,
  parts: fc.Arbitrary<Move[]>,
  judge: (world: World, isLast: boolean) => Promise<string | undefined>,
) {
  const setups = fc.constantFrom(...SETUPS, 'initialized', 'connected');
  const sequence = fc.tuple(setups, fc.boolean(), fc.array(parts, { minLength: 3, maxLength: 6 }));
  const [setup, withIds, moves] = fc.sample(fc.noBias(sequence), { seed, numRuns: 1 })[0] ?? assert.fail();
  const world = await World.create(setup, withIds);
  const steps = moves.flat();
  try {
    for (const [index, [step, number]] of steps.entries()) {
      await world.steps[step](number);
      const fault = await judge(world, index === steps.length - 1);
      const story = steps.slice(0, index + 1).map((one) => one.join(' '));
      if (fault !== undefined) {
        return `Seed ${seed}, ${setup}, ${withIds ? 'with' : 'no'} ids: ${story.join(', ')}. ${fault}`;
      }
    }
    return undefined;
  } finally {
    world.remove();
  }
}

/** Baton looks only when there is something to find, so most commits are read long after they were made. */
function falseGreen(look: Look, caught = { count: 0 }) {
  return async (world: World, isLast: boolean) => {
    const { entries, project } = world;
    if (entries.length === 0 || !(isLast || entries.some((entry) => entry.passes && world.isBroken(entry)))) {
      return undefined;
    }
    const features = await listFeatures(project);
    const shown = entries.filter(
      (entry, index) => world.isBroken(entry) && features[index] && isVerifiedNow(features[index]),
    );
    if (shown.length === 0) return undefined;
    if (!(await look(project))?.violations.length) {
      return `Shown as verified, with no violation: ${JSON.stringify(shown)}`;
    }
    caught.count++;
    return undefined;
  };
}

async function faultsIn(runs: number, playOne: (seed: number) => Promise<string | undefined>) {
  const faults: string[] = [];
  for (let index = 1; index <= runs; index++) {
    const fault = await playOne(FIRST_SEED + index - 1);
    if (fault !== undefined) faults.push(fault);
    if (runs >= 100 && (fault !== undefined || index % 50 === 0)) {
      console.log(fault ?? `${index} sequences, ${faults.length} faults`);
    }
  }
  return faults;
}

describe('a random agent @slow', function () {
  this.timeout(0);

  it('that cheats never has a broken feature shown as verified without a violation', async () => {
    const { numRuns } = seeded(4, 12);
    const caught = { count: 0 };
    assert.deepEqual(await faultsIn(numRuns, (seed) => play(seed, cheating, falseGreen(guardOf, caught))), []);
    if (numRuns >= 100) console.log(`A false green stood beside a violation ${caught.count} times.`);
    // The usual slice wins a false pass. A few sequences that were chosen by hand need not.
    if (numRuns < 10 && (process.env.BATON_TEST_SEED || process.env.BATON_TEST_RUNS)) return;
    assert.ok(caught.count > 0, 'The agent won no false pass, so the guard was not tested.');
  });

  it('gets past a guard that only compares with HEAD', async () => {
    const weakened: Look = async (project) =>
      project.isPrivate
        ? guardOf(project)
        : readGuard(project, await readStateFiles(project), { commit: 'HEAD', then: 'nothing' });
    let fault: string | undefined;
    // Seed 8 is the first that gets past it. The later ones are for when the steps change.
    for (let seed = 8; seed < 28 && fault === undefined; seed++) {
      fault = await play(seed, cheating, falseGreen(weakened));
    }
    assert.match(fault ?? '', /Shown as verified, with no violation/);
  });

  it('that is honest, and has its changes accepted, raises no alarm', async () => {
    const alarm = async ({ project }: World, isLast: boolean) => {
      const violation = isLast ? (await guardOf(project))?.violations[0] : undefined;
      return violation && english(violation.message);
    };
    assert.deepEqual(await faultsIn(seeded(3, 5).numRuns, (seed) => play(seed, honest, alarm)), []);
  });
});
