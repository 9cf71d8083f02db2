// The id of the tree that git would store if everything in a work tree were added: after clean filters and line-end
// conversion, so that all checkouts of one commit agree. Files of any size count. They are hashed, and never stored.
import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { isTemporary, writeAtomic } from '../base/atomic-file';
import { hasCode } from '../base/errors';
import { at, stringAt, tryParse } from '../base/json';
import { readGitFolders, type GitFolders } from './folders';
import { withIndexCopy } from './index-copy';
import { scope, shortHash, type Repository } from './repository';
import { git, GitError } from './run';
import { MAX_BYTES } from './screen';
import { createStore, inStore, PRIVATELY } from './store';
import { MODES } from './trees';

const ATTEMPTS = 3;
/** Some disks keep times so coarsely that a file can change again within this long, and look the same. */
const SETTLING_MS = 2000;
const LISTING = ['ls-files', '-v', '--stage', '--cached', '--modified', '--others', '--exclude-standard'];
/** How `ls-files -v` tags a file that is as the index has it, and one that git does not look at. */
const [UNCHANGED, SKIPPED] = ['H', 'S'];

interface Entry {
  /** As git quotes it, which keeps a name that is not UTF-8 whole. */
  quoted: string;
  mode: string;
  id: string;
}

interface Survey {
  /** By quoted name. */
  entries: Map<string, Entry>;
  /** Files that the index may not have as they are. */
  changed: { quoted: string; file: Buffer; stats: Stats }[];
}

/** `name` is from the top of the work tree. */
type LeftOut = (name: string, isTracked: boolean) => boolean;

/** The tree's folders are in Baton's store. */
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

/** `inner` is the project's repository, or one that lies in it. */
async function treeOf(repo: Repository, inner: GitFolders, without: LeftOut): Promise<string> {
  const { entries, changed } = await survey(repo, inner, without);
  const lines = (): string => Array.from(entries.values(), (one) => `${one.mode} ${one.id}\t${one.quoted}\n`).join('');
  const cacheFile = path.join(repo.privateDir, `code-${shortHash(inner.top)}.cache.json`);
  const cache = tryParse(await readFile(cacheFile, 'utf8').catch(() => ''));
  const seen = shortHash(lines() + changed.map(({ quoted, stats }) => stampOf(quoted, stats)).join());
  const known = stringAt(cache, 'seen') === seen ? stringAt(cache, 'tree') : undefined;
  if (known !== undefined) return known;

  const isSettled = ({ ctimeMs }: Stats, now: number): boolean => now - ctimeMs > SETTLING_MS;
  const began = Date.now();
  const large: Record<string, string> = {};
  const small: string[] = [];
  for (const { quoted, file, stats } of changed) {
    const [stamp, canRead] = [stampOf(quoted, stats), stats.isSymbolicLink() || isReadable(file, stats)];
    if (canRead && stats.size <= MAX_BYTES) small.push(quoted);
    else {
      // Of a file that cannot be read, its times and size are all that tells of a change.
      const source = canRead ? { flag: '--stdin-paths', input: `${quoted}\n` } : { flag: '--stdin', input: stamp };
      const id =
        stringAt(at(cache, 'large'), stamp) ??
        (await git([...PRIVATELY, 'hash-object', source.flag], { cwd: inner.top, input: source.input })).trim();
      if (isSettled(stats, began)) large[stamp] = id;
      entries.set(quoted, { quoted, id, mode: entries.get(quoted)?.mode ?? modeOf(stats) });
    }
  }
  const tree = await writeTree(repo, inner, lines(), small);
  const isLasting = changed.every(({ stats }) => isSettled(stats, began));
  await writeAtomic(cacheFile, JSON.stringify({ seen: isLasting ? seen : null, tree, large }), 0o600);
  return tree;
}

async function survey(repo: Repository, inner: GitFolders, without: LeftOut): Promise<Survey> {
  const args = ['-c', 'core.quotePath=true', ...LISTING, ...(inner === repo ? scope(repo) : [])];
  const entries = new Map<string, Entry>();
  const suspects = new Map<string, string>();
  for (const line of (await git(args, { cwd: inner.top })).split('\n').slice(0, -1)) {
    const tag = line.charAt(0);
    // A repository that is no submodule is listed as a folder.
    const quoted = tag === '?' ? line.slice(2).replace(/\/("?)$/, '$1') : line.slice(line.indexOf('\t') + 1);
    const name = quoted.startsWith('"') ? unquote(quoted).toString() : quoted;
    if (without(name, tag !== '?') || (tag === '?' && isTemporary(name))) continue;
    const [, mode = '', id = ''] = tag === '?' ? [] : line.split(' ', 3);
    if (id) entries.set(quoted, { quoted, mode, id });
    if (tag !== UNCHANGED || mode === MODES.submodule) suspects.set(quoted, tag.toUpperCase());
  }

  const changed: Survey['changed'] = [];
  for (const [quoted, tag] of suspects) {
    const file = Buffer.concat([Buffer.from(inner.top + path.sep), unquote(quoted)]);
    const stats = examine(file);
    const nested = stats?.isDirectory() ? readGitFolders(path.normalize(file.toString())) : undefined;
    if (stats && !stats.isDirectory()) changed.push({ quoted, file, stats });
    // Another worktree of this repository may lie inside this one, and is no part of its code.
    else if (nested && nested.commonDir !== inner.commonDir) {
      entries.set(quoted, { quoted, mode: MODES.submodule, id: await treeOf(repo, nested, () => false) });
    } else if (stats ? entries.get(quoted)?.mode !== MODES.submodule : tag !== SKIPPED) entries.delete(quoted);
  }
  return { entries, changed };
}

/** The index starts with what the user's has, since that decides a file's mode and whether its line ends are converted. */
async function writeTree(repo: Repository, inner: GitFolders, entries: string, files: string[]): Promise<string> {
  await createStore(repo);
  return withIndexCopy(repo, path.join(repo.privateDir, 'no-index'), async (index) => {
    const run = (args: string[], input?: string, env?: NodeJS.ProcessEnv): Promise<string> =>
      git([...PRIVATELY, ...args], { cwd: inner.top, env: { GIT_INDEX_FILE: index, ...env }, input });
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
