// Times cases that take turns, and prints the ratio of each one's median to the first one's.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { median } from '../../src/base/aggregate';
import type { TestProject } from '../../test/support/project';

/** Returns what it prints. */
export function run({ dir, env }: Pick<TestProject, 'dir' | 'env'>, program: string, args: string[], input = '') {
  const options = { cwd: dir, env, input, encoding: 'utf8', maxBuffer: 2 ** 28 } as const;
  const { status, stdout, stderr } = spawnSync(program, args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** `prepare` runs before each case, off the clock. */
export async function compare(
  title: string,
  rounds: number,
  cases: Record<string, () => unknown>,
  prepare?: (name: string) => unknown,
) {
  const times = new Map(Object.keys(cases).map((name) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    // A case is slower after a heavy one, which has emptied the processor's caches. So the order alternates.
    for (const [name, work] of round % 2 === 0 ? Object.entries(cases) : Object.entries(cases).reverse()) {
      await prepare?.(name);
      const started = performance.now();
      await work();
      times.get(name)?.push(performance.now() - started);
    }
  }
  printRatios(title, times);
}

export function printRatios(title: string, times: Map<string, number[]>) {
  const medians = [...times].map(([name, all]) => ({ name, ms: median(all) ?? NaN }));
  console.log(`\n${title}`);
  for (const { name, ms } of medians) {
    const ratio = ms / (medians[0]?.ms ?? NaN);
    console.log(`${ratio.toPrecision(3).padStart(7)}  ${ms.toFixed(1).padStart(7)} ms  ${name}`);
  }
}
