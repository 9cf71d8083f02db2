// How a run judges its sessions. That does not depend on the agent, and is shown with the real Claude Code.
import assert from 'node:assert/strict';
import { bareFiles, build, editingList, featureList, projectFiles, trailersOf, writing } from '../support/calculator';
import { emptyRepo, TestProject } from '../support/project';
import { say, shell, tool, useScriptedRun } from './support/scripted-run';

describe('the rules of a run', () => {
  const { model, prepare, prepareIn } = useScriptedRun();

  it('makes repair a session’s only job while the check is red', async () => {
    const { jobs, prompts, run } = prepare(
      ['sub'],
      { 1: [shell(build('add'))] },
      { ...projectFiles(featureList(['sub'])), 'ops/add.sh': 'echo 0\n' },
    );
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
    const { repo, jobs, prompts, run } = prepare(
      ['sub'],
      {
        1: [shell(loosen + build('sub') + build('add', '-'))],
        2: [shell(editingList('list[0].verify = "test 1"') + forge)],
      },
      { ...projectFiles(featureList(['sub'])), '.baton/prompts/coder.md': 'Write POSIX shell only.\n' },
    );
    const { state, branch } = await run();
    assert.deepEqual([state, jobs, trailersOf(repo, branch)], ['done', ['sub', 'sub', 'sub'], ['sub']]);
    assert.match(prompts[1] ?? '', /Write POSIX shell only[^]*The check `sh check\.sh`: failed/);
    assert.match(prompts[2] ?? '', /had its verify command changed/);
    assert.equal(repo.git('diff', '--name-only', 'HEAD', branch), 'PROGRESS.md\nfeature_list.json\nops/sub.sh');
  });

  it('gives no API key to a command that the agent has Baton run, and copies in the ignored files that are named', async () => {
    const config = { check: '! env | grep _KEY && test -f .env && test ! -f other.log', copyIgnored: ['.env'] };
    const { repo, jobs, run } = prepare(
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
    const files = {
      ...projectFiles(featureList(['add'])),
      ...test('one'),
      ...test('two'),
      '.baton/config.json': '{"check": "node --test"}',
    };
    const { prompts, run } = prepare(
      ['add'],
      { 1: [shell(`${build('add')}rm test/two.test.js`)], 2: [shell(writing(test('two')))] },
      files,
    );
    const { state, leftOut, worktree } = await run();
    assert.match(prompts[1] ?? '', /The check now runs 1 tests, and ran 2 before/);
    assert.deepEqual([state, leftOut], ['done', ['server.pid']]);
    const { progress, drift } = new TestProject(worktree).json('status');
    assert.deepEqual([progress.done[0].text, drift], ['The calculator can add', []]);
  });

  it('gives a list back whose command passes before anything is built', async () => {
    const list = [{ ...featureList(['add'])[0], verify: 'test -f calc.sh' }];
    const { prompts, run } = prepare([], { 1: [shell(writing(projectFiles(list)))] });
    await run('--goal', 'Add', '--max-sessions', '2');
    assert.match(prompts[1] ?? '', /those of add pass already/);
  });

  it('counts a feature only once a reviewer has passed it, and discards what the reviewer changes', async () => {
    const { repo, jobs, prompts, run } = prepare(['add'], {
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
    const { repo, jobs, run } = prepare(['sub', 'mul', 'div'], {
      2: [shell('rm ops/sub.sh')],
      4: [shell('echo Tidy > NOTES')],
    });
    const { state, branch } = await run('--cleanup-every', '1');
    assert.deepEqual([state, jobs], ['done', ['sub', 'cleaner', 'mul', 'cleaner', 'div']]);
    assert.match(
      repo.git('log', '--format=%s', branch),
      /can div\nClean up\n.*can mul\nGo back to the last green code\n.*can sub/,
    );
  });

  it('has a feature without a command given one, and trusts no pass from before the run', async () => {
    const list = [{ ...featureList(['add'])[0], verify: undefined, passes: true }];
    const { jobs, prompts, run } = prepare(
      [],
      { 1: [shell(build('add') + editingList('list[0].verify = "sh calc.sh add 1 1 | grep -x 2"'))] },
      bareFiles(list),
    );
    assert.deepEqual([(await run()).state, jobs], ['done', ['add']]);
    assert.match(prompts[0] ?? '', /It has no command yet/);
  });

  it('starts from a spec in a repository without a commit, and gives up on an initializer that never delivers', async () => {
    const { repo, prompts, run } = prepareIn(emptyRepo({ 'spec.md': '做一个计算器' }));
    const { state, reason } = await run('--spec', 'spec.md');
    assert.match(reason, /the initializer has failed 3 times.*lists no feature/);
    assert.deepEqual(
      [state, prompts[0]?.includes('做一个计算器'), repo.git('status', '--porcelain')],
      ['stopped', true, '?? spec.md'],
    );
  });
});
