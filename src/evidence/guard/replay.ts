// Works out each commit's baseline from those of its parents, so no commit can hide what an earlier one did.
//
// Guarding begins with `.baton/config.json`, with a checkpoint, or at this machine's record of Baton's arrival. Every
// checkpoint has a `Baton-Waived` trailer. One that has only `Baton-Accepted` or `Baton-Violated` is from 0.1.0, where
// the first made the commit's list the baseline, and the second its parent's.
import path from 'node:path';
import { findChanges, isUntouched } from './compare';
import { commandKey, newness, noteWeakening, type FirstForms, type Knowledge } from './first-forms';
import type { Files, ListCommit, Movements } from './list-commits';
import type { ListTexts } from './list-texts';
import { isAfter, type GuardRecord, type Pin } from './record';
import { settle } from './settle';
import type { Version } from './version';
import { addWaiver, markOf, waiverFor, waiversIn, type Waiver, type Waivers } from './waivers';

/** What holds at one commit. Commits that change nothing share one. */
export interface State {
  files: Files;
  /** The list's latest name, and its blob here, which is empty if it is gone. */
  file: string | undefined;
  blob: string;
  /** The name of the baseline's text. */
  baseline: string;
  /** Where that is not the blob: the last commit whose list was right. */
  lastGood?: string;
  /** `strict`: a trailer of 0.1.0 can only have been copied, and is not believed. */
  level: 'unguarded' | 'guarded' | 'strict';
  /** Waivers that the list relies on, and that no trailer on the way here names. */
  untold: Waiver[];
}

/** What all the commits that were read have taught. */
export interface Memory extends FirstForms {
  waivers: Waivers;
  /** The changes from before guarding began. They may be merged, but not made again. */
  past: Waivers;
  /** When the first guarded commit was made, in seconds. */
  since?: number;
  /** A commit has taken up the list as it stood when Baton arrived. */
  isDraftTaken?: boolean;
  /** The commits with a damaged list, by their trees. A squash of one has the same tree. */
  damaged: Record<string, string>;
}

export interface Replay {
  /** The list's names from the top of the work tree, today's first, and the config files that go with them. */
  names: string[];
  configs: string[];
  texts: ListTexts;
  states: Map<string, State>;
  memory: Memory;
  record: GuardRecord;
  /** In a run, whose agent could write any trailer. */
  ignoresTrailers?: boolean;
}

export function emptyMemory(): Memory {
  return { waivers: {}, past: {}, commands: {}, weakened: {}, damaged: {} };
}

export function knowledgeOf(
  { memory, record }: Pick<Replay, 'memory' | 'record'>,
  mergesPast: boolean,
  applies: (pin: Pin) => boolean = () => true,
): Knowledge {
  return {
    ...memory,
    waivers: [memory.waivers, record.waivers, ...(mergesPast ? [memory.past] : [])],
    pins: Object.fromEntries(Object.entries(record.pins).filter(([, pin]) => applies(pin))),
  };
}

/** For a commit whose past is not read. */
export async function startAt(replay: Replay, files: Files, level: State['level']): Promise<State> {
  const file = await replay.texts.choose(files, replay.names);
  const blob = files[file ?? ''] ?? '';
  return { files, file, blob, baseline: blob, level, untold: [] };
}

/** The list that a trailer of Baton's names, from the top of the work tree. */
export function markIn(message: string): { verdict: string; name: string; folder: string } | undefined {
  const trailers = message.trimEnd().split('\n\n').at(-1) ?? '';
  const [, verdict, file, folder = ''] = /^Baton-(Accepted|Violated): (.+?)(?: in (.+\/))?$/m.exec(trailers) ?? [];
  return verdict && file ? { verdict, name: path.posix.join(folder, file), folder } : undefined;
}

export async function replayCommits(
  replay: Replay,
  commits: readonly ListCommit[],
  changes: ReadonlyMap<string, Files>,
  { visited, replaced }: Movements,
): Promise<void> {
  // What came first matters across branches too, and within one second only the reflog tells.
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
        const isThrownAway = earlier?.by === 'reset' && !(await takesUp(replay, commit, changed, earlier.id));
        replay.states.set(id, await stateOf(replay, commit, changed, isThrownAway ? undefined : earlier));
      }
    }
  }
}

type Replaced = ReturnType<Movements['replaced']['get']>;

/** The reflog does not tell a soft reset from a hard one. An entry that only the earlier commit could give it does. */
async function takesUp(
  replay: Replay,
  { parents }: ListCommit,
  changed: Files | undefined,
  earlier: string,
): Promise<boolean> {
  const [parent, old] = [replay.states.get(parents[0] ?? ''), replay.states.get(earlier)];
  if (!changed || !old || old.baseline === parent?.baseline) return false;
  const titlesIn = async (name = ''): Promise<Set<string>> =>
    new Set((await replay.texts.version(name)).items.map(({ title }) => title));
  const { blob } = await startAt(replay, { ...parent?.files, ...changed }, old.level);
  const [inherited, promised] = [await titlesIn(parent?.baseline), await titlesIn(old.baseline)];
  return [...(await titlesIn(blob))].some((title) => promised.has(title) && !inherited.has(title));
}

