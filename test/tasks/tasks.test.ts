import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { entries, repoWithFeatures } from '../support/features';
import { hook } from '../support/hooks';
import { useMcp } from '../support/mcp';
import { CHECKOUT, CLI, copiesOf, folderWith, repoWith, TestProject, texts } from '../support/project';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';
import { inShellOf } from '../support/worktrees';

const shop = copiesOf(() => {
  const repo = repoWithFeatures(entries({ verify: 'sh works.sh' }));
  repo.ok('init', '--check', 'sh works.sh');
  repo.ok('note', '--goal', 'Sell books', '--next', 'Cart', '--issue', 'Slow search', '--lesson', 'Money is in cents');
  repo.ok('decide', 'Use SQLite', '--why', 'It is small');
  return repo.commit();
});

const start = (repo: TestProject, name: string) => repo.ok('task', 'start', name, '--goal', `Build ${name}`);
const taskIn = (repo: TestProject) => repo.json('status').task;

describe('a task', () => {
  it('has its own goal, steps and issues, and every task’s lessons and decisions', () => {
    const repo = shop();
    const notes = repo.read('PROGRESS.md');
    start(repo, '退款');
    repo.ok('note', '--next', 'Refund API', '--issue', 'No test card', '--lesson', 'Keys expire daily');
    repo.ok('decide', 'Refund to the card', '--why', 'The bank says so');
    start(repo, 'export');
    const shared = /(?=[^]*Money is in cents)(?=[^]*Keys expire daily)(?=[^]*Use SQLite)(?=[^]*Refund to the card)/;
    const own = /Sell books|Cart\b|Slow search|Build \S+|Refund API|No test card/g;
    for (const [name, expected] of Object.entries({
      export: ['Build export'],
      退款: ['Build 退款', 'Refund API', 'No test card'],
      default: ['Sell books', 'Cart', 'Slow search'],
    })) {
      repo.ok('task', 'switch', name);
      assert.deepEqual(repo.ok('brief').match(own), expected);
      assert.match(repo.ok('brief'), shared);
    }
    assert.equal(repo.read('PROGRESS.md'), notes);
    assert.equal(
      repo.ok('task', 'list'),
      '* default (branch main). Next: Cart\n  退款 (branch main). Next: Refund API\n  export (branch main)\n',
    );
    assert.equal(repo.json('recall', 'refund', 'API').hits[0].source, '.baton/tasks/退款.md');
  });

  it('belongs to its branch, in every clone, and its notes do not count as code', () => {
    const repo = shop();
    repo.git('switch', '-qc', 'refunds');
    repo.ok('check');
    start(repo, 'refunds');
    assert.equal(repo.json('status').check.current, true);
    repo.ok('handoff', '--next', 'Refund API');
    assert.deepEqual(repo.committed, ['.baton/tasks/refunds.md']);
    repo.git('clone', '-q', '.', '../clone');
    assert.equal(taskIn(new TestProject(repo.path('../clone'))), 'refunds');
    repo.git('switch', '-qc', 'other');
    assert.equal(taskIn(repo), 'default');
    repo.git('switch', '-q', 'main');
    assert.match(repo.ok('task', 'list'), /\n {2}refunds \(branch refunds\)\n$/);
    assert.match(repo.baton('task', 'switch', 'refunds').stderr, /belongs to the branch refunds/);
    assert.match(repo.baton('task', 'start', 'Refunds', '--goal', 'Again').stderr, /would become one in a merge/);
    repo.git('switch', '-q', 'refunds');
    assert.equal(taskIn(repo), 'refunds');
  });

  it('is finished with its lessons and open issues kept, and a summary of only its own work', () => {
    const repo = shop();
    repo.ok('verify', '1');
    start(repo, 'export');
    start(repo, 'refunds');
    repo.ok(
      'note',
      '--done',
      'Refund <b>API</b> for @ann',
      '--next',
      'Fix #43',
      '--issue',
      'No test card',
      '--lesson',
      'Keys expire daily',
      '--drop',
      'Money is in cents',
    );
    repo.ok('decide', 'Refund to the card', '--why', 'The bank says so');
    repo.ok('verify', '5');
    repo.ok('task', 'switch', 'export');
    repo.ok('decide', 'Export as CSV', '--why', 'Excel reads it');
    repo.ok('task', 'switch', 'refunds');
    const report = repo.ok('report', '--markdown');
    const { stdout, stderr } = repo.baton('task', 'finish');
    assert.equal(stdout, report);
    assert.equal(
      stdout.replace(/[\d.]+ s\)/, '1 s)'),
      `Build refunds

## Done, according to the notes

- Refund \\<b>API\\</b> for @&#x2060;ann

## Decisions

- **Refund to the card**: The bank says so

## Verified by Baton

- Verified, feature 5: Refund an order (\`sh works.sh\` passed, exit 0, 1 s)
- All features: 2 of 5 pass, all verified.

## Still open

- Fix (#43)

## Known issues

- No test card
`,
    );
    assert.match(stderr, /Kept 1 lesson and 1 open issue in PROGRESS\.md/);
    const { task, progress } = repo.json('status');
    assert.deepEqual(
      [task, texts(progress.next), texts(progress.issues), texts(progress.lessons)],
      ['default', ['Cart'], ['Slow search', 'No test card'], ['Keys expire daily']],
    );
    assert.match(repo.read('.baton/tasks/finished/refunds.md'), /Fix #43/);
    start(repo, 'refunds');
    assert.equal(repo.json('task', 'finish').file, '.baton/tasks/finished/refunds-2.md');
  });

  it('survives `git init` and a renamed branch, and gives way to a choice although its clock was ahead', () => {
    const project = folderWith({ '.baton/tasks/README.md': 'Our tasks' });
    start(project, 'first');
    project.git('init', '-qb', 'old');
    assert.equal(taskIn(project.commit()), 'first');
    start(project, 'second');
    project.git('branch', '-m', 'new');
    assert.equal(project.ok('task', 'list'), '  default (branch new)\n  first (branch new)\n* second (branch new)\n');
    const file = '.baton/tasks/second.md';
    project.write({ [file]: project.read(file).replace(/"started":"\d+/, '"started":"2999') });
    for (const name of ['default', 'second']) {
      project.ok('task', 'switch', name);
      assert.equal(taskIn(project), name);
    }
  });

  it('has its archived steps in its summary @slow', () => {
    const repo = shop();
    start(repo, 'refunds');
    const steps = Array.from({ length: 30 }, (_, index) => `Move shard ${index}`);
    repo.ok('note', ...steps.flatMap((step) => ['--done', step]));
    repo.ok('archive');
    assert.ok(repo.has('.baton/tasks/refunds-archive.md'));
    assert.deepEqual(repo.ok('report', '--markdown', '--since', 'HEAD').match(/Move shard \d+/g), steps);
    assert.deepEqual(repo.json('task', 'finish').summary.done, steps);
  });

  it('refuses a bad name or goal, and an unknown task, and writes nothing', () => {
    const repo = shop();
    for (const name of ['../up', 'a/b', 'Default', 'con', 'old-archive', ' ', '.hidden']) {
      assert.equal(repo.baton('task', 'start', name, '--goal', 'Goal').status, 2, name);
    }
    assert.equal(repo.baton('task', 'start', 'a', '--goal', ' ').status, 2);
    assert.match(
      repo.baton('task', 'switch', 'nope').stderr,
      /No open task here is named “nope”. The tasks are: default\./,
    );
    assert.match(repo.baton('task', 'finish').stderr, /The default task cannot be finished/);
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('works without git, in Chinese notes', () => {
    const project = folderWith();
    project.ok('init', '--lang', 'zh-cn');
    start(project, 'next');
    project.ok('note', '--next', '退款');
    assert.match(project.read('.baton/tasks/next.md'), /^# 任务进度\n[^]*## 下一步\n\n1\. 退款\n/);
    assert.deepEqual(
      [project.json('status').progress.goal, project.json('task', 'finish').summary.open],
      ['Build next', ['退款']],
    );
  });

  it('is private in private mode, survives git clean, and stays finished @slow', () => {
    const repo = repoWith({
      'PROGRESS.md': '## Next\n- Theirs\n',
      'AGENTS.md': '',
      'init.sh': '',
      'DECISIONS.md': '',
      'feature_list.json': '[]',
    });
    repo.ok('init', '--private');
    repo.ok('decide', 'Earlier', '--why', 'It was');
    start(repo, 'refunds');
    repo.ok('handoff', '--next', 'Refund API', '--lesson', 'Keys expire daily');
    repo.git('clean', '-fdxq');
    assert.deepEqual(texts(repo.json('status').progress.next), ['Refund API']);
    assert.deepEqual(repo.json('task', 'finish').summary.decisions, []);
    assert.deepEqual([repo.json('task', 'list').tasks.length, repo.git('status', '--porcelain')], [1, '']);
    assert.doesNotMatch(repo.mirrored() + repo.read('.git/config'), /refund|baton/);
  });
});

describe('two sessions in one checkout @slow', () => {
  const serve = useMcp();

  it('each keep their task, through the shell, MCP and a handoff, and pass it to the session that follows', async () => {
    const repo = shop();
    repo.ok('connect', 'claude');
    const [first, second] = [
      new ClaudeTranscript(repo.dir).prompt('Mend the cart'),
      new CodexRollout(repo.dir).prompt('Add refunds'),
    ];
    for (const session of [first, second]) hook(repo, session, 'SessionStart');
    const { call } = await serve(repo);
    const asSecond = (name: string, given: Record<string, unknown>) => call(name, given, { sessionId: second.id });
    assert.match(
      await asSecond('task', { action: 'start', name: 'refunds', goal: 'Build refunds' }),
      /on the task “refunds” now[^]*Claude Code.* stays on the task “default”/,
    );
    await asSecond('note', { next: 'Refund API' });
    repo.write({ 'cart.js': '', 'refund.js': '' });
    first.edit(1000, 'cart.js').reply(2000);
    second.edit(repo.path('refund.js')).reply(2000);
    assert.doesNotMatch(await asSecond('brief', {}), /Mend the cart/);
    inShellOf(repo, first).ok('handoff', '--next', 'Totals');
    assert.deepEqual(
      [repo.committed.filter((file) => file.includes('refund')), /Totals/.test(repo.read('PROGRESS.md')), taskIn(repo)],
      [[], true, 'refunds'],
    );

    const brief = hook(repo, new ClaudeTranscript(repo.dir), 'SessionStart');
    assert.match(brief, /^# Brief: shop, branch[^]*is on task refunds[^]*Totals/);
    assert.doesNotMatch(brief, /Refund API|Add refunds/);
    assert.match(await asSecond('handoff', { done: 'Refund API' }), /Updated \.baton\/tasks\/refunds\.md/);
    assert.deepEqual(repo.committed, ['.baton/tasks/refunds.md', 'refund.js']);
    assert.match(await asSecond('task', { action: 'list' }), /\* refunds \(branch main, handed off\)/);
    assert.match(await asSecond('task', { action: 'finish' }), /## Done, according to the notes\n\n- Refund API/);
    assert.match(await asSecond('task', { action: 'stop' }), /^Error: "action" must be start, switch, list or finish/);
  });

  it('give a newly chosen task to the next session, which takes it along to a new branch', () => {
    const repo = shop();
    const begin = () => {
      const session = new ClaudeTranscript(repo.dir).prompt('Go').reply(1000);
      hook(repo, session, 'SessionStart');
      return session;
    };
    start(repo, 'old');
    const first = begin();
    start(repo, 'new');
    hook(repo, first, 'SessionEnd');
    const second = inShellOf(repo, begin());
    assert.equal(taskIn(second), 'new');
    repo.git('switch', '-qc', 'work');
    assert.deepEqual([taskIn(second), taskIn(repo)], ['new', 'default']);
    second.ok('handoff', '--next', 'Refund API');
    assert.equal(taskIn(inShellOf(repo, begin())), 'new');
  });

  it('are told once when somebody else finishes their task', () => {
    const repo = shop();
    start(repo, 'refunds');
    const open = () => new ClaudeTranscript(repo.dir);
    const [first, second, third] = [open(), open(), open()];
    for (const session of [first, second, third]) hook(repo, session.prompt('Go').reply(1000), 'SessionStart');
    inShellOf(repo, first).ok('task', 'finish');
    assert.match(hook(repo, second), /Your task "refunds" was finished from outside this session/);
    assert.deepEqual([hook(repo, first), hook(repo, second, 'UserPromptSubmit')], ['', '']);
    assert.match(
      hook(repo, third, 'SessionStart', { source: 'compact' }),
      /^# Brief[^]*Your task "refunds" was finished/,
    );
  });

  it('pass on the task of the Codex session that was last in use, although another reports its end later', () => {
    const repo = shop();
    const begin = () => {
      const session = new CodexRollout(repo.dir).prompt('Go');
      hook(repo, session, 'SessionStart', { source: 'startup' });
      return session.reply(1000);
    };
    const taskOfNew = () =>
      /^# Brief: shop, task (\w+)/.exec(hook(repo, new CodexRollout(repo.dir), 'SessionStart'))?.[1];
    start(repo, 'old');
    const first = begin();
    start(repo, 'new');
    begin();
    hook(repo, first, 'SessionEnd');
    assert.equal(taskOfNew(), 'new');
  });

  it('are moved by a person only when named', () => {
    const repo = shop();
    const session = new ClaudeTranscript(repo.dir).prompt('Mend the cart').reply(1000);
    assert.match(
      start(repo, 'refunds'),
      new RegExp(`stays on the task “default”.\n.*task switch refunds --session ${session.id}`),
    );
    assert.deepEqual([taskIn(repo), taskIn(inShellOf(repo, session))], ['refunds', 'default']);
    repo.ok('task', 'switch', 'refunds', '--session', session.id);
    assert.equal(taskIn(inShellOf(repo, session)), 'refunds');
  });
});

describe('the summary for a pull request @slow', () => {
  it('has only what is new since a branch, after the commands of the documented workflow', () => {
    const repo = shop();
    repo.ok('verify', '1');
    repo.ok('handoff', '--done', 'Login');
    repo.git('switch', '-qc', 'refunds');
    start(repo, 'refunds');
    repo.ok('decide', 'Refund to the card', '--why', 'The bank says so');
    repo.ok('verify', '5');
    repo.ok('handoff', '--done', 'Refund API');
    repo.ok('task', 'finish');
    repo.ok('handoff', '--done', 'Cart');
    repo.git('switch', '-q', 'main');
    repo.ok('handoff', '--done', 'Later on main');
    repo.git('clone', '-q', '.', '../ci');
    const ci = new TestProject(repo.path('../ci'));
    ci.git('switch', '-q', '--detach', 'origin/refunds');
    assert.match(ci.ok('report', '--markdown', '--since', 'origin/main'), /Only claimed, feature 5/);

    ci.env = { ...ci.env, BASE: 'origin/main', GITHUB_STEP_SUMMARY: ci.path('../page.md') };
    const steps = readFileSync(path.join(CHECKOUT, 'docs/pull-requests.md'), 'utf8').match(/(?<=run: )baton .*/g) ?? [];
    assert.equal(steps.length, 3);
    for (const step of steps) ci.shell(step.replace('baton', `"${process.execPath}" "${CLI}"`));
    const page = ci.read('../page.md');
    assert.match(
      page,
      /^Build refunds\n\n## Done, according to the notes\n\n- Refund API\n- Cart\n\n## Decisions\n\n- \*\*Refund to the card\*\*: The bank says so\n\n/,
    );
    assert.deepEqual(page.match(/Verified, feature [15]/g), ['Verified, feature 5']);
    assert.match(ci.baton('report', '--markdown', '--since', 'nope').stderr, /“nope” is not a commit/);
  });
});
