import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { editList, entries, repoWithFeatures } from '../support/features';
import { hook, hookInput, rawHook, type Caller } from '../support/hooks';
import { useMcp } from '../support/mcp';
import { eventually, repoWith, TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';
import { addWorktree, inShellOf } from '../support/worktrees';

function connected(agent = 'claude') {
  const repo = repoWithFeatures(entries({ verify: 'sh works.sh' }), {
    '.baton/config.json': '{"handoffAt": 60}',
    'PROGRESS.md': '## Next\n- Cart\n',
  });
  repo.ok('connect', agent);
  return repo;
}

/** Starts a session, and returns it with the feature that its brief names. */
function begin(repo: TestProject) {
  const session = new ClaudeTranscript(repo.dir).prompt('Go on');
  const brief = hook(repo, session, 'SessionStart');
  return Object.assign(session, { brief, feature: /Next feature: (\d)/.exec(brief)?.[1] });
}

describe('a feature that a session holds @slow', () => {
  const serve = useMcp();

  it('is skipped in other worktrees, and named there, until it is verified and merged', async () => {
    const repo = connected();
    const other = addWorktree(repo, 'other');
    const [first, second] = [begin(other), begin(repo)];
    assert.deepEqual([first.feature, second.feature], ['1', '2']);
    assert.match(
      second.brief,
      /Another session \(Claude Code, in another worktree, on branch other\) holds feature 1, "List orders"/,
    );
    assert.match(await (await serve(repo)).call('next_feature'), /> 2: Filter[^]*holds feature 1/);
    assert.match(repo.ok('status'), /Next is 2: .*\n {2}1: held by Claude Code, branch other/);
    other.ok('verify', '1');
    for (const step of [() => undefined, () => other.commit()]) {
      step();
      assert.match(
        inShellOf(repo, second).ok('brief'),
        /Verified on a branch that is not merged here: feature 1[^]*Next feature: 2/,
      );
    }
    assert.doesNotMatch(repo.ok('brief'), /holds feature 1/);
    repo.git('merge', '-q', 'other');
    editList(repo, ([feature]) => (feature.passes = false));
    assert.equal(begin(repo).feature, '1');
  });

  const ends: Record<string, (repo: TestProject, session: ClaudeTranscript) => unknown> = {
    'hands off': (repo, session) => repo.ok('handoff', '--session', session.id),
    ends: (repo, session) => hook(repo, session, 'SessionEnd'),
    'goes quiet': (repo, session) => {
      const journal = path.join(repo.store, '../journal.jsonl');
      writeFileSync(
        journal,
        readFileSync(journal, 'utf8').replace(
          /"time":"[^"]+"/g,
          `"time":"${new Date(Date.now() - 31 * 60_000).toISOString()}"`,
        ),
      );
      session.age(31);
    },
  };
  for (const [how, end] of Object.entries(ends)) {
    it(`is free again when the session ${how}`, () => {
      const repo = connected();
      const other = addWorktree(repo, 'other');
      const session = begin(other);
      assert.match(repo.ok('brief'), /Next feature: 2/);
      end(other, session);
      assert.equal(begin(repo).feature, '1');
    });
  }

  it('goes to the next session in the same worktree, also after a usage limit', () => {
    const repo = connected();
    const other = addWorktree(repo, 'other');
    const sessions = [repo, other].map((project) => ({ project, id: begin(project).id }));
    for (const { project, id } of sessions) project.ok('handoff', '--session', id);
    const successor = begin(other);
    assert.equal(successor.feature, '2');
    other.write({ 'filter.js': '' });
    successor.edit(1000, 'filter.js').apiError('rate_limit', 'You have hit your limit');
    assert.equal(begin(other).feature, '2');
  });

  it('comes last once its worktree is gone, for as long as its branch is not merged', () => {
    const repo = connected();
    const other = addWorktree(repo, 'other');
    other.ok('verify', '1');
    repo.git('worktree', 'remove', other.commit().dir);
    assert.match(repo.ok('brief'), /not merged here: feature 1, "List orders" \(other\)[^]*Next feature: 2/);
    editList(repo, (list) => list.splice(1));
    assert.match(repo.ok('brief'), /not merged here: feature 1[^]*Next feature: 1/);
    repo.git('restore', '.');
    repo.git('branch', '-D', 'other');
    assert.match(repo.ok('brief'), /Next feature: 1/);
  });

  it('is not postponed for a pass that was never committed', () => {
    const repo = connected();
    const other = addWorktree(repo, 'other');
    other.env.GIT_COMMITTER_DATE = new Date(Date.now() - 60_000).toISOString();
    other.write({ 'draft.js': '' }).commit().ok('verify', '1');
    repo.git('worktree', 'remove', '--force', other.dir);
    assert.match(repo.ok('brief'), /^(?![^]*not merged here)[^]*Next feature: 1/);
  });

  describe('in Codex, which keeps a session open when the user leaves it', () => {
    const start = (repo: TestProject, source: string, session = new CodexRollout(repo.dir)) => {
      const brief = hook(repo, session.prompt('Go on'), 'SessionStart', { source });
      return Object.assign(session, { feature: /Next feature: (\d)/.exec(brief)?.[1] });
    };

    it('goes from an idle session to one that starts or resumes, but not from one that is at work', () => {
      const repo = connected('codex');
      const first = start(repo, 'startup').reply(1000);
      const cleared = start(repo, 'clear').reply(1000);
      const resumed = start(repo, 'resume', first);
      assert.deepEqual([cleared.feature, resumed.feature, start(repo, 'startup').feature], ['1', '1', '2']);
    });

    it('is not worked on twice, since the idle session is told once', async () => {
      const repo = connected('codex');
      const { call } = await serve(repo);
      const nextOf = async ({ id }: Caller) => /^> (\d):/m.exec(await call('next_feature', {}, { sessionId: id }))?.[1];
      const first = start(repo, 'startup').reply(1000);
      const second = start(repo, 'startup');
      assert.match(hook(repo, first.prompt('More'), 'UserPromptSubmit'), /has since taken the feature "List orders"/);
      assert.deepEqual([hook(repo, first), hook(repo, second), await nextOf(first)], ['', '', '2']);
      first.reply(2000);
      repo.ok('verify', '1');
      assert.equal(await nextOf(second), '3');
    });

    it('returns to the session that the user goes back to', async () => {
      const repo = connected('codex');
      const first = start(repo, 'startup').reply(1000);
      start(repo, 'startup').reply(1000);
      assert.match(await (await serve(repo)).call('next_feature', {}, { sessionId: first.id }), /^> 1:/m);
    });
  });

  it('is free again when the server of a client without hooks has ended', async () => {
    const repo = connected();
    const { client, call } = await serve(addWorktree(repo, 'other'), '--no-session');
    await call('next_feature');
    assert.equal(repo.json('status').features.next, '2');
    await client.close();
    await eventually(() => assert.equal(repo.json('status').features.next, '1'));
  });

  it('differs for each of several clients that ask at once', async () => {
    const repo = connected();
    const clients = await Promise.all(
      [repo, repo, addWorktree(repo, 'other')].map((project) => serve(project, '--no-session')),
    );
    const ask = async () =>
      (await Promise.all(clients.map(({ call }) => call('next_feature')))).map((reply) => /^> (\d):/m.exec(reply)?.[1]);
    const taken = await ask();
    assert.deepEqual([taken.toSorted(), await ask()], [['1', '2', '3'], taken]);
  });
});

