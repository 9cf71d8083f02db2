// Computes each commit's baseline from its parents' baselines, so that no commit can hide an earlier change.
//
// Guarding begins with `.baton/config.json`, a checkpoint, or this machine's record of the setup. Every checkpoint has
// a `Baton-Waived` trailer, except those of 0.1.0. There, `Baton-Accepted` made the commit's list the baseline, and
// `Baton-Violated` made the parent's list the baseline.
import path from 'node:path';
import { findChanges, isUntouched } from './compare';
import type { BlobIds, ListCommit, RefHistory } from './list-commits';
import { nextBaseline } from './next-baseline';
import { commandKey, isNewAmong, noteWeakening, type EntryHistory, type Originals } from './originals';
import { isAfter, type GuardRecord, type Pin } from './record';
import type { ListTexts, ListVersion } from './version';
import { addWaiver, aspectHash, waiverFor, waiversIn, type Waiver, type Waivers } from './waivers';

/** The guard's state at one commit. Commits that change nothing share the same object. */
export interface CommitState {
  files: BlobIds;
  /** The list's latest path, and its blob in this commit. The blob is empty if the list was deleted. */
  file: string | undefined;
  blob: string;
  /** The baseline's name in `ListTexts`. */
  baseline: string;
  /** If the baseline differs from the blob, the last commit whose list was intact. */
  lastGood?: string;
  /** At `strict`, a trailer in the format of 0.1.0 must be a copy, and is ignored. */
  level: 'unguarded' | 'guarded' | 'strict';
  /** Waivers that the list relies on, but that no trailer of this commit or its ancestors records. */
  untold: Waiver[];
}

/** Facts collected from all the commits that were read. */
export interface ReplayFacts extends Originals {
  waivers: Waivers;
  /** The changes from before guarding began. They may be merged, but not made again. */
  past: Waivers;
  /** When the first guarded commit was made, in seconds. */
  since?: number;
  /** The list that was uncommitted at setup has since been committed. */
  isDraftTaken?: boolean;
  /** The commits with a damaged list, by their trees. A squash of one has the same tree. */
  damaged: Record<string, string>;
}

export interface Replay {
  /** The list's paths in the repository, the current one first, and the config files that go with them. */
  names: string[];
  configs: string[];
  texts: ListTexts;
  states: Map<string, CommitState>;
  facts: ReplayFacts;
  record: GuardRecord;
  /** Set during a run, because its agent could write any trailer. */
  ignoresTrailers?: boolean;
}

export function emptyFacts(): ReplayFacts {
  return { waivers: {}, past: {}, commands: {}, weakened: {}, damaged: {} };
}

export function entryHistoryOf(
  { facts, record }: Pick<Replay, 'facts' | 'record'>,
  mergesPast: boolean,
  applies: (pin: Pin) => boolean = () => true,
): EntryHistory {
  return {
    ...facts,
    waivers: [facts.waivers, record.waivers, ...(mergesPast ? [facts.past] : [])],
    pins: Object.fromEntries(Object.entries(record.pins).filter(([, pin]) => applies(pin))),
  };
}

/** The state of a commit whose ancestors are not read. */
export async function startAt(replay: Replay, files: BlobIds, level: CommitState['level']): Promise<CommitState> {
  const file = await replay.texts.choose(files, replay.names);
  const blob = files[file ?? ''] ?? '';
  return { files, file, blob, baseline: blob, level, untold: [] };
}

/** Parses a `Baton-Accepted` or `Baton-Violated` trailer. `name` is the list's path in the repository. */
export function parseGuardTrailer(message: string): { verdict: string; name: string; folder: string } | undefined {
  const trailers = message.trimEnd().split('\n\n').at(-1) ?? '';
  const [, verdict, file, folder = ''] = /^Baton-(Accepted|Violated): (.+?)(?: in (.+\/))?$/m.exec(trailers) ?? [];
  return verdict && file ? { verdict, name: path.posix.join(folder, file), folder } : undefined;
}

