import assert from 'node:assert/strict';
import { chmodSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { applyPlan } from '../../src/git/restore/apply';
import { planRestore } from '../../src/git/restore/plan';
import { withStage } from '../../src/git/restore/stage';
import { findRepository } from '../../src/git/repository';
import { entries, repoWithFeatures } from '../support/features';
import { emptyRepo, repoWith, TestProject } from '../support/project';
import { contentsOf } from '../support/work-tree';

const LARGE = Buffer.alloc(10 * 2 ** 20 + 1);
const snapshot = (repo: TestProject): string => repo.json('snapshot').id;
const leftBy = (repo: TestProject, ...args: string[]) => repo.json('restore', ...args).skipped.map(({ path }) => path);
const remove = (repo: TestProject, name: string) => (rmSync(repo.path(name), { recursive: true }), repo);

describe('a restore @slow', () => {
  it('previews, restores and is undone, with no change to a branch or the index', () => {
    const repo = repoWith({ 'a.js': '1', 'lib/b.js': '2' });
    const [id, before] = [snapshot(repo), contentsOf(repo.dir)];
    remove(repo, 'lib')
      .write({ 'a.js': 'changed', 'new/c.js': '3' })
      .commit()
      .write({ 'staged.js': '' })
      .git('add', '.');
    const after = contentsOf(repo.dir);
    const gitState = () => [
      repo.bytes('.git/index'),
      repo.git('for-each-ref', 'refs/heads'),
      repo.git('stash', 'list'),
    ];
    const untouched = gitState();
    assert.match(repo.ok('restore', id, '--dry-run'), /^overwrite a.js\ncreate +lib\/b.js\ndelete +new\/c.js\n/);
    assert.deepEqual(contentsOf(repo.dir), after);
    repo.ok('restore', id.slice(0, 8));
    assert.deepEqual([contentsOf(repo.dir), repo.has('new'), gitState()], [before, false, untouched]);
    repo.ok('restore', '--undo');
    assert.deepEqual([contentsOf(repo.dir), gitState()], [after, untouched]);
  });

  it('takes one file, named from a subfolder, and its undo keeps later work', () => {
    const repo = repoWith({ 'src/[a].js': '1', 'src/a.js': '1' }).write({ 'src/[a].js': '2', 'src/a.js': '2' });
    repo.ok('-C', 'src', 'restore', 'HEAD', '[a].js');
    assert.deepEqual([repo.read('src/[a].js'), repo.read('src/a.js')], ['1', '2']);
    repo.write({ 'src/a.js': '3', 'later.js': '' }).ok('restore', '--undo');
    assert.deepEqual([repo.read('src/[a].js'), repo.read('src/a.js'), repo.has('later.js')], ['2', '3', true]);
  });

  it('is undone in one folder, and keeps later work there', () => {
    const repo = repoWith({ 'src/a.js': '1', 'src/b.js': '1', 'c.js': '1' }).write({ 'src/a.js': '2', 'c.js': '2' });
    repo.ok('restore', 'HEAD');
    repo.write({ 'src/b.js': 'later', 'src/new.js': 'later' }).ok('restore', '--undo', 'src');
    assert.deepEqual(
      ['src/a.js', 'src/b.js', 'src/new.js', 'c.js'].map((name) => repo.read(name)),
      ['2', 'later', 'later', '1'],
    );
  });

  for (const args of [[], ['nothing'], ['HEAD', 'no-such-file'], ['HEAD', '../outside'], ['--undo', '--last-green']]) {
    it(`takes “${args.join(' ')}” as bad usage`, () => assert.equal(repoWith().baton('restore', ...args).status, 2));
  }

  it('needs no commit, no index and no identity', () => {
    const repo = emptyRepo({ 'a.js': '1' });
    repo.env.GIT_CONFIG_GLOBAL = '/dev/null';
    const id = snapshot(repo);
    repo.write({ 'a.js': '2' }).ok('restore', id);
    assert.deepEqual([repo.read('a.js'), repo.has('.git/index')], ['1', false]);
  });

  it('runs no hook or monitor, and minds neither signing nor a locked index', () => {
    const repo = repoWith({ 'a.js': '1' });
    for (const hook of ['reference-transaction', 'post-index-change', 'post-checkout', 'monitor']) {
      repo.hook(hook, 'touch ../ran');
    }
    for (const [key, value] of Object.entries({
      'core.fsmonitor': '.git/hooks/monitor',
      'commit.gpgsign': 'true',
      'tag.gpgsign': 'true',
    })) {
      repo.git('config', key, value);
    }
    repo.write({ 'a.js': '2', 'b.js': '', '.env': '', '.git/index.lock': '' }).ok('restore', 'HEAD');
    assert.deepEqual([repo.read('a.js'), repo.has('../ran')], ['1', false]);
  });

  it('deletes untracked output only because its safety snapshot holds it', () => {
    const repo = repoWith({ '.gitignore': 'build/\n' }).write({
      'report.csv': 'hours of work',
      'build/out': 'ignored',
    });
    const { id } = repo.json('restore', 'HEAD');
    assert.deepEqual(
      [repo.has('report.csv'), repo.gitWithSnapshots('show', `${id}:report.csv`), repo.has('build/out')],
      [false, 'hours of work', true],
    );
  });

  it('does not clean what a reverted .gitignore no longer ignores, and neither does the undo', () => {
    const repo = repoWith();
    const id = snapshot(repo);
    const before = contentsOf(repo.write({ '.gitignore': 'data/\n', 'data/db': 'rows' }).dir);
    const safety = repo.json('restore', id).id;
    assert.deepEqual([repo.has('.gitignore'), repo.read('data/db')], [false, 'rows']);
    repo.ok('restore', safety);
    assert.deepEqual(contentsOf(repo.dir), before);
  });

  it('keeps a file that was ignored then and is not now', () => {
    const repo = repoWith({ 'sub/.gitignore': '*.db\n' }).write({ 'sub/:a.db': 'rows' });
    const id = snapshot(repo);
    assert.deepEqual([leftBy(remove(repo, 'sub/.gitignore'), id), repo.read('sub/:a.db')], [['sub/:a.db'], 'rows']);
  });

  it('saves a file that is ignored now before it overwrites it, and the undo removes one that it made', () => {
    const repo = repoWith().write({ 'a.log': 'old', 'b.log': 'old' });
    const id = snapshot(repo);
    const before = contentsOf(remove(repo, 'b.log').write({ '.git/info/exclude': '*.log\n', 'a.log': 'new' }).dir);
    const safety = repo.json('restore', id).id;
    assert.deepEqual([repo.read('a.log'), repo.read('b.log')], ['old', 'old']);
    repo.ok('restore', safety);
    assert.deepEqual(contentsOf(repo.dir), before);
  });

  it('leaves alone, and names, what either snapshot left out', () => {
    const repo = repoWith({ grown: 'small' }).write({ shrunk: LARGE, '.env': 'KEY=1' });
    const id = snapshot(repo);
    repo.write({ grown: LARGE, shrunk: 'small', 'new.bin': LARGE });
    assert.deepEqual([leftBy(repo, id), leftBy(repo, 'HEAD', 'grown')], [['grown', 'shrunk'], ['grown']]);
    assert.deepEqual(
      ['grown', 'shrunk', 'new.bin', '.env'].map((name) => repo.bytes(name).length),
      [LARGE.length, 5, LARGE.length, 5],
    );
  });

  it('erases no ignored file in a folder that was a file or a link', () => {
    const repo = repoWith({ '.gitignore': '*.db\n', a: 'file' });
    symlinkSync('README.md', repo.path('b'));
    const id = snapshot(repo);
    remove(remove(repo, 'a'), 'b').write({ 'a/rows.db': '1', 'b/deep/rows.db': '2' });
    assert.deepEqual([leftBy(repo, id), repo.read('a/rows.db'), repo.read('b/deep/rows.db')], [['a', 'b'], '1', '2']);
  });

  it('writes nothing through a link that has replaced a folder', () => {
    const repo = repoWith({ 'a/x': 'ours', '../outside/x': 'theirs' }).write({ '.git/info/exclude': 'a\n' });
    symlinkSync('../outside', remove(repo, 'a').path('a'));
    assert.deepEqual([leftBy(repo, 'HEAD'), repo.read('../outside/x')], [['a/x'], 'theirs']);
  });

  it('leaves nested repositories and submodules as they are', () => {
    const library = repoWith({ 'lib.js': '1' }, 'library');
    const repo = repoWith({ 'a.js': '1' });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.dir, 'library');
    repo.commit().git('config', 'submodule.recurse', 'true');
    const id = snapshot(repo.write({ 'vendor/v.js': '1' }));
    repo.git('init', '-q', 'vendor');
    repo.write({ 'a.js': '2', 'library/lib.js': '2', 'vendor/v.js': '2' });
    for (const target of [id, 'HEAD']) {
      repo.ok('restore', target);
      assert.deepEqual(
        ['a.js', 'library/lib.js', 'vendor/v.js'].map((name) => repo.read(name)),
        ['1', '2', '2'],
      );
    }
  });

  it('works in a sparse checkout, and deletes nothing that was outside it', () => {
    const repo = repoWith({ 'in/a': '1', 'out/b': '1', 'far/c': '1' });
    repo.git('sparse-checkout', 'set', 'in');
    const { id, skipped } = repo.write({ 'out/new': '1' }).json('snapshot');
    assert.deepEqual(
      [repo.filesIn(id), skipped.map(({ path }) => path)],
      [
        ['README.md', 'in/a', 'out/new'],
        ['far', 'out/b'],
      ],
    );
    repo.write({ 'in/a': '2' }).ok('restore', 'HEAD', 'in', 'far');
    assert.deepEqual([repo.read('in/a'), repo.has('far')], ['1', false]);
    repo.git('sparse-checkout', 'disable');
    repo.ok('restore', id);
    assert.deepEqual([repo.has('far/c'), repo.has('out/b')], [true, true]);
  });

  it('does not break a split index', () => {
    const repo = repoWith({ 'a.js': '1' });
    repo.git('config', 'core.splitIndex', 'true');
    repo.git('config', 'splitIndex.sharedIndexExpire', 'now');
    repo.git('update-index', '--split-index');
    repo.write({ 'a.js': '2' }).ok('restore', 'HEAD');
    repo.write({ 'b.js': '' }).ok('checkpoint', '-m', 'Add b');
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('saves edits that index flags hide from git', () => {
    const repo = repoWith({ a: '1', b: '1' });
    repo.git('update-index', '--assume-unchanged', 'a');
    repo.git('update-index', '--skip-worktree', 'b');
    repo.write({ a: '2', b: '2' }).ok('restore', 'HEAD');
    assert.equal(repo.read('a') + repo.read('b'), '11');
    repo.ok('restore', '--undo');
    assert.equal(repo.read('a') + repo.read('b'), '22');
  });

  it('gives a snapshot’s exact bytes, and a commit’s as git would check them out', () => {
    const repo = repoWith({ '.gitattributes': '*.up filter=upper\n' });
    const settings = {
      'core.autocrlf': 'true',
      'filter.upper.clean': 'tr A-Z a-z',
      'filter.upper.smudge': 'tr a-z A-Z',
    };
    for (const [key, value] of Object.entries(settings)) repo.git('config', key, value);
    repo
      .write({ 'a.txt': 'a\r\n', 'same.txt': 's\r\n', 'b.up': 'LOUD' })
      .commit()
      .git('config', 'core.safecrlf', 'true');
    const id = snapshot(repo.write({ 'a.txt': 'mixed\r\nends\n', 'b.up': 'Mixed' }));
    assert.ok(!repo.json('restore', 'HEAD').changes.some(({ path }) => path === 'same.txt'));
    assert.deepEqual([repo.read('a.txt'), repo.read('b.up')], ['a\r\n', 'LOUD']);
    repo.ok('restore', id);
    assert.deepEqual([repo.read('a.txt'), repo.read('b.up')], ['mixed\r\nends\n', 'Mixed']);
  });

  it('stays inside a project that is a subfolder, under the ignore rules above it', () => {
    const repo = repoWith({
      '.gitignore': '*.db\n',
      'shop/PROGRESS.md': '## Next\n- a\n',
      'shop/a.js': '1',
      'blog/b.js': '1',
    });
    const shop = new TestProject(repo.path('shop'));
    for (const target of [snapshot(shop), 'HEAD']) {
      repo
        .write({ 'shop/a.js': '2', 'shop/rows.db': '', 'blog/b.js': '2', 'blog/new.js': '' })
        .git('add', '-f', 'shop/rows.db');
      shop.ok('restore', target);
      assert.deepEqual(
        [shop.read('a.js'), shop.has('rows.db'), repo.read('blog/b.js'), repo.has('blog/new.js')],
        ['1', true, '2', true],
      );
    }
  });

  it('keeps the permissions of a file that it replaces', () => {
    const repo = repoWith({ private: '1', script: '1' });
    chmodSync(repo.path('script'), 0o755);
    const id = snapshot(repo);
    for (const name of ['private', 'script']) chmodSync(repo.write({ [name]: '2' }).path(name), 0o600);
    repo.ok('restore', id);
    assert.deepEqual(
      ['private', 'script'].map((name) => statSync(repo.path(name)).mode & 0o777),
      [0o600, 0o700],
    );
  });

  it('leaves a file that is written after the safety snapshot', async () => {
    const project = repoWith({ a: '1', b: '1' });
    remove(project, 'b').write({ a: '2', c: '2' });
    const { changes, left } = await withStage((await findRepository(project.dir)) ?? assert.fail(), async (stage) => {
      const plan = await planRestore(stage, {
        source: { commit: project.git('rev-parse', 'HEAD') },
        wants: () => true,
      });
      project.write({ a: '3', b: '3', c: '3' });
      return applyPlan(stage, plan);
    });
    assert.deepEqual(
      [changes, left.length, ['a', 'b', 'c'].map((name) => project.read(name)).join('')],
      [[], 3, '333'],
    );
  });

  describe('to the last green code', () => {
    const checked = (check = 'sh works.sh') =>
      repoWithFeatures(entries(), { '.baton/config.json': JSON.stringify({ check, keepSnapshots: 2 }) });

    it('finds uncommitted code behind pruning and gc, and keeps the notes', () => {
      const repo = checked().write({ state: 'working, newer' });
      repo.ok('check');
      for (const state of ['broken', 'worse', 'worst']) repo.write({ state }).baton('check');
      repo.ok('note', '--lesson', 'That broke it');
      repo.git('gc', '-q', '--prune=now');
      assert.deepEqual(
        repo.json('snapshots').snapshots.map(({ check, features }) => `${check} ${features}`),
        ['failed 0/5', 'failed 0/5', 'no-tests 0/5'],
      );
      repo.ok('restore', '--last-green');
      assert.deepEqual([repo.read('state'), repo.json('status').check.current], ['working, newer', true]);
      assert.match(repo.read('PROGRESS.md'), /That broke it/);
    });

    it('takes another branch’s code only if this one has none, and then says so', () => {
      const repo = repoWith({ '.baton/config.json': '{"check": "grep -q good a.js"}', 'a.js': 'bad' });
      repo.git('switch', '-qc', 'other');
      const checkOther = () => {
        repo.git('switch', '-qf', 'other');
        repo.write({ 'a.js': 'good on other' }).ok('check');
        repo.commit().git('switch', '-q', 'main');
      };
      checkOther();
      assert.match(repo.ok('restore', '--last-green', '--dry-run'), /of branch other/);
      repo.write({ 'a.js': 'good on main' }).ok('check');
      checkOther();
      repo.ok('restore', '--last-green');
      assert.equal(repo.read('a.js'), 'good on main');
    });

    it('counts accepted failures as green', () => {
      const repo = checked('cat state; exit 1').write({ state: 'FAIL old\n1 passed, 1 failed\n' });
      repo.ok('check', '--accept-failures');
      repo.write({ state: 'FAIL old\nFAIL new\n0 passed, 2 failed\n' }).baton('check');
      repo.ok('restore', '--last-green');
      assert.doesNotMatch(repo.read('state'), /new/);
    });

    it('goes by the checkpoints in a fresh clone, and says when there is none', () => {
      const repo = checked();
      assert.match(repo.baton('restore', '--last-green').stderr, /No snapshot or checkpoint is known/);
      for (const state of ['working, newer', 'broken']) repo.write({ state }).ok('handoff');
      repo.git('clone', '-q', '.', '../clone');
      const clone = new TestProject(repo.path('../clone'));
      clone.ok('restore', '--last-green');
      assert.equal(clone.read('state'), 'working, newer');
    });
  });
});
