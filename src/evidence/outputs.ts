// The files that a project's test commands write. They are no code, so they age no receipt and no check.
//
// Nothing tells which process wrote a file, and an agent may edit the source while a command runs. So a file is output
// only if it changed during a run and is also a report by its name or place. In doubt it is code.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../base/atomic-file';
import { arrayAt, tryParse } from '../base/json';
import { withLock } from '../base/lock';
import { isWithin } from '../base/paths';
import { generatedFolders } from '../git/generated-folders';
import { shortHash, type Repository } from '../git/repository';
import { readTreeStatus } from '../git/status';

/** Reports with the time in their name would add up for ever. */
const MOST_KEPT = 2000;
/** Runners give these names and nobody else does, so they count even if the file was committed. */
const RUNNERS_REPORT =
  /^(?:.*(?:[jJxn][uU]nit|test-?results?|test-?report).*\.xml|TEST-.+\.xml|(?:coverage|cobertura|clover|jacoco)\.xml|coverage(?:-final|-summary)?\.json|lcov\.info|\.coverage(?:\.\w+\.\d.*)?|cover(?:age)?\.out|\.phpunit\.result\.cache|\.eslintcache|.+\.(?:trx|lcov|tsbuildinfo|pyc|gcda|profraw))$/;
const DATA = /^\.?[^.]+$|\.(?:xml|jsonl?|ndjson|html|txt|csv|log|out|tap|info|sarif|png|webm|zip)$/i;
const REPORT_WORD =
  /(?:^|[^a-z])(?:reports?|results?|output|coverage|timings?|artifacts|last[-_]?run)(?![a-z])|\.(?:log|out|tap)$/i;
const SOURCE_FOLDER =
  /(?:^|\/)(?:src|lib|app|public|static|assets|templates?|views|docs?|_*(?:fixtures?|snapshots)_*|testdata|expected|golden)\//i;

/** From the project's folder. */
export interface Outputs {
  files: string[];
  /** What git tracks in one of these is code all the same. */
  folders: string[];
}

/** All worktrees share them, or their fingerprints would differ. */
export async function readOutputs(repo: Repository): Promise<Outputs> {
  const stored = tryParse(await readFile(fileOf(repo), 'utf8').catch(() => ''));
  const names = (key: keyof Outputs): string[] => arrayAt(stored, key).filter((name) => typeof name === 'string');
  return { files: names('files'), folders: names('folders') };
}

export function addOutputs(repo: Repository, added: Outputs): Promise<void> {
  return withLock(`${fileOf(repo)}.lock`, async () => {
    const old = await readOutputs(repo);
    const joined = (key: keyof Outputs): string[] => [...new Set([...old[key], ...added[key]])].slice(-MOST_KEPT);
    await writeAtomic(fileOf(repo), JSON.stringify({ files: joined('files'), folders: joined('folders') }), 0o600);
  });
}

function fileOf({ commonDir, prefix }: Repository): string {
  return path.join(commonDir, 'baton', `outputs-${shortHash(prefix)}.json`);
}

/** Of the files that `changed` while `command` ran. `reports` are known to be its own. */
export async function outputsAmong(
  repo: Repository,
  changed: readonly { name: string; isDeleted: boolean }[],
  command: string,
  reports: readonly string[],
): Promise<Outputs> {
  const { changes } = await readTreeStatus(repo);
  const kinds = new Map(changes.map((change) => [change.path, change.kind]));
  // An untracked file that has gone is in no status.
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