async function stateOf(
  replay: Replay,
  commit: ListCommit,
  changed: Files | undefined,
  replaced: Replaced,
): Promise<State> {
  const { memory, record, states, texts } = replay;
  const { arrival } = record;
  const sources = [...new Set([...commit.parents, replaced?.id, memory.damaged[commit.tree]])].flatMap((id) => {
    const state = states.get(id ?? '');
    return id && state ? [{ id, state, isGuarded: state.level !== 'unguarded' || id === arrival?.head }] : [];
  });
  const first = states.get(commit.parents[0] ?? '');
  const found = markIn(commit.message);
  const verdict = found && replay.names.includes(found.name) ? found.verdict : undefined;
  const told = replay.ignoresTrailers ? undefined : waiversIn(commit.message);
  for (const waiver of told ?? []) addWaiver(memory.waivers, waiver);

  const written = replaced?.by === 'amend' ? replaced.time : commit.authored;
  const isAfterArrival = arrival !== undefined && isAfter(arrival, commit.id, written);
  const isStrict = isAfterArrival || sources.some(({ state }) => state.level === 'strict');
  const isOldMark = !replay.ignoresTrailers && !told && replaced?.by !== 'amend' && verdict === 'Accepted';
  const isOldAccept = isOldMark && /^Baton-Checkpoint: accept$/m.test(commit.message);
  const isJudged =
    isStrict ||
    sources.some(({ isGuarded }) => isGuarded) ||
    verdict === 'Violated' ||
    (verdict !== undefined && told !== undefined) ||
    written > (memory.since ?? Infinity);
  const isSetUp = verdict !== undefined || replay.configs.some((name) => changed?.[name]);
  const level = isStrict || (verdict && told) ? 'strict' : isJudged || isSetUp ? 'guarded' : 'unguarded';
  if (level !== 'unguarded') memory.since ??= commit.committed;
  if (first?.level === level && !changed && !verdict && !told && sources.every(({ state }) => state === first)) {
    return noted(memory, commit, first);
  }

  const own = await startAt(replay, { ...first?.files, ...changed }, level);
  const state = { ...own, file: own.file ?? first?.file };
  const guarded = sources.filter(({ isGuarded }) => isGuarded);
  const parents = guarded.length > 0 ? guarded : sources;
  const untold = parents.flatMap((parent) => parent.state.untold);
  const olds = [...new Set(parents.map((parent) => parent.state.baseline))];
  const draft = arrival?.draft;
  if (draft && isAfterArrival && !memory.isDraftTaken && own.blob && (first?.blob ?? '') === (draft.committed ?? '')) {
    memory.isDraftTaken = own.blob !== draft.committed;
    if (memory.isDraftTaken) olds.push(texts.add(draft.text));
  }

  if (!(await differsInPassesOnly(texts, olds, own.blob))) {
    const versions: Version[] = [];
    for (const name of olds) versions.push(await texts.version(name));
    const now = await texts.version(own.blob);
    if (!isJudged || isOldAccept || (isOldMark && !isStrict)) {
      // A merge made none of its changes itself.
      const made = commit.parents.length > 1 ? [] : versions.flatMap(({ items }) => findChanges(items, now.items));
      for (const change of made) addWaiver(isOldAccept ? memory.waivers : memory.past, waiverFor(change));
      learn(memory, versions, now, level);
    } else {
      const mergesPast = commit.parents.length > 1 || replaced?.by === 'rebase' || written < (memory.since ?? 0);
      const { baseline, waived, undone } = settle(
        versions,
        now,
        knowledgeOf(replay, mergesPast, (pin) => isAfter(pin, commit.id, written)),
      );
      for (const { old, change } of undone) noteWeakening(memory, old, change);
      for (const { old, violation } of waived) {
        if (violation.kind === 'deleted' || violation.kind === 'check-changed') {
          for (const { items } of versions.filter((version) => version.items.includes(old))) {
            Reflect.deleteProperty(memory.commands, commandKey(old, items));
          }
        }
      }
      learn(memory, versions, baseline, level);
      if (commit.parents.length < 2) untold.push(...waived.map(waiverFor));
      if (baseline !== now) {
        state.baseline = texts.add(baseline.text);
        state.lastGood = parents[0] && (parents[0].state.lastGood ?? parents[0].id);
      }
    }
  }
  const said = new Set(told?.map(String));
  state.untold = [...new Map(untold.map((waiver) => [String(waiver), waiver]))].flatMap(([key, waiver]) =>
    said.has(key) ? [] : [waiver],
  );
  return noted(memory, commit, state);
}

function noted(memory: Memory, { id, tree }: ListCommit, state: State): State {
  if (state.baseline !== state.blob) memory.damaged[tree] = id;
  return state;
}

/** Most commits to a list only set a pass, and need no parsing. */
async function differsInPassesOnly(texts: ListTexts, olds: readonly string[], blob: string): Promise<boolean> {
  const [old = ''] = olds;
  if (olds.length > 1) return false;
  const bare = async (name: string): Promise<string> =>
    (await texts.text(name)).replace(/"passes": ?(?:true|false)\b/g, '"passes":true');
  return old === blob || (await bare(old)) === (await bare(blob));
}

/** What is new in a baseline is a promise again, whatever was once waived about it. */
function learn(memory: Memory, olds: readonly Version[], { items }: Version, level: State['level']): void {
  const isNew = newness(olds.flatMap((old) => old.items));
  for (const [index, entry] of items.entries()) {
    if (olds.some((old) => isUntouched(entry, old.items[index]))) continue;
    for (const kind of ['edited', 'reordered', 'check-changed', 'set-aside'] as const) {
      if (!isNew(kind, entry)) continue;
      for (const waivers of level === 'unguarded' ? [memory.past] : [memory.past, memory.waivers]) {
        Reflect.deleteProperty(waivers, markOf(kind, entry));
      }
      if (kind === 'check-changed' && entry.verify !== null && level !== 'unguarded') {
        memory.commands[commandKey(entry, items)] ??= entry.verify;
      }
    }
  }
}
