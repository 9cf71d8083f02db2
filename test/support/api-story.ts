// One task on the API engine, from a goal to three features: straight through, with a long wait, or killed on the way.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { ApiRun, bash, call, following, questionIn, write, type Script } from './api-run';
import { featureList, GOAL, OPERATIONS, projectFiles, trailersOf } from './calculator';
import { Service } from './model/service';
import { seeded } from './random';
import { scratchFolder, writeFiles } from './scratch';

export const FEATURES = ['add', 'sub', 'mul'] as const;
export const CASES = ['straight', 'waiting', 'killed'] as const;
const MANUAL = Array.from({ length: 150 }, (_, line) => `${line}. Each operation takes two whole numbers.\n`).join('');

/** An effect cannot be told from its repetition but by the ledger. It takes a while, so that kills land in it. */
const EFFECT = 'sleep 0.15; echo "$1" >> "$(dirname "$0")/ledger"; sleep 0.15\n';

function story(outside: string): Script {
  function* surely(answer) {
    while ((yield answer)[0].includes('outcome is unknown'));
  }
  /** Told that the outcome is unknown, it looks before it tries again. */
  function* effect(name: string, shell = 'sh') {
    while ((yield bash(`${shell} ${outside}/effect.sh ${name}`))[0].includes('outcome is unknown')) {
      let seen = 'outcome is unknown';
      while (seen.includes('outcome is unknown')) [seen] = yield bash(`sh -c 'cat ${outside}/ledger'`);
      if (seen.includes(name)) return;
    }
  }
  return function* ({ role, feature }) {
    yield call('read', { file_path: 'MANUAL.md' });
    if (role === 'initializer') {
      for (const [name, text] of Object.entries(projectFiles(featureList(FEATURES)))) yield* surely(write(name, text));
      return;
    }
    yield call('glob', { pattern: '**/*.sh' });
    yield* effect(`began-${feature}`);
    yield* surely(write(`ops/${feature}.sh`, `echo $(($1 ${OPERATIONS[feature][0]} $2))\n`));
    yield call('grep', { pattern: 'whole numbers' });
    // This one is outside `--allow`.
    if (feature === 'sub') yield* effect('published', 'bash');
    yield* effect(`ended-${feature}`);
  };
}

export async function playStory(how: (typeof CASES)[number], threads: boolean) {
  const outside = scratchFolder('outside');
  writeFiles(outside, { 'effect.sh': EFFECT, ledger: '' });
  const service = await new Service().start();
  const run = new ApiRun(service, { 'MANUAL.md': MANUAL });
  const model = following(story(outside));
  // A kill comes a seeded while after a seeded request, so that it lands alike on a slow machine.
  const points = fc.sample(fc.noBias(fc.tuple(fc.integer({ min: 2, max: 6 }), fc.nat(300))), seeded(7, 7));
  let [kills, sinceKill] = [0, 0];
  let due: Promise<unknown> | undefined;
  let pid: number | null = null;
  service.model = (request) => {
    const [requests, ms] = points[kills] ?? [Infinity, 0];
    const victim = pid;
    if (how === 'killed' && victim !== null && ++sinceKill >= requests) {
      due ??= sleep(ms).then(() => process.kill(kills % 2 === 0 ? victim : -victim, 'SIGKILL'));
    }
    return model(request);
  };
  try {
    let status = await run.start('--goal', GOAL, ...(threads ? ['--threads'] : []));
    while (status.pid !== null || due) {
      ({ pid } = status);
      if (due) {
        await due.catch(() => undefined);
        await run.until((killed) => killed.pid === null);
        [due, pid, sinceKill, kills] = [undefined, null, 0, kills + 1];
        status = await run.baton('run', 'resume');
        continue;
      }
      if (status.state === 'waiting-for-user') {
        if (how === 'waiting') service.now += 6 * 60_000;
        await run.baton('answer', questionIn(status), 'allow');
      }
      await sleep(100);
      status = await run.baton('run', 'status');
    }
    const ending = {
      state: status.state,
      sessions: status.sessions,
      trailers: trailersOf(run.repo, status.branch),
      code: run.repo.git('rev-parse', `${status.branch}:ops`),
      effects: readFileSync(path.join(outside, 'ledger'), 'utf8').trim().split('\n'),
    };
    return { ending, status, service, kills };
  } finally {
    await run.baton('run', 'stop');
    service.stop();
  }
}
