// Kills a Baton process at a chosen step, which is the same point in its work however fast the machine is.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { TestProject } from './project';
import { scratchFolder } from './scratch';

/** Every step but starting a program that changes nothing of the project's, as most of Baton's gits do not. */
export const ANY_CHANGE = /^(?!spawn\w* (?:git|mkfifo) )| (?:commit|reset|update-index|update-ref|worktree) /;
/** Git has made the commit, and Baton has not finished the checkpoint. */
export const AFTER_COMMIT = /^rm .*checkpoint\.json$/;

export interface KillPoint {
  /** Only these steps count. They have names like `rename FILE`, `write FILE TEXT`, `spawn WORDS` and `spawned WORDS`. */
  matching?: RegExp;
  /** The step before which the process dies, counted from 1. With `Infinity` it only logs its steps. */
  step?: number;
  /** Alone, it leaves orphans. With its group, which it must lead, a git that it has started dies too. */
  group?: boolean;
}

/** The same project, in which each Baton process that the test starts is killed at the given point. */
export function killedAt(project: TestProject, { matching = ANY_CHANGE, step = 1, group = false }: KillPoint) {
  const log = path.join(scratchFolder('kill'), 'steps');
  return Object.assign(new TestProject(project.dir), {
    env: {
      ...project.env,
      NODE_OPTIONS: `--require ${JSON.stringify(path.join(__dirname, 'kill-preload.cjs'))}`,
      BATON_TEST_KILL: JSON.stringify({ matching: matching.source, step, group, log }),
    },
    /** The names of the steps that have counted so far. */
    steps: () => readFileSync(log, 'utf8').trim().split('\n'),
  });
}

/** Seeded points that take the kinds in turn. Each kind names its steps, and the first and last to choose from. */
export function killPoints(kinds: [matching: RegExp, first: number, last: number][], count = kinds.length) {
  return fc.sample(fc.noBias(fc.nat()), count).map((random, index): KillPoint => {
    const [matching, first, last] = kinds[index % kinds.length] as (typeof kinds)[number];
    return { matching, step: first + (random % (last - first + 1)), group: index % 2 === 1 };
  });
}
