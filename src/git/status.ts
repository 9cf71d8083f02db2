// What the work tree holds now.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isTemporary } from '../base/atomic-file';
import { headLogFiles } from './reflog';
import { findRepository, fromProject, scope, toProject, type Repository } from './repository';
import { ask, git, joinPaths, listPaths } from './run';

export interface Change {
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'conflicted';
  /** The index holds a version that is in neither HEAD nor the work tree. */
  stagedApart: boolean;
  /** The id of HEAD's version, if git tracks the file. */
  committed?: string;
  /** It has become executable, or is so no longer. */
  hasNewMode?: boolean;
  isSubmodule: boolean;
}

export interface TreeStatus {
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Null before the first commit. */
  head: string | null;
  changes: Change[];
  /** Uncommitted files inside submodules, which no commit of this repository can take. */
  inSubmodules: string[];
  operation: Operation | null;
}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_START: 'bisect',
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
    '--ignore-submodules=none',
  ];
  const [records, operation] = await Promise.all([
    listPaths(['status', ...flags, ...scope(repo)], { cwd: repo.top }),
    operationIn(repo),
  ]);
  const header = (name: string, absent: string): string | null => {
    const value = records.find((record) => record.startsWith(`# ${name} `))?.slice(name.length + 3);
    return value === undefined || value === absent ? null : value;
  };
  const changes = new Map<string, Change>();
  const inSubmodules: string[] = [];
  for (const record of records) {
    const fields = record.split(' ');
    const [type = '', letters = '', submodule = '', oldMode, , newMode, committed] = fields;
    const count = FIELDS_BEFORE_PATH[type];
    if (count === undefined) continue;
    const name = toProject(repo, fields.slice(count).join(' '));
    if (isTemporary(name)) continue;
    if (type === '1' && /^S.(?:M.|.U)$/.test(submodule)) {
      inSubmodules.push(...(await changesInside(repo, name)));
      // Its commit is the one that HEAD names.
      if (letters === '.M' && submodule[1] !== 'C') continue;
    }
    // A file taken out of the index and left on disk is listed twice. It is screened as a new one.
    const kind = changes.has(name) ? 'added' : kindOf(type, letters);
    const isSubmodule = type === '1' && submodule.startsWith('S');
    const stagedApart = type === '1' && !letters.includes('.') && !isSubmodule;
    const tracked = type === '1' && kind !== 'added' && { committed, hasNewMode: oldMode !== newMode };
    changes.set(name, { path: name, kind, stagedApart, isSubmodule, ...tracked });
  }
  return {
    branch: header('branch.head', '(detached)'),
    head: header('branch.oid', '(initial)'),
    changes: [...changes.values()],
    inSubmodules,
    operation,
  };
}

/** With reftable, these markers are refs in its tables, and no files. */
const REF_MARKERS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

async function operationIn({ top, gitDir, commonDir }: Repository): Promise<Operation | null> {
  const input = `${REF_MARKERS.join('\n')}\n`;
  const types = existsSync(path.join(commonDir, 'reftable'))
    ? (await git(['cat-file', '--batch-check=%(objecttype)'], { cwd: top, input })).split('\n')
    : [];
  const isSet = (marker: string): boolean =>
    types[REF_MARKERS.indexOf(marker)] === 'commit' || existsSync(path.join(gitDir, marker));
  return Object.entries(OPERATIONS).find(([marker]) => isSet(marker))?.[1] ?? null;
}

/** The files and folders of which one changes when HEAD moves, or an operation begins or ends. */
export function headInputs({ gitDir }: Repository): string[] {
  return [...headLogFiles(gitDir), ...['HEAD', ...Object.keys(OPERATIONS)].map((name) => path.join(gitDir, name))];
}

async function changesInside(repo: Repository, submodule: string): Promise<string[]> {
  const inner = await findRepository(path.join(repo.top, fromProject(repo, submodule)));
  return inner ? uncommitted(await readTreeStatus(inner)).map((name) => `${submodule}/${name}`) : [];
}

/** Empty only for a clean tree. */
export function uncommitted({ changes, inSubmodules }: TreeStatus): string[] {
  return [...changes.map((change) => change.path), ...inSubmodules];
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
  return (await ignoredAmong(repo, [name])).length > 0;
}

/** A tracked file is never ignored. The files need not exist. */
export async function ignoredAmong(repo: Repository, names: readonly string[]): Promise<string[]> {
  const input = joinPaths(names.map((name) => fromProject(repo, name)));
  const ignored = await ask(['check-ignore', '-z', '--stdin'], { cwd: repo.top, input });
  return (ignored ?? '').split('\0').flatMap((name) => (name ? [toProject(repo, name)] : []));
}
