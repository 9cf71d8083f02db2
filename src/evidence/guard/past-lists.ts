// The feature list in any commit, under whichever name it had there.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { realName } from '../../base/paths';
import { PLAIN_LOG } from '../../git/history';
import type { Project } from '../../git/project';
import { fromProject, type Repository } from '../../git/repository';
import { listPaths } from '../../git/run';
import { namesLike } from '../../notes/candidates';
import type { Feature } from '../../notes/features/feature';
import { storedVersion } from './version';

/** From the top of the work tree, newest first. There must be a commit. */
export async function namesOfList(project: Project, repo: Repository, file: string): Promise<string[]> {
  const name = fromProject(repo, await realName(project.root, file));
  const flags = ['-z', '--follow', '--diff-filter=R', '--name-status', '--format=', ...PLAIN_LOG];
  const fields = await listPaths(['log', ...flags, 'HEAD', '--', `:(literal)${name}`], { cwd: repo.top });
  // Git does not see a rename that rewrites the file as well, so the usual names that are free now count too.
  const usual = namesLike('features', file).filter((other) => !existsSync(path.join(project.root, other)));
  const renamed = fields.filter((_, index) => index % 3 === 1);
  return [...new Set([name, ...renamed, ...usual.map((other) => fromProject(repo, other))])];
}

/** No entries where the file is absent; undefined where it cannot be read. */
export async function readList(
  project: Project,
  repo: Repository,
  commit: string,
  names: readonly string[],
): Promise<readonly Feature[] | undefined> {
  const present = await listPaths(['ls-tree', '-z', '--name-only', commit, '--', ...names], { cwd: repo.top });
  const name = names.find((candidate) => present.includes(candidate));
  return name === undefined ? [] : (await storedVersion(project, repo, `${commit}:${name}`))?.items;
}
