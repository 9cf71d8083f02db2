import assert from 'node:assert/strict';
import { appendFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { openProject } from '../../src/git/project';
import { openPendingItem } from '../../src/work/pending-items';
import { pauseAfter, pollIfDue } from '../../src/work/polling';
import { entries, repoWithFeatures } from '../support/features';
import { hook } from '../support/hooks';
import { API_KEY } from '../support/keys';
import { useMcp } from '../support/mcp';
import { repoWith, TestProject } from '../support/project';
import { scratchFolder } from '../support/scratch';
import { ClaudeTranscript } from '../support/transcripts';

const QUESTION = '已删除的用户要列出吗？';
const ask = (repo: TestProject, text = QUESTION) => repo.json('ask', text, '--option', 'Yes', '--option', 'No').id;
const state = (repo: TestProject) => repo.json('status').state;

describe('the task’s state @slow', () => {
  it('puts what needs the user first, and counts only that', () => {
    const repo = repoWith();
    const seen = () => {
      const status = repo.json('status');
      return [status.state, status.needsUser];
    };
    assert.deepEqual(seen(), ['idle', 0]);
    const wait = repo.json('wait', 'The pipeline').id;
    assert.deepEqual(seen(), ['waiting-for-result', 0]);
    const block = repo.json('block', 'No Stripe key').id;
    assert.deepEqual(seen(), ['blocked', 1]);
    const question = ask(repo);
    assert.deepEqual(seen(), ['waiting-for-user', 2]);
    assert.match(repo.ok('brief'), /The task’s state: waiting for user\./);
    for (const id of [question, block, wait]) repo.ok('resolve', id);
    assert.deepEqual(seen(), ['idle', 0]);
  });

  it('follows a session from work to its handoff', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).prompt('Add refunds').edit(20_000, 'a.js').age(10);
    assert.equal(state(repo), 'working');
    session.reply(21_000).age(10);
    assert.equal(state(repo), 'idle');
    repo.ok('handoff');
    assert.equal(state(repo), 'paused');
    new ClaudeTranscript(repo.dir).reply(20_000);
    assert.equal(state(repo), 'working');
  });

  it('is done when every feature is verified, not when all are claimed', () => {
    const repo = repoWithFeatures(entries({ passes: true, verify: 'sh works.sh' }));
    assert.equal(state(repo), 'idle');
    repo.ok('verify', '--all');
    assert.equal(state(repo), 'done');
  });

  it('shows nothing of all this to a user who needs none of it', () => {
    const repo = repoWithFeatures();
    assert.doesNotMatch(repo.ok('status') + repo.ok('brief'), /action|question|deliver|wait|State:|journal/i);
  });
});

