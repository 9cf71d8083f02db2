// A snapshot is a tag object on a tree, in Baton's store. The tag's message has the label and the skipped files, and
// the ref's name has the time.
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { arrayAt, at, isRecord, stringAt, tryParse } from '../base/json';
import { editText, english, msg, type Text } from '../base/message';
import { restoreMessages, withTemplates } from '../base/stored-messages';
import { oneLine } from '../base/text';
import { recapture, type Capture, type Permissions } from './capture';
import { git, GitError } from './exec';
import { headCommit } from './refs';
import type { Repository } from './repository';
import type { SkippedFile } from './screen';
import { compactStore, copyIntoStore, createStore, inStoreOnly, startCopy, storeOf, type WaitingCopy } from './store';
import { createRef, hashNameOf, writeLooseObject } from './store-files';

export const SAFETY_LABEL = msg`Before a restore`;

const FORMAT = 1;
/** A snapshot this recent is not moved to the front, because moving a ref rewrites `packed-refs`. */
const FRESH_MS = 3_600_000;
/** What these newest snapshots hold is not copied again. Git walks the tree of each, and older ones add little. */
const COMPARED_SNAPSHOTS = 2;

/** The labels of automatic snapshots in release 0.1.0, which did not record why a snapshot was taken. */
const AUTOMATIC_LABELS =
  /^(?:Snapshot|After a turn|Before a (?:check|compaction|handoff|repair)|Before the review of feature .*|Staged before a checkpoint|A handoff without a commit|A failed (?:attempt at|clean-up,) .*)$/;

export interface Snapshot extends SnapshotInput {
  id: string;
  /** When the work tree was last seen like this. */
  time: string;
  /** The commit that was checked out. */
  head: string | null;
}

export interface SnapshotInput extends Capture {
  label: Text;
  /** The fingerprint of the code. */
  fingerprint: string | null;
  /** Passing and total features, as in "113/202". */
  features: string | null;
  /** Why the snapshot is never pruned automatically. */
  kept?: KeepReason | null;
}

/** `named`: a person asked for it. `only-copy`: it has the only copy of something that a restore removed. */
export type KeepReason = 'named' | 'only-copy';

export interface Retention {
  count: number;
  /** Snapshots older than this are pruned. */
  since: number;
  /** These ids are never pruned. */
  spared: readonly (string | null | undefined)[];
}

/** The work that can begin before the tree is known. */
interface HeadStart {
  snapshots: Promise<Snapshot[]>;
  copy: WaitingCopy;
}

/**
 * If an identical snapshot exists, it is moved to the front instead, or replaced if `relabel` is set. `input` may be a
 * function that stores the tree. It can call `prepare` when a core is free, to start the gits that follow it.
 */
export async function saveSnapshot(
  repo: Repository,
  input: SnapshotInput | ((prepare: () => void) => Promise<SnapshotInput>),
  retention?: Retention,
  relabel = false,
): Promise<Snapshot & { isNew: boolean }> {
  await createStore(repo);
  let started: HeadStart | undefined;
  let isOver = false;
  // After `input` has failed, a part of it may still be running. Nothing would dismiss a git that it started.
  const prepare = (): void => {
    if (!isOver) started ??= startEarly(repo);
  };
  try {
    const [content, head = null] = await Promise.all([
      typeof input === 'function' ? input(prepare) : input,
      headCommit(repo),
    ]);
    started ??= startEarly(repo);
    return await save(repo, { ...content, head }, started, retention, relabel);
  } finally {
    isOver = true;
    await started?.copy.dismiss();
  }
}

function startEarly(repo: Repository): HeadStart {
  const snapshots = listSnapshots(repo);
  snapshots.catch(() => undefined); // A failure is thrown when the list is needed.
  return { snapshots, copy: startCopy(repo) };
}

async function save(
  repo: Repository,
  { tree, skipped, permissions = {}, kept = null, head, ...description }: Omit<Snapshot, 'id' | 'time'>,
  { snapshots, copy }: HeadStart,
  retention: Retention | undefined,
  relabel: boolean,
): Promise<Snapshot & { isNew: boolean }> {
  const all = await snapshots;
  const label = editText(description.label, oneLine);
  const duplicate = all.find(
    (old) =>
      old.tree === tree &&
      isDeepStrictEqual([inEnglish(old.skipped), old.permissions], [inEnglish(skipped), permissions]) &&
      (kept === null ? !(relabel && old.kept) : old.kept === kept && english(old.label) === english(label)),
  );
  const reused = relabel && retention?.spared.includes(duplicate?.id) === false ? undefined : duplicate;
  if (duplicate && reused === all[0] && Date.now() - Date.parse(duplicate.time) < FRESH_MS) {
    return { ...duplicate, isNew: false };
  }

  const time = new Date().toISOString();
  const details = { ...description, time, label, head, skipped, permissions, kept };
  const snapshot = reused ? { ...reused, time } : { id: await makeTag(repo, tree, details), tree, ...details };
  if (!reused) await copyObjects(repo, snapshot.id, copy, all);
  await createRef(repo, refOf(repo, snapshot), snapshot.id);
  const others = all.filter((old) => old !== duplicate);
  const outdated = [
    ...(duplicate ? [duplicate] : []),
    ...(retention ? expiredSnapshots([snapshot, ...others], retention) : []),
  ];
  // Another git may hold `packed-refs`. The next snapshot tries again.
  await deleteSnapshots(repo, outdated).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
  });
  await compactStore(repo, 'due');
  return { ...snapshot, isNew: !duplicate };
}

