// A snapshot is a tag object on a tree, in Baton's store. The tag carries its label and skipped files, and the name of
// its ref holds its time.
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { arrayAt, at, isRecord, stringAt, tryParse } from '../base/json';
import { oneLine } from '../base/text';
import { recapture, type Capture } from './capture';
import type { Permissions } from './permissions';
import type { Repository } from './repository';
import { ask, git, GitError } from './run';
import type { Skipped } from './screen';
import { compactStore, copyIntoStore, createStore, inStore, storeAlone, storeOf } from './store';

export const SAFETY_LABEL = 'Before a restore';

const FORMAT = 1;
/** Moving a ref rewrites `packed-refs`, which is not worth doing for the sake of a few minutes. */
const FRESH_MS = 3_600_000;

/** The labels that release 0.1.0 gave by itself. It did not record why a snapshot was taken. */
const AUTOMATIC_LABELS =
  /^(?:Snapshot|After a turn|Before a (?:check|compaction|handoff|repair)|Before the review of feature .*|Staged before a checkpoint|A handoff without a commit|A failed (?:attempt at|clean-up,) .*)$/;

export interface Snapshot extends Subject {
  id: string;
  /** When the work tree was last seen like this. */
  time: string;
  /** The commit that was checked out. */
  head: string | null;
}

/** What a snapshot is taken of. */
export interface Subject extends Capture {
  label: string;
  /** The code in it. */
  fingerprint: string | null;
  /** Passing and listed, as in "113/202". */
  features: string | null;
  /** Why no age or count prunes it. */
  kept?: Kept | null;
}

/** A person asked for it, or it holds the only copy of something that a restore removed. */
export type Kept = 'named' | 'only-copy';

export interface Retention {
  count: number;
  /** Older ones go. */
  since: number;
  /** These stay whatever their age. */
  spared: readonly (string | null | undefined)[];
}

/**
 * If a snapshot of the same tree exists, that one is brought to the front instead, or with `relabel` replaced.
 * Those that exist are listed while `subject` is still being stored.
 */
export async function pinTree(
  repo: Repository,
  subject: Subject | Promise<Subject>,
  retention?: Retention,
  relabel = false,
): Promise<Snapshot & { isNew: boolean }> {
  const [{ tree, skipped, permissions = {}, kept = null, ...description }, all, head = null] = await Promise.all([
    subject,
    listSnapshots(repo),
    ask(['rev-parse', '-q', '--verify', 'HEAD'], { cwd: repo.top }),
  ]);
  const label = oneLine(description.label);
  const twin = all.find(
    (old) =>
      old.tree === tree &&
      isDeepStrictEqual([old.skipped, old.permissions], [skipped, permissions]) &&
      (kept === null ? !(relabel && old.kept) : old.kept === kept && old.label === label),
  );
  const reused = relabel && retention?.spared.includes(twin?.id) === false ? undefined : twin;
  if (twin && reused === all[0] && Date.now() - Date.parse(twin.time) < FRESH_MS) return { ...twin, isNew: false };

  const time = new Date().toISOString();
  const details = { ...description, time, label, head, skipped, permissions, kept };
  const snapshot = reused ? { ...reused, time } : { id: await makeTag(repo, tree, details), tree, ...details };
  await git(['update-ref', refOf(repo, snapshot), snapshot.id], { ...storeAlone(repo), unkillable: true });
  const others = all.filter((old) => old !== twin);
  const outdated = [...(twin ? [twin] : []), ...(retention ? expired([snapshot, ...others], retention) : [])];
  // Another git may hold `packed-refs`. The next snapshot tries again.
  await deleteSnapshots(repo, outdated).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
  });
  await compactStore(repo, 'due');
  return { ...snapshot, isNew: !twin };
}

