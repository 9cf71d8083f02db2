// The code's fingerprint: the tree that git would store for the work tree, without state files and test output.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { STATE_KINDS } from '../base/config';
import { isReadOnly } from '../base/errors';
import { arrayAt, tryParse } from '../base/json';
import { withLock } from '../base/lock';
import { isWithin, realName } from '../base/paths';
import type { Capture } from '../git/capture';
import { GitError } from '../git/exec';
import type { Project } from '../git/project';
import { currentBranch } from '../git/refs';
import { fromProject, shortHash, toProject, type Repository } from '../git/repository';
import { generatedFolders } from '../git/screen';
import { readTreeStatus } from '../git/status';
import { treeIdWithout } from '../git/tree-without';
import { diffTrees } from '../git/trees';
import { workTreeId } from '../git/work-tree-id';
import { defaultName } from '../notes/file-names';
import { readStateFiles, stateFileNames, type StateFiles } from '../notes/state-files';

/** The state files, their link targets, and the state files that a handoff may create. */
export async function nonCodeFiles({ root }: Project, state: StateFiles): Promise<string[]> {
  const names = [...stateFileNames(state), ...STATE_KINDS.map(defaultName)];
  return [...new Set([...names, ...(await Promise.all(names.map((name) => realName(root, name))))])];
}

/** A hash of the code in a snapshot. It is comparable only with the fingerprints of other snapshots. */
export function fingerprintOf(repo: Repository, { tree }: Capture, nonCode: readonly string[]): Promise<string> {
  const excluded = nonCode.map((name) => fromProject(repo, name));
  return treeIdWithout(repo, tree, excluded);
}

export function codeFingerprint(project: Project, state: StateFiles): Promise<string | null> {
  return withWritableRepo(project, async (repo) => {
    const [notes, outputs] = await Promise.all([nonCodeFiles(project, state), readOutputs(repo)]);
    const inRepo = (names: string[]): string[] => names.map((name) => fromProject(repo, name));
    return workTreeId(repo, { always: inRepo([...notes, ...outputs.files]), untracked: inRepo(outputs.folders) });
  });
}

/** The fingerprint and branch of the work tree. Pass `state` if the state files have just been read. */
export async function checkedOut(
  project: Project,
  state?: StateFiles,
): Promise<{ code: string | null; branch: string | null }> {
  const [code, branch = null] = await Promise.all([
    codeFingerprint(project, state ?? (await readStateFiles(project))),
    project.repo && currentBranch(project.repo),
  ]);
  return { code, branch };
}

/** Null if either fingerprint is unknown. */
export function isSameCode(one: string | null, other: string | null): boolean | null {
  return one === null || other === null ? null : one === other;
}

export interface TestedCode {
  /** If the code changed during the run, this matches no code, because it is unknown which version was tested. */
  fingerprint: string | null;
  /** The files that changed during the run, except the command's own output. */
  moved: string[];
}

/** The code that a command just ran on. `before` is the fingerprint at its start. `reports` are files that it wrote. */
export async function testedCode(
  project: Project,
  before: string | null,
  command: string,
  reports: readonly string[] = [],
): Promise<TestedCode> {
  if (before === null) return { fingerprint: null, moved: [] };
  const state = await readStateFiles(project);
  const tested = await withWritableRepo(project, async (repo): Promise<TestedCode | null> => {
    const since = async (): Promise<{ after: string | null; changed: { name: string; isDeleted: boolean }[] }> => {
      const after = await codeFingerprint(project, state);
      const differences = after === null || after === before ? [] : await diffTrees(repo, before, after);
      return { after, changed: differences.map((one) => ({ name: toProject(repo, one.name), isDeleted: !one.after })) };
    };
    let { after, changed } = await since();
    if (changed.length === 0) return after === null ? null : { fingerprint: after, moved: [] };
    const found = await outputsAmong(repo, changed, command, reports);
    if (found.files.length + found.folders.length > 0) {
      await addOutputs(repo, found);
      ({ after, changed } = await since());
    }
    const outputs = new Set([...found.files, ...found.folders]);
    const moved = changed.map(({ name }) => name).filter((name) => !isWithin(name, outputs));
    return after === null ? null : { fingerprint: moved.length > 0 ? `${before}..${after}` : after, moved };
  });
  return tested ?? { fingerprint: null, moved: [] };
}