function inEnglish(skipped: readonly SkippedFile[]): SkippedFile[] {
  return skipped.map(({ path, reason }) => ({ path, reason: english(reason) }));
}

function makeTag(repo: Repository, tree: string, details: object): Promise<string> {
  const tag = [
    `object ${tree}`,
    'type tree',
    'tag baton-snapshot',
    `tagger Baton <baton@localhost> ${Math.floor(Date.now() / 1000)} +0000`,
    '',
    JSON.stringify(withTemplates({ v: FORMAT, ...details })),
    '',
  ];
  return writeLooseObject(repo, hashNameOf(tree), 'tag', Buffer.from(tag.join('\n')));
}

/** `earlier` are the existing snapshots, newest first. */
async function copyObjects(
  repo: Repository,
  id: string,
  copy: WaitingCopy,
  earlier: readonly Snapshot[],
): Promise<void> {
  const stored = earlier.slice(0, COMPARED_SNAPSHOTS).map((snapshot) => snapshot.id);
  try {
    await copy.finish([id], stored);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    await recapture(repo);
    await copyIntoStore(repo, [id]);
  }
}

/** `all` is newest first. Snapshots with `kept` do not count toward the limit. */
export function expiredSnapshots(all: readonly Snapshot[], { count, since, spared }: Retention): Snapshot[] {
  return all
    .filter(({ kept }) => !kept)
    .filter(({ id, time }, index) => !spared.includes(id) && (index >= count || Date.parse(time) < since));
}

export async function deleteSnapshots(repo: Repository, snapshots: readonly Snapshot[]): Promise<void> {
  if (snapshots.length === 0) return;
  const input = snapshots.map((snapshot) => `delete ${refOf(repo, snapshot)}\n`).join('');
  await git(['update-ref', '--stdin'], { ...inStoreOnly(repo), input, unkillable: true });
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
    const skipped = arrayAt(details, 'skipped').map((entry): SkippedFile => ({
      path: stringAt(entry, 'path') ?? '',
      reason: stringAt(entry, 'reason') ?? '',
    }));
    return restoreMessages({
      id,
      tree,
      time: new Date(Number(ms)).toISOString(),
      label,
      head: text('head'),
      fingerprint: text('fingerprint'),
      features: text('features'),
      skipped,
      permissions: permissionsIn(at(details, 'permissions')),
      kept: keptOf(at(details, 'kept'), label),
      templates: at(details, 'templates'),
    });
  });
}

function permissionsIn(stored: unknown): Permissions {
  const entries = isRecord(stored) ? Object.entries(stored) : [];
  return Object.fromEntries(entries.flatMap(([name, mode]) => (typeof mode === 'number' ? [[name, mode]] : [])));
}

function keptOf(stored: unknown, label: string): KeepReason | null {
  if (stored !== undefined) return stored === 'named' || stored === 'only-copy' ? stored : null;
  if (label === english(SAFETY_LABEL)) return 'only-copy';
  return AUTOMATIC_LABELS.test(label) ? null : 'named';
}

/** One `Repository` for each worktree that has snapshots. Use these only to list and delete snapshots. */
export async function worktreesWithSnapshots(repo: Repository): Promise<Repository[]> {
  const refs = await listRefs(repo, ['--format=%(refname:lstrip=2)', 'refs/baton']);
  return [...new Set(refs.match(/^[^/\n]+/gm))].map((worktree) => ({ ...repo, worktree }));
}

async function listRefs(repo: Repository, selection: string[]): Promise<string> {
  return existsSync(storeOf(repo)) ? git(['for-each-ref', ...selection], inStoreOnly(repo)) : '';
}

export function shortSnapshotId(id: string): string {
  return id.slice(0, 12);
}

function refOf(repo: Repository, { time, id }: Snapshot): string {
  return `${refFolder(repo)}/${Date.parse(time)}-${shortSnapshotId(id)}`;
}

function refFolder(repo: Repository): string {
  return `refs/baton/${repo.worktree}/snapshots`;
}
