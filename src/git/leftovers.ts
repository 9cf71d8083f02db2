// A writer that is killed between writing a file's new content and renaming it leaves that content beside the file.
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { isTemporary } from '../base/atomic-file';
import { scope, type Repository } from './repository';
import { listPaths } from './run';

/** The caller holds the lock on the project's files, so no living writer has one. */
export async function removeLeftovers(root: string, repo: Repository | undefined): Promise<void> {
  // Ignored files are listed too, but not what lies in an ignored folder.
  const list = async ({ top }: Repository, ...flags: string[]): Promise<string[]> =>
    (await listPaths(['ls-files', '-z', '--others', '--exclude-standard', ...flags], { cwd: top })).map((name) =>
      path.join(top, name),
    );
  const files = repo
    ? [...(await list(repo, ...scope(repo))), ...(await list(repo, '--ignored', '--directory', ...scope(repo)))]
    : (await readdir(root)).map((name) => path.join(root, name));
  for (const file of files.filter(isTemporary)) await rm(file, { force: true });
}
