// The parts of a snapshot that do without git, or start it early. Each is compared with what git itself does.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import fc from 'fast-check';
import { findCandidates } from '../../src/git/candidates';
import { captureTree } from '../../src/git/capture';
import { GitError, joinPaths } from '../../src/git/exec';
import { namesInIndex } from '../../src/git/index-names';
import { splitNames, textAt } from '../../src/git/name-list';
import { findRepository } from '../../src/git/repository';
import { saveSnapshot } from '../../src/git/snapshot';
import { createStore } from '../../src/git/store';
import { treeIdWithout } from '../../src/git/tree-without';
import { killedAt } from '../support/kill';
import { eventually, folderWith, repoWith, type TestProject } from '../support/project';

const open = async ({ dir }: TestProject) => (await findRepository(dir)) ?? assert.fail();
const inStore = (project: TestProject, ...args: string[]) => project.git('--git-dir', project.store, ...args);
const packsOf = ({ store }: TestProject) =>
  readdirSync(path.join(store, 'objects', 'pack')).filter((name) => name.endsWith('.pack'));
const gitOnIndex = (project: TestProject, index: string, args: string[], input = '') =>
  execFileSync('git', args, {
    cwd: project.dir,
    env: { ...project.env, GIT_INDEX_FILE: index },
    input,
    encoding: 'utf8',
  });

function repoWithHash(hash: string, files: Record<string, string>) {
  const project = folderWith(files);
  project.git('init', '-q', `--object-format=${hash}`);
  return project.commit();
}

/** The git commands that a snapshot starts, without those that open the project and search for its notes. */
function gitsOfSnapshot(project: TestProject) {
  const logged = killedAt(project, { matching: /^spawn git /, step: Infinity });
  logged.ok('snapshot');
  return logged
    .steps()
    .filter((step) => !/ rev-parse |\*\.jsonl/.test(step))
    .map((step) => step.replace(/^spawn git(?: -c \S+)*/, '').split(' ')[1])
    .sort();
}

describe('the names in an index', () => {
  // Every length of padding, and names at and beyond the longest length that an entry can record.
  const names = [...[1, 2, 3, 4, 5, 6, 7, 8, 4094, 4095, 4200].map((length) => 'a'.repeat(length)), 'b\n "c"', '新/😀'];

  for (const [hash, version] of [
    ['sha1', '2'],
    ['sha1', '4'],
    ['sha256', '2'],
  ] as const) {
    it(`are read from version ${version} with ${hash}, and from no index`, async () => {
      const project = repoWithHash(hash, { a: '' });
      const [repo, index] = [await open(project), project.path('.git/other-index')];
      await createStore(repo);
      assert.deepEqual((await namesInIndex(repo, index)).starts, []);
      const blob = project.git('rev-parse', 'HEAD:a');
      const entries = joinPaths(names.map((name) => `100644 ${blob}\t${name}`));
      gitOnIndex(project, index, ['update-index', '--index-version', version, '-z', '--index-info'], entries);
      const { bytes, starts } = await namesInIndex(repo, index);
      assert.deepEqual(
        starts.map((start) => textAt(bytes, start)),
        names,
      );
    });
  }

  it('are found again after the index was cut off', async () => {
    const project = repoWith({ 'a/b': '1' });
    const repo = await open(project);
    const { tree } = await captureTree(repo);
    const index = '.git/baton/main/index';
    for (const length of [0, 10, 90]) {
      project.write({ [index]: project.bytes(index).subarray(0, length) });
      assert.equal((await captureTree(repo)).tree, tree);
    }
  });
});

describe('the files that a capture examines', () => {
  it('are the new and the edited ones, once each, however their names sort', async () => {
    const repo = await open(repoWith());
    // JavaScript and git sort the last two in opposite orders.
    const all = ['a', 'a-b', 'a.b', 'a/b', 'a0', 'ab', 'é', 'ｚ', '😀'];
    const some = fc.subarray(all);
    fc.assert(
      fc.property(some, some, some, some, some, some, (tracked, others, conflicted, indexed, changed, also) => {
        const untracked = others.filter((name) => !tracked.includes(name));
        const edited = new Set(changed.filter((name) => indexed.includes(name)));
        const records = [
          ...untracked.map((name) => `? ${name}`),
          ...tracked.flatMap((name) => (conflicted.includes(name) ? [`M ${name}`, `M ${name}`] : [`H ${name}`])),
        ];
        const found = findCandidates(repo, splitNames(Buffer.from(joinPaths(records)), 2), also, {
          names: splitNames(Buffer.from(joinPaths(indexed))),
          edited,
        });
        const wanted = [...new Set([...untracked, ...tracked, ...also])];
        assert.deepEqual(
          [found.candidates.map(({ name, isIndexed }) => [name, isIndexed]), found.removed, found.untracked],
          [
            wanted.flatMap((name) =>
              edited.has(name) || !indexed.includes(name) ? [[name, indexed.includes(name)]] : [],
            ),
            indexed.filter((name) => !wanted.includes(name)),
            untracked,
          ],
        );
      }),
      { numRuns: 500 },
    );
  });
});

