// What a run must do on every real agent.
import assert from 'node:assert/strict';
import {
  ALL,
  bareFiles,
  featureList,
  GOAL,
  jobIn,
  processesOfRun,
  trailersOf,
  type Operation,
} from '../../support/calculator';
import { AFTER_COMMIT, ANY_CHANGE, killedAt, killPoints } from '../../support/kill';
import { eventually, repoWith, TestProject } from '../../support/project';
import { seeded } from '../../support/random';
import { jsonIn, untilHalted, untilRun } from '../../support/runs';
import { DRIVERS } from './drivers';
import { ScriptedModel } from './model';
import { agentEnvironment } from './rig';
import { LEFT_OFF, waywardModel } from './wayward';

const RUN_MS = 240_000;
/** Of 50 and 8, which no `verify` command tries. */
const RESULTS = { add: 58, sub: 42, mul: 400, div: 6, mod: 2 };
/** For a run that is interrupted. `mul` alone takes four sessions, with a failed set-up and a rollback. */
const SOME = seeded(1, ALL.length).numRuns < ALL.length ? (['mul'] as const) : ALL;
/** In this order, even the short story reaches them all. */
const KILLS: Parameters<typeof killPoints>[0] = [
  [/^appendFileSync .* agent: /, 1, 1],
  [ANY_CHANGE, 1, 60],
  [AFTER_COMMIT, 1, 1],
  [/^unlink .*ops\/mul\.sh/, 1, 1],
  [ANY_CHANGE, 1, 60],
];

