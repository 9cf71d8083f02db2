import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { rmSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import { emptyRepo, folderWith, repoWith, TestProject } from '../support/project';
import { seeded } from '../support/random';

describe('a snapshot @slow', () => {
  it("holds untracked files and touches nothing of the user's", () => {
    const repo = repoWith({ '.gitignore': 'build/\n' }).write({ 'staged.js': '1' });
    repo.git('add', 'staged.js');
    repo.write({ '[a] 新.js ': 'x', 'build/out': 'x', '.git/index.lock': '' });
    for (const hook of ['reference-transaction', 'post-index-change']) repo.hook(hook, 'touch hooked');
    const before = [repo.bytes('.git/index'), repo.git('log', '--all', '--oneline')];
    const { id } = repo.json('snapshot', '-m', 'Mine');
    assert.deepEqual(repo.filesIn(id), ['.gitignore', 'README.md', '[a] 新.js ', 'staged.js']);
    assert.deepEqual(
      [repo.bytes('.git/index'), repo.git('log', '--all', '--oneline'), repo.has('hooked')],
      [...before, false],
    );
    assert.equal(repo.git('fsck', '--no-dangling'), '');
  });

  it('leaves out and names new secrets, large files and nested repositories', () => {
    const repo = repoWith({ 'test.env': 'A=1' }).write({
      '.env': 'KEY=1',
      'test.env': 'A=2',
      deploy: '-----BEGIN PRIVATE KEY-----\n',
      'big.bin': Buffer.alloc(10 * 2 ** 20 + 1),
    });
    repo.git('init', '-q', 'vendor');
    const { id, skipped } = repo.json('snapshot');
    assert.deepEqual(skipped.map(({ path }) => path).sort(), ['.env', 'big.bin', 'deploy', 'vendor']);
    assert.deepEqual(
      [repo.filesIn(id), repo.gitWithSnapshots('show', `${id}:test.env`)],
      [['README.md', 'test.env'], 'A=2'],
    );
  });

  it('keeps exact bytes whatever the attributes and index flags say', () => {
    const repo = repoWith({ '.gitattributes': '* text=auto\n*.f filter=broken\n', 'hidden.js': 'old' });
    repo.git('config', 'filter.broken.clean', 'echo lost');
    repo.git('update-index', '--assume-unchanged', 'hidden.js');
    const { id } = repo.write({ 'crlf.txt': 'a\r\nb', 'a.f': 'kept', 'hidden.js': 'new' }).json('snapshot');
    assert.deepEqual(
      ['crlf.txt', 'a.f', 'hidden.js'].map((file) => repo.gitWithSnapshots('cat-file', 'blob', `${id}:${file}`)),
      ['a\r\nb', 'kept', 'new'],
    );
  });

  it('follows deletions, and a folder that becomes a link', () => {
    const repo = repoWith({ 'a/x': '1', 'b/x': '2' });
    repo.ok('snapshot');
    rmSync(repo.path('a'), { recursive: true });
    rmSync(repo.path('README.md'));
    symlinkSync('b', repo.path('a'));
    assert.deepEqual(repo.filesIn(repo.json('snapshot').id), ['a', 'b/x']);
  });

  it('needs no commit and no identity', () => {
    const repo = emptyRepo({ 'a.js': '' });
    repo.env.GIT_CONFIG_GLOBAL = '/dev/null';
    assert.deepEqual(repo.filesIn(repo.json('snapshot').id), ['a.js']);
  });

  it('survives a gc from another worktree, and a gc of the files that only the check had seen', () => {
    const repo = repoWith({ '.baton/config.json': '{"check": "true"}' });
    repo.git('worktree', 'add', '-q', '../other');
    const other = new TestProject(repo.path('../other')).write({ 'new.js': '1' });
    const { id } = other.json('snapshot');
    other.write({ 'seen.js': '2' }).ok('check');
    repo.git('gc', '-q', '--prune=now');
    assert.deepEqual(
      [
        other.gitWithSnapshots('show', `${id}:new.js`),
        other.gitWithSnapshots('show', `${other.json('snapshot').id}:seen.js`),
      ],
      ['1', '2'],
    );
  });

  it('is not made again for an identical tree, which comes to the front instead', () => {
    const repo = repoWith();
    const ids = ['1', '1', '2', '1'].map((a) => repo.write({ a }).json('snapshot').id);
    assert.deepEqual([ids[1], ids[3]], [ids[0], ids[0]]);
    assert.deepEqual(
      repo.json('snapshots').snapshots.map(({ id }) => id),
      [ids[0], ids[2]],
    );
  });

  it('is pruned by count and by age, also if an agent named it', () => {
    const repo = repoWith({ '.baton/config.json': '{"keepSnapshots": 3, "retentionDays": 7}' });
    repo.env.CLAUDE_CODE_CHILD_SESSION = '1';
    const take = (label: string) => repo.write({ label }).json('snapshot', '-m', label).id;
    const labels = () =>
      repo
        .json('snapshots')
        .snapshots.map(({ label }) => label)
        .join(' ');
    const old = take('old');
    const inStore = (...args: string[]) => repo.git('--git-dir', repo.store, ...args);
    inStore('update-ref', '-d', inStore('for-each-ref', '--format=%(refname)'));
    inStore('update-ref', `refs/baton/main/snapshots/${Date.now() - 8 * 86_400_000}-${old.slice(0, 12)}`, old);
    assert.equal(labels(), 'old');
    take('a');
    assert.equal(labels(), 'a');
    ['b', 'c', 'd'].forEach(take);
    assert.equal(labels(), 'd c b');
  });

  it('is taken only on request, and before a restore, where automatic ones are off', () => {
    const repo = repoWith({ '.baton/config.json': '{"autoSnapshots": false, "check": "ls"}' });
    repo.write({ a: '1' }).ok('handoff');
    repo.write({ a: '2' }).ok('restore', 'HEAD');
    assert.deepEqual(
      repo.json('snapshots').snapshots.map(({ label }) => label),
      ['Before a restore'],
    );
  });

  it('holds at most 200 MB of untracked files, the smallest first', () => {
    const repo = repoWith().write({ 'new.js': '1' });
    for (let index = 0; index < 22; index++) {
      truncateSync(repo.write({ [`data/${index}`]: '' }).path(`data/${index}`), 10_000_000 + index);
    }
    const { id, skipped } = repo.json('snapshot');
    assert.deepEqual(
      [skipped.map(({ path }) => path), repo.filesIn(id).includes('new.js')],
      [['data/20', 'data/21'], true],
    );
    assert.equal(repo.json('snapshot').id, id);
  });

  it('sees an edit of the same size in the same second', () => {
    const repo = repoWith();
    const second = Math.ceil(Date.now() / 1000) + 2;
    for (const a of ['1', '2', '3']) {
      utimesSync(repo.write({ a }).path('a'), second, second);
      assert.equal(repo.gitWithSnapshots('show', `${repo.json('snapshot').id}:a`), a);
    }
  });

  it('succeeds while files come and go', async () => {
    const repo = repoWith({ 'churn/keep': '' });
    const script =
      "for (let n = 0; ; n++) { fs.writeFileSync('f' + (n % 20), 'x'.repeat(n % 99)); fs.rmSync('f' + ((n + 10) % 20), { force: true }); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); }";
    const churn = spawn(process.execPath, ['-e', script], { cwd: repo.path('churn') });
    try {
      for (let round = 0; round < seeded(4, 10).numRuns; round++) {
        assert.ok(repo.filesIn(repo.json('snapshot').id).includes('churn/keep'));
      }
    } finally {
      await new Promise((resolve) => churn.on('exit', resolve).kill());
    }
  });

  it('names a file that it cannot read, and holds the rest', () => {
    const repo = repoWith({ pipe: '' });
    repo.shell('rm pipe && mkfifo pipe');
    const { id, skipped } = repo.json('snapshot');
    assert.deepEqual([repo.filesIn(id), skipped], [['README.md'], [{ path: 'pipe', reason: 'cannot be read' }]]);
  });

  it('stays behind in a mirror, a clone and a bundle, and in its own worktree', () => {
    const repo = repoWith();
    repo.write({ 'diary.txt': 'never committed' }).ok('snapshot');
    repo.git('init', '-q', '--bare', '../pushed');
    repo.git('push', '-q', '--mirror', '../pushed');
    repo.git('clone', '-q', '--mirror', '.', '../cloned');
    repo.git('bundle', 'create', '-q', '../all.bundle', '--all');
    repo.git('clone', '-q', '--mirror', '../all.bundle', '../bundled');
    for (const copy of ['../pushed', '../cloned', '../bundled']) {
      const objects = repo.git('-C', copy, 'cat-file', '--batch-all-objects', '--batch');
      assert.deepEqual([objects.includes('# Shop'), objects.includes('never committed')], [true, false], copy);
    }
    repo.git('worktree', 'add', '-q', '../other');
    assert.deepEqual(repo.json('-C', '../other', 'snapshots').snapshots, []);
  });

  it('outlives the commits whose files it holds', () => {
    const repo = repoWith({}, 'a "shop": 新').write({ 'a.js': 'first' }).commit();
    const first = repo.json('snapshot').id;
    const second = repo.write({ 'b.js': 'second' }).commit().json('snapshot').id;
    repo.git('reset', '-q', '--hard', 'HEAD~2');
    repo.git('reflog', 'expire', '--expire=now', '--all');
    rmSync(repo.path('.git/ORIG_HEAD'));
    repo.git('gc', '-q', '--prune=now');
    repo.git('--git-dir', repo.store, 'gc', '-q', '--prune=now');
    repo.ok('restore', second);
    assert.deepEqual([repo.read('a.js'), repo.read('b.js')], ['first', 'second']);
    repo.ok('restore', first);
    assert.deepEqual([repo.read('a.js'), repo.has('b.js')], ['first', false]);
  });

  it('holds a file that was seen while it was staged, and has been pruned since', () => {
    const repo = repoWith({ '.baton/config.json': '{"check": "ls", "autoSnapshots": false}' });
    utimesSync(repo.write({ 'lib/a.js': 'staged once' }).path('lib/a.js'), 1e9, 1e9);
    repo.git('add', 'lib');
    repo.ok('check');
    repo.git('reset', '-q');
    repo.git('gc', '-q', '--prune=now');
    const { id } = repo.json('snapshot');
    assert.equal(repo.git('--git-dir', repo.store, 'show', `${id}:lib/a.js`), 'staged once');
  });

  it('is shown as a patch', () => {
    const repo = repoWith().write({ 'new.js': 'fresh\n' });
    assert.match(repo.ok('snapshots', '--diff', repo.json('snapshot').id.slice(0, 8)), /b\/new\.js\n@@.*\n\+fresh\n$/);
  });

  it('names the remedy without git', () => {
    const { status, stderr } = folderWith().baton('snapshot');
    assert.deepEqual([status, stderr.includes('git init')], [1, true]);
  });
});
