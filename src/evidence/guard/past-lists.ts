// The feature list in any commit, under whichever name it had there.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { realName } from '../../base/paths';
import { PLAIN_LOG, readCommits, resolveCommit, type Commit } from '../../git/history';
import type { Project } from '../../git/project';
import { fromProject, type Repository } from '../../git/repository';
import { listPaths } from '../../git/run';
import { isIgnored } from '../../git/status';
import { seeingStore } from '../../git/store';
import { readRecord, recordRef } from '../../git/version-record';
import { namesLike } from '../../notes/candidates';
import type { Feature } from '../../notes/features/feature';
import { storedVersion } from './version';

/** The commits that changed the list, oldest first; for a list that git ignores, the versions in Baton's record. */
export async function historyOfList(
  project: Project,
  repo: Repository,
  file: string,
): Promise<{ names: string[]; commits: Commit[] }> {
  const real = await realName(project.root, file);
  if (await isIgnored(repo, real)) {
    const [names, ref] = [[fromProject(repo, real)], recordRef(repo, 'latest')];
    const [all, changes] = await Promise.all([readRecord(repo, [ref]), readRecord(repo, [ref], names)]);
    // A change is recorded before it can be accepted, so the acceptance is one of the versions up to the next change.
    const changed = new Set(changes.map(({ id }) => id));
    const commits: Commit[] = [];
    for (const version of all.toReversed()) {
      if (changed.has(version.id)) commits.push(version);
      else if (version.trailers.Checkpoint === 'accept') {
        Object.assign(commits.at(-1)?.trailers ?? {}, version.trailers);
      }
    }
    return { names, commits };
  }
  if (!(await resolveCommit(repo, 'HEAD'))) return { names: [], commits: [] };
  const names = await namesOfList(project, repo, file);
  const selection = ['--full-history', '--topo-order', '--reverse', 'HEAD'];
  return { names, commits: await readCommits(repo, selection, ['--', ...names.map((name) => `:(literal)${name}`)]) };
}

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
  file: string,
  commit: string,
  names: readonly string[],
): Promise<readonly Feature[] | undefined> {
  const present = await listPaths(['ls-tree', '-z', '--name-only', commit, '--', ...names], seeingStore(repo));
  const name = names.find((candidate) => present.includes(candidate));
  return name === undefined ? [] : (await storedVersion(project, repo, file, `${commit}:${name}`))?.items;
}
