import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { takeSnapshot } from '../../src/evidence/snapshots';
import { openProject } from '../../src/git/project';
import { repoWith } from '../../test/support/project';
import { compare } from './compare';

const nameOf = (index: number) => `src/part-${index % 200}/file-${index}.js`;
const filesOf = (count: number, text: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [nameOf(index), `// ${index} ${text}\n`]));

export async function benchSnapshot() {
  const repo = repoWith({ ...filesOf(20_000, ''), 'PROGRESS.md': '# Progress\n' });
  // Git hashes again whatever is as new as its index.
  await sleep(1100);
  repo.git('status');
  const project = await openProject(repo.dir);
  await takeSnapshot(project, 'Warm');

  const env = { ...repo.env, GIT_INDEX_FILE: repo.path('.git/bare-index') };
  const git = async (...args: string[]) =>
    (await promisify(execFile)('git', args, { cwd: repo.dir, env })).stdout.trim();
  const cases = {
    async 'The bare git commands'() {
      copyFileSync(repo.path('.git/index'), env.GIT_INDEX_FILE);
      await git('add', '-A');
      await git('update-ref', 'refs/bare', await git('commit-tree', await git('write-tree'), '-m', 'Bare'));
    },
    'A snapshot': async () => assert.ok((await takeSnapshot(project, 'Bench')).isNew),
  };
  let edits = 0;
  await compare('A snapshot of 20,000 files with 25 changed, in process', 31, cases, () =>
    repo.write(filesOf(25, `${++edits}`)),
  );
}
