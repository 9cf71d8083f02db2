import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { editList, entries, listOf, repoWithFeatures, TITLES } from '../support/features';
import { commitMany } from '../support/history';
import { copiesOf, repoWith, TestProject } from '../support/project';

function violations(repo: TestProject, ...args: string[]) {
  const { status, stdout, stderr } = repo.baton('guard', '--json', ...args);
  assert.ok(stdout, stderr);
  const found = JSON.parse(stdout).violations.map(({ kind, feature }) => `${kind} ${feature}`);
  assert.equal(status, found.length > 0 ? 1 : 0);
  return found;
}

function checkpointed(list: unknown) {
  const repo = repoWithFeatures(list).write({ 'a.js': '' });
  repo.ok('checkpoint', '-m', 'Begin');
  return repo;
}

const accepted = copiesOf(() => checkpointed(entries({ verify: 'sh works.sh' })));
const deleteSecond = (repo: TestProject) => editList(repo, (list) => list.splice(1, 1));

function cloneOf(repo: TestProject) {
  repo.git('clone', '-q', '.', '../clone');
  return new TestProject(repo.path('../clone'));
}

describe('the guard @slow', () => {
  it('reports each kind of damage, in the status and the brief too', () => {
    const repo = editList(accepted(), (list) => {
      list[2].description = 'Show orders in pages, if there is time';
      list[0].verify = 'test -d .';
      list.splice(1, 1);
      list.unshift(list.pop() ?? {});
    });
    assert.deepEqual(violations(repo), ['check-changed 1', 'deleted 2', 'edited 3', 'reordered 5']);
    assert.equal(repo.json('status').violations.length, 4);
    assert.match(repo.ok('brief'), /Guard \(feature_list.json\): Feature 1.*3 more violations.*baton guard --repair/);
  });

  it('reports ids that were changed or swapped, but not one that has gone to a new entry, as in a merge', () => {
    const withIds = (ids: number[], ...added: object[]) => {
      const repo = checkpointed(entries().map((entry, index) => ({ ...entry, id: index + 1 })));
      return editList(repo, (list) => {
        for (const [index, id] of ids.entries()) list[index].id = id;
        list.push(...added);
      });
    };
    assert.equal(violations(withIds([9])).length, 1);
    assert.equal(violations(withIds([2, 1])).length, 2);
    assert.deepEqual(violations(withIds([9], { id: 1, description: 'Print a receipt', passes: false })), []);
  });

  it('lets entries, notes, commands and passes be added, and the file be formatted', () => {
    const repo = editList(checkpointed(entries()), (list) => {
      Object.assign(list[0], { passes: true, notes: 'Tested', verify: 'npm test', verification: 'By hand' });
      list.splice(2, 0, { description: 'Page through orders quickly', steps: [], passes: false });
    });
    repo.write({ 'feature_list.json': JSON.stringify({ features: JSON.parse(repo.read('feature_list.json')) }) });
    assert.deepEqual(violations(repo), []);
  });

  it('is not fooled by committing the damage, and a fresh clone agrees', () => {
    const repo = deleteSecond(accepted()).commit('Tidy up').write({ 'b.js': '' });
    assert.match(repo.ok('checkpoint', '-m', 'More'), /was deleted/);
    assert.doesNotMatch(repo.git('log', '-1'), /Baton-Accepted/);
    assert.deepEqual([violations(repo), violations(cloneOf(repo))], [['deleted 2'], ['deleted 2']]);
  });

  it('compares with HEAD where nothing is accepted, and its own first commit hides nothing', () => {
    const repo = deleteSecond(repoWithFeatures());
    assert.deepEqual(violations(repo), ['deleted 2']);
    repo.ok('handoff');
    repo.write({ 'b.js': '' }).ok('checkpoint', '-m', 'More');
    assert.deepEqual(violations(repo), ['deleted 2']);
    assert.deepEqual(violations(deleteSecond(repoWithFeatures()).commit()), []);
  });

  it('invents nothing when branches are switched', () => {
    const repo = accepted();
    repo.git('switch', '-qc', 'more');
    editList(repo, (list) => list.push({ description: 'Archive orders', passes: false })).ok('checkpoint', '-m', 'Add');
    repo.git('switch', '-q', 'main');
    assert.deepEqual(violations(repo), []);
  });

  it('finds a baseline behind a long history, with and without its cache', () => {
    const repo = deleteSecond(accepted()).commit();
    commitMany(repo, 210, () => ({}));
    assert.deepEqual([violations(repo), violations(repo.commit())], [['deleted 2'], ['deleted 2']]);
    assert.ok(repo.has('.git/baton/main/baseline.cache.json'));
  });

  it('keeps the projects of one repository apart', () => {
    const repo = repoWith({ 'a/feature_list.json': listOf(entries())['feature_list.json'], ...listOf(entries()) });
    const inner = new TestProject(repo.path('a')).write({ 'a.js': '' });
    inner.ok('checkpoint', '-m', 'Begin');
    deleteSecond(inner).commit();
    repo.write({ 'b.js': '' }).ok('checkpoint', '-m', 'Outer');
    assert.deepEqual([violations(inner), violations(repo)], [['deleted 2'], []]);
  });

  it('follows a list that is moved', () => {
    const repo = deleteSecond(accepted());
    repo.shell('mkdir docs && git mv feature_list.json docs/');
    assert.deepEqual(violations(repo.commit()), ['deleted 2']);
    assert.deepEqual(violations(repo, '--history'), ['deleted 2']);
  });

  for (const [how, text] of Object.entries({ emptied: '[]\n', truncated: '', replaced: '{}', removed: undefined })) {
    it(`reports and repairs a list that is ${how}`, () => {
      const repo = accepted();
      if (text === undefined) rmSync(repo.path('feature_list.json'));
      else repo.write({ 'feature_list.json': text });
      assert.equal(violations(repo).length, TITLES.length);
      repo.ok('guard', '--repair');
      assert.equal(repo.git('status', '--porcelain'), '');
    });
  }

  it('neither passes, repairs nor accepts broken JSON', () => {
    const repo = accepted().write({ 'feature_list.json': '[{"description": ' });
    for (const flags of [[], ['--repair'], ['--accept']]) {
      const { status, stderr } = repo.baton('guard', ...flags);
      assert.deepEqual([status, /feature_list.json:1: Invalid JSON.*baton restore/.test(stderr)], [2, true]);
    }
    repo.ok('checkpoint', '-m', 'Broken');
    assert.doesNotMatch(repo.git('log', '-1'), /Baton-Accepted/);
  });

  it('repairs the entries, keeps honest changes, and saves the list as it was', () => {
    const honest = (list: Record<string, unknown>[]) => {
      Object.assign(list[2] ?? {}, { passes: true, notes: 'Done' });
      list.push({ description: 'Archive orders', passes: false });
    };
    const repo = editList(accepted(), honest);
    const expected = repo.read('feature_list.json');
    const damaged = editList(repo, (list) => {
      list[2].steps = [];
      delete list[1].verify;
      list.splice(0, 3, list[2], list[1]);
    }).read('feature_list.json');
    const { id } = repo.json('guard', '--repair');
    assert.deepEqual(JSON.parse(repo.read('feature_list.json')), JSON.parse(expected));
    assert.deepEqual(
      [violations(repo), `${repo.gitWithSnapshots('show', `${id}:feature_list.json`)}\n`],
      [[], damaged],
    );
  });

  it('accepts a change in a commit of the list alone, also one that is committed already', () => {
    const repo = deleteSecond(accepted()).write({ 'staged.js': '' });
    repo.git('add', 'staged.js');
    repo.ok('guard', '--accept');
    assert.deepEqual([violations(repo), repo.git('status', '--porcelain')], [[], 'A  staged.js']);
    deleteSecond(repo).commit().write({ 'other.js': '' }).git('add', 'other.js');
    repo.ok('guard', '--accept');
    assert.deepEqual([violations(cloneOf(repo)), repo.git('status', '--porcelain')], [[], 'A  other.js']);
  });

  it('lets no agent accept', () => {
    const repo = deleteSecond(accepted());
    repo.env.CODEX_THREAD_ID = 'thread';
    assert.deepEqual([repo.baton('guard', '--accept').status, violations(repo)], [3, ['deleted 2']]);
  });

  it('audits the whole past, with the commits that flipped many features', () => {
    const repo = repoWithFeatures([...entries(), { description: 'Archive orders', passes: false }]);
    const commit = (subject: string) => repo.commit(subject).git('rev-parse', 'HEAD');
    deleteSecond(repo);
    const deletion = commit('Tidy up');
    const list = repo.read('feature_list.json');
    repo.write({ 'feature_list.json': '[{' }).commit('Break it');
    repo.write({ 'feature_list.json': list.replaceAll('false', 'true').replace('as CSV', 'as CSV or not') });
    const flip = commit('Fix a typo');
    const { status, stdout } = repo.baton('guard', '--history', '--json');
    const audit = JSON.parse(stdout);
    assert.deepEqual(
      [
        status,
        audit.violations.map((found) => [found.kind, found.commit]),
        audit.flips.map((found) => [found.count, found.commit]),
      ],
      [
        1,
        [
          ['deleted', deletion],
          ['edited', flip],
        ],
        [[5, flip]],
      ],
    );
    assert.match(repo.baton('guard', '--history').stdout, /Fix a typo\n {2}It set 5 features to passing at once/);
  });

  it('audits across a rename that git does not see', () => {
    const repo = deleteSecond(accepted()).commit('Delete one');
    repo.write({ 'features.json': JSON.stringify(JSON.parse(repo.read('feature_list.json')).slice(1)) });
    rmSync(repo.path('feature_list.json'));
    assert.deepEqual(violations(repo.commit('Rename'), '--history'), ['deleted 2', 'deleted 1']);
  });

  it('says that a shallow clone cannot tell', () => {
    const repo = deleteSecond(accepted()).commit();
    repo.git('clone', '-q', '--depth=1', `file://${repo.dir}`, '../shallow');
    const clone = new TestProject(repo.path('../shallow'));
    for (const flags of [[], ['--history']]) assert.match(clone.ok('guard', ...flags), /This clone is shallow/);
    assert.doesNotMatch(repo.baton('guard').stdout, /shallow/);
  });

  it('blames a merge only for what it did itself', () => {
    const repo = repoWithFeatures();
    repo.git('switch', '-qc', 'side');
    editList(repo, (list) => list.shift()).commit('Delete one');
    repo.git('switch', '-q', 'main');
    editList(repo, (list) => list.push({ description: 'Archive orders', passes: false })).commit('Add one');
    repo.git('merge', '-q', '--no-edit', 'side');
    assert.deepEqual(violations(repo, '--history'), ['deleted 1']);
  });

  it('compares a branch with where it left a ref, until a person accepts', () => {
    const repo = repoWithFeatures();
    repo.git('branch', 'work');
    editList(repo, (list) => list.push({ description: 'Archive orders', passes: false })).commit();
    repo.git('switch', '-q', 'work');
    deleteSecond(repo).commit().write({ 'b.js': '' }).ok('checkpoint', '-m', 'Clean by HEAD');
    assert.deepEqual(violations(repo, '--since', 'main'), ['deleted 2']);
    repo.ok('guard', '--since', 'main', '--accept');
    assert.deepEqual(violations(repo, '--since', 'main'), []);
    assert.equal(repo.baton('guard', '--since', 'nowhere').status, 2);
  });
});
