// How a run waits, stops and is steered. That does not depend on the agent, and is shown with the real Claude Code.
import assert from 'node:assert/strict';
import path from 'node:path';
import { build, processesOfRun, trailersOf } from '../support/calculator';
import { eventually, TestProject } from '../support/project';
import { untilRun } from '../support/runs';
import { scratchFolder, writeFiles } from '../support/scratch';
import type { Reply } from './support/model';
import { say, shell, START, tool, useScriptedRun } from './support/scripted-run';

describe('the control of a run', () => {
  const { model, prepare } = useScriptedRun();

  it('sets a feature aside after three attempts, goes on with others, and takes it up once the user has answered', async () => {
    const wrong = () => [shell(build('sub', '*'))];
    const { repo, jobs, prompts, baton } = prepare(['sub', 'add'], { 1: wrong(), 2: wrong(), 3: wrong() });
    const { status, stdout } = await repo.run(...START, '--foreground');
    assert.match(
      stdout,
      /Baton will run init\.sh, the check and the tests that the agent writes, with your rights[^]*Limits: 100 sessions, 8 h/,
    );
    assert.match(stdout, /waiting for user[^]*Verified, 1 of 2:\n- add[^]*Set aside:\n- sub: .*3 attempts failed/);
    const { worktree } = await baton('run', 'status');
    assert.deepEqual(
      [status, jobs, new TestProject(worktree).has('ops/sub.sh')],
      [3, ['sub', 'sub', 'sub', 'add'], false],
    );

    const { state, questions } = await baton('status');
    assert.deepEqual([state, questions.length], ['waiting-for-user', 1]);
    await baton('answer', questions[0].id, 'Use a minus sign');
    const ended = await baton('run', 'resume', '--foreground');
    assert.match(prompts[4] ?? '', /The user says: \\"Use a minus sign/);
    assert.deepEqual([ended.state, trailersOf(repo, ended.branch)], ['done', ['add', 'sub']]);
  });

  it('shows the user what the agent asks and delivers, and merges with the receipts', async () => {
    const { jobs, baton, run } = prepare(['sub', 'add'], {
      1: [tool('block', { text: 'No spec for subtraction' })],
      2: [shell(build('add')), tool('deliver', { path: 'ops/add.sh', title: 'Addition' })],
    });
    const { deliverables, setAside } = await run();
    assert.deepEqual(
      [jobs, deliverables[0].title, setAside[0].reason],
      [['sub', 'add'], 'Addition', 'The agent waits for this: No spec for subtraction'],
    );
    assert.equal((await baton('status')).blocks.length, 1);
    await baton('run', 'merge');
    assert.deepEqual(
      (await baton('status')).features.items.map(({ evidence }) => evidence),
      ['none', 'current'],
    );
  });

  it('stops when sessions change nothing, whatever they say', async () => {
    const { run } = prepare(['add', 'sub', 'mul']);
    model.direct(() => say('All done. Every feature passes.'));
    const { state, reason, sessions } = await run();
    assert.deepEqual([state, reason, sessions], ['stopped', 'No progress: 7 sessions in a row changed no code.', 7]);
  });

  it('stops at its limits on cost and time, and goes on under higher ones', async () => {
    const second: Reply[] = [{ tokens: 0, hangs: true }];
    const { baton, run } = prepare(['add', 'sub'], { 2: second });
    assert.match((await run('--max-cost', '0.01')).reason, /cost limit of \$0\.01/);
    const { id, reason } = await baton('run', 'resume', '--foreground', '--max-cost', '50', '--max-time', '12s');
    assert.deepEqual([/time limit of 12 s/.test(reason), processesOfRun(id)], [true, []]);
    // On a slow machine the limit comes before that reply is asked for.
    second.length = 0;
    assert.equal((await baton('run', 'resume', '--foreground', '--max-time', '1h')).state, 'done');
  });

  it('shows a rate limit as waiting', async () => {
    const { repo, baton } = prepare(['add']);
    model.direct(() => ({ tokens: 0, error: 429 }));
    await baton(...START);
    await untilRun(repo, ({ reason }) => /Trying again in 4 s/.test(reason));
    assert.deepEqual(
      [(await baton('status')).state, (await baton('run', 'pause')).sessions],
      ['waiting-for-result', 1],
    );
  });

  it('lets one of several runners through, which ends the orphan of a killed one and repeats none of its work', async () => {
    const { repo, jobs, baton } = prepare(['add'], { 1: [shell(build('add')), { tokens: 0, hangs: true }] });
    const { id, pid } = await baton(...START);
    await eventually(() => assert.equal(model.requests.length, 2), 60_000);
    assert.deepEqual([(await repo.run('run', 'resume')).status, (await repo.run(...START)).status], [3, 3]);
    process.kill(pid, 'SIGKILL');
    await eventually(async () => assert.match((await baton('run', 'status')).reason, /ended unexpectedly/));
    assert.ok(processesOfRun(id).length > 0);
    const racers = await Promise.all([1, 2, 3].map(() => repo.run('run', 'resume', '--foreground')));
    assert.deepEqual(racers.map(({ status }) => status).sort(), [0, 3, 3]);
    assert.deepEqual([(await baton('run', 'status')).state, jobs, processesOfRun(id)], ['done', ['add'], []]);
  });

  it('passes a direction on within a session, and a stop ends everything at once', async () => {
    const told = path.join(scratchFolder(), 'told');
    const { baton } = prepare(['add'], { 1: [shell(`until test -f ${told}; do sleep 0.1; done`), shell('sleep 600')] });
    const { id } = await baton(...START);
    await eventually(() => assert.equal(model.requests.length, 1), 60_000);
    await baton('run', 'tell', 'Use integers only');
    writeFiles(path.dirname(told), { told: '' });
    await eventually(
      () => assert.match(model.requests[1] ?? '', /The user directs this run: \\"Use integers only/),
      60_000,
    );
    assert.deepEqual([(await baton('run', 'stop')).state, processesOfRun(id)], ['stopped', []]);
  });
});
