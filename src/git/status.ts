// Reads the status of the work tree.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { isTemporary } from '../base/atomic-file';
import { STATUS_FLAGS } from './environment';
import { ignoreStamp } from './exclude';
import { git, GitError, joinPaths, listPaths } from './exec';
import { headLogFiles } from './history';
import { cachedQuery } from './query-cache';
import { findRepository, fromProject, scope, toProject, type Repository } from './repository';
import { readBlob } from './trees';

export interface WorkTreeChange {
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'conflicted';
  /** The index has a version that differs from both HEAD and the work tree. */
  stagedApart: boolean;
  /** The id of HEAD's version, if git tracks the file. */
  committed?: string;
  /** The executable bit has changed. */
  hasNewMode?: boolean;
  isSubmodule: boolean;
}

export interface TreeStatus {
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Null before the first commit. */
  head: string | null;
  changes: WorkTreeChange[];
  /** Uncommitted files inside submodules, which a commit of this repository cannot include. */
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

/** How many fields precede the path in each kind of porcelain record. */
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 };

/** Does not use simple-git, whose parser trims file names: these paths must be exact, because they get committed. */
export async function readTreeStatus(repo: Repository, paths = scope(repo)): Promise<TreeStatus> {
  const [records, operation] = await Promise.all([
    listPaths(['status', ...STATUS_FLAGS, '--ignore-submodules=none', ...paths], { cwd: repo.top }),
    operationIn(repo),
  ]);
  const header = (name: string, absent: string): string | null => {
    const value = records.find((record) => record.startsWith(`# ${name} `))?.slice(name.length + 3);
    return value === undefined || value === absent ? null : value;
  };
  const changes = new Map<string, WorkTreeChange>();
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
      // The submodule is still at the commit that HEAD records.
      if (letters === '.M' && submodule[1] !== 'C') continue;
    }
    // A file that was removed from the index but is still on disk is listed twice. It is screened as a new file.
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

/** For a package in a monorepo: the changes in the rest of the repository, whose paths start with `../`. */
export async function changesOutside(repo: Repository): Promise<WorkTreeChange[]> {
  return repo.prefix ? (await readTreeStatus(repo, ['--', '.', `:(exclude,literal)${repo.prefix}`])).changes : [];
}

export function isOutside(name: string): boolean {
  return name.startsWith('../');
}

/** With reftable, these markers are refs in its tables, not files. */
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

/** The paths to watch: one of them changes when HEAD moves, or an operation begins or ends. */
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

function kindOf(type: string, letters: string): WorkTreeChange['kind'] {
  if (type === 'u') return 'conflicted';
  if (type === '?') return 'added';
  if (letters.includes('D')) return 'deleted';
  return letters.includes('A') ? 'added' : 'modified';
}

/** A conflicted file as it was at the merge base. Undefined unless it is in conflict now, and existed there. */
export function readMergeBase(repo: Repository, name: string): Promise<Buffer | undefined> {
  return readBlob(repo, `:1:${fromProject(repo, name)}`);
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
  const files = names.map((name) => fromProject(repo, name));
  let all: Promise<string[]> | undefined;
  const ask = async (file: string): Promise<boolean> => (await (all ??= checkIgnore(repo, files))).includes(file);
  try {
    const answers = await Promise.all(
      files.map((file) => cachedQuery(repo, `ignored ${file}`, ignoreStamp(repo, file), () => ask(file))),
    );
    return files.filter((_, index) => answers[index]).map((file) => toProject(repo, file));
  } catch (error) {
    if (error instanceof GitError) return [];
    throw error;
  }
}

/** Git fails silently if no file is ignored. */
function checkIgnore({ top }: Repository, files: readonly string[]): Promise<string[]> {
  return listPaths(['check-ignore', '-z', '--stdin'], { cwd: top, input: joinPaths(files) }).catch((error: unknown) => {
    if (error instanceof GitError && error.output === '') return [];
    throw error;
  });
}
