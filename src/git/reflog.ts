// Where a ref has been, and what moved it. Git is asked, since with reftable the reflog is no file of lines.
// The guard reads it in every status, which has no time to load simple-git.
import path from 'node:path';
import { PLAIN_LOG } from './history';
import type { Repository } from './repository';
import { ask } from './run';

export interface ReflogEntry {
  /** Where the ref was before. Undefined for the oldest entry that git still has. */
  from: string | undefined;
  to: string;
  /** The parents of `to`. */
  parents: string[];
  /** When the ref moved, in milliseconds, to the second. */
  time: number;
  /** As git wrote it: "commit (amend): Fix", "pull --rebase (start): checkout 3f2a91c", "merge topic: Fast-forward". */
  message: string;
  /** The message's first word: "commit", "pull", "merge", "rebase", "checkout", "reset" and so on. */
  command: string;
}

/** Of these, the one that exists changes whenever HEAD moves, even if it comes back. */
export function headLogFiles(gitDir: string): string[] {
  return ['logs/HEAD', 'reftable/tables.list'].map((file) => path.join(gitDir, file));
}

/** The newest `count` entries, newest first, for one git process. Empty if the ref has no reflog. */
export async function readReflog({ top }: Repository, count: number, ref = 'HEAD'): Promise<ReflogEntry[]> {
  const flags = ['--walk-reflogs', '-z', '--date=unix', '--format=%H %P%n%gd%n%gs', `--max-count=${count + 1}`];
  const log = await ask(['log', ...PLAIN_LOG, ...flags, '--end-of-options', ref, '--'], { cwd: top });
  const entries = (log ?? '')
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const [ids = '', selector = '', message = ''] = record.split('\n');
      const [to = '', ...parents] = ids.trim().split(' ');
      const time = Number(/\{(\d+)\}$/.exec(selector)?.[1] ?? 0) * 1000;
      return { to, parents, time, message, command: /^[\w-]*/.exec(message)?.[0] ?? '' };
    });
  return entries.slice(0, count).map((entry, index) => ({ ...entry, from: entries[index + 1]?.to }));
}
