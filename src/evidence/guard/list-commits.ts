// What the guard asks git: commits, what each did to the list, and which commit an amend or a rebase has replaced.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { PLAIN_LOG } from '../../git/history';
import { readReflog } from '../../git/reflog';
import type { Repository } from '../../git/repository';
import { ask, git, listPaths } from '../../git/run';
import { usualNames } from '../../notes/candidates';

/** How far back the first reading of a history goes. Later ones read only what is new. */
const MOST_COMMITS = 200_000;
const REFLOG_ENTRIES = 200;

/** Blobs by their names from the top of the work tree. */
export type Files = Record<string, string>;

export interface ListCommit {
  id: string;
  tree: string;
  parents: string[];
  /** In seconds. A rebase keeps the first, and renews the second. */
  authored: number;
  committed: number;
  message: string;
}

/** Parents come before their children. In simple-git's log, a message could forge a commit with its separators. */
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
    return {
      id,
      tree,
      parents,
      authored: Number(authored),
      committed: Number(committed),
      message: record.slice(end + 1),
    };
  });
}

const literally = (names: readonly string[]): string[] => ['--', ...names.map((name) => `:(literal)${name}`)];
const isFile = (mode = ''): boolean => mode.startsWith('100');

/** For each commit that changed some of `names` since its first parent, their new blobs. A deleted one has none. */
export async function changedFiles(
  repo: Repository,
  commits: readonly ListCommit[],
  names: readonly string[],
): Promise<Map<string, Files>> {
  const input = commits.map(({ id, parents }) => `${[id, ...parents.slice(0, 1)].join(' ')}\n`).join('');
  const flags = ['--stdin', '-r', '-z', '--raw', '--root', '--no-renames', '--no-abbrev'];
  const fields = (await listPaths(['diff-tree', ...flags, ...literally(names)], { cwd: repo.top, input })).values();
  const changes = new Map<string, Files>();
  let files: Files = {};
  for (const field of fields) {
    const [, mode, , id = ''] = field.split(' ');
    if (field.startsWith(':')) files[fields.next().value ?? ''] = isFile(mode) ? id : '';
    else changes.set(field, (files = {}));
  }
  return changes;
}

export async function filesAt(repo: Repository, commit: string, names: readonly string[]): Promise<Files> {
  const entries = await listPaths(['ls-tree', '-z', commit, ...literally(names)], { cwd: repo.top });
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const [, mode, id = '', name = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
      return isFile(mode) ? [[name, id]] : [];
    }),
  );
}

/** The names that the list was moved from, newest first. Git sees no rename where the file was rewritten as well. */
export async function formerNames(repo: Repository, name: string): Promise<string[]> {
  const names = new Set([name]);
  const options = { cwd: repo.top };
  const alike = new Set([name, ...usualNames('features')].map((usual) => path.posix.basename(usual)));
  for (const later of names) {
    const selection = [
      '--format=%H',
      '--no-renames',
      '--diff-filter=A',
      '--max-count=1',
      'HEAD',
      ...literally([later]),
    ];
    const addition = await ask(['log', ...PLAIN_LOG, ...selection], options);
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

export interface Movements {
  /** Where HEAD has been, oldest first. */
  visited: string[];
  /** The local branches, and what is being merged. */
  others: string[];
  /**
   * The commit that each amend, and each rebase's last commit, took the place of. `reset`: the one that was checked out
   * before a reset or `checkout --orphan`, which may have been thrown away instead.
   */
  replaced: Map<string, { id: string; by: 'amend' | 'rebase' | 'reset'; time: number }>;
}

export async function readMovements(repo: Repository, isKnown: (commit: string) => boolean): Promise<Movements> {
  const pending = (name: string): Promise<string> => readFile(path.join(repo.gitDir, name), 'utf8').catch(() => '');
  const [reflog, branches, merged, squashed] = await Promise.all([
    readReflog(repo, REFLOG_ENTRIES),
    git(['for-each-ref', '--format=%(objectname)', 'refs/heads'], { cwd: repo.top }),
    pending('MERGE_HEAD'),
    pending('SQUASH_MSG'),
  ]);
  const replaced: Movements['replaced'] = new Map();
  for (const [index, { from, to, message, time }] of reflog.entries()) {
    if (isKnown(to)) continue;
    const left = /^commit(?: \(initial\))?:/.test(message)
      ? reflog.find(({ command }, older) => older > index && command !== 'reset')?.to
      : undefined;
    if (left && (left !== from || message.startsWith('commit (initial)'))) {
      replaced.set(to, { id: left, by: 'reset', time: time / 1000 });
    }
    if (from && message.startsWith('commit (amend)')) replaced.set(to, { id: from, by: 'amend', time: time / 1000 });
    // A rebase may begin on another branch than the one that it moves, so only that one's log has its old tip.
    const branch = /\(finish\): returning to (refs\/heads\/\S+)$/.exec(message)?.[1];
    const move = branch && (await readReflog(repo, REFLOG_ENTRIES, branch)).findLast((entry) => entry.to === to);
    if (move && move.from && move.message.includes('(finish)') && !move.message.endsWith(to)) {
      replaced.set(to, { id: move.from, by: 'rebase', time: time / 1000 });
    }
  }
  const others = [...`${branches}\n${merged}`.split('\n'), /^commit ([\da-f]{40,})/m.exec(squashed)?.[1] ?? ''];
  return { visited: reflog.map(({ to }) => to).reverse(), others: others.filter(Boolean), replaced };
}