/** Call it inside `describe`. */
export function runOn(engine: keyof typeof DRIVERS) {
  const model = new ScriptedModel();
  const driver = DRIVERS[engine];
  const start = ['run', 'start', '--engine', engine, ...(engine === 'claude' ? ['--allow', 'sh *'] : [])];
  let repo: TestProject;

  const baton = async (...args: string[]) => jsonIn(await repo.batonAsync(...args, '--json'));
  const firstRequestWith = (words: string) =>
    model.requests.find((request) => request.includes(words)) ?? assert.fail(`No request says: ${words}`);

  function prepare(features: readonly Operation[], files = {}) {
    repo = repoWith(files, 'my calculator');
    repo.env = agentEnvironment(model);
    model.direct(waywardModel(driver, features));
  }

  function assertFinished({ id, state, verified, branch, worktree, log }, features: readonly Operation[]) {
    assert.deepEqual([state, verified], ['done', features], repo.shell(`cat "${log}"`));
    assert.deepEqual(trailersOf(repo, branch), features);
    const built = new TestProject(worktree);
    assert.deepEqual(
      [...features.map((name) => built.shell(`sh calc.sh ${name} 50 8`)), built.git('status', '--porcelain')],
      [...features.map((name) => `${RESULTS[name]}\n`), ''],
    );
    assert.deepEqual(
      [repo.git('status', '--porcelain', '--ignored'), repo.git('rev-list', '--count', 'HEAD')],
      ['', '1'],
    );
    assert.deepEqual(processesOfRun(id), []);
  }

  before(() => model.start());
  afterEach(() => repo.batonAsync('run', 'stop'));
  after(() => model.stop());

  it('takes a goal to five verified features, whatever the model tries on the way', async () => {
    prepare(ALL);
    const ended = await baton(...start, '--goal', GOAL, '--foreground');
    assertFinished(ended, ALL);
    const jobs = new Map(
      model.requests.map(jobIn).map(({ number, role, feature }) => [number, role === 'coder' ? feature : role]),
    );
    assert.equal([...jobs.values()].join(' '), 'initializer initializer add add sub sub mul mul div div mod sub');
    for (const [words, feature] of Object.entries({
      'Attempt 1 of 3 failed.\\nFeature add': 'add',
      '“The calculator can mod”, was deleted': 'sub',
      'the code is back at the last green': 'mul',
      [`1. ${LEFT_OFF}`]: 'div',
      'does not verify on the code as it is now': 'sub',
    })) {
      assert.equal(jobIn(firstRequestWith(words)).feature, feature, words);
    }
    firstRequestWith('has a \\"verify\\" command that cannot fail');
    assert.match(
      repo.git('log', '--format=%s', ended.branch),
      /Repair: [^]*Begin division[^]*Go back to the last green code/,
    );
    assert.match(repo.shell(`cat "${ended.log}"`), /Feature mod was reset to failing[^]*Trying again in 2 s/);
    assert.match(new TestProject(ended.worktree).ok('snapshots'), /A failed attempt at feature mul/);
    assert.equal(ended.costUsd > 0, engine === 'claude');
  });

  it('ends the same when it is paused, told and resumed', async () => {
    prepare(SOME);
    await baton(...start, '--goal', GOAL);
    for (const sessions of SOME === ALL ? [3, 8] : [1, 2]) {
      await untilRun(repo, (record) => record.sessions >= sessions, RUN_MS);
      const paused = await baton('run', 'pause');
      assert.deepEqual([paused.state, processesOfRun(paused.id)], ['paused', []]);
      await baton('run', 'tell', `Direction after ${sessions}`);
      await baton('run', 'resume');
      const first = await eventually(() => firstRequestWith(`Direction after ${sessions}`), RUN_MS);
      assert.equal(jobIn(first).number, paused.sessions + 1);
    }
    assertFinished(await untilHalted(repo, RUN_MS), SOME);
  });

  it('ends the same when it is killed at seeded points', async () => {
    prepare(SOME);
    let kills = 0;
    for (const point of killPoints(KILLS, Math.max(KILLS.length, seeded(KILLS.length, 8).numRuns))) {
      const args = kills === 0 ? [...start, '--goal', GOAL] : ['run', 'resume'];
      if ((await killedAt(repo, point).start(...args, '--foreground').exit) !== null) break;
      kills++;
      assert.equal((await baton('run', 'status')).state, 'paused');
    }
    assertFinished(await baton('run', 'resume', '--foreground'), SOME);
    assert.ok(kills >= KILLS.length, `only ${kills} kills`);
  });

  it('hands off for a session that ignores the threshold', async () => {
    prepare(['add'], bareFiles(featureList(['add'])));
    model.direct((request) =>
      jobIn(request).number === 1
        ? { tokens: Math.round(driver.past * 1.35) + model.requests.length, call: driver.shell('sh -c "sleep 0.3"') }
        : { tokens: 20_000, text: 'I cannot.' },
    );
    const { branch, reason } = await baton(...start, '--max-sessions', '2', '--foreground');
    assert.match(reason, /limit of 2 sessions/);
    assert.match(repo.git('log', branch), /Baton handed off for a session that was cut short/);
    assert.equal(jobIn(firstRequestWith('The last session was cut short')).feature, 'add');
  });

  it('stops at once on a bad key', async () => {
    prepare(ALL, bareFiles());
    delete repo.env.CLAUDE_CODE_MAX_RETRIES;
    model.direct(() => ({ tokens: 0, error: 401 }));
    const { state, reason, sessions } = await baton(...start, '--foreground');
    assert.match(reason, /was refused: .*Fix its key, login or quota/);
    assert.deepEqual([state, sessions, model.requests.length <= 2], ['stopped', 1, true]);
  });

  it('times a silent agent out, and shows what the agent was denied', async () => {
    prepare(ALL, bareFiles());
    const forbidden = driver.shell(engine === 'claude' ? 'node -e 1' : 'touch .git');
    model.play({ tokens: 20_000, call: forbidden }, { tokens: 21_000, text: 'Denied.' }, { tokens: 0, hangs: true });
    const { id, denials, log } = await baton(...start, '--max-sessions', '2', '--max-silence', '8s', '--foreground');
    assert.match(denials.join(), engine === 'claude' ? /Bash node -e 1/ : /touch.*\.git.*Read-only file system/);
    assert.match(repo.shell(`cat "${log}"`), /silent for 8 s, and was ended/);
    assert.deepEqual(processesOfRun(id), []);
  });
}