describe('two live sessions that edit one file @slow', () => {
  const stop = (repo: TestProject, session: Caller) =>
    JSON.parse(rawHook(repo, hookInput(repo, session, 'Stop')) || '{}');

  it('are named to the user once, and not to the model', () => {
    const repo = connected();
    const [first, second] = [begin(repo), begin(repo)];
    repo.write({ 'cart.js': '1' });
    for (const session of [first, second]) session.edit(1000, 'cart.js').edit(1000, 'PROGRESS.md').reply(2000);
    const { systemMessage, ...rest } = stop(repo, second);
    assert.match(systemMessage, /^Baton: Claude Code “Go on” and Claude Code “Go on” are both editing cart\.js\. /);
    repo.write({ 'cart.js': '22' });
    assert.deepEqual([rest, stop(repo, first), stop(repo, second)], [{}, {}, {}]);
    assert.equal(repo.json('status').overlaps[0].file, 'cart.js');
  });

  it('are not, if one has only followed the other', () => {
    const repo = connected();
    new ClaudeTranscript(repo.dir).at(10).prompt('First').edit(1000, 'cart.js').reply(2000).age(10);
    new ClaudeTranscript(repo.dir).at(5).prompt('Second').edit(1000, 'cart.js').reply(2000);
    assert.deepEqual(repo.json('status').overlaps, []);
  });
});