export async function replayCommits(
  replay: Replay,
  commits: readonly ListCommit[],
  changes: ReadonlyMap<string, BlobIds>,
  { visited, replaced }: RefHistory,
): Promise<void> {
  // The order matters across branches too. Within one second, only the reflog shows it.
  const ranks = new Map(visited.map((id, index) => [id, index] as const).reverse());
  const rank = ({ id }: ListCommit): number => ranks.get(id) ?? -1;
  const stack = commits.toSorted((a, b) => a.committed - b.committed || rank(a) - rank(b)).reverse();
  const waiting = new Map(commits.map((commit) => [commit.id, commit]));
  const begun = new Set<string>();
  for (let commit = stack.at(-1); commit; commit = stack.at(-1)) {
    const { id, parents } = commit;
    begun.add(id);
    const needed = [...parents, replaced.get(id)?.id ?? ''].find((other) => waiting.has(other) && !begun.has(other));
    const first = waiting.get(needed ?? '');
    if (first) stack.push(first);
    else {
      stack.pop();
      if (waiting.delete(id) && !replay.states.has(id)) {
        const [changed, earlier] = [changes.get(id), replaced.get(id)];
        const isDiscarded = earlier?.by === 'reset' && !(await isSoftReset(replay, commit, changed, earlier.id));
        replay.states.set(id, await stateOf(replay, commit, changed, isDiscarded ? undefined : earlier));
      }
    }
  }
}

type Replaced = ReturnType<RefHistory['replaced']['get']>;

/** The reflog does not show a reset's mode. It was soft if the commit has an entry that only `earlier` had. */
async function isSoftReset(
  replay: Replay,
  { parents }: ListCommit,
  changed: BlobIds | undefined,
  earlier: string,
): Promise<boolean> {
  const [parent, old] = [replay.states.get(parents[0] ?? ''), replay.states.get(earlier)];
  if (!changed || !old || old.baseline === parent?.baseline) return false;
  const titlesIn = async (name = ''): Promise<Set<string>> =>
    new Set((await replay.texts.version(name)).items.map(({ title }) => title));
  const { blob } = await startAt(replay, { ...parent?.files, ...changed }, old.level);
  const [inherited, earlierTitles] = [await titlesIn(parent?.baseline), await titlesIn(old.baseline)];
  return [...(await titlesIn(blob))].some((title) => earlierTitles.has(title) && !inherited.has(title));
}

