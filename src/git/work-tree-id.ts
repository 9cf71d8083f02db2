// The id of the tree that git would store if everything in a work tree were added: after clean filters and line-end
// conversion, so that all checkouts of one commit agree. Files of any size count. They are hashed, and never stored.
import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import path from 'node:path';
import { isTemporary, writeAtomic } from '../base/atomic-file';
import { readCacheFile } from '../base/cache-file';
import { hasCode } from '../base/errors';
import { stringAt } from '../base/json';
import { isWithin } from '../base/paths';
import { git, GitError } from './exec';
import { readGitFolders, scope, shortHash, type GitFolders, type Repository } from './repository';
import { MAX_BYTES } from './screen';
import { createStore, inStore, PRIVATE_INDEX_ARGS, withIndexCopy } from './store';
import { MODES } from './trees';

const ATTEMPTS = 3;
/** Some disks have such coarse timestamps that a second change within this time is not visible. */
const RACY_MS = 2000;
const LISTING = ['ls-files', '-v', '--stage', '--cached', '--modified', '--others', '--exclude-standard'];
/** `ls-files -v` tags an unchanged file with H. Every other line, and every submodule, must be examined. */
const MAYBE_CHANGED = /^(?:[^H\n]|H 160000).*/gm;
const [UNTRACKED, SKIPPED] = ['?', 'S'];

/** Paths from the top of the work tree. */
export interface LeftOut {
  always: readonly string[];
  /** Folders whose untracked files are left out. Their tracked files count. */
  untracked: readonly string[];
}

interface ListedFile {
  tag: string;
  /** The name as git quotes it, which preserves a name that is not UTF-8. */
  quoted: string;
  /** Both are empty for an untracked file. */
  mode: string;
  id: string;
}

/** How the work tree may differ from the index. */
interface Differences {
  changed: { quoted: string; file: Buffer; stats: Stats }[];
  gone: string[];
  /** Submodules and other nested repositories, each with the id of its own work tree. */
  nested: { quoted: string; id: string }[];
}

/** The tree objects are written to Baton's store. */
export async function workTreeId(repo: Repository, without: LeftOut): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await treeOf(repo, repo, without);
    } catch (error) {
      // A file can vanish between listing and hashing.
      if (!(error instanceof GitError) || attempt === ATTEMPTS) throw error;
    }
  }
}

/** `inner` is the project's repository, or one nested in it. If nothing has changed, this runs git only once. */
async function treeOf(repo: Repository, inner: GitFolders, without: LeftOut): Promise<string> {
  const args = ['-c', 'core.quotePath=true', ...LISTING, ...(inner === repo ? scope(repo) : [])];
  const cacheFile = path.join(repo.privateDir, `code-${shortHash(inner.top)}.cache.json`);
  const [listing, cache] = await Promise.all([git(args, { cwd: inner.top }), readCacheFile(cacheFile)]);
  const counts = filterOf(without);
  const candidates = (listing.match(MAYBE_CHANGED) ?? []).map(entryOf).filter(counts);
  const { changed, gone, nested } = await compare(repo, inner, candidates);
  const stamps = changed.map(({ quoted, stats }) => stampOf(quoted, stats));
  const seen = shortHash(listing) + shortHash(JSON.stringify([without, stamps, gone, nested]));
  const known = stringAt(cache, 'seen') === seen ? stringAt(cache, 'tree') : undefined;
  if (known !== undefined) return known;

  const tracked = listing
    .split('\n')
    .map(entryOf)
    .filter((entry) => entry.id && counts(entry));
  const entries = new Map<string, Omit<ListedFile, 'tag'>>(tracked.map((entry) => [entry.quoted, entry]));
  for (const quoted of gone) entries.delete(quoted);
  for (const { quoted, id } of nested) entries.set(quoted, { quoted, id, mode: MODES.submodule });
  const began = Date.now();
  const isSettled = ({ ctimeMs }: Stats): boolean => began - ctimeMs > RACY_MS;
  const large: Record<string, string> = {};
  const small: string[] = [];
  for (const { quoted, file, stats } of changed) {
    const [stamp, canRead] = [stampOf(quoted, stats), stats.isSymbolicLink() || isReadable(file, stats)];
    if (canRead && stats.size <= MAX_BYTES) small.push(quoted);
    else {
      // For an unreadable file, only its times and size can show a change.
      const source = canRead ? { flag: '--stdin-paths', input: `${quoted}\n` } : { flag: '--stdin', input: stamp };
      const id =
        stringAt(cache, 'large', stamp) ??
        (
          await git([...PRIVATE_INDEX_ARGS, 'hash-object', source.flag], { cwd: inner.top, input: source.input })
        ).trim();
      if (isSettled(stats)) large[stamp] = id;
      entries.set(quoted, { quoted, id, mode: entries.get(quoted)?.mode ?? modeOf(stats) });
    }
  }
  const index = Array.from(entries.values(), ({ mode, id, quoted }) => `${mode} ${id}\t${quoted}\n`).join('');
  const tree = await writeTree(repo, inner, index, small);
  const isCacheable = changed.every(({ stats }) => isSettled(stats));
  await writeAtomic(cacheFile, JSON.stringify({ seen: isCacheable ? seen : null, tree, large }), 0o600);
  return tree;
}