describe('the overview of worktrees @slow', () => {
  it('has each that is at work, with its branch, agent, context use, next step and need of the user', () => {
    const repo = connected();
    const [one, two] = [addWorktree(repo, 'one'), addWorktree(repo, 'two'), addWorktree(repo, 'idle')];
    assert.doesNotMatch(repo.ok('status'), /Tasks:/);
    one.ok('task', 'start', 'refunds', '--goal', 'Build refunds');
    one.ok('note', '--next', 'Refund API');
    new CodexRollout(one.dir).prompt('Go').reply(120_000);
    two.ok('ask', 'Which bank?');
    assert.equal(
      /Tasks:\n(?:[* ] .*\n)*/.exec(repo.ok('status'))?.[0],
      `Tasks:
* default (branch main). Next: Cart
  refunds (branch one, in ${one.dir}, Codex 44%). Next: Refund API
  default (branch two, in ${two.dir}, has a question). Next: Cart
`,
    );
  });
});

describe('a connection, across worktrees @slow', () => {
  const serve = useMcp();
  const [HOOKS, SERVER] = ['.codex/hooks.json', '.codex/config.toml'];
  const isConnected = (repo: TestProject) => repo.json('doctor').agents.some(({ connected: is }) => is);

  it('reaches a later worktree, with only the commands that the user allowed, and ends with Disconnect', async () => {
    const repo = connected('codex');
    const later = editList(addWorktree(repo, 'later'), (list) => (list[1].verify = 'touch ran; sh works.sh')).commit();
    hook(repo, new CodexRollout(repo.dir));
    assert.deepEqual([later.read(SERVER), later.git('status', '--porcelain')], [repo.read(SERVER), '']);
    const { call } = await serve(later);
    assert.match(await call('verify', { id: 1 }), /^Verified/);
    assert.match(await call('verify', { id: 2 }), /has not allowed/);

    repo.git('worktree', 'remove', '--force', later.dir);
    assert.ok(isConnected(addWorktree(repo, 'later')));
    repo.ok('disconnect', 'codex');
    assert.deepEqual([isConnected(later), later.has('.codex'), isConnected(repo)], [false, false, false]);
    assert.doesNotMatch(repo.read('.git/info/exclude'), /Baton \(/);
  });

  const losses: Record<string, (repo: TestProject) => unknown> = {
    'a worktree was moved': (repo) => repo.git('worktree', 'move', '../other', '../moved'),
    'the records were deleted': (repo) => repo.ok('prune', '--all', '-y'),
    'the worktree that connected it was removed': (repo) => repo.git('worktree', 'remove', '--force', '../first'),
  };
  for (const [how, lose] of Object.entries(losses)) {
    it(`leaves nothing behind after ${how}`, () => {
      const repo = repoWith({ '.baton/config.json': '{"handoffAt": 60}' });
      const first = addWorktree(repo, 'first');
      first.ok('connect', 'claude');
      addWorktree(repo, 'other').ok('status');
      lose(repo);
      repo.ok('status');
      (repo.has('../first') ? first : repo).ok('disconnect', 'claude');
      const left = ['first', 'other', 'moved'].filter((name) => repo.has(`../${name}/.mcp.json`));
      assert.deepEqual([left, repo.read('.git/info/exclude').match(/Baton \(/)], [[], null]);
    });
  }

  it('ends everywhere if Codex is disconnected in the main checkout, which has its hooks', () => {
    const repo = connected('codex');
    const other = addWorktree(repo, 'other');
    other.ok('connect', 'codex');
    assert.doesNotMatch(repo.ok('disconnect', 'codex'), /stays connected/);
    assert.equal(isConnected(other), false);
  });

  it('stays out of a worktree that was disconnected alone', () => {
    const repo = connected();
    const other = addWorktree(repo, 'other');
    assert.match(other.ok('disconnect', 'claude'), /Claude Code stays connected in .*shop/);
    repo.ok('connect', 'claude');
    assert.deepEqual([isConnected(other), isConnected(repo)], [false, true]);
  });

  it('gives Codex its hooks in the main checkout, and says so if git sees that file', () => {
    for (const files of [{}, { [HOOKS]: '{}\n' }] as Record<string, string>[]) {
      const repo = repoWith({ '.baton/config.json': '{"handoffAt": 60}', ...files });
      const idle = addWorktree(repo, 'idle');
      const printed = addWorktree(repo, 'other').ok('connect', 'codex');
      assert.match(repo.read(HOOKS), /hook --agent codex/);
      assert.equal(printed.includes(`${repo.path(HOOKS)}: changed`), HOOKS in files);
      assert.deepEqual(
        [repo.git('status', '--porcelain'), idle.git('status', '--porcelain')],
        [HOOKS in files ? ` M ${HOOKS}` : '', ''],
      );
    }
  });
});
