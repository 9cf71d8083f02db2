// Decides which files must stay out of snapshots and checkpoints: secrets, large files and generated folders.
import { closeSync, existsSync, lstatSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import path from 'node:path';
import { hasCode } from '../base/errors';
import { findKeys } from '../base/keys';
import { msg, type Text } from '../base/message';
import { isWithin, parentsOf } from '../base/paths';
import { hasSecretName, looksLikeSecret, maskTokens } from '../base/secrets';
import { splitLines, withoutColour } from '../base/text';
import { tryGit } from './exec';
import { findMoves } from './moves';
import { fromProject, type Repository } from './repository';
import type { TreeStatus, WorkTreeChange } from './status';
import { readBlob } from './trees';

export const MAX_BYTES = 10 * 1024 * 1024;
const MAX_UNTRACKED_BYTES = 200 * 1024 * 1024;
const headBuffer = Buffer.alloc(8192);

export const SKIP_REASONS = {
  secret: msg`looks like a secret`,
  large: msg`larger than 10 MB`,
  repository: msg`a repository of its own`,
  unreadable: msg`cannot be read`,
  excess: msg`untracked files exceed 200 MB`,
  sparse: msg`outside the sparse checkout`,
  key: msg`its change contains a key`,
  generated: msg`a dependency or build folder that git does not ignore`,
  submodule: msg`inside a submodule; commit it there`,
};

export interface SkippedFile {
  path: string;
  reason: Text;
}

/**
 * Why Baton must not store a path that git lists; `gone` if the file no longer exists. Synchronous, because a first
 * snapshot screens every file and the thread pool makes that several times slower.
 */
export function screenFile(top: string, name: string): keyof typeof SKIP_REASONS | 'gone' | undefined {
  const file = path.join(top, name);
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return undefined;
    if (stats.isDirectory()) {
      return lstatSync(path.join(file, '.git'), { throwIfNoEntry: false }) ? 'repository' : 'gone';
    }
    if (!stats.isFile()) return 'unreadable';
    if (stats.size > MAX_BYTES) return 'large';
    const descriptor = openSync(file, 'r');
    try {
      return looksLikeSecret(path.basename(name), headBuffer.toString('latin1', 0, readSync(descriptor, headBuffer)))
        ? 'secret'
        : undefined;
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    // Node cannot open a file whose name is not UTF-8, but that does not mean that the file is gone.
    return hasCode(error, 'ENOENT', 'ENOTDIR') && !name.includes('\ufffd') ? 'gone' : 'unreadable';
  }
}

/** The largest untracked files, which must be left out so that the rest fit the size limit. */
export function overSizeLimit(top: string, untracked: readonly string[]): Set<string> {
  const sizes = untracked.map((name) => ({ name, size: sizeOf(path.join(top, name)) }));
  let total = 0;
  return new Set(
    sizes
      .filter(({ size }) => size <= MAX_BYTES)
      .sort((a, b) => a.size - b.size)
      .filter(({ size }) => (total += size) > MAX_UNTRACKED_BYTES)
      .map(({ name }) => name),
  );
}

function sizeOf(file: string): number {
  try {
    return lstatSync(file).size;
  } catch {
    return 0;
  }
}

/** Tools put these files into the folders that they generate. */
const MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG', 'conda-meta', 'CMakeCache.txt'];
const NEVER_SOURCE =
  /^(?:node_modules|bower_components|jspm_packages|site-packages|__pycache__|.+\.egg-info|htmlcov|Pods|DerivedData|storybook-static|playwright-report|zig-out|\.(?:cache|vite|vercel|netlify|wrangler|serverless|expo|astro|docusaurus|zig-cache|ipynb_checkpoints|venv|tox|next|nuxt|output|svelte-kit|angular|turbo|parcel-cache|pnpm-store|nyc_output|gradle|terraform|dart_tool|build|stack-work|(?:pytest|mypy|ruff)_cache))$/;
/** Source folders can have these names too, so they count only at the top of a project or a package. */
const OFTEN_OUTPUT = /^(?:dist|build|_build|out|target|coverage|vendor|venv|deps|obj|_site|test-results)$/;
export const MANIFEST =
  /^(?:package\.json|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?|pyproject\.toml|setup\.py|composer\.json|Gemfile|mix\.exs|pubspec\.yaml|CMakeLists\.txt|.+\.(?:cs|fs|vb)proj)$/;

/** The generated folders with an `added` file and no committed file. A folder with a `written` file may be source. */
export async function generatedFolders(
  repo: Repository,
  added: readonly string[],
  written: readonly string[],
): Promise<Set<string>> {
  const root = path.join(repo.top, repo.prefix);
  const handWritten = new Set(written.flatMap(parentsOf));
  const isBeside = (folder: string, pattern: RegExp): boolean =>
    existsSync(path.join(root, folder)) &&
    readdirSync(path.join(root, folder, '..')).some((name) => pattern.test(name));
  const looksGenerated = (folder: string): boolean => {
    const name = path.posix.basename(folder);
    if (NEVER_SOURCE.test(name) || MARKERS.some((marker) => existsSync(path.join(root, folder, marker)))) return true;
    if (handWritten.has(folder)) return false;
    if (name === 'bin') return isBeside(folder, /\.(?:cs|fs|vb)proj$/);
    return OFTEN_OUTPUT.test(name) && (name === folder || isBeside(folder, MANIFEST));
  };
  const isCommitted = async (folder: string): Promise<boolean> =>
    (await tryGit(['cat-file', '-e', `HEAD:${fromProject(repo, folder)}`], { cwd: repo.top })) !== undefined;

  const [generated, seen] = [new Set<string>(), new Set<string>()];
  // A project that commits its dependencies has folders of any name inside them.
  const vendored = new Set<string>();
  for (const file of added) {
    for (const folder of parentsOf(file)) {
      if (!seen.has(folder) && looksGenerated(folder)) ((await isCommitted(folder)) ? vendored : generated).add(folder);
      seen.add(folder);
      if (generated.has(folder) || (vendored.has(folder) && /(?:^|\/)(?:vendor|node_modules)$/.test(folder))) break;
    }
  }
  return generated;
}

export interface Screened {
  changes: WorkTreeChange[];
  skipped: SkippedFile[];
}

/** `written` are the files that agents' edit tools wrote. */
export async function screenChanges(
  repo: Repository,
  { changes: all, inSubmodules }: TreeStatus,
  written: readonly string[] = [],
): Promise<Screened> {
  const added = all.filter(({ kind }) => kind === 'added').map((change) => change.path);
  // A folder into which committed files were moved is source, whatever its name.
  const deleted = new Set(all.filter(({ kind }) => kind === 'deleted').map(baseNameOf));
  const sameNamed = all.filter((change) => deleted.has(baseNameOf(change)));
  const moved = await findMoves(repo, all, sameNamed);
  const folders = await generatedFolders(repo, added, [...written, ...moved.keys()]);
  const source = all.filter((change) => !isWithin(change.path, folders));
  const { changes, skipped } = await screenFiles(repo, source);
  return {
    changes,
    skipped: [
      ...skipped,
      ...[...folders].map((folder) => ({ path: folder, reason: SKIP_REASONS.generated })),
      ...inSubmodules.map((name) => ({ path: name, reason: SKIP_REASONS.submodule })),
    ],
  };
}

/** Screens each file separately. A file that was only moved passes, because HEAD already contains it. */
export async function screenFiles(repo: Repository, all: readonly WorkTreeChange[]): Promise<Screened> {
  const deleted = new Map(all.filter(({ kind }) => kind === 'deleted').map((change) => [baseNameOf(change), change]));
  const verdicts = new Map<WorkTreeChange, keyof typeof SKIP_REASONS | 'gone'>();
  for (const change of all) {
    const isNew = change.kind === 'added' && !change.isSubmodule;
    const before = change.committed ?? deleted.get(baseNameOf(change))?.committed;
    const verdict =
      (isNew ? screenFile(repo.top, fromProject(repo, change.path)) : undefined) ??
      ((await addsKey(repo, change, before)) ? 'key' : undefined);
    if (verdict) verdicts.set(change, verdict);
  }
  const moved = await findMoves(repo, all, [...verdicts.keys()]);
  const screened: Screened = { changes: [], skipped: [] };
  for (const change of all) {
    const verdict = moved.has(change.path) ? undefined : verdicts.get(change);
    if (!verdict) screened.changes.push(change);
    else if (verdict !== 'gone') {
      screened.skipped.push({ path: change.path.replace(/\/$/, ''), reason: SKIP_REASONS[verdict] });
    }
  }
  return screened;
}

function baseNameOf(change: WorkTreeChange): string {
  return path.posix.basename(change.path);
}

/** A key that is already committed does not block other changes to the file. */
async function addsKey(repo: Repository, change: WorkTreeChange, committed: string | undefined): Promise<boolean> {
  if (change.kind === 'deleted') return false;
  const text = searchable(contentOf(path.join(repo.top, fromProject(repo, change.path))));
  // In a secrets file, such as `.env`, any password counts.
  const lines = hasSecretName(baseNameOf(change)) ? splitLines(text).map((line) => line.trim()) : [];
  const found = [...findKeys(text), ...lines.filter((line) => maskTokens(line) !== withoutColour(line))];
  if (found.length === 0 || committed === undefined) return found.length > 0;
  const old = searchable(await readBlob(repo, committed));
  return found.some((key) => !old.includes(key));
}

function contentOf(file: string): Buffer | undefined {
  try {
    const stats = lstatSync(file);
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(file) : undefined;
  } catch {
    return undefined; // Git reports the error if it cannot read the file either.
  }
}

/** Keys are ASCII, so removing the zero bytes also finds them in UTF-16. */
function searchable(bytes: Buffer | undefined): string {
  return bytes?.toString('latin1').replaceAll('\0', '') ?? '';
}
