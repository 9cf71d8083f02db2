// The guard's local data, which is not in any commit. All worktrees of a project share it.
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { FileError, ifExists } from '../../base/errors';
import { isRecord, tryParse } from '../../base/json';
import { withLock } from '../../base/lock';
import { msg } from '../../base/message';
import { tryGit } from '../../git/exec';
import type { Project } from '../../git/project';
import { shortHash, type Repository } from '../../git/repository';
import { wordingOfFeature, type Feature } from '../../notes/features/feature';
import { addWaiver, aspectHash, type Waivers } from './waivers';

const FORMAT = 1;

/** A point in time that every commit is either before or after. */
export interface Cutoff {
  /** In seconds, like git's dates. */
  time: number;
  /** Commits that already existed, although they are not dated earlier. */
  before: string[];
}

/** When Baton was initialized or connected. */
export interface GuardStart extends Cutoff {
  head: string | null;
  /** The list, if it had uncommitted changes. It applies until a commit replaces the `committed` blob. */
  draft?: { text: string; committed: string | null };
}

/** The first command that ran for a feature, or the last that a person set. It does not apply to earlier commits. */
export interface Pin extends Cutoff {
  command: string;
  title: string;
}

/** A proposal to set a feature aside. */
export interface Retirement {
  feature: string;
  title: string;
  status: 'superseded' | 'blocked';
  why: string;
}

export interface GuardRecord {
  arrival?: GuardStart;
  waivers: Waivers;
  /** By `entryKey`. */
  pins: Record<string, Pin>;
  retirements: Retirement[];
}

export function recordFile({ commonDir, prefix }: Repository): string {
  return path.join(commonDir, 'baton', prefix ? `guard-${shortHash(prefix)}.json` : 'guard.json');
}

export function emptyRecord(): GuardRecord {
  return { waivers: {}, pins: {}, retirements: [] };
}

/** A damaged record is treated as empty, so only the commits count. */
export async function readGuardRecord(repo: Repository): Promise<GuardRecord & { v?: number }> {
  const stored = tryParse((await ifExists(readFile(recordFile(repo), 'utf8'))) ?? '');
  return { ...emptyRecord(), ...(isRecord(stored) ? stored : {}) };
}

export async function editGuardRecord(repo: Repository, edit: (record: GuardRecord) => void): Promise<void> {
  const file = recordFile(repo);
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await withLock(`${file}.lock`, async () => {
    const record = await readGuardRecord(repo);
    if ((record.v ?? FORMAT) > FORMAT) {
      throw new FileError(file, null, msg`This was written by a newer Baton, and is left untouched. Update Baton.`);
    }
    edit(record);
    await writeAtomic(file, JSON.stringify({ ...record, v: FORMAT }), 0o600);
  });
}

export function entryKey(feature: Feature): string {
  return shortHash(JSON.stringify([wordingOfFeature(feature), feature.ownId, feature.category]));
}

export async function currentCutoff(repo: Repository): Promise<Cutoff> {
  const time = Math.floor(Date.now() / 1000);
  const recent = await tryGit(['rev-list', '--all', '--reflog', `--max-age=${time}`], { cwd: repo.top });
  return { time, before: recent ? recent.split('\n') : [] };
}

/** `written` is the commit's date. */
export function isAfter({ time, before }: Cutoff, commit: string, written: number): boolean {
  return written >= time && !before.includes(commit);
}

/** Records that a person changed the feature's command. The next checkpoint passes the approval to other clones. */
export async function approveCommand({ repo }: Project, feature: Feature, command: string | null): Promise<void> {
  if (!repo) return;
  const [key, verify] = [entryKey(feature), command?.trim() || null];
  const hash = (text: string | null): string => aspectHash('check-changed', { ...feature, verify: text });
  const cutoff = await currentCutoff(repo);
  await editGuardRecord(repo, ({ pins, waivers }) => {
    for (const old of new Set([feature.verify, pins[key]?.command ?? null])) {
      if (old !== null && old !== verify) addWaiver(waivers, [hash(old), hash(verify)]);
    }
    if (verify === null) Reflect.deleteProperty(pins, key);
    else pins[key] = { command: verify, ...cutoff, title: feature.title };
  });
}
