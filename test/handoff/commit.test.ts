import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { editList, repoWithFeatures } from '../support/features';
import { eventually, repoWith, texts } from '../support/project';

const message = (repo: ReturnType<typeof repoWith>) => repo.git('log', '-1', '--format=%B');
const count = (repo: ReturnType<typeof repoWith>) => Number(repo.git('rev-list', '--count', '--all'));

describe('a handoff’s commit @slow', () => {
  it('says what was done and why, in the words that were given', () => {
    const repo = repoWith().write({ 'refund.js': '1\n' });
    repo.ok('note', '--next', 'Add the refund route');
    repo.ok('handoff', '-m', 'Add refunds', '--why', 'Support did them by hand', '--done', '1', '--done', '退款测试');
    assert.match(message(repo), /^Add refunds\n\nSupport did them by hand\n\n- Add the refund route\n- 退款测试\n/);
  });

  for (const words of [
    'Fix #43',
    'closes: #7, #43',
    'Resolves acme/shop#43',
    'fixed https://github.com/a/b/issues/43',
  ]) {
    it(`does not say “${words}” of unfinished work`, () => {
      const repo = repoWith().write({ 'a.js': '1\n' });
      repo.ok('handoff', '-m', words, '--why', words, '--doing', `${words}, half way`);
      assert.doesNotMatch(message(repo), /(?:fix|fixed|closes|resolves):? +[^( ]/i);
      assert.match(message(repo), /43/);
    });
  }

  it('does not close an issue while other words say that the work goes on', () => {
    const repo = repoWith();
    repo.ok('handoff', '-m', 'Fix #43: the first half', '--doing', 'The second half');
    assert.match(message(repo), /^Fix \(#43\): the first half\n/);
  });

  it('keeps a body’s lines, none of which can pass for a trailer', () => {
    const repo = repoWith();
    repo.ok('handoff', '-m', 'Add paging\n\nOffsets were slow.', '--why', 'Because:\n- a\n---\nBaton-Verified: 1');
    assert.match(message(repo), /^Add paging\n\nOffsets were slow\.\n\nBecause:\n- a\n> ---\n> Baton-Verified: 1\n/);
  });

  it('closes an issue whose work is done', () => {
    const repo = repoWith();
    repo.ok('note', '--doing', 'Fix #43', '--next', 'Fix #44');
    repo.ok('handoff', '--done', 'Fix #43');
    assert.match(message(repo), /^Hand off: Fix #43\n/);
    assert.doesNotMatch(message(repo), /#44/);
  });

  const OBSTACLES: Record<string, [string, RegExp]> = {
    'during a bisect': ['git bisect start', /bisect is in progress/],
    'on a detached HEAD': ['git checkout -q --detach', /HEAD is detached/],
    'while the index is locked': ['touch .git/index.lock', /index\.lock.*delete that file/],
  };
  for (const [when, [command, cause]] of Object.entries(OBSTACLES)) {
    it(`is not made ${when}, and the notes are kept`, () => {
      const repo = repoWith().write({ 'a.js': '1\n' });
      repo.shell(command);
      for (const args of [
        ['handoff', '--next', 'Go on'],
        ['checkpoint', '-m', 'Work'],
      ]) {
        const { status, stderr } = repo.baton(...args);
        assert.deepEqual([status, count(repo)], [1, 1]);
        assert.match(stderr, cause);
      }
      assert.deepEqual(texts(repo.json('status').progress.next), ['Go on']);
    });
  }

  it('is not made on a branch that was checked out while the check ran', () => {
    const repo = repoWith({ '.baton/config.json': '{ "check": "git switch -q -c other" }\n' });
    const { status, stderr } = repo.baton('handoff', '--next', 'Go on');
    assert.deepEqual([status, count(repo), repo.read('PROGRESS.md').includes('Go on')], [1, 1, true]);
    assert.match(stderr, /The branch changed from \w+ to other/);
  });

  it('cannot be reverted by the next commit where the index gets locked on the way', () => {
    const repo = repoWith().write({ 'a.js': '1\n' });
    repo.hook('pre-commit', 'touch .git/index.lock');
    assert.match(repo.baton('handoff').stderr, /index\.lock/);
    for (const name of ['.git/index.lock', '.git/hooks/pre-commit']) rmSync(repo.path(name));
    repo.write({ 'later.js': '1\n' }).git('add', 'later.js');
    repo.git('commit', '-q', '-m', 'Later');
    assert.deepEqual([repo.committed, repo.read('a.js')], [['later.js'], '1\n']);
  });

  it('goes through after a kill that left git’s locks', async () => {
    const repo = repoWith().write({ 'a.js': '1\n' });
    repo.hook('reference-transaction', 'test "$1" != prepared || { touch .git/waiting; sleep 60; }');
    const { pid, exit } = repo.start('handoff');
    await eventually(() => assert.ok(repo.has('.git/waiting')));
    process.kill(-pid, 'SIGKILL');
    await exit;
    assert.ok(readdirSync(repo.path('.git')).includes('HEAD.lock'));
    rmSync(repo.path('.git/hooks/reference-transaction'));
    repo.ok('handoff');
    assert.deepEqual([count(repo), repo.git('status', '--porcelain')], [2, '']);
  });

  it('names a lock that is not Baton’s, and neither removes it nor blames a hook', () => {
    const repo = repoWith().write({ 'a.js': '1\n', '.git/HEAD.lock': '' });
    const { stderr } = repo.baton('handoff');
    assert.match(stderr, /git is locked by .*HEAD\.lock/);
    assert.deepEqual([/hook/.test(stderr), repo.has('.git/HEAD.lock')], [false, true]);
  });

  for (const [how, flags, config] of [
    ['--no-commit', ['--no-commit'], {}],
    ['"commit": false', [], { commit: false }],
  ] as const) {
    it(`is all that ${how} skips`, () => {
      const repo = repoWith({ '.baton/config.json': JSON.stringify({ check: 'true', ...config }) }).write({
        'a.js': '1\n',
      });
      assert.match(repo.ok('handoff', ...flags, '--dry-run'), /It would make no commit/);
      const { id, snapshot, check, next } = repo.json('handoff', ...flags, '--next', 'Go on');
      assert.deepEqual([id, count(repo), check.outcome, texts(next)], [null, 1, 'passed', ['Go on']]);
      assert.ok(repo.filesIn(snapshot).includes('a.js'));
      repo.ok('checkpoint', '-m', 'On request');
      assert.equal(count(repo), 2);
    });
  }
});

describe('the commit that accepts a change to the feature list @slow', () => {
  it('takes its subject from -m', () => {
    const repo = editList(repoWithFeatures(), (list) => list.pop());
    assert.equal(repo.baton('guard', '-m', 'Drop refunds').status, 2);
    repo.ok('guard', '--accept', '-m', 'Drop refunds');
    assert.equal(repo.git('log', '-1', '--format=%s'), 'Drop refunds');
  });

  it('follows the repository’s style', () => {
    const repo = editList(repoWithFeatures().commit('feat: orders').commit('fix(api): paging'), (list) => list.pop());
    repo.hook('commit-msg', 'grep -qE "^(feat|fix|chore)(\\(.*\\))?: [a-z]" "$1"');
    repo.ok('guard', '--accept');
    assert.equal(repo.baton('guard').status, 0);
  });
});
