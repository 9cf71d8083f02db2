// What the work tree holds now.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isTemporary } from '../base/atomic-file';
import { fromProject, scope, toProject, type Repository } from './repository';
import { ask, joinPaths, listPaths } from './run';

export interface Change {
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'conflicted';
  /** The index holds a version that is in neither HEAD nor the work tree. */
  stagedApart: boolean;
}

export interface TreeStatus {
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Null before the first commit. */
  head: string | null;
  changes: Change[];
  operation: Operation | null;
}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
} as const;
export type Operation = (typeof OPERATIONS)[keyof typeof OPERATIONS];

/** How many fields stand before the path in each kind of porcelain record. */
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 };

/** Read directly rather than through simple-git, whose parser trims file names: these paths get committed. */
export async function readTreeStatus(repo: Repository): Promise<TreeStatus> {
  const flags = [
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    '--no-renames',
    '--untracked-files=all',
    '--ignore-submodules=dirty',
  ];
  const records = await listPaths(['status', ...flags, ...scope(repo)], { cwd: repo.top });
  const header = (name: string, absent: string): string | null => {
    const value = records.find((record) => record.startsWith(`# ${name} `))?.slice(name.length + 3);
    return value === undefined || value === absent ? null : value;
  };
  const changes = new Map<string, Change>();
  for (const record of records) {
    const fields = record.split(' ');
    const [type = '', letters = ''] = fields;
    const count = FIELDS_BEFORE_PATH[type];
    if (count === undefined) continue;
    const name = toProject(repo, fields.slice(count).join(' '));
    if (isTemporary(name)) continue;
    // A file taken out of the index and left on disk is listed twice. It is screened as a new one.
    const kind = changes.has(name) ? 'added' : kindOf(type, letters);
    changes.set(name, { path: name, kind, stagedApart: type === '1' && !letters.includes('.') });
  }
  const operation =
    Object.entries(OPERATIONS).find(([marker]) => existsSync(path.join(repo.gitDir, marker)))?.[1] ?? null;
  return {
    branch: header('branch.head', '(detached)'),
    head: header('branch.oid', '(initial)'),
    changes: [...changes.values()],
    operation,
  };
}

function kindOf(type: string, letters: string): Change['kind'] {
  if (type === 'u') return 'conflicted';
  if (type === '?') return 'added';
  if (letters.includes('D')) return 'deleted';
  return letters.includes('A') ? 'added' : 'modified';
}

/** A conflicted file as it was before the branches parted, and on each of them. */
export interface Stages {
  base: string;
  ours: string;
  theirs: string;
}

/** Undefined unless the file is in conflict now. */
export async function conflictStages(repo: Repository, name: string): Promise<Stages | undefined> {
  const [base = '', ours, theirs] = await Promise.all(
    [1, 2, 3].map((stage) => ask(['cat-file', 'blob', `:${stage}:${fromProject(repo, name)}`], { cwd: repo.top })),
  );
  return ours === undefined || theirs === undefined ? undefined : { base, ours, theirs };
}

/** The ignored files and folders that exist now. */
export async function ignoredPaths(repo: Repository): Promise<string[]> {
  const flags = ['-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const names = await listPaths(['ls-files', ...flags, ...scope(repo)], { cwd: repo.top });
  return names.map((name) => toProject(repo, name.replace(/\/$/, '')));
}

export async function isIgnored(repo: Repository, name: string): Promise<boolean> {
  return (
    (await ask(['check-ignore', '-z', '--stdin'], {
      cwd: repo.top,
      input: joinPaths([fromProject(repo, name)]),
    })) !== undefined
  );
}