function entryOf(line: string): ListedFile {
  const tag = line.charAt(0).toUpperCase();
  // A nested repository that is not a submodule is listed as a folder.
  if (tag === UNTRACKED) return { tag, quoted: line.slice(2).replace(/\/("?)$/, '$1'), mode: '', id: '' };
  const tab = line.indexOf('\t');
  return { tag, quoted: line.slice(tab + 1), mode: line.slice(2, 8), id: line.slice(9, tab - 2) };
}

function filterOf({ always, untracked }: LeftOut): (entry: ListedFile) => boolean {
  const [never, unlessTracked] = [new Set(always), new Set(untracked)];
  const tops = new Set(always.map((name) => name.split('/', 1)[0]));
  return ({ tag, quoted }) => {
    const name = quoted.startsWith('"') ? unquote(quoted).toString() : quoted;
    if (tops.has(name.split('/', 1)[0]) && isWithin(name, never)) return false;
    return tag !== UNTRACKED || !(isTemporary(name) || isWithin(name, unlessTracked));
  };
}

async function compare(repo: Repository, inner: GitFolders, candidates: readonly ListedFile[]): Promise<Differences> {
  const found: Differences = { changed: [], gone: [], nested: [] };
  // A file can be listed several times.
  for (const { tag, quoted, mode } of new Map(candidates.map((entry) => [entry.quoted, entry])).values()) {
    const file = Buffer.concat([Buffer.from(inner.top + path.sep), unquote(quoted)]);
    const stats = examine(file);
    const nested = stats?.isDirectory() ? readGitFolders(path.normalize(file.toString())) : undefined;
    if (stats && !stats.isDirectory()) found.changed.push({ quoted, file, stats });
    // Another worktree of this repository may be inside this one, but is not part of its code.
    else if (nested && nested.commonDir !== inner.commonDir) {
      found.nested.push({ quoted, id: await treeOf(repo, nested, { always: [], untracked: [] }) });
    } else if (stats ? mode !== MODES.submodule : tag !== SKIPPED) found.gone.push(quoted);
  }
  return found;
}

/** The index starts with the user's entries, because they decide a file's mode and its line-end conversion. */
async function writeTree(repo: Repository, inner: GitFolders, entries: string, files: string[]): Promise<string> {
  await createStore(repo);
  return withIndexCopy(repo, path.join(repo.privateDir, 'no-index'), async (index) => {
    const run = (args: string[], input?: string, env?: NodeJS.ProcessEnv): Promise<string> =>
      git([...PRIVATE_INDEX_ARGS, ...args], { cwd: inner.top, env: { GIT_INDEX_FILE: index, ...env }, input });
    await run(['update-index', '--add', '--replace', '--index-info'], entries);
    if (files.length > 0) {
      await run(['update-index', '--add', '--remove', '--replace', '--info-only', '--stdin'], `${files.join('\n')}\n`);
    }
    return (await run(['write-tree', '--missing-ok'], undefined, inStore(repo).env)).trim();
  });
}

function examine(file: Buffer): Stats | undefined {
  try {
    return lstatSync(file);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP')) return undefined;
    throw error;
  }
}

function isReadable(file: Buffer, stats: Stats): boolean {
  try {
    accessSync(file, constants.R_OK);
    return stats.isFile();
  } catch {
    return false;
  }
}

function stampOf(quoted: string, { mtimeMs, ctimeMs, size, ino }: Stats): string {
  return [mtimeMs, ctimeMs, size, ino, quoted].join(':');
}

function modeOf({ mode }: Stats): string {
  return mode & 0o100 ? MODES.executable : '100644';
}

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

function unquote(quoted: string): Buffer {
  const unescape = (_: string, code: string): string =>
    code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code);
  return Buffer.from(quoted.startsWith('"') ? quoted.slice(1, -1).replace(/\\(\d{3}|.)/g, unescape) : quoted, 'latin1');
}