async function stateOf(
  replay: Replay,
  commit: ListCommit,
  changed: BlobIds | undefined,
  replaced: Replaced,
): Promise<CommitState> {
  const { facts, record, states, texts } = replay;
  const { arrival } = record;
  const sources = [...new Set([...commit.parents, replaced?.id, facts.damaged[commit.tree]])].flatMap((id) => {
    const state = states.get(id ?? '');
    return id && state ? [{ id, state, isGuarded: state.level !== 'unguarded' || id === arrival?.head }] : [];
  });
  const first = states.get(commit.parents[0] ?? '');
  const found = parseGuardTrailer(commit.message);
  const verdict = found && replay.names.includes(found.name) ? found.verdict : undefined;
  const trailerWaivers = replay.ignoresTrailers ? undefined : waiversIn(commit.message);
  for (const waiver of trailerWaivers ?? []) addWaiver(facts.waivers, waiver);

  const written = replaced?.by === 'amend' ? replaced.time : commit.authored;
  const isAfterArrival = arrival !== undefined && isAfter(arrival, commit.id, written);
  const isStrict = isAfterArrival || sources.some(({ state }) => state.level === 'strict');
  const isOldTrailer = !replay.ignoresTrailers && !trailerWaivers && replaced?.by !== 'amend' && verdict === 'Accepted';
  const isOldAccept = isOldTrailer && /^Baton-Checkpoint: accept$/m.test(commit.message);
  const isJudged =
    isStrict ||
    sources.some(({ isGuarded }) => isGuarded) ||
    verdict === 'Violated' ||
    (verdict !== undefined && trailerWaivers !== undefined) ||
    written > (facts.since ?? Infinity);
  const isSetUp = verdict !== undefined || replay.configs.some((name) => changed?.[name]);
  const level = isStrict || (verdict && trailerWaivers) ? 'strict' : isJudged || isSetUp ? 'guarded' : 'unguarded';
  if (level !== 'unguarded') facts.since ??= commit.committed;
  if (
    first?.level === level &&
    !changed &&
    !verdict &&
    !trailerWaivers &&
    sources.every(({ state }) => state === first)
  ) {
    return trackDamage(facts, commit, first);
  }

  const own = await startAt(replay, { ...first?.files, ...changed }, level);
  const state = { ...own, file: own.file ?? first?.file };
  const guarded = sources.filter(({ isGuarded }) => isGuarded);
  const parents = guarded.length > 0 ? guarded : sources;
  const pendingWaivers = parents.flatMap((parent) => parent.state.untold);
  const olds = [...new Set(parents.map((parent) => parent.state.baseline))];
  const draft = arrival?.draft;
  if (draft && isAfterArrival && !facts.isDraftTaken && own.blob && (first?.blob ?? '') === (draft.committed ?? '')) {
    facts.isDraftTaken = own.blob !== draft.committed;
    if (facts.isDraftTaken) olds.push(texts.add(draft.text));
  }

  if (!(await differsInPassesOnly(texts, olds, own.blob))) {
    const versions: ListVersion[] = [];
    for (const name of olds) versions.push(await texts.version(name));
    const now = await texts.version(own.blob);
    if (!isJudged || isOldAccept || (isOldTrailer && !isStrict)) {
      // A merge's changes were made by the commits that it merges.
      const made = commit.parents.length > 1 ? [] : versions.flatMap(({ items }) => findChanges(items, now.items));
      for (const change of made) addWaiver(isOldAccept ? facts.waivers : facts.past, waiverFor(change));
      recordAdditions(facts, versions, now, level);
    } else {
      const mergesPast = commit.parents.length > 1 || replaced?.by === 'rebase' || written < (facts.since ?? 0);
      const history = entryHistoryOf(replay, mergesPast, (pin) => isAfter(pin, commit.id, written));
      const { baseline, waived, undone } = nextBaseline(versions, now, history);
      for (const { old, change } of undone) noteWeakening(facts, old, change);
      for (const { old, violation } of waived) {
        if (violation.kind === 'deleted' || violation.kind === 'check-changed') {
          for (const { items } of versions.filter((version) => version.items.includes(old))) {
            Reflect.deleteProperty(facts.commands, commandKey(old, items));
          }
        }
      }
      recordAdditions(facts, versions, baseline, level);
      if (commit.parents.length < 2) pendingWaivers.push(...waived.map(waiverFor));
      if (baseline !== now) {
        state.baseline = texts.add(baseline.text);
        state.lastGood = parents[0] && (parents[0].state.lastGood ?? parents[0].id);
      }
    }
  }
  const recorded = new Set(trailerWaivers?.map(String));
  const distinct = new Map(pendingWaivers.map((waiver) => [String(waiver), waiver]));
  state.untold = [...distinct].flatMap(([key, waiver]) => (recorded.has(key) ? [] : [waiver]));
  return trackDamage(facts, commit, state);
}

function trackDamage(facts: ReplayFacts, { id, tree }: ListCommit, state: CommitState): CommitState {
  if (state.baseline !== state.blob) facts.damaged[tree] = id;
  return state;
}

/** Most commits to a list only set a pass, and need no parsing. */
async function differsInPassesOnly(texts: ListTexts, olds: readonly string[], blob: string): Promise<boolean> {
  const [old = ''] = olds;
  if (olds.length > 1) return false;
  const withoutPasses = async (name: string): Promise<string> =>
    (await texts.text(name)).replace(/"passes": ?(?:true|false)\b/g, '"passes":true');
  return old === blob || (await withoutPasses(old)) === (await withoutPasses(blob));
}

/** Anything new in a baseline is guarded again, even if it had a waiver before. */
function recordAdditions(
  facts: ReplayFacts,
  olds: readonly ListVersion[],
  { items }: ListVersion,
  level: CommitState['level'],
): void {
  const isNew = isNewAmong(olds.flatMap((old) => old.items));
  for (const [index, entry] of items.entries()) {
    if (olds.some((old) => isUntouched(entry, old.items[index]))) continue;
    for (const kind of ['edited', 'reordered', 'check-changed', 'set-aside'] as const) {
      if (!isNew(kind, entry)) continue;
      for (const waivers of level === 'unguarded' ? [facts.past] : [facts.past, facts.waivers]) {
        Reflect.deleteProperty(waivers, aspectHash(kind, entry));
      }
      if (kind === 'check-changed' && entry.verify !== null && level !== 'unguarded') {
        facts.commands[commandKey(entry, items)] ??= entry.verify;
      }
    }
  }
}
