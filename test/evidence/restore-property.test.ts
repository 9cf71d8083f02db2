import assert from 'node:assert/strict';
import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { entryAt, parentsOf } from '../../src/base/paths';
import { restoreFiles } from '../../src/evidence/restore';
import { findRestorePoint, undoPoint } from '../../src/evidence/restore-points';
import { takeSnapshot } from '../../src/evidence/snapshots';
import { openProject } from '../../src/git/project';
import { emptyRepo } from '../support/project';
import { seeded } from '../support/random';
import { contentsOf } from '../support/work-tree';

// Few names, so that files, folders and links keep taking each other's places.
const name = fc
  .array(fc.constantFrom('a', 'b.log', '[a]', '新 文件', '-x\n', '.env'), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join('/'));
const edit = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      name,
      bytes: fc.oneof(fc.uint8Array({ maxLength: 20 }), fc.constantFrom('a\r\nb\n', '')),
      executable: fc.boolean(),
    }),
  },
  fc.record({ name, link: fc.constantFrom('a', '..', 'nowhere') }),
  fc.record({ name }),
  fc.record({
    name: fc.constantFrom('.gitignore', 'a/.gitignore'),
    bytes: fc.constantFrom('*.log\n', 'a/\n', '*\n', '/a\n!*.log\n'),
  }),
);
const edits = fc.array(edit, { minLength: 3, maxLength: 12 });

function apply(
  folder: string,
  changes: { name: string; bytes?: Uint8Array | string; executable?: boolean; link?: string }[],
) {
  for (const { name: file, bytes, executable, link } of changes) {
    const target = path.join(folder, file);
    for (const parent of parentsOf(file)) {
      if (entryAt(folder, parent)?.isDirectory() === false) rmSync(path.join(folder, parent));
    }
    mkdirSync(path.dirname(target), { recursive: true });
    rmSync(target, { recursive: true, force: true });
    if (link !== undefined) symlinkSync(link, target);
    if (bytes === undefined) continue;
    writeFileSync(target, bytes);
    chmodSync(target, executable ? 0o755 : 0o644);
  }
}

describe('snapshot, change, restore, undo, on random working trees @slow', () => {
  it('returns every file held, and touches no other', async function () {
    this.timeout(0);
    const repo = emptyRepo();
    repo.git('config', 'core.autocrlf', 'true');
    const project = await openProject(repo.dir);
    const property = fc.asyncProperty(edits, edits, async (first, second) => {
      for (const old of readdirSync(repo.dir)) if (old !== '.git') rmSync(repo.path(old), { recursive: true });
      apply(repo.dir, first);
      const [original, { id }] = [contentsOf(repo.dir), await takeSnapshot(project, 'First')];
      apply(repo.dir, second);
      const changed = contentsOf(repo.dir);
      const identity = (file: string) => [lstatSync(repo.path(file)).ino, lstatSync(repo.path(file)).ctimeMs].join();
      const identities = new Map(Object.keys(changed).map((file) => [file, identity(file)]));

      const { safety, left } = await restoreFiles(project, await findRestorePoint(project, id));
      const restored = contentsOf(repo.dir);
      const [held, saved] = [repo.filesIn(id), safety === null ? [] : repo.filesIn(safety)];
      const isLeft = (file: string) => left.some((skipped) => skipped.path === file);
      for (const file of held) assert.equal(restored[file], isLeft(file) ? changed[file] : original[file], file);
      for (const file of Object.keys(restored)) assert.ok(held.includes(file) || file in changed, file);
      const assertOthersUntouched = () => {
        for (const [file, before] of identities) if (!saved.includes(file)) assert.equal(identity(file), before, file);
      };
      assertOthersUntouched();

      if (safety !== null) await restoreFiles(project, await undoPoint(project));
      assert.deepEqual(contentsOf(repo.dir), changed);
      assertOthersUntouched();
    });
    await fc.assert(property, seeded(8, 40));
  });
});
