// Reads HEAD and other refs. A loose ref is read from its file, which saves starting git. Git is asked for any other:
// one that is packed, in a reftable, or not created yet.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { stampSync } from '../base/stamp';
import { tryGit } from './exec';
import type { GitFolders } from './repository';

type RefFolders = Pick<GitFolders, 'gitDir' | 'commonDir'>;

const OBJECT_ID = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;
const BRANCHES = 'refs/heads/';
/** Git's own limit on a chain of symbolic refs. */
const MAX_DEPTH = 5;

/** Follows symbolic refs. `id` is undefined unless the last one is loose. */
function readLooseRef(folders: RefFolders, name: string, depth = 0): { name: string; id: string | undefined } {
  const content = readOrEmpty(path.join(name === 'HEAD' ? folders.gitDir : folders.commonDir, name)).trim();
  const target = /^ref: (refs\/.+)$/.exec(content)?.[1];
  if (target !== undefined && !target.includes('..') && depth < MAX_DEPTH) {
    return readLooseRef(folders, target, depth + 1);
  }
  return { name, id: OBJECT_ID.exec(content)?.[0] };
}

function readOrEmpty(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** Undefined before the first commit. */
export async function headCommit(repo: GitFolders): Promise<string | undefined> {
  return readLooseRef(repo, 'HEAD').id ?? tryGit(['rev-parse', '-q', '--verify', 'HEAD^{commit}'], { cwd: repo.top });
}

/** Undefined if HEAD is detached. Git's `--short` would give “heads/main” if a tag is also named “main”. */
export async function currentBranch(repo: GitFolders): Promise<string | undefined> {
  const { name, id } = readLooseRef(repo, 'HEAD');
  const ref = id && name !== 'HEAD' ? name : await tryGit(['symbolic-ref', '-q', 'HEAD'], { cwd: repo.top });
  return ref?.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : ref;
}

/** The branch that is being worked on, also during its rebase. Git runs only with reftable, and if `mayRunGit`. */
export async function workingBranch(repo: GitFolders, mayRunGit: boolean): Promise<string | null> {
  const rebased = ['rebase-merge', 'rebase-apply'].map((name) =>
    readOrEmpty(path.join(repo.gitDir, name, 'head-name')),
  );
  const ref = rebased.join('').trim() || readLooseRef(repo, 'HEAD').name;
  if (ref === `${BRANCHES}.invalid`) return (mayRunGit ? await currentBranch(repo) : undefined) ?? null;
  return ref.startsWith(BRANCHES) ? ref.slice(BRANCHES.length) : null;
}

/** The names that `git branch -m` has replaced. With reftable, none are found. */
export function formerBranchNames({ commonDir }: GitFolders, branch: string): string[] {
  const log = readOrEmpty(path.join(commonDir, 'logs', BRANCHES, branch));
  return Array.from(log.matchAll(/\tBranch: renamed refs\/heads\/(\S+) to /g), ([, name = '']) => name);
}

/** A string that changes whenever the ref moves, however git stores it. */
export function refStamp(folders: RefFolders, ref: string): string {
  const { name, id } = readLooseRef(folders, ref);
  const tables = [folders.gitDir, folders.commonDir].map((folder) => path.join(folder, 'reftable', 'tables.list'));
  return id ?? name + stampSync([path.join(folders.commonDir, 'packed-refs'), ...tables]);
}

/** False only if there is certainly no ref under `folder`, such as “refs/baton”. */
export function mayHaveRefs({ commonDir }: GitFolders, folder: string): boolean {
  return (
    [folder, 'reftable'].some((name) => existsSync(path.join(commonDir, name))) ||
    readOrEmpty(path.join(commonDir, 'packed-refs')).includes(` ${folder}/`)
  );
}
