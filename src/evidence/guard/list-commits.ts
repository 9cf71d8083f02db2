// The guard's git queries: commits, their changes to the list, and which commits an amend or a rebase replaced.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { git, listPaths, tryGit } from '../../git/exec';
import { PLAIN_LOG, readReflog } from '../../git/history';
import type { Repository } from '../../git/repository';
import { usualNames } from '../../notes/file-names';

/** How far back the first reading of a history goes. Later ones read only what is new. */
const MOST_COMMITS = 200_000;
const REFLOG_ENTRIES = 200;

/** Blob ids by path in the repository. */
export type BlobIds = Record<string, string>;

export interface ListCommit {
  id: string;
  tree: string;
  parents: string[];
  /** In seconds. A rebase keeps `authored` and updates `committed`. */
  authored: number;
  committed: number;
  message: string;
}

/** Parents come first. Does not use simple-git's log, where a message with its separators could forge a commit. */
export async function commitsBetween(repo: Repository, tips: string[], known: string[]): Promise<ListCommit[]> {
  const flags = ['-z', '--format=%H %T %at %ct %P%n%B', '--date-order', '--reverse', `--max-count=${MOST_COMMITS}`];
  const input = [...tips, ...known.map((id) => `^${id}`), ''].join('\n');
  const records = await listPaths(['log', ...PLAIN_LOG, ...flags, '--ignore-missing', '--stdin'], {
    cwd: repo.top,
    input,
  });
  return records.map((record) => {
    const end = record.indexOf('\n');
    const [id = '', tree = '', authored, committed, ...parents] = record.slice(0, end).trim().split(' ');
    const message = record.slice(end + 1);
    return { id, tree, parents, authored: Number(authored), committed: Number(committed), message };
  });
}

const literally = (names: readonly string[]): string[] => ['--', ...names.map((name) => `:(literal)${name}`)];
const isFile = (mode = ''): boolean => mode.startsWith('100');

/** The new blobs of `names` in each commit that changed them since its first parent. A deleted file has an empty id. */
export async function changedFiles(
  repo: Repository,
  commits: readonly ListCommit[],
  names: readonly string[],
): Promise<Map<string, BlobIds>> {
  const input = commits.map(({ id, parents }) => `${[id, ...parents.slice(0, 1)].join(' ')}\n`).join('');
  const flags = ['--stdin', '-r', '-z', '--raw', '--root', '--no-renames', '--no-abbrev'];
  const fields = (await listPaths(['diff-tree', ...flags, ...literally(names)], { cwd: repo.top, input })).values();
  const changes = new Map<string, BlobIds>();
  let files: BlobIds = {};
  for (const field of fields) {
    const [, mode, , id = ''] = field.split(' ');
    if (field.startsWith(':')) files[fields.next().value ?? ''] = isFile(mode) ? id : '';
    else changes.set(field, (files = {}));
  }
  return changes;
}

export async function filesAt(repo: Repository, commit: string, names: readonly string[]): Promise<BlobIds> {
  const entries = await listPaths(['ls-tree', '-z', commit, ...literally(names)], { cwd: repo.top });
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const [, mode, id = '', name = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
      return isFile(mode) ? [[name, id]] : [];
    }),
  );
}

/** The list's former paths, newest first. Usual names count too, since git misses a rename that rewrites the file. */
export async function formerNames(repo: Repository, name: string): Promise<string[]> {
  const names = new Set([name]);
  const options = { cwd: repo.top };
  const alike = new Set([name, ...usualNames('features')].map((usual) => path.posix.basename(usual)));
  const lastAddition = ['--format=%H', '--no-renames', '--diff-filter=A', '--max-count=1', 'HEAD'];
  for (const later of names) {
    const addition = await tryGit(['log', ...PLAIN_LOG, ...lastAddition, ...literally([later])], options);
    const diff = addition ? ['diff-tree', '-r', '--no-commit-id', addition] : ['diff-index', 'HEAD'];
    const fields = (
      await listPaths([...diff, '-z', '-M', '--name-status', '--diff-filter=DR', '--'], options)
    ).values();
    for (const status of fields) {
      const from = fields.next().value ?? '';
      if (status === 'D' ? alike.has(path.posix.basename(from)) : fields.next().value === later) names.add(from);
    }
  }
  return [...names].slice(1);
}

export interface RefHistory {
  /** Where HEAD has been, oldest first. */
  visited: string[];
  /** The local branches, and what is being merged. */
  others: string[];
  /**
   * The commit that each amend or rebase replaced, by the new tip. For `reset`, it is the commit that was checked out
   * before a reset or `checkout --orphan`, which the user may have discarded on purpose.
   */
  replaced: Map<string, { id: string; by: 'amend' | 'rebase' | 'reset'; time: number }>;
}

export async function readRefHistory(repo: Repository, isKnown: (commit: string) => boolean): Promise<RefHistory> {
  const pending = (name: string): Promise<string> => readFile(path.join(repo.gitDir, name), 'utf8').catch(() => '');
  const [reflog, branches, merged, squashed] = await Promise.all([
    readReflog(repo, REFLOG_ENTRIES),
    git(['for-each-ref', '--format=%(objectname)', 'refs/heads'], { cwd: repo.top }),
    pending('MERGE_HEAD'),
    pending('SQUASH_MSG'),
  ]);
  const replaced: RefHistory['replaced'] = new Map();
  for (const [index, { from, to, message, time }] of reflog.entries()) {
    if (isKnown(to)) continue;
    const left = /^commit(?: \(initial\))?:/.test(message)
      ? reflog.find(({ command }, older) => older > index && command !== 'reset')?.to
      : undefined;
    if (left && (left !== from || message.startsWith('commit (initial)'))) {
      replaced.set(to, { id: left, by: 'reset', time: time / 1000 });
    }
    if (from && message.startsWith('commit (amend)')) replaced.set(to, { id: from, by: 'amend', time: time / 1000 });
    // A rebase may start from another branch, so only the rebased branch's own reflog has its old tip.
    const branch = /\(finish\): returning to (refs\/heads\/\S+)$/.exec(message)?.[1];
    const move = branch && (await readReflog(repo, REFLOG_ENTRIES, branch)).findLast((entry) => entry.to === to);
    if (move && move.from && move.message.includes('(finish)') && !move.message.endsWith(to)) {
      replaced.set(to, { id: move.from, by: 'rebase', time: time / 1000 });
    }
  }
  const others = [...`${branches}\n${merged}`.split('\n'), /^commit ([\da-f]{40,})/m.exec(squashed)?.[1] ?? ''];
  return { visited: reflog.map(({ to }) => to).reverse(), others: others.filter(Boolean), replaced };
}
