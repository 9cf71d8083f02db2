// Says what in the notes is current. It is the one place that does, and it reads nothing but its arguments.
import type { Feature } from '../features/feature';
import { Closing } from './closing';
import type { Entry } from './entries';
import { asksForFinished } from './finished-features';
import { currentIssues } from './issues';
import type { Group, Item, ItemKind } from './item';
import { isStruck } from './marks';
import { isRule } from './standing-rules';
import { currentSteps } from './steps';
import type { Notes } from './timeline';

export interface Current {
  goal: Item[];
  state: Item[];
  doing: Item[];
  /** The youngest list of next steps. */
  next: Item[];
  /** Earlier steps that nothing has closed. */
  stillOpen: Item[];
  issues: Item[];
  /** Lessons and rules do not age. */
  lessons: Item[];
  rules: Item[];
  /** In file order. */
  done: Item[];
  /** The same, the latest first. */
  latestDone: Item[];
  /** What fits no section and stands in the last entry, or anywhere if there is no log. */
  unsorted: Item[];
  /** The lines that were written last, but not by Baton. */
  newest: Item[];
}

/** The first of `notes` is the main file. */
export function currentOf(notes: readonly Notes[], features: readonly Feature[] = []): Current {
  const closing = new Closing(notes);
  const isFinished = asksForFinished(features);
  const last = new Set(notes.flatMap(lastEntries));
  const all = notes.flatMap(({ items }) => items);
  const ofKind = (wanted: ItemKind): Item[] => all.filter(({ kind }) => kind === wanted);
  const once = repeatFilter(closing);

  const steps = currentSteps(notes, closing, (step) => !closing.isClosed(step) && !isFinished(step));
  const state = ofKind('state');
  const done = ofKind('step').filter(({ status }) => status === 'done');
  const struck = new Set(done.filter(({ raw }) => isStruck(raw)).map((item) => closing.gist(item)));
  const isNotWithdrawn = (item: Item): boolean =>
    struck.size === 0 || !struck.has(closing.gist(item)) || !closing.isClosed(item);
  return {
    goal: notes.flatMap(goalOf),
    state: [...state.filter(({ entry }) => !entry), ...state.filter(({ entry }) => entry && last.has(entry))],
    doing: steps.doing.filter(once),
    next: steps.next.filter(once),
    issues: notes.flatMap((file) => currentIssues(file, closing)).filter(once),
    stillOpen: steps.stillOpen.filter(once),
    lessons: ofKind('lesson').filter(isNotWithdrawn),
    rules: all.filter(isRule),
    done,
    // Sections grow downwards. An entry is read from its top.
    latestDone: done.toSorted(
      (a, b) =>
        b.order - a.order || closing.rankOf(b) - closing.rankOf(a) || (a.entry ? a.line - b.line : b.line - a.line),
    ),
    unsorted: notes.flatMap(({ items, log }) =>
      items.filter(({ kind, entry }) => kind === 'note' && (entry ? last.has(entry) : !log.newest)),
    ),
    newest: newestLines(all, last),
  };
}

/** Where each phase or task has a line for its goal, none of those is the project's. */
function goalOf({ items, groups }: Notes): Item[] {
  const labels = groups.filter(({ kind, entry }) => kind === 'goal' && !entry);
  const isTop = ({ node }: Group): boolean => labels.length < 3 || (node.type === 'heading' && node.rank <= 2);
  return items.filter(({ kind, entry, group }) => kind === 'goal' && !entry && (!group || isTop(group)));
}

/** The newest entry, and the agent's last one, which Baton's own never push out. */
export function lastEntries({ log }: Notes): Entry[] {
  const agents = [...log.places.keys()].findLast(({ isOwn }) => !isOwn);
  return [...new Set([log.newest, agents])].filter((entry) => entry !== undefined);
}

/** Passes an item unless another file or entry has given the same. A list that repeats itself means to. */
function repeatFilter(closing: Closing): (item: Item) => boolean {
  const seen = new Map<string, Item>();
  return (item) => {
    const key = `${item.kind} ${closing.gist(item)}`;
    const first = seen.get(key) ?? item;
    seen.set(key, first);
    const isBeside = item.kind === 'step' ? first.entry === item.entry : first.group === item.group;
    return first === item || (first.file === item.file && isBeside);
  };
}

function newestLines(items: readonly Item[], last: ReadonlySet<Entry>): Item[] {
  const theirs = items.filter(({ entry }) => !entry?.isOwn);
  const order = theirs.reduce((most, item) => Math.max(most, item.order), 0);
  const latest = theirs.filter((item) => item.order === order);
  const inEntry = latest.filter(({ entry }) => entry && last.has(entry));
  if (inEntry.length > 0) return inEntry;
  // Where history cannot tell, the end of the file is the likeliest.
  return latest[0]?.age === null ? latest.toReversed() : latest;
}
