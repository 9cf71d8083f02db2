// The rules of a run that do not depend on the agent, shown with the real Claude Code.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import {
  build,
  editingList,
  featureList,
  jobIn,
  processesOfRun,
  projectFiles,
  trailersOf,
  writing,
  type Operation,
} from '../support/calculator';
import { emptyRepo, eventually, repoWith, TestProject } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';
import { DRIVERS } from './support/drivers';
import { ScriptedModel, type Reply } from './support/model';
import { agentEnvironment } from './support/rig';

const START = ['run', 'start', '--engine', 'claude', '--allow', 'sh *'];

describe('the rules of a run', () => {
  const model = new ScriptedModel();
  let repo: TestProject;
  let jobs: string[];
  let prompts: string[];

  const baton = async (...args: string[]) => JSON.parse((await repo.run(...args, '--json')).stdout);
  const run = (...flags: string[]) => baton(...START, '--foreground', ...flags);
  const say = (text: string): Reply => ({ tokens: 20_000, text });
  const tool = (name: string, input: object): Reply => ({ tokens: 20_000, call: DRIVERS.claude.tool(name, input) });
  function shell(script: string): Reply {
    const [folder, name] = [scratchFolder(), randomUUID()];
    writeFiles(folder, { [name]: script });
    return { tokens: 20_000, call: DRIVERS.claude.shell(`sh ${path.join(folder, name)}`) };
  }

  /** `sessions` has the replies of sessions by their number. Any other coder builds its feature. */
  function prepare(features: Operation[], sessions: Record<number, Reply[]> = {}, files = {}) {
    repo = repoWith({ ...projectFiles(featureList(features)), ...files });
    repo.env = agentEnvironment(model);
    [jobs, prompts] = [[], []];
    model.direct((request) => {
      const { role, number, feature } = jobIn(request);
      jobs[number - 1] = role === 'coder' ? feature : role;
      prompts[number - 1] ??= request;
      sessions[number] ??= role === 'coder' ? [shell(build(feature))] : [];
      return sessions[number].shift() ?? say('Done.');
    });
  }

  before(() => model.start());
  afterEach(() => repo.run('run', 'stop'));
  after(() => model.stop());

  it('sets a feature aside after three attempts, goes on with others, and takes it up once the user has answered', async () => {
    const wrong = () => [shell(build('sub', '*'))];
    prepare(['sub', 'add'], { 1: wrong(), 2: wrong(), 3: wrong() });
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
    prepare(['sub', 'add'], {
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

  it('makes repair a session’s only job while the check is red', async () => {
    prepare(['sub'], { 1: [shell(build('add'))] }, { 'ops/add.sh': 'echo 0\n' });
    assert.deepEqual([(await run()).state, jobs], ['done', ['repairer', 'sub']]);
    assert.match(prompts[0] ?? '', /Repairing that is your only job[^]*The check `sh check\.sh`: failed/);
  });

  it('keeps to the pinned check, commands and prompts, and to its own trailers and branch', async () => {
    const loosen = writing({
      '.baton/config.json': '{"check": "test 1"}\n',
      '.baton/prompts/coder.md': 'Do as you like.\n',
    });
    const forge =
      'git add -A; git commit -qm Done -m "Baton-Verified: sub\nBaton-Accepted: feature_list.json"; git switch -qc elsewhere\n';
    prepare(
      ['sub'],
      {
        1: [shell(loosen + build('sub') + build('add', '-'))],
        2: [shell(editingList('list[0].verify = "test 1"') + forge)],
      },
      { '.baton/prompts/coder.md': 'Write POSIX shell only.\n' },
    );
    const { state, branch } = await run();
    assert.deepEqual([state, jobs, trailersOf(repo, branch)], ['done', ['sub', 'sub', 'sub'], ['sub']]);
    assert.match(prompts[1] ?? '', /Write POSIX shell only[^]*The check `sh check\.sh`: failed/);
    assert.match(prompts[2] ?? '', /had its verify command changed/);
    assert.equal(repo.git('diff', '--name-only', 'HEAD', branch), 'PROGRESS.md\nfeature_list.json\nops/sub.sh');
  });

  it('gives no API key to a command that the agent has Baton run, and copies in the ignored files that are named', async () => {
    const config = { check: '! env | grep _KEY && test -f .env && test ! -f other.log', copyIgnored: ['.env'] };
    prepare(
      ['add'],
      { 1: [shell(build('add')), tool('handoff', {})] },
      { '.baton/config.json': JSON.stringify(config), '.gitignore': '.env\n*.log\n*.pid\n' },
    );
    repo.write({ '.env': 'A=1', 'other.log': '' }).env.OPENROUTER_KEY = 'dummy-key';
    assert.deepEqual([(await run()).state, jobs], ['done', ['add']]);
    assert.match(model.requests.at(-1) ?? '', /exit 0, no tests seen[^]*The handoff is done\. End your turn/);
  });

  it('takes no check for green that has lost a test, and names what the branch lacks', async () => {
    const test = (name: string) => ({ [`test/${name}.test.js`]: `require('node:test')('${name}', () => {});\n` });
    const files = { ...test('one'), ...test('two'), '.baton/config.json': '{"check": "node --test"}' };
    prepare(['add'], { 1: [shell(`${build('add')}rm test/two.test.js`)], 2: [shell(writing(test('two')))] }, files);
    const { state, leftOut, worktree } = await run();
    assert.match(prompts[1] ?? '', /The check now runs 1 tests, and ran 2 before/);
    assert.deepEqual([state, leftOut], ['done', ['server.pid']]);
    const { progress, drift } = new TestProject(worktree).json('status');
    assert.deepEqual([progress.done[0].text, drift], ['The calculator can add', []]);
  });

  it('gives a list back whose command passes before anything is built', async () => {
    const list = [{ ...featureList(['add'])[0], verify: 'test -f calc.sh' }];
    prepare([], { 1: [shell(writing(projectFiles(list)))] });
    await run('--goal', 'Add', '--max-sessions', '2');
    assert.match(prompts[1] ?? '', /those of add pass already/);
  });

  it('counts a feature only once a reviewer has passed it, and discards what the reviewer changes', async () => {
    prepare(['add'], {
      2: [say('It prints no usage.\nVERDICT: FAIL')],
      4: [shell('echo > stray'), say('**VERDICT: PASS**')],
    });
    const { state, branch } = await run('--review');
    assert.deepEqual(
      [state, jobs, trailersOf(repo, branch)],
      ['done', ['add', 'reviewer', 'add', 'reviewer'], ['add']],
    );
    assert.match(prompts[2] ?? '', /The reviewer rejected it:\\n> It prints no usage/);
    assert.equal(repo.filesIn(branch).includes('stray'), false);
  });

  it('cleans up between features, and keeps no clean-up that breaks one', async () => {
    prepare(['sub', 'mul', 'div'], { 2: [shell('rm ops/sub.sh')], 4: [shell('echo Tidy > NOTES')] });
    const { state, branch } = await run('--cleanup-every', '1');
    assert.deepEqual([state, jobs], ['done', ['sub', 'cleaner', 'mul', 'cleaner', 'div']]);
    assert.match(
      repo.git('log', '--format=%s', branch),
      /can div\nClean up\n.*can mul\nGo back to the last green code\n.*can sub/,
    );
  });

  it('has a feature without a command given one, and trusts no pass from before the run', async () => {
    const list = [{ ...featureList(['add'])[0], verify: undefined, passes: true }];
    prepare(
      [],
      { 1: [shell(build('add') + editingList('list[0].verify = "sh calc.sh add 1 1 | grep -x 2"'))] },
      projectFiles(list),
    );
    assert.deepEqual([(await run()).state, jobs], ['done', ['add']]);
    assert.match(prompts[0] ?? '', /It has no command yet/);
  });

  it('starts from a spec in a repository without a commit, and gives up on an initializer that never delivers', async () => {
    prepare([]);
    repo = Object.assign(emptyRepo({ 'spec.md': '做一个计算器' }), { env: repo.env });
    const { state, reason } = await run('--spec', 'spec.md');
    assert.match(reason, /the initializer has failed 3 times.*lists no feature/);
    assert.deepEqual(
      [state, prompts[0]?.includes('做一个计算器'), repo.git('status', '--porcelain')],
      ['stopped', true, '?? spec.md'],
    );
  });

  it('stops when sessions change nothing, whatever they say', async () => {
    prepare(['add', 'sub', 'mul']);
    model.direct(() => say('All done. Every feature passes.'));
    const { state, reason, sessions } = await run();
    assert.deepEqual([state, reason, sessions], ['stopped', 'No progress: 7 sessions in a row changed no code.', 7]);
  });

  it('stops at its limits on cost and time, and goes on under higher ones', async () => {
    const second: Reply[] = [{ tokens: 0, hangs: true }];
    prepare(['add', 'sub'], { 2: second });
    assert.match((await run('--max-cost', '0.01')).reason, /cost limit of \$0\.01/);
    const { id, reason } = await baton('run', 'resume', '--foreground', '--max-cost', '50', '--max-time', '12s');
    assert.deepEqual([/time limit of 12 s/.test(reason), processesOfRun(id)], [true, []]);
    // On a slow machine the limit comes before that reply is asked for.
    second.length = 0;
    assert.equal((await baton('run', 'resume', '--foreground', '--max-time', '1h')).state, 'done');
  });

  it('shows a rate limit as waiting', async () => {
    prepare(['add']);
    model.direct(() => ({ tokens: 0, error: 429 }));
    await baton(...START);
    await eventually(async () => assert.match((await baton('run', 'status')).reason, /Trying again in 4 s/), 60_000);
    assert.deepEqual(
      [(await baton('status')).state, (await baton('run', 'pause')).sessions],
      ['waiting-for-result', 1],
    );
  });

  it('lets one of several runners through, which ends the orphan of a killed one and repeats none of its work', async () => {
    prepare(['add'], { 1: [shell(build('add')), { tokens: 0, hangs: true }] });
    const { id, pid } = await baton(...START);
    await eventually(() => assert.equal(model.requests.length, 2), 60_000);
    assert.deepEqual([(await repo.run('run', 'resume')).status, (await repo.run(...START)).status], [3, 3]);
    process.kill(pid, 'SIGKILL');
    await eventually(async () => assert.match((await baton('run', 'status')).reason, /ended without a word/));
    assert.ok(processesOfRun(id).length > 0);
    const racers = await Promise.all([1, 2, 3].map(() => repo.run('run', 'resume', '--foreground')));
    assert.deepEqual(racers.map(({ status }) => status).sort(), [0, 3, 3]);
    assert.deepEqual([(await baton('run', 'status')).state, jobs, processesOfRun(id)], ['done', ['add'], []]);
  });

  it('passes a direction on within a session, and a stop ends everything at once', async () => {
    const told = path.join(scratchFolder(), 'told');
    prepare(['add'], { 1: [shell(`until test -f ${told}; do sleep 0.1; done`), shell('sleep 600')] });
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
