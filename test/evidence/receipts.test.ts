import assert from 'node:assert/strict';
import { appendFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { mock } from 'node:test';
import { codeFingerprint } from '../../src/evidence/fingerprint';
import { featureNamed, listFeatures, verifyFeature } from '../../src/evidence/verify';
import { openProject } from '../../src/git/project';
import { readStateFiles } from '../../src/notes/state-files';
import { editList, entries, listOf, repoWithFeatures } from '../support/features';
import { eventually, repoWith, TestProject } from '../support/project';

const one = (verify = 'sh works.sh') => entries({ verify }).slice(0, 1);

async function fingerprint({ dir }: TestProject) {
  const project = await openProject(dir);
  return (await codeFingerprint(project, await readStateFiles(project))) ?? assert.fail('no fingerprint');
}

async function verify({ dir }: TestProject) {
  const project = await openProject(dir);
  return (await verifyFeature(project, featureNamed(await listFeatures(project), '1'))) ?? assert.fail('cancelled');
}

async function standing({ dir }: TestProject) {
  return featureNamed(await listFeatures(await openProject(dir)), '1').standing;
}

function worktreeOf(repo: TestProject, place = '../other') {
  repo.git('worktree', 'add', '-q', '-b', 'other', place);
  return new TestProject(repo.path(place));
}

describe('the code’s fingerprint @slow', () => {
  it('is the tree that git commits, whatever the line ends, filters and names', async () => {
    const repo = repoWith({ 'committed-crlf.txt': 'a\r\n', 'gone.txt': 'x', folder: 'a file', 'b.txt': 'b\n' });
    repo.git('config', 'core.autocrlf', 'true');
    repo.git('config', 'core.safecrlf', 'false');
    repo.git('config', 'filter.upper.clean', 'tr a-z A-Z');
    for (const name of ['gone.txt', 'folder']) rmSync(repo.path(name));
    repo.write({
      '.gitattributes': '*.up filter=upper\n',
      'committed-crlf.txt': 'a\r\nb\r\n',
      'b.txt': 'b\r\n',
      'c.up': 'lower\n',
      'folder/订单 "1"\t\\.txt': 'new\r\n',
      'line\nbreak': '',
      'large.bin': Buffer.alloc(11 * 1024 * 1024),
    });
    symlinkSync('nowhere', repo.path('link'));
    if (process.platform === 'linux') writeFileSync(Buffer.from(`${repo.dir}/caf\xe9`, 'latin1'), 'Latin-1');
    const before = await fingerprint(repo);
    assert.deepEqual([repo.commit().git('rev-parse', 'HEAD^{tree}'), await fingerprint(repo)], [before, before]);
    const other = worktreeOf(repo);
    assert.deepEqual([other.read('README.md'), await fingerprint(other)], ['# Shop\r\n', before]);
  });

  it('sees a change that a snapshot or git’s status would miss, and stores no file', async () => {
    const repo = repoWith({ 'a.js': '1', 'b.js': '1', 'model.bin': Buffer.alloc(11 * 1024 * 1024) });
    repo.git('update-index', '--assume-unchanged', 'a.js');
    repo.git('update-index', '--skip-worktree', 'b.js');
    const seen = new Set([await fingerprint(repo)]);
    for (const name of ['a.js', 'b.js', 'model.bin', 'model.bin', '.env', '.env']) {
      appendFileSync(repo.path(name), 'KEY=2');
      seen.add(await fingerprint(repo));
    }
    assert.equal(seen.size, 7);
    assert.throws(() => repo.gitWithSnapshots('cat-file', '-e', repo.git('hash-object', '.env')));
  });

  it('sees a second change to a file whose first it has cached', async () => {
    const repo = repoWith({ 'a.js': '1' }).write({ 'a.js': '2' });
    // Only a file that changed over two seconds ago is cached, and a file's change time cannot be set.
    const later = Date.now() + 3000;
    const clock = mock.method(Date, 'now', () => later);
    const cached = await fingerprint(repo).finally(() => clock.mock.restore());
    assert.equal(await fingerprint(repo), cached);
    assert.notEqual(await fingerprint(repo.write({ 'a.js': '3' })), cached);
  });

  it('follows a submodule’s commits and its uncommitted files', async () => {
    const repo = repoWith();
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repoWith({ v: '1' }, 'lib').dir, 'lib');
    const lib = new TestProject(repo.commit().path('lib'));
    const first = await fingerprint(repo);
    lib.write({ v: '2' });
    const dirty = await fingerprint(repo);
    assert.notEqual(dirty, first);
    lib.commit();
    assert.equal(await fingerprint(repo.commit()), dirty);
    lib.write({ 'new.js': '' });
    assert.notEqual(await fingerprint(repo), dirty);
  });

  it('is the same with a worktree inside the folder, and in a sparse checkout', async () => {
    const repo = repoWith({ 'api/a.js': '1', 'web/b.js': '2' });
    const before = await fingerprint(repo);
    const other = worktreeOf(repo, 'trees/other');
    other.git('sparse-checkout', 'set', 'api');
    assert.deepEqual([other.has('web'), await fingerprint(other), await fingerprint(repo)], [false, before, before]);
  });

  it('can be taken during a conflict, and after a folder has become a link', async () => {
    const repo = repoWith({ 'lib/a.js': '1' });
    worktreeOf(repo).write({ 'README.md': 'Theirs\n' }).commit();
    assert.throws(() => repo.write({ 'README.md': 'Ours\n' }).commit().git('merge', 'other'));
    renameSync(repo.path('lib'), repo.path('moved'));
    symlinkSync('moved', repo.path('lib'));
    assert.equal(await fingerprint(repo), repo.commit().git('rev-parse', 'HEAD^{tree}'));
  });
});