describe('the id of a tree without some files', () => {
  const files = { 'a b': '1', 'docs.md': '2', 'docs/新.md': '3', 'docs/deep/x': '4', 'src/a.js': '5' };

  for (const hash of ['sha1', 'sha256']) {
    it(`is git’s own with ${hash}, whether the tree is borrowed, loose, damaged or packed`, async () => {
      const project = repoWithHash(hash, files);
      const [repo, index] = [await open(project), project.path('.git/other-index')];
      const agrees = async (tree: string) => {
        for (const names of [['none', 'a b/x'], ['a b', 'docs/新.md'], ['docs/deep/x'], ['docs'], Object.keys(files)]) {
          rmSync(index, { force: true });
          gitOnIndex(project, index, ['add', '-A']);
          gitOnIndex(project, index, ['rm', '-rqf', '--cached', '--ignore-unmatch', '--', ...names]);
          const expected = gitOnIndex(project, index, ['write-tree']).trim();
          assert.equal(await treeIdWithout(repo, tree, names), expected, names.join());
        }
      };
      await agrees((await captureTree(repo)).tree);
      const { tree } = project.write({ 'docs/deep/x': 'edited' }).json('snapshot');
      await agrees(tree);
      const loose = path.join(project.store, 'objects', tree.slice(0, 2), tree.slice(2));
      rmSync(loose);
      await agrees(tree);
      writeFileSync(loose, 'damaged');
      await agrees(tree);
    });
  }
});

describe('saving a snapshot @slow', () => {
  const described = { skipped: [], label: 'Test', fingerprint: null, features: null };

  for (const hash of ['sha1', 'sha256']) {
    it(`leaves a valid store with ${hash}, whose packs alone hold every snapshot`, () => {
      const project = repoWithHash(hash, { 'a/x': '0', 'b/y': '0' });
      for (const round of ['1', '2', '3', '4']) {
        project.write({ [round === '3' ? 'b/y' : 'a/x']: round });
        if (round === '2') project.commit();
        project.ok('snapshot', '-m', `第 ${round} 个`);
      }
      const objects = path.join(project.store, 'objects');
      for (const name of readdirSync(objects)) {
        if (name.length === 2) rmSync(path.join(objects, name), { recursive: true });
      }
      assert.equal(inStore(project, 'fsck', '--strict', '--no-dangling'), '');
      assert.deepEqual(
        project.json('snapshots').snapshots.map(({ label }) => label),
        ['第 4 个', '第 3 个', '第 2 个', '第 1 个'],
      );
    });
  }

  it('starts each git once after an edit, and none for the fingerprint, the tag or the ref', () => {
    const project = repoWith();
    project.ok('snapshot');
    assert.deepEqual(gitsOfSnapshot(project.write({ 'README.md': 'edited' })), [
      'diff-files',
      'for-each-ref',
      'ls-files',
      'pack-objects',
      'update-index',
      'write-tree',
    ]);
  });

  it('writes no pack for an identical tree', () => {
    const project = repoWith();
    const { id } = project.json('snapshot');
    assert.deepEqual([project.json('snapshot').id, packsOf(project).length], [id, 1]);
  });

  it('adds no ref if the objects cannot be copied', async () => {
    const project = repoWith();
    const repo = await open(project);
    await assert.rejects(saveSnapshot(repo, { ...described, tree: '1'.repeat(40) }), GitError);
    assert.equal(inStore(project, 'for-each-ref'), '');
  });

  for (const [moment, matching] of [
    ['while git waits to copy', /^spawned git .* pack-objects /],
    ['before its tag is in place', /^rename .*store.objects/],
    ['before its ref is in place', /^rename .*store.refs/],
  ] as const) {
    it(`adds no ref if it is killed ${moment}`, async () => {
      const project = repoWith();
      project.ok('snapshot');
      const refs = inStore(project, 'for-each-ref');
      assert.equal(await killedAt(project.write({ a: '1' }), { matching }).start('snapshot').exit, null);
      assert.equal(inStore(project, 'for-each-ref'), refs);
      assert.deepEqual(project.filesIn(project.json('snapshot').id), ['README.md', 'a']);
    });
  }

  it('adds its ref beside packed ones, and leaves that to git in a store with a reftable', () => {
    const project = repoWith();
    project.ok('snapshot');
    inStore(project, 'pack-refs', '--all');
    project.write({ a: '1' }).ok('snapshot');
    // An older git ignores this folder.
    mkdirSync(path.join(project.store, 'reftable'), { recursive: true });
    assert.ok(gitsOfSnapshot(project.write({ a: '2' })).includes('update-ref'));
    assert.equal(project.json('snapshots').snapshots.length, 3);
  });

  for (const when of ['before', 'after']) {
    it(`leaves no git waiting if it is told to prepare ${when} a failure`, async () => {
      const repo = await open(repoWith());
      const running = () => process.getActiveResourcesInfo().filter((name) => name === 'ProcessWrap').length;
      const before = running();
      let prepareLater = () => {};
      const failing = (prepare: () => void) => {
        if (when === 'before') prepare();
        else prepareLater = prepare;
        return Promise.reject(new Error('No tree'));
      };
      await assert.rejects(saveSnapshot(repo, failing), /No tree/);
      prepareLater();
      await yieldToEventLoop();
      await eventually(() => assert.ok(running() <= before));
    });
  }

  it('compacts the store once it has over 50 packs', async () => {
    const project = repoWith();
    const repo = await open(project);
    const save = async (text: string) => {
      project.write({ a: text });
      await saveSnapshot(repo, { ...described, ...(await captureTree(repo)) });
    };
    for (let count = 1; count <= 50; count++) await save(`${count}`);
    assert.equal(packsOf(project).length, 50);
    await save('One more');
    assert.ok(packsOf(project).length <= 2);
  });

  it('asks git to compact the store once it has many loose objects', () => {
    const project = repoWith();
    project.ok('snapshot');
    const names = Array.from(
      { length: 28 },
      (_, index) => `.git/baton/store/objects/17/${`${index}`.padStart(38, '0')}`,
    );
    project.write({ a: '1', ...Object.fromEntries(names.map((name) => [name, ''])) });
    assert.ok(gitsOfSnapshot(project).includes('gc'));
  });
});
