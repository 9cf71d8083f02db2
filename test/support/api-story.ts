// One task on the API engine, from a goal to its features: straight through, with a long wait, or killed on the way.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiRun, bash, call, following, questionIn, START, write, type Script } from './api-run';
import { featureList, GOAL, OPERATIONS, projectFiles, trailersOf, type Operation } from './calculator';
import { AFTER_COMMIT, ANY_CHANGE, killedAt, killPoints } from './kill';
import { Service } from './model/service';
import { seeded } from './random';
import { recordedRun } from './runs';
import { scratchFolder, writeFiles } from './scratch';

export const CASES = ['straight', 'waiting', 'killed'] as const;
const MANUAL = Array.from({ length: 150 }, (_, line) => `${line}. Each operation takes two whole numbers.\n`).join('');

/** Only the ledger tells an effect from its repetition. */
const EFFECT = 'echo "$1" >> "$(dirname "$0")/ledger"\n';

/** In this order, even a story of one feature reaches them all. */
export const KILLS: Parameters<typeof killPoints>[0] = [
  [/^write .*"type":"reply"/, 1, 4],
  [/^write .*"type":"result"/, 2, 4],
  [ANY_CHANGE, 1, 80],
  [/^spawn .*effect\.sh/, 1, 1],
  [/^spawned .*effect\.sh/, 1, 2],
  [AFTER_COMMIT, 1, 1],
  [ANY_CHANGE, 1, 30],
];

function story(outside: string, features: readonly Operation[]): Script {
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
      for (const [name, text] of Object.entries(projectFiles(featureList(features)))) yield* surely(write(name, text));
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

export async function playStory(
  how: (typeof CASES)[number],
  threads: boolean,
  features: readonly Operation[] = ['add', 'sub', 'mul'],
) {
  const outside = scratchFolder('outside');
  writeFiles(outside, { 'effect.sh': EFFECT, ledger: '' });
  const service = await new Service().start();
  service.model = following(story(outside, features));
  const { repo } = new ApiRun(service, { 'MANUAL.md': MANUAL });
  const points = how === 'killed' ? killPoints(KILLS, KILLS.length * seeded(1, 2).numRuns) : [];
  const answered = new Set(['']);

  /** Allows whatever the runner asks. Its exit code is null if it was killed. */
  async function attend({ exit }: { exit: Promise<unknown> }) {
    while ((await Promise.race([exit, sleep(50, 'running')])) === 'running') {
      const question = questionIn(recordedRun(repo));
      if (answered.has(question)) continue;
      answered.add(question);
      if (how === 'waiting') service.now += 6 * 60_000;
      repo.ok('answer', question, 'allow');
    }
    return exit;
  }

  try {
    let kills = 0;
    for (; ; kills++) {
      const args = kills > 0 ? ['run', 'resume'] : [...START, '--goal', GOAL, ...(threads ? ['--threads'] : [])];
      const point = points[kills];
      if ((await attend((point ? killedAt(repo, point) : repo).start(...args, '--foreground'))) !== null) break;
    }
    const status = repo.json('run', 'status');
    const programs = repo.filesIn(status.branch).filter((name) => name.startsWith('ops/'));
    const ending = {
      state: status.state,
      sessions: status.sessions,
      trailers: trailersOf(repo, status.branch),
      code: Object.fromEntries(programs.map((name) => [name, repo.git('show', `${status.branch}:${name}`)])),
      effects: readFileSync(path.join(outside, 'ledger'), 'utf8').trim().split('\n'),
    };
    return { ending, status, service, kills };
  } finally {
    repo.baton('run', 'stop');
    service.stop();
  }
}