describe('a receipt @slow', () => {
  it('holds in every worktree that has the same code, and needs no copying for a merge', async () => {
    const repo = repoWithFeatures(one(), { state: 'not built' });
    const other = worktreeOf(repo).write({ state: 'working' });
    await verify(other);
    assert.equal(await standing(repo), 'not-passing');
    await verify(repo);
    assert.equal(await standing(repo), 'failed');
    other.commit();
    repo.git('merge', '-q', 'other');
    assert.equal(await standing(repo), 'current');
  });

  it('belongs to one project of a repository', async () => {
    const { 'feature_list.json': list } = listOf([{ ...one('test -d .')[0], passes: true }]);
    const repo = repoWith({ 'api/feature_list.json': list, 'web/feature_list.json': list });
    const [api, web] = [new TestProject(repo.path('api')), new TestProject(repo.path('web'))];
    await verify(api);
    const twin = new TestProject(worktreeOf(repo).path('api'));
    assert.deepEqual([await standing(twin), await standing(web)], ['current', 'claimed']);
  });

  it('makes a failure on a branch no regression on main, even when main has moved on', async () => {
    const repo = repoWithFeatures(one());
    await verify(repo);
    repo.commit().git('checkout', '-q', '-b', 'risky');
    await verify(repo.write({ state: 'broken' }));
    assert.equal(await standing(repo.commit()), 'regressed');
    repo.git('checkout', '-q', '-');
    assert.equal(await standing(repo), 'current');
    assert.equal(await standing(repo.write({ 'new.js': '' })), 'older');
  });

  it('shows as verified again when the code goes back, unless it has failed on that very code', async () => {
    const repo = repoWithFeatures(one('sh works.sh && test ! -f ../down'));
    await verify(repo);
    await verify(repo.write({ state: 'broken' }));
    assert.equal(await standing(repo.write({ state: 'still broken' })), 'regressed');
    repo.git('checkout', 'state');
    assert.deepEqual([await standing(repo), repo.json('status').state], ['current', 'done']);
    await verify(repo.write({ '../down': '' }));
    assert.equal(await standing(repo), 'regressed');
  });

  it('of a failure from before the first pass is a regression when the code goes back there', async () => {
    const repo = repoWithFeatures(one(), { state: 'not built' });
    await verify(repo);
    assert.equal(await standing(repo), 'failed');
    await verify(repo.write({ state: 'working' }));
    assert.equal(await standing(repo.write({ state: 'not built' })), 'regressed');
  });

  it('of older code is not “all verified”, and not done', async () => {
    const repo = repoWithFeatures(one());
    await verify(repo);
    assert.match(repo.ok('brief'), /1 of 1 pass, all verified\./);
    assert.match(repo.write({ 'new.js': '' }).ok('brief'), /1 of 1 pass, 1 verified on older code\./);
    assert.equal(repo.json('status').state, 'idle');
  });

  it('makes no task done whose other feature was deleted, until that is accepted', async () => {
    const repo = repoWithFeatures(entries({ verify: 'sh works.sh' }).slice(0, 2));
    await verify(repo);
    assert.equal(editList(repo, (list) => list.pop()).json('status').state, 'idle');
    repo.ok('guard', '--accept');
    assert.equal(repo.json('status').state, 'done');
  });

  it('of a regression outweighs a pass that is set by hand', async () => {
    const repo = repoWithFeatures(one());
    await verify(repo);
    await verify(repo.write({ state: 'broken' }));
    editList(repo, (list) => (list[0].passes = true)).write({ 'new.js': '' });
    const { passing, verified, claimed, next, items } = repo.json('status').features;
    assert.deepEqual([passing, verified, claimed, next], [0, 0, 0, '1']);
    assert.deepEqual([items[0].passes, items[0].marked, items[0].standing], [false, true, 'regressed']);
    repo.ok('checkpoint', '-m', 'Claim it');
    assert.match(repo.git('log', '-1', '--format=%B'), /Baton-Features: 0\/1/);
  });

  it('is not aged by its command’s reports, and a checkpoint leaves those out', async () => {
    const reports = ['junit.xml', 'coverage/lcov.info', 'reports/run.json', 'test.log', '__pycache__/a.pyc'];
    const script = reports.map((name) => `mkdir -p $(dirname ${name}); echo $$ > ${name}\n`).join('');
    const repo = repoWithFeatures(one('sh test.sh && echo $$ > stamp'), { 'test.sh': script, 'junit.xml': 'old' });
    assert.deepEqual([(await verify(repo)).moved, await standing(repo)], [[], 'current']);
    repo.shell('sh test.sh');
    repo.ok('checkpoint', '-m', 'Verify');
    assert.deepEqual([repo.committed, await standing(repo)], [['feature_list.json', 'junit.xml'], 'current']);
  });

  it('of a check with uncommitted files in a submodule is of other code than the commit', () => {
    const repo = repoWith({ '.baton/config.json': '{"check": "grep -q 2 lib/v"}' });
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repoWith({ v: '1' }, 'lib').dir, 'lib');
    repo.commit().write({ 'lib/v': '2', 'app.js': '' }).ok('handoff', '-m', 'Use the library');
    assert.match(repo.git('log', '-1', '--format=%B'), /^Baton-Check: .* on-other-code$/m);
  });

  it('is of no code if the source was edited while its command ran', async () => {
    const repo = repoWithFeatures(one('touch ../began; until test -f ../edited; do sleep 0.05; done; test -f state'), {
      'results.json': '[]',
    });
    const edits = ['config.json', 'report.py', 'results.json', 'src/report.html', 'state', 'test/fixtures/junit.xml'];
    const running = verify(repo);
    await eventually(() => assert.ok(repo.has('../began')));
    repo.write(Object.fromEntries([...edits, '../edited'].map((name) => [name, 'edited'])));
    assert.deepEqual([(await running).moved, await standing(repo)], [edits, 'older']);
    repo.shell('git checkout -q state results.json && git clean -fdq');
    assert.equal(await standing(repo), 'older');
  });
});
