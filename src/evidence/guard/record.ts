// What the guard knows on this machine and no commit says. All worktrees of a project share it.
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { FileError, ifExists } from '../../base/errors';
import { isRecord, tryParse } from '../../base/json';
import { withLock } from '../../base/lock';
import type { Project } from '../../git/project';
import { shortHash, type Repository } from '../../git/repository';
import { ask } from '../../git/run';
import { wordingOfFeature, type Feature } from '../../notes/features/feature';
import { addWaiver, markOf, type Waivers } from './waivers';

const FORMAT = 1;

/** A point in time that every commit is either before or after. */
export interface Moment {
  /** In seconds, as git counts. */
  time: number;
  /** The commits that were there already, although their date does not say so. */
  before: string[];
}

/** Baton was initialized or connected. */
export interface Arrival extends Moment {
  head: string | null;
  /** The list, if it was not committed as it stood. It holds until a commit replaces the `committed` blob. */
  draft?: { text: string; committed: string | null };
}

/** The first command that ran for a feature, or the last that a person gave it. It says nothing about earlier commits. */
export interface Pin extends Moment {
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
  arrival?: Arrival;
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

/** One that is damaged knows nothing, which leaves what the commits say. */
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
      throw new FileError(file, null, 'This was written by a newer Baton, and is left untouched. Update Baton.');
    }
    edit(record);
    await writeAtomic(file, JSON.stringify({ ...record, v: FORMAT }), 0o600);
  });
}

export function entryKey(feature: Feature): string {
  return shortHash(JSON.stringify([wordingOfFeature(feature), feature.ownId, feature.category]));
}

export async function thisMoment(repo: Repository): Promise<Moment> {
  const time = Math.floor(Date.now() / 1000);
  const recent = await ask(['rev-list', '--all', '--reflog', `--max-age=${time}`], { cwd: repo.top });
  return { time, before: recent ? recent.split('\n') : [] };
}

/** `written` is the commit's date. */
export function isAfter({ time, before }: Moment, commit: string, written: number): boolean {
  return written >= time && !before.includes(commit);
}

/** A person gives the feature another command. The next checkpoint tells other clones. */
export async function approveCommand({ repo }: Project, feature: Feature, command: string | null): Promise<void> {
  if (!repo) return;
  const [key, verify] = [entryKey(feature), command?.trim() || null];
  const mark = (text: string | null): string => markOf('check-changed', { ...feature, verify: text });
  const moment = await thisMoment(repo);
  await editGuardRecord(repo, ({ pins, waivers }) => {
    for (const old of new Set([feature.verify, pins[key]?.command ?? null])) {
      if (old !== null && old !== verify) addWaiver(waivers, [mark(old), mark(verify)]);
    }
    if (verify === null) Reflect.deleteProperty(pins, key);
    else pins[key] = { command: verify, ...moment, title: feature.title };
  });
}