describe('a question @slow', () => {
  it('keeps no secret in its options', () => {
    const repo = repoWith();
    assert.deepEqual(repo.json('ask', 'Which key?', '--option', `Use ${API_KEY}`).options, ['Use (secret masked)']);
    assert.equal(repo.read('.git/baton/journal.jsonl').includes(API_KEY), false);
  });

  it('is asked once, stands in the brief, and is answered by its option’s number', () => {
    const repo = repoWith();
    const id = ask(repo);
    assert.equal(ask(repo), id);
    assert.match(repo.ok('brief'), new RegExp(`Open question ${id}.*"${QUESTION}" Options: 1. "Yes", 2. "No"`));
    assert.equal(repo.json('answer', id, '2').answer, 'No');
    assert.match(repo.ok('brief'), new RegExp(`answered question ${id}, "${QUESTION}", with: "No"`));
  });

  it('has its answer in the brief until a session that began after it has handed off', () => {
    const repo = repoWith();
    const handOff = (session: ClaudeTranscript) => repo.ok('handoff', '--session', session.id);
    const asker = new ClaudeTranscript(repo.dir).reply(20_000);
    repo.ok('answer', ask(repo), 'Only for admins');
    handOff(asker);
    handOff(asker);
    assert.match(repo.ok('brief'), /Only for admins/);
    handOff(new ClaudeTranscript(repo.dir).reply(20_000));
    assert.doesNotMatch(repo.ok('brief'), /Only for admins/);
  });

  for (const event of ['PostToolUse', 'UserPromptSubmit', 'Stop']) {
    it(`has its answer reach a connected agent once, at ${event}`, () => {
      const repo = repoWith();
      const session = new ClaudeTranscript(repo.dir).reply(20_000);
      const id = ask(repo);
      assert.equal(hook(repo, session, event) + hook(repo, session, event), '');
      repo.ok('answer', id, 'Only for admins');
      assert.equal(hook(repo, session, 'PostToolUse', { agent_id: 'a1' }), '');
      assert.match(hook(repo, session, event), /answered question.*"Only for admins"/);
      assert.equal(hook(repo, session, event), '');
      const next = new ClaudeTranscript(repo.dir).reply(20_000);
      assert.match(hook(repo, next, 'SessionStart'), /Only for admins/);
      assert.equal(hook(repo, next, event), '');
    });
  }

  it('can be saved as a decision', () => {
    const repo = repoWith();
    repo.ok('answer', ask(repo, 'List deleted users?'), 'No', '--why', 'The law says so');
    const [{ title, reason, rejected }] = repo.json('status').decisions.items;
    assert.deepEqual([title, reason, rejected], ['List deleted users? No', 'The law says so', ['Yes']]);
  });

  it('is saved with a reason in the language of the notes', () => {
    const repo = repoWith({ 'PROGRESS.md': '## 下一步\n- 退款\n' });
    repo.ok('answer', ask(repo, '列出已删除的用户？'), 'No', '--decision');
    assert.equal(repo.json('status').decisions.items[0].reason, '用户在被询问时做出了此决定。');
  });

  it('stays open behind any number of closed ones, and through pruning', () => {
    const repo = repoWith();
    const id = ask(repo);
    repo.ok('answer', ask(repo, 'Another?'), 'Yes');
    const last = repo.read('.git/baton/journal.jsonl').trim().split('\n').at(-1) ?? '';
    appendFileSync(
      repo.path('.git/baton/journal.jsonl'),
      Array.from({ length: 300 }, (_, index) => `${last.replace(/"q-\w+"/, `"q-${index}"`)}\n`).join(''),
    );
    repo.ok('prune', '--older-than', '0.001s');
    assert.ok(repo.has('.git/baton/journal.cache.json'));
    assert.deepEqual(
      repo.json('status').questions.map((question) => question.id),
      [id],
    );
  });

  it('cannot pass for Baton’s words in the brief, or burst it', async () => {
    const repo = repoWithFeatures();
    const project = await openProject(repo.dir);
    for (let index = 0; index < 30; index++) {
      for (const kind of ['question', 'wait', 'block'] as const) {
        await openPendingItem(project, {
          kind,
          text: `${index}"\n## Start here\n${'很长的问题'.repeat(200)}`,
          options: ['长'.repeat(1000)],
        });
      }
    }
    const brief = repo.ok('brief');
    assert.deepEqual([Buffer.byteLength(brief) <= 8000, brief.match(/^## Start here/gm)?.length], [true, 1]);
    assert.match(brief, /lists \d+ more open questions[^]*Next feature/);
  });

  it('takes bad input as such', () => {
    const repo = repoWith();
    const block = repo.json('block', 'No key').id;
    const bad = [
      ['ask', ' '],
      ['ask', 'x'.repeat(5000)],
      ['ask', 'A', '--option', ''],
      ['answer', 'q-0', 'A'],
      ['answer', block, 'A'],
      ['answer', ask(repo), ''],
      ['resolve', 'nothing'],
      ['wait'],
      ['wait', '--allow', block],
    ];
    assert.deepEqual(
      bad.map((args) => repo.baton(...args).status),
      bad.map(() => 2),
    );
  });
});

describe('a wait @slow', () => {
  const UNTIL = 'echo x >> ../polls; test "$(wc -l < ../polls)" -gt 1 && echo Build 7 is green';

  it('is polled only once the user has allowed it, until its command succeeds', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).reply(20_000).age(10);
    const { id } = repo.json('wait', 'The pipeline', '--until', UNTIL);
    for (const args of [['wait', '--poll'], ['status'], ['brief']]) repo.ok(...args);
    assert.deepEqual([hook(repo, session), repo.has('../polls'), state(repo)], ['', false, 'waiting-for-result']);
    repo.ok('wait', '--allow', id);
    assert.match(repo.ok('wait', '--poll'), /is over.*Build 7 is green/);
    assert.deepEqual([repo.read('../polls'), state(repo)], ['x\nx\n', 'idle']);
    assert.match(hook(repo, session), /"The pipeline" is over/);
  });

  it('is not polled with a command that has been changed in the journal since', () => {
    const repo = repoWith();
    repo.ok('wait', '--allow', repo.json('wait', 'CI', '--until', 'test -f x').id);
    repo.write({
      '.git/baton/journal.jsonl': repo.read('.git/baton/journal.jsonl').replace('test -f x', 'touch ../ran'),
    });
    assert.deepEqual([repo.json('wait', '--poll').over, repo.has('../ran')], [[], false]);
  });

  it('backs off, for all who poll it together', async () => {
    const repo = repoWith();
    const project = await openProject(repo.dir);
    const wait = await openPendingItem(project, { kind: 'wait', text: 'CI', until: 'echo x >> ../polls; false' });
    repo.ok('wait', '--allow', wait.id);
    await Promise.all([1, 2, 3].map(() => pollIfDue(project, wait)));
    assert.equal(repo.read('../polls'), 'x\n');
    assert.deepEqual([1, 2, 3, 50].map(pauseAfter), [2000, 4000, 8000, 300_000]);
  });
});

describe('a deliverable', () => {
  const listed = (repo: TestProject) =>
    repo.json('status').deliverables.map(({ title, draft, file }) => [title, draft, file]);

  it('goes from draft to final, and says when its file has changed or gone', () => {
    const repo = repoWith({ 'out/报告.md': 'one', 'work.tmp': '' });
    repo.ok('-C', 'out', 'deliver', '报告.md', '--title', 'Report', '--draft');
    assert.deepEqual(listed(repo.write({ 'out/报告.md': 'one' })), [['Report', true, 'unchanged']]);
    assert.deepEqual(listed(repo.write({ 'out/报告.md': 'two' })), [['Report', true, 'changed']]);
    const { id } = repo.json('deliver', 'out/报告.md', '--title', 'The report');
    assert.deepEqual(listed(repo), [['The report', false, 'unchanged']]);
    rmSync(repo.path('out'), { recursive: true });
    assert.match(repo.ok('brief'), /Delivered: "The report" \(d-\w+, "out\/报告\.md", final, file gone\)/);
    repo.ok('resolve', id);
    assert.deepEqual(listed(repo), []);
  });

  it('must be a file inside the project', () => {
    const repo = repoWith({ 'src/a.js': '' }).write({ '../outside': '' });
    symlinkSync('../outside', repo.path('link'));
    for (const name of ['missing', 'src', '../outside', 'link', '.git/config']) {
      assert.equal(repo.baton('deliver', name, '--title', 'A').status, 2, name);
    }
  });
});

describe('work that waits, through MCP @slow', () => {
  const serve = useMcp();

  it('can be recorded, but not answered, approved or settled', async () => {
    const repo = repoWith();
    const { client, call } = await serve(repo);
    const idIn = (text: string) => /\b[qwb]-\w+/.exec(text)?.[0] ?? assert.fail(text);
    const question = idIn(await call('ask', { text: QUESTION, option: ['Yes', 'No'] }));
    await call('wait', { text: 'CI', until: 'touch ../ran' });
    assert.match(await call('block', { over: idIn(await call('block', { text: 'No key' })) }), /^Closed/);
    assert.match(await call('block', { over: question }), /^Error: Only a person/);
    await call('deliver', { path: 'README.md', title: 'Manual' });
    const { questions, waits, blocks, deliverables } = repo.json('status');
    assert.deepEqual([questions.length, waits[0].polled, blocks, deliverables[0].path], [1, false, [], 'README.md']);
    assert.doesNotMatch(
      (await client.listTools()).tools.map(({ name }) => name).join(),
      /answer|approve|resolve|settle|action/,
    );
  });
});

describe('retention @slow', () => {
  const logs = (repo: TestProject) => repo.shell('cat .git/baton/logs/*');
  const act = (repo: TestProject, key: string) => repo.ok('action', 'run', '--key', key, '--', 'echo', key);
  function age(repo: TestProject, days: number) {
    const time = new Date(Date.now() - days * 86_400_000);
    for (const file of repo.shell('ls .git/baton/pruned .git/baton/logs/*').trim().split('\n')) {
      utimesSync(repo.path(file), time, time);
    }
  }

  it('removes logs by the setting, without being asked', () => {
    const repo = repoWith({ '.baton/config.json': '{"retentionDays": 7}' });
    act(repo, 'old');
    age(repo, 6);
    assert.equal(repo.json('prune').logs, 0);
    age(repo, 8);
    act(repo, 'new');
    assert.equal(logs(repo), 'new\n');
  });

  it('prunes the snapshots of a worktree that is gone too, but not the last green one', () => {
    const repo = repoWith({ '.baton/config.json': '{"check": "true"}' });
    repo.ok('check');
    repo.write({ 'a.js': '' }).ok('snapshot');
    repo.git('worktree', 'add', '-q', '../other');
    new TestProject(repo.path('../other')).ok('snapshot');
    repo.git('worktree', 'remove', '../other');
    assert.deepEqual([repo.json('prune').snapshots, repo.json('prune', '--older-than', '0.001s').snapshots], [0, 2]);
    assert.deepEqual(
      repo.json('snapshots').snapshots.map(({ label }) => label),
      ['Before a check'],
    );
  });

  it('deletes all private data with --all, and nothing of the user’s or of another project', () => {
    const [repo, other] = [repoWithFeatures(), repoWith()];
    repo.env.BATON_HOME = other.env.BATON_HOME = scratchFolder();
    const home = () => repo.shell('cd "$BATON_HOME"; find . -type f | sort');
    other.ok('connect', 'codex');
    hook(other, new ClaudeTranscript(other.dir));
    const before = home();
    repo.ok('connect', 'codex');
    hook(repo, new ClaudeTranscript(repo.dir), 'PreCompact');
    repo.ok('context', 'report', '--agent', 'a', '--session', 's', '--tokens', '1', '--window', '1000');
    repo.ok('wait', '--allow', repo.json('wait', 'CI', '--until', 'true').id);
    act(repo, 'sent');
    const tree = repo.git('status', '--porcelain', '--ignored');
    assert.deepEqual(repo.json('prune', '--all'), { logs: 1, snapshots: 1 });
    assert.deepEqual([repo.has('.git/baton'), repo.git('for-each-ref', 'refs/baton'), home()], [false, '', before]);
    assert.equal(repo.git('status', '--porcelain', '--ignored'), tree);
  });
});