/** Runs `work` on the repository. Returns null if there is none, git fails, or git's directory is read-only. */
export async function withWritableRepo<T>(
  { repo }: Project,
  work: (repo: Repository) => Promise<T>,
): Promise<T | null> {
  try {
    return repo ? await work(repo) : null;
  } catch (error) {
    if (error instanceof GitError || isReadOnly(error)) return null;
    throw error;
  }
}

/** Without a limit, reports with a timestamp in their name would accumulate. */
const MOST_KEPT = 2000;
/** Only runners use these names, so such a file is output even if it was committed. */
const RUNNERS_REPORT =
  /^(?:.*(?:[jJxn][uU]nit|test-?results?|test-?report).*\.xml|TEST-.+\.xml|(?:coverage|cobertura|clover|jacoco)\.xml|coverage(?:-final|-summary)?\.json|lcov\.info|\.coverage(?:\.\w+\.\d.*)?|cover(?:age)?\.out|\.phpunit\.result\.cache|\.eslintcache|.+\.(?:trx|lcov|tsbuildinfo|pyc|gcda|profraw))$/;
const DATA = /^\.?[^.]+$|\.(?:xml|jsonl?|ndjson|html|txt|csv|log|out|tap|info|sarif|png|webm|zip)$/i;
const REPORT_WORD =
  /(?:^|[^a-z])(?:reports?|results?|output|coverage|timings?|artifacts|last[-_]?run)(?![a-z])|\.(?:log|out|tap)$/i;
const SOURCE_FOLDER =
  /(?:^|\/)(?:src|lib|app|public|static|assets|templates?|views|docs?|_*(?:fixtures?|snapshots)_*|testdata|expected|golden)\//i;

/** Paths are relative to the project. */
export interface Outputs {
  files: string[];
  /** Tracked files in these folders still count as code. */
  folders: string[];
}

/** All worktrees share the list. Otherwise their fingerprints would differ. */
export async function readOutputs(repo: Repository): Promise<Outputs> {
  const stored = tryParse(await readFile(fileOf(repo), 'utf8').catch(() => ''));
  const names = (key: keyof Outputs): string[] => arrayAt(stored, key).filter((name) => typeof name === 'string');
  return { files: names('files'), folders: names('folders') };
}

function addOutputs(repo: Repository, added: Outputs): Promise<void> {
  return withLock(`${fileOf(repo)}.lock`, async () => {
    const old = await readOutputs(repo);
    const joined = (key: keyof Outputs): string[] => [...new Set([...old[key], ...added[key]])].slice(-MOST_KEPT);
    await writeAtomic(fileOf(repo), JSON.stringify({ files: joined('files'), folders: joined('folders') }), 0o600);
  });
}

function fileOf({ commonDir, prefix }: Repository): string {
  return path.join(commonDir, 'baton', `outputs-${shortHash(prefix)}.json`);
}

/**
 * Picks the output from the files that `changed` while `command` ran. An agent may edit the source at the same time, so
 * a file is output only if it is one of `reports`, or its name or folder marks it as a report.
 */
async function outputsAmong(
  repo: Repository,
  changed: readonly { name: string; isDeleted: boolean }[],
  command: string,
  reports: readonly string[],
): Promise<Outputs> {
  const { changes } = await readTreeStatus(repo);
  const kinds = new Map(changes.map((change) => [change.path, change.kind]));
  // Git's status does not list an untracked file that was deleted.
  const untracked = new Set(
    changed.flatMap(({ name, isDeleted }) => (kinds.get(name) === (isDeleted ? undefined : 'added') ? name : [])),
  );
  const folders = await generatedFolders(repo, [...untracked], []);
  const written = new Set(
    Array.from(command.matchAll(/(?:>|\btee(?: -a)?\s)\s*["']?(?:\.\/)?([^\s"'`;&|<>()]+)/g), ([, name]) => name),
  );
  const isReport = (name: string): boolean => {
    if (reports.includes(name)) return true;
    if (SOURCE_FOLDER.test(name) || isWithin(name, folders)) return false;
    const base = path.posix.basename(name);
    return (
      RUNNERS_REPORT.test(base) ||
      (untracked.has(name) && DATA.test(base) && (REPORT_WORD.test(name) || written.has(name)))
    );
  };
  return { files: changed.map(({ name }) => name).filter(isReport), folders: [...folders] };
}