async function makeTag(repo: Repository, tree: string, details: object): Promise<string> {
  const tag = [
    `object ${tree}`,
    'type tree',
    'tag baton-snapshot',
    `tagger Baton <baton@localhost> ${Math.floor(Date.now() / 1000)} +0000`,
    '',
    JSON.stringify({ v: FORMAT, ...details }),
    '',
  ];
  await createStore(repo);
  const id = (await git(['mktag'], { ...inStore(repo), input: tag.join('\n') })).trim();
  await copyIntoStore(repo, [id]).catch(async (error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    await recapture(repo);
    await copyIntoStore(repo, [id]);
  });
  return id;
}

/** `all` is newest first. Those that are kept do not count. */
export function expired(all: readonly Snapshot[], { count, since, spared }: Retention): Snapshot[] {
  return all
    .filter(({ kept }) => !kept)
    .filter(({ id, time }, index) => !spared.includes(id) && (index >= count || Date.parse(time) < since));
}

export async function deleteSnapshots(repo: Repository, snapshots: readonly Snapshot[]): Promise<void> {
  if (snapshots.length === 0) return;
  const input = snapshots.map((snapshot) => `delete ${refOf(repo, snapshot)}\n`).join('');
  await git(['update-ref', '--stdin'], { ...storeAlone(repo), input, unkillable: true });
}

/** Newest first. */
export async function listSnapshots(repo: Repository): Promise<Snapshot[]> {
  const format = '--format=%(refname:lstrip=-1) %(objectname) %(object) %(contents:subject)';
  const output = await listRefs(repo, ['--sort=-refname', format, refFolder(repo)]);
  return output.split('\n').flatMap((line) => {
    const [, ms, id = '', tree = '', message = ''] = /^(\d{1,15})-\w+ (\w+) (\w+) (.*)$/s.exec(line) ?? [];
    const details = tryParse(message);
    const label = stringAt(details, 'label');
    if (label === undefined) return [];
    const text = (key: string): string | null => stringAt(details, key) ?? null;
    const skipped = arrayAt(details, 'skipped').map((entry): Skipped => ({
      path: stringAt(entry, 'path') ?? '',
      reason: stringAt(entry, 'reason') ?? '',
    }));
    const time = new Date(Number(ms)).toISOString();
    return [
      {
        id,
        tree,
        time,
        label,
        head: text('head'),
        fingerprint: text('fingerprint'),
        features: text('features'),
        skipped,
        permissions: permissionsIn(at(details, 'permissions')),
        kept: keptOf(at(details, 'kept'), label),
      },
    ];
  });
}

function permissionsIn(stored: unknown): Permissions {
  const entries = isRecord(stored) ? Object.entries(stored) : [];
  return Object.fromEntries(entries.flatMap(([name, mode]) => (typeof mode === 'number' ? [[name, mode]] : [])));
}

function keptOf(stored: unknown, label: string): Kept | null {
  if (stored !== undefined) return stored === 'named' || stored === 'only-copy' ? stored : null;
  if (label === SAFETY_LABEL) return 'only-copy';
  return AUTOMATIC_LABELS.test(label) ? null : 'named';
}

/** The repository as each worktree that has snapshots names them. Only for listing and deleting those. */
export async function worktreesWithSnapshots(repo: Repository): Promise<Repository[]> {
  const refs = await listRefs(repo, ['--format=%(refname:lstrip=2)', 'refs/baton']);
  return [...new Set(refs.match(/^[^/\n]+/gm))].map((worktree) => ({ ...repo, worktree }));
}

async function listRefs(repo: Repository, selection: string[]): Promise<string> {
  return existsSync(storeOf(repo)) ? git(['for-each-ref', ...selection], storeAlone(repo)) : '';
}

/** Long enough to name one to a person. */
export function shortSnapshotId(id: string): string {
  return id.slice(0, 12);
}

function refOf(repo: Repository, { time, id }: Snapshot): string {
  return `${refFolder(repo)}/${Date.parse(time)}-${shortSnapshotId(id)}`;
}

function refFolder(repo: Repository): string {
  return `refs/baton/${repo.worktree}/snapshots`;
}
