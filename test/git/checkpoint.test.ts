import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import { emptyRepo, eventually, repoWith } from '../support/project';

describe('a checkpoint @slow', () => {
  it('is one commit that says what and why, and leaves the tree clean', () => {
    const repo = repoWith({ 'old.js': '' }).write({ 'README.md': 'new', ' odd [a] ': '' });
    rmSync(repo.path('old.js'));
    const { id } = repo.json('checkpoint', '-m', '# Add a cart', '--why', 'Because\n\nBaton-Check: passed 9/9');
    assert.equal(
      repo.git('log', '-1', '--format=%H|%s|%(trailers:key=Baton-Check,valueonly)'),
      `${id}|# Add a cart|not-run`,
    );
    assert.deepEqual([repo.git('status', '--porcelain'), repo.filesIn(id)], ['', [' odd [a] ', 'README.md']]);
    assert.equal(repo.json('checkpoint', '-m', 'Again').id, null);
  });

  it('can be the first commit, and leaves out new secrets even if they are staged', () => {
    const repo = emptyRepo({ 'a.js': '', '.env': 'KEY=1' });
    repo.git('add', '.env');
    assert.match(repo.ok('checkpoint', '-m', 'Start'), /Left out: \.env \(looks like a secret\)/);
    assert.deepEqual(repo.filesIn('HEAD'), ['a.js']);
  });

  it('keeps partial staging when a hook rejects it, and shows what the hook said', () => {
    const repo = repoWith().write({ 'README.md': 'staged' });
    repo.git('add', 'README.md');
    repo.write({ 'README.md': 'later' }).hook('pre-commit', 'echo "lint: no semicolons" >&2; exit 1');
    const { status, stderr } = repo.baton('checkpoint', '-m', 'Try');
    assert.match(stderr, /no semicolons[\s\S]*hook/);
    assert.deepEqual(
      [status, repo.git('show', ':README.md'), repo.read('README.md'), repo.git('rev-list', '--count', 'HEAD')],
      [1, 'staged', 'later', '1'],
    );
  });

  it('keeps a staged version that it replaces as a snapshot', () => {
    const repo = repoWith().write({ 'README.md': 'staged' });
    repo.git('add', 'README.md');
    repo.write({ 'README.md': 'later' }).ok('checkpoint', '-m', 'Go');
    assert.equal(repo.gitWithSnapshots('show', `${repo.json('snapshots').snapshots[0].id}:README.md`), 'staged');
  });

  it('leaves a staged `git rm --cached` staged, and commits no more of a secret that was taken out so', () => {
    const repo = repoWith({ 'a/PROGRESS.md': '# A\n', 'a/local.txt': 'mine', 'a/.env': 'KEY=old' });
    repo.git('rm', '--cached', 'a/local.txt', 'a/.env');
    const { files, skipped } = repo
      .write({ 'a/.env': 'KEY=new', 'a/x.js': '' })
      .json('-C', 'a', 'checkpoint', '-m', 'Go');
    assert.deepEqual([files, skipped], [['x.js'], [{ path: '.env', reason: 'looks like a secret' }]]);
    assert.equal(repo.git('diff', '--cached', '--name-status'), 'D\ta/.env\nD\ta/local.txt');
  });

  it('commits a file that was removed and written anew, and the removal of one that is ignored now', () => {
    const repo = repoWith({ 'a.js': 'old', 'a.log': '', '.gitignore': '' });
    repo.git('rm', '--cached', 'a.js', 'a.log');
    repo.write({ 'a.js': 'new', '.gitignore': '*.log\n' }).ok('checkpoint', '-m', 'Go');
    assert.deepEqual(
      [repo.git('show', 'HEAD:a.js'), repo.filesIn('HEAD'), repo.git('status', '--porcelain'), repo.has('a.log')],
      ['new', ['.gitignore', 'README.md', 'a.js'], '', true],
    );
  });

  it('takes in what a hook adds', () => {
    const repo = repoWith().write({ 'a.js': '' });
    repo.hook('pre-commit', 'echo 1 > built.js; git add built.js');
    assert.deepEqual(
      [repo.json('checkpoint', '-m', 'Go').files, repo.git('status', '--porcelain')],
      [['a.js', 'built.js'], ''],
    );
  });

  it("is signed with the user's key, and says so when that fails", () => {
    const repo = repoWith().write({
      'a.js': '',
      '../sign': '#!/bin/sh\ncat >/dev/null\nprintf "\\n[GNUPG:] SIG_CREATED \\n" >&2\necho signed\n',
    });
    repo.git('config', 'commit.gpgsign', 'true');
    repo.git('config', 'gpg.program', 'false');
    assert.match(repo.baton('checkpoint', '-m', 'Go').stderr, /could not sign/);
    chmodSync(repo.path('../sign'), 0o755);
    repo.git('config', 'gpg.program', repo.path('../sign'));
    repo.ok('checkpoint', '-m', 'Go');
    assert.match(repo.git('cat-file', 'commit', 'HEAD'), /^gpgsig signed/m);
  });

  it('names the remedy for a missing identity', () => {
    const repo = repoWith().write({ 'a.js': '' });
    repo.git('config', 'user.useConfigOnly', 'true');
    repo.env.GIT_CONFIG_GLOBAL = '/dev/null';
    const { status, stderr } = repo.baton('checkpoint', '-m', 'Go');
    assert.match(stderr, /git config user\.name.*snapshot [0-9a-f]{12}/);
    assert.equal(status, 1);
  });

  it("commits only its own folder of a monorepo, and leaves a sibling's staging", () => {
    const repo = repoWith({ 'a/PROGRESS.md': '# A\n' }).write({ 'a/x.js': '', 'b/y.js': '' });
    repo.git('add', 'b');
    assert.deepEqual(repo.json('-C', 'a', 'checkpoint', '-m', 'Go').files, ['x.js']);
    assert.equal(repo.git('status', '--porcelain'), 'A  b/y.js');
  });

  it('is finished by the next command after a kill between the commit and the index', async () => {
    const repo = repoWith().write({ 'a.js': '' });
    repo.hook('post-commit', 'touch .git/committed; sleep 30');
    const { pid, exit } = repo.start('checkpoint', '-m', 'Go');
    await eventually(() => assert.ok(repo.has('.git/committed')));
    process.kill(-pid, 'SIGKILL');
    await exit;
    assert.notEqual(repo.git('status', '--porcelain'), '');
    repo.ok('status');
    assert.equal(repo.git('status', '--porcelain'), '');
  });
});
