import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { ALL, featureList, GOAL, jobIn, processesOfRun, projectFiles, trailersOf } from '../support/calculator';
import { eventually, repoWith, TestProject } from '../support/project';
import { seeded } from '../support/random';
import { DRIVERS } from './support/drivers';
import { ScriptedModel } from './support/model';
import { agentEnvironment } from './support/rig';
import { LEFT_OFF, waywardModel } from './support/wayward';

const RUN_MS = 240_000;

for (const engine of ['claude', 'codex'] as const) {
  describe(`a run on the real ${engine}`, () => {
    const model = new ScriptedModel();
    const driver = DRIVERS[engine];
    const start = ['run', 'start', '--engine', engine, ...(engine === 'claude' ? ['--allow', 'sh *'] : [])];
    let repo: TestProject;

    const baton = async (...args: string[]) => JSON.parse((await repo.run(...args, '--json')).stdout);
    const status = () => baton('run', 'status');
    const untilHalted = () =>
      eventually(async () => ((await status()).pid === null ? status() : assert.fail()), RUN_MS, 1000);
    const firstRequestWith = (words: string) =>
      model.requests.find((request) => request.includes(words)) ?? assert.fail(`No request says: ${words}`);

    function prepare(files = {}) {
      repo = repoWith(files, 'my calculator');
      repo.env = agentEnvironment(model);
      model.direct(waywardModel(driver));
    }

    function assertFinished({ id, state, verified, branch, worktree, log }) {
      assert.deepEqual([state, verified], ['done', ALL], repo.shell(`cat "${log}"`));
      assert.deepEqual(trailersOf(repo, branch), ALL);
      const built = new TestProject(worktree);
      assert.deepEqual([built.shell('sh calc.sh sub 50 8'), built.git('status', '--porcelain')], ['42\n', '']);
      assert.deepEqual(
        [repo.git('status', '--porcelain', '--ignored'), repo.git('rev-list', '--count', 'HEAD')],
        ['', '1'],
      );
      assert.deepEqual(processesOfRun(id), []);
    }

    before(() => model.start());
    afterEach(() => repo.run('run', 'stop'));
    after(() => model.stop());

    it('takes a goal to five verified features, whatever the model tries on the way', async () => {
      prepare();
      const ended = await baton(...start, '--goal', GOAL, '--foreground');
      assertFinished(ended);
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
        /Mend: [^]*Begin division[^]*Go back to the last green code/,
      );
      assert.match(repo.shell(`cat "${ended.log}"`), /Feature mod is set back[^]*Trying again in 2 s/);
      assert.match(new TestProject(ended.worktree).ok('snapshots'), /A failed attempt at feature mul/);
      assert.equal(ended.costUsd > 0, engine === 'claude');
    });

    it('ends the same when it is paused, told and resumed', async () => {
      prepare();
      await baton(...start, '--goal', GOAL);
      for (const sessions of [3, 8]) {
        await eventually(async () => assert.ok((await status()).sessions >= sessions), RUN_MS, 500);
        const paused = await baton('run', 'pause');
        assert.deepEqual([paused.state, processesOfRun(paused.id)], ['paused', []]);
        await baton('run', 'tell', `Direction after ${sessions}`);
        await baton('run', 'resume');
        const first = await eventually(() => firstRequestWith(`Direction after ${sessions}`), RUN_MS);
        assert.equal(jobIn(first).number, paused.sessions + 1);
      }
      assertFinished(await untilHalted());
    });

    it('ends the same when it is killed at random points', async () => {
      prepare();
      let { pid } = await baton(...start, '--goal', GOAL);
      let kills = 0;
      for (const ms of fc.sample(fc.noBias(fc.integer({ min: 200, max: 7000 })), seeded(8, 8))) {
        await sleep(ms);
        if (pid === null || (await status()).pid === null) break;
        // Alone, it leaves orphans. With its group, a git that it has started dies too.
        process.kill(kills++ % 2 === 0 ? pid : -pid, 'SIGKILL');
        await eventually(async () => assert.equal((await status()).state, 'paused'));
        ({ pid } = await baton('run', 'resume'));
      }
      assertFinished(await untilHalted());
      assert.ok(kills >= 4, `only ${kills} kills`);
    });

    it('hands off for a session that ignores the threshold', async () => {
      prepare(projectFiles(featureList(['add'])));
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
      prepare(projectFiles());
      delete repo.env.CLAUDE_CODE_MAX_RETRIES;
      model.direct(() => ({ tokens: 0, error: 401 }));
      const { state, reason, sessions } = await baton(...start, '--foreground');
      assert.match(reason, /was refused: .*Mend its key or login/);
      assert.deepEqual([state, sessions, model.requests.length <= 2], ['stopped', 1, true]);
    });

    it('times a silent agent out, and shows what the agent was denied', async () => {
      prepare(projectFiles());
      const forbidden = driver.shell(engine === 'claude' ? 'node -e 1' : 'touch .git');
      model.play({ tokens: 20_000, call: forbidden }, { tokens: 21_000, text: 'Denied.' }, { tokens: 0, hangs: true });
      const { id, denials, log } = await baton(...start, '--max-sessions', '2', '--max-silence', '8s', '--foreground');
      assert.match(denials.join(), engine === 'claude' ? /Bash node -e 1/ : /touch.*\.git.*Read-only file system/);
      assert.match(repo.shell(`cat "${log}"`), /silent for 8 s, and was ended/);
      assert.deepEqual(processesOfRun(id), []);
    });
  });
}
