import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, copyFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { requestHandoff } from '../../src/agent/hook/notices';
import { readSession } from '../../src/context/session-finder';
import { openProject } from '../../src/git/project';
import { editList, entries, listOf, repoWithFeatures } from '../support/features';
import { hook, hookInput, rawHook } from '../support/hooks';
import { CLI, folderWith, repoWith, type TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const [BELOW, PAST] = [200_000, 250_000];
const NOTICE = /good point to hand this session off/;

function started(repo: TestProject = repoWithFeatures()) {
  const session = new ClaudeTranscript(repo.dir);
  hook(repo, session, 'SessionStart', { source: 'startup' });
  return { repo, session: session.prompt('Add refunds').reply(20_000) };
}

const labels = (repo: TestProject) => repo.json('snapshots').snapshots.map(({ label }) => label);

describe('the hook @slow', () => {
  for (const source of ['startup', 'resume', 'clear', 'compact']) {
    it(`gives the brief at a ${source}`, () => {
      const repo = repoWithFeatures();
      repo.ok('note', '--next', '修复空页面');
      const brief = hook(repo, new ClaudeTranscript(repo.dir), 'SessionStart', { source });
      assert.equal(brief, repo.ok('brief').trim());
      assert.match(brief, /修复空页面/);
    });
  }

  describe('at the threshold', () => {
    it('speaks once, with no countdown, and again after a compaction', () => {
      const { repo, session } = started();
      assert.equal(hook(repo, session.reply(239_999)), '');
      const notice = hook(repo, session.reply(240_000));
      assert.match(notice, NOTICE);
      assert.match(notice, /verify it[^]*reason[^]*`handoff` tool[^]*\/clear/);
      assert.doesNotMatch(notice, /%|tokens|remaining|\bleft\b/);
      for (const tokens of [PAST, PAST + 1, 350_000]) assert.equal(hook(repo, session.reply(tokens)), '');
      assert.equal(hook(repo, session, 'UserPromptSubmit'), '');
      assert.match(hook(repo, session.compact().reply(PAST), 'UserPromptSubmit'), NOTICE);
      assert.equal(hook(repo, session.compact()), '');
    });

    it('keeps to that without its memo, and tells each session', () => {
      const { repo, session } = started();
      assert.match(hook(repo, session.reply(PAST)), NOTICE);
      rmSync(path.join(repo.env.BATON_HOME ?? assert.fail(), 'sessions'), { recursive: true });
      assert.equal(hook(repo, session), '');
      assert.match(hook(repo, new ClaudeTranscript(repo.dir).reply(PAST)), NOTICE);
    });

    it('speaks once when several tools end together', async () => {
      const { repo, session } = started();
      const input = hookInput(repo, session.reply(PAST), 'PostToolUse');
      const call = () =>
        new Promise<string>((resolve) =>
          execFile(process.execPath, [CLI, 'hook'], (_, stdout) => resolve(stdout)).stdin?.end(input),
        );
      assert.equal((await Promise.all([call(), call(), call(), call()])).filter(Boolean).length, 1);
    });

    it('tells no subagent, and still tells its parent', () => {
      const { repo, session } = started();
      assert.equal(hook(repo, session.reply(PAST), 'PostToolUse', { agent_id: 'a1' }), '');
      assert.match(hook(repo, session), NOTICE);
    });

    const changes: Record<string, (repo: TestProject, session: ClaudeTranscript) => unknown> = {
      threshold: (repo) => repo.write({ '.baton/config.json': '{"handoffAt": 30}' }),
      model: (_, session) => session.reply(150_000, 'Done.', 'claude-sonnet-4-6'),
      'window setting': (repo) => repo.write({ '.claude/settings.json': '{"autoCompactWindow": 200000}' }),
    };
    for (const [what, change] of Object.entries(changes)) {
      it(`follows a change of ${what}`, () => {
        const { repo, session } = started();
        assert.equal(hook(repo, session.reply(150_000)) + hook(repo, session), '');
        change(repo, session);
        assert.match(hook(repo, session), NOTICE);
      });
    }

    it('finds the count behind a huge tool result', () => {
      const { repo, session } = started();
      assert.equal(hook(repo, session), '');
      assert.match(hook(repo, session.reply(PAST).prompt('x'.repeat(9_000_000))), NOTICE);
    });

    it('uses Codex’s own percentage', () => {
      const repo = repoWithFeatures();
      const session = new CodexRollout(repo.dir);
      assert.equal(hook(repo, session.reply(100_000)) + hook(repo, session.reply(156_200)), '');
      assert.match(hook(repo, session.reply(161_000)), NOTICE);
    });
  });

  describe('at the end of a turn', () => {
    it('never holds a session below the threshold', () => {
      const { repo, session } = started();
      assert.equal(hook(repo.write({ 'a.js': '' }), session.reply(BELOW), 'Stop'), '');
    });

    it('sends one past it back once, and never from a turn that it asked for', () => {
      const { repo, session } = started();
      assert.match(hook(repo, session.edit(30_000, 'a.js').reply(PAST)), NOTICE);
      assert.equal(hook(repo, session, 'Stop', { stop_hook_active: true }), '');
      assert.match(hook(repo, session, 'Stop'), /before you stop[^]*\/clear/);
      assert.equal(hook(repo, session, 'Stop') + hook(repo, session.reply(300_000), 'Stop'), '');
    });

    it('lets one go that has handed off, until it is compacted', () => {
      const { repo, session } = started();
      repo.ok('handoff', '--session', session.reply(PAST).id);
      repo.ok('handoff', '--session', new ClaudeTranscript(repo.dir).reply(PAST).id);
      assert.equal(hook(repo, session.reply(300_000)) + hook(repo, session, 'Stop'), '');
      assert.match(hook(repo, session.compact().edit(30_000, 'a.js').reply(PAST), 'Stop'), /before you stop/);
    });

    it('does not count a handoff whose commit was refused', () => {
      const { repo, session } = started();
      repo.hook('pre-commit', 'exit 1');
      assert.equal(repo.baton('handoff', '--session', session.reply(PAST).id).status, 1);
      assert.match(hook(repo, session, 'Stop'), /before you stop/);
    });

    it('does not count a handoff from long before the threshold', () => {
      const { repo, session } = started();
      repo.ok('handoff', '--session', session.id);
      assert.match(hook(repo, session.edit(30_000, 'a.js').reply(PAST), 'Stop'), /before you stop/);
    });

    it('takes a snapshot only if files have changed', () => {
      const { repo, session } = started(repoWithFeatures().write({ 'a.js': 'the user’s' }));
      hook(repo, session, 'Stop');
      assert.deepEqual(labels(repo), []);
      for (const text of ['one', 'two', 'two']) hook(repo.write({ 'a.js': text }), session, 'Stop');
      assert.deepEqual(labels(repo), ['After a turn', 'After a turn']);
      assert.equal(repo.gitWithSnapshots('show', `${repo.json('snapshots').snapshots[0].id}:a.js`), 'two');
    });
  });

  it('takes a snapshot before a compaction, and asks to keep the reasons', () => {
    const { repo, session } = started();
    assert.match(hook(repo, session, 'PreCompact', { trigger: 'auto' }), /^Keep every decision with its reason/);
    assert.deepEqual(labels(repo), ['Before a compaction']);
  });

  it('takes no snapshot where the user has turned them off', () => {
    const { repo, session } = started(
      repoWithFeatures(entries(), { '.baton/config.json': '{"autoSnapshots": false}' }),
    );
    for (const event of ['Stop', 'PreCompact']) hook(repo.write({ 'a.js': event }), session, event);
    assert.deepEqual(labels(repo), []);
  });

  for (const event of ['PostToolUse', 'Stop']) {
    it(`passes the user’s request for a handoff on at ${event}, once and to that session`, async () => {
      const { repo, session } = started();
      const other = new ClaudeTranscript(repo.dir).reply(20_000);
      assert.equal(hook(repo, session, event), '');
      await requestHandoff(await openProject(repo.dir), (await readSession(session.file)) ?? assert.fail());
      assert.equal(hook(repo, other, event) + hook(repo, session, 'PostToolUse', { agent_id: 'a1' }), '');
      assert.match(hook(repo, session, event), /the user asks you to hand/);
      assert.equal(hook(repo, session, event), '');
    });
  }

  describe('after a tool', () => {
    const damage: [string, (repo: TestProject) => unknown, RegExp][] = [
      ['wiped', (repo) => repo.shell('echo "[]" > feature_list.json'), /“List orders”, was deleted/],
      ['removed', (repo) => repo.shell('rm feature_list.json'), /“List orders”, was deleted/],
      ['reworded', (repo) => editList(repo, (list) => (list[0].description = 'List some orders')), /now reads/],
      ['broken', (repo) => repo.shell('echo "[{" > feature_list.json'), /feature_list\.json:\d+: Invalid JSON/],
    ];
    for (const [how, harm, words] of damage) {
      it(`says once that the list was ${how}, and again if it happens again`, () => {
        const { repo, session } = started();
        for (const event of ['PostToolUse', 'PostToolUseFailure']) {
          assert.equal(hook(repo, session), '');
          harm(repo);
          const told = hook(repo, session, event);
          assert.match(told, words);
          assert.match(told, /baton guard --repair/);
          assert.equal(hook(repo, session), '');
          repo.git('checkout', '-q', '.');
        }
      });
    }

    it('notices the loss of entries that were never committed, but lets them be reworded', () => {
      const { repo, session } = started(repoWithFeatures([]));
      assert.equal(hook(repo.write(listOf(entries())), session), '');
      assert.equal(
        hook(
          editList(repo, (list) => (list[0].description = 'List all orders')),
          session,
        ),
        '',
      );
      const before = repo.read('feature_list.json');
      const told = hook(repo.write(listOf([])), session);
      assert.match(told, /“List all orders”, was deleted/);
      assert.equal(repo.shell(/`(git \S+ show \w+)`/.exec(told)?.[1] ?? assert.fail()), before);
      assert.equal(hook(repo, session), '');
    });

    it('notices what one command both does and commits, and nothing in a change of branch', () => {
      const { repo, session } = started();
      repo.git('branch', 'old');
      assert.match(hook(editList(repo, (list) => (list[0].passes = true)).commit(), session), /only a claim/);
      assert.match(
        hook(editList(repo, (list) => (list[1].description = 'Filter some')).commit(), session),
        /now reads/,
      );
      for (const branch of ['old', 'main']) {
        repo.git('switch', '-q', branch);
        assert.equal(hook(repo, session), '');
      }
    });

    it('tells a subagent what it broke, and its parent too', () => {
      const { repo, session } = started();
      repo.write({ 'feature_list.json': '[]' });
      for (const who of [{ agent_id: 'a1' }, {}]) assert.match(hook(repo, session, 'PostToolUse', who), /was deleted/);
    });

    it('does not have the agent undo what the user changed between turns', () => {
      const { repo, session } = started();
      editList(repo, (list) => list.shift());
      assert.equal(hook(repo, session, 'UserPromptSubmit') + hook(repo, session), '');
    });

    it('answers a pass set by hand with how to verify it, and is silent on a verified one', () => {
      const { repo, session } = started();
      repo.ok('verify', '1', '--', 'sh', 'works.sh');
      assert.equal(hook(repo, session), '');
      editList(repo, (list) => (list[1].passes = true));
      assert.match(hook(repo, session), /only a claim[^]*“Filter orders by status”: `\S*baton verify 2 -- COMMAND`$/);
      editList(repo, (list) => list.push({ description: 'Archive orders', passes: false }));
      assert.equal(hook(repo, session), '');
    });

    it('keeps to the session’s project after a cd into another', () => {
      const { repo, session } = started();
      repo.write({ 'vendor/PROGRESS.md': '# Theirs\n', 'feature_list.json': '[]' });
      assert.match(hook(repo, session, 'PostToolUse', { cwd: repo.path('vendor') }), /was deleted/);
    });

    it('runs no command of the project', () => {
      const { repo, session } = started(
        repoWithFeatures(entries({ verify: 'touch ran && false' }), { '.baton/config.json': '{"check": "touch ran"}' }),
      );
      editList(repo, (list) => (list[0].passes = true));
      for (const event of ['PostToolUse', 'PreCompact', 'Stop', 'SessionStart']) hook(repo, session.reply(PAST), event);
      assert.equal(repo.has('ran'), false);
    });
  });

  it('settles a quiet call without loading the commands', () => {
    const { repo, session } = started();
    // Beside this copy stands a `commands.js` that only tells of being loaded.
    const alone = folderWith({ 'commands.js': 'exports.printHookAnswer = () => console.log("loaded")' });
    for (const name of ['cli.js', 'hook.js']) copyFileSync(path.join(CLI, '..', name), alone.path(name));
    const quickly = (event: string) => rawHook(repo, hookInput(repo, session, event), alone.path('cli.js'));
    hook(repo, session);
    session.reply(BELOW);
    assert.deepEqual(['PostToolUse', 'UserPromptSubmit', 'Stop'].map(quickly), ['', '', '']);
    session.reply(PAST);
    assert.equal(quickly('PostToolUse'), 'loaded\n');
    assert.deepEqual([hook(repo, session) === '', hook(repo, session), quickly('PostToolUse')], [false, '', '']);
  });

  for (const [size, files] of [
    ['small', 0],
    ['large', 500],
  ] as const) {
    it(`sees every kind of change at the end of a turn, in a ${size} tree`, () => {
      const repo = repoWith({ '.gitignore': 'build/\n*.log\n', 'logs/a.log': '', 'src/a.js': '1', 'build/out.js': '' });
      repo
        .write(Object.fromEntries(Array.from({ length: files }, (_, index) => [`lib/${index}.js`, ''])))
        .shell('mkdir -p empty/below');
      const { session } = started(repo);
      const changes = [
        'echo 2 > src/a.js',
        'echo 3 > src/a.js',
        'touch empty/below/new.js',
        'touch logs/new.js',
        'mv src/a.js src/b.js',
      ];
      const counts = ['true', ...changes, 'echo 4 > build/out.js'].map((change) => {
        repo.shell(change);
        hook(repo, session, 'Stop');
        return labels(repo).length;
      });
      const before = counts[0] ?? 0;
      assert.deepEqual(
        counts.map((count) => count - before),
        [0, 1, 2, 3, 4, 5, 5],
      );
    });
  }

  describe('never stops the agent', () => {
    it('on garbage', () => {
      const repo = repoWithFeatures();
      const inputs = ['', '{', '[]', 'null', Buffer.from([0xff, 0, 0xfe]), '{"hook_event_name":"constructor"}'];
      const odd = { hook_event_name: 'Stop', cwd: '/no/such\0place', session_id: '../../x', transcript_path: 7 };
      for (const input of [...inputs, JSON.stringify(odd)]) assert.equal(rawHook(repo, input), '');
    });

    it('on a transcript that is missing, a folder, or not one', () => {
      const repo = repoWithFeatures();
      for (const name of ['gone.jsonl', '.git', 'README.md']) {
        const caller = { id: 'odd', file: repo.path(name) };
        assert.match(hook(repo, caller, 'SessionStart'), /^# Brief/);
        assert.equal(hook(repo, caller) + hook(repo, caller, 'Stop'), '');
      }
    });

    it('on a damaged journal, where it goes on working', () => {
      const { repo, session } = started();
      appendFileSync(repo.path('.git/baton/journal.jsonl'), 'not a record\n\0\0{"v":1,');
      assert.match(hook(repo, session.reply(PAST)), NOTICE);
      assert.equal(hook(repo, session), '');
    });

    it('on a journal that it cannot write, where it holds nobody and logs why', () => {
      const { repo, session } = started();
      appendFileSync(repo.path('.git/baton/journal.jsonl'), '{"v":99}\n');
      assert.match(hook(repo, session, 'SessionStart'), /^# Brief/);
      assert.equal(hook(repo, session.reply(PAST), 'Stop'), '');
      assert.match(repo.shell('cat "$BATON_HOME/hooks.log"'), /Stop\t.*newer Baton/);
    });

    it('without git, or without a home that it can write', () => {
      const folder = folderWith({ 'PROGRESS.md': '## Next Steps\n1. Add refunds\n' });
      assert.match(hook(folder, new ClaudeTranscript(folder.dir).reply(PAST)), NOTICE);
      const repo = repoWithFeatures();
      repo.env.BATON_HOME = repo.path('README.md/home');
      assert.match(hook(repo, new ClaudeTranscript(repo.dir), 'SessionStart'), /^# Brief/);
    });
  });
});
