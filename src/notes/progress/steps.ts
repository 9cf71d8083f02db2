// Chooses the current list of next steps, and the earlier steps that are still open.
import { DAY_MS } from '../../base/duration';
import { isProperHeading } from '../outline/node';
import { ABANDONED_SESSIONS, labelKey, type ClosedItems } from './closed-items';
import type { Item } from './item';
import { stepListsOf, type StepList } from './step-lists';
import { isShort, type Notes } from './timeline';

export interface Steps {
  doing: Item[];
  next: Item[];
  stillOpen: Item[];
}

/** A list is stale after this many sessions have planned elsewhere without changing it. */
const STALE_SESSIONS = 3;
const MAX_ASIDES = 3;

export function currentSteps(notes: readonly Notes[], closing: ClosedItems, isOpen: (step: Item) => boolean): Steps {
  const openIn = (lists: readonly StepList[]): Item[] => lists.flatMap(({ steps }) => steps).filter(isOpen);
  const all = notes.flatMap(stepListsOf);
  const backlog = youngestOfEachLabel(all.filter((list) => isBacklog(list) && !list.isBypassed)).sort(byKind);
  const planned = all.filter((list) => !isBacklog(list));
  const [latest = []] = generations(planned, closing);
  const [leader] = latest;
  const named = openIn(latest).filter((step) => !closing.isReplacedByBaton(step));
  const isOvertaken =
    (latest.length > 0 && latest.every((list) => isAbandoned(list, notes))) ||
    backlog.some((list) => isStaleBeside(leader, list) && list.steps.some(isOpen));
  const isNext = (list: StepList): boolean => named.length === 0 || isOvertaken || list.order >= (leader?.order ?? 0);
  const next = [...(isOvertaken ? [] : named), ...openIn(backlog.filter(isNext))];

  const inProgress = notes.flatMap(({ items }) => items.filter(({ status }) => status === 'doing'));
  const doing = currentDoing(inProgress, all, closing).filter(
    (step) => isOpen(step) && !closing.isReplacedByBaton(step),
  );
  const isStale = (step: Item): boolean => isAbandoned(step, notes) || (next.length > 0 && isStaleBeside(step, leader));
  // Baton's entries only copy a list, so they never replace one.
  const theirs = generations(
    planned.filter(({ entry }) => !entry?.isOwn),
    closing,
  );
  const elsewhere = (theirs[0] ?? []).filter(({ file }) => latest.every((list) => list.file !== file));
  const behind = openIn([...elsewhere, ...leftBehind(theirs, closing)]);
  const carried = isOvertaken ? [...named, ...behind.filter(({ file }) => file !== leader?.file)] : behind;
  return {
    doing: doing.filter((step) => !isStale(step)),
    next,
    stillOpen: [
      ...[...carried, ...doing.filter(isStale)].filter((step) => !closing.seemsClosed(step)),
      ...openIn([...backlog.filter((list) => !isNext(list)), ...all.filter(({ isBypassed }) => isBypassed)]),
    ],
  };
}

/** Work in a section or checklist outside the log that is not labelled as next. */
function isBacklog({ entry, group }: StepList): boolean {
  return !entry && group?.kind !== 'next';
}

/** Deleting steps updates a section but adds no line, so only a log beside it can show that it is abandoned. */
function isAbandoned({ file, entry, age, order }: StepList | Item, notes: readonly Notes[]): boolean {
  if ((age ?? 0) < ABANDONED_SESSIONS) return false;
  if (entry) return !entry.isOwn;
  const places = [...(notes.find((it) => it.file === file)?.log.places ?? [])].slice(-ABANDONED_SESSIONS);
  return places.filter(([{ isOwn }, place]) => !isOwn && place.order > order).length === ABANDONED_SESSIONS;
}

function isStaleBeside(old: Pick<Item, 'age' | 'order' | 'file'> | undefined, young: StepList | undefined): boolean {
  if (!old || !young || old.order >= young.order) return false;
  // Sessions are counted per file, so compare lists from different files by time.
  return old.file === young.file
    ? (old.age ?? 0) - (young.age ?? 0) >= STALE_SESSIONS
    : young.order - old.order > STALE_SESSIONS * DAY_MS;
}

/** Groups the lists that were written together, newest first. */
function generations(lists: readonly StepList[], closing: ClosedItems): StepList[][] {
  const hasSteps = (list: StepList): boolean => list.steps.length > 0;
  const planned = new Set(lists.filter(hasSteps).map(({ entry, file }) => (entry ? file : undefined)));
  // A list with no open steps may just have been ticked off, or be an unfilled template.
  const isMeaningful = (list: StepList): boolean =>
    hasSteps(list) ||
    list.isDeclaredEmpty ||
    (list.entry ? (list.group?.members.length ?? 0) > 0 : [...planned].every((file) => file === list.file));
  const newestRanks = new Map<string, number>();
  for (const list of lists) {
    const key = `${list.order} ${list.file}`;
    newestRanks.set(key, Math.max(newestRanks.get(key) ?? -1, closing.rankOf(list)));
  }
  // If history shows a tie, a list outside the log is as new as the newest entry's list.
  const behind = (list: StepList): number =>
    list.entry ? (newestRanks.get(`${list.order} ${list.file}`) ?? 0) - closing.rankOf(list) : 0;
  const found: StepList[][] = [];
  for (const list of lists.filter(isMeaningful).sort((a, b) => b.order - a.order || behind(a) - behind(b))) {
    const [first] = found.at(-1) ?? [];
    if (first?.order === list.order && behind(first) === behind(list)) found.at(-1)?.push(list);
    else found.push([list]);
  }
  return found.map((generation) => generation.sort(byKind));
}

/**
 * Sorts "next" lists first, then other lists, then loose checkboxes. Within each kind, lists outside the log come
 * first, and sections come before inline labels.
 */
function byKind(a: StepList, b: StepList): number {
  const rank = ({ group, entry }: StepList): number => (group?.kind === 'next' ? 0 : group ? 2 : 4) + Number(!!entry);
  const isLabel = ({ group }: StepList): number => Number(group !== undefined && !isProperHeading(group.node));
  return rank(a) - rank(b) || isLabel(a) - isLabel(b);
}

function sectionKey({ file, group }: StepList): string {
  return `${file} ${labelKey(group)}`;
}

function youngestOfEachLabel(lists: readonly StepList[]): StepList[] {
  const youngest = new Map<string, number>();
  for (const list of lists.filter(({ steps }) => steps.length > 0)) {
    youngest.set(sectionKey(list), Math.max(youngest.get(sectionKey(list)) ?? 0, list.order));
  }
  return lists.filter((list) => list.order === youngest.get(sectionKey(list)));
}

/**
 * The older lists that stay open. A new list replaces earlier ones, except those that its author did not see or did not
 * intend to replace. The generations are newest first.
 */
function leftBehind([latest = [], ...earlier]: readonly StepList[][], closing: ClosedItems): StepList[] {
  const [leader] = latest;
  const files = new Set(latest.map(({ file }) => file));
  const sections = new Set(latest.map(sectionKey));
  const began = latest.reduce((least, list) => Math.min(least, list.began), Infinity);
  const isKeptBeside = (list: StepList): boolean =>
    !list.entry &&
    (leader?.entry ? !isStaleBeside(list, leader) : list.order >= began && !sections.has(sectionKey(list)));
  const isOnOtherBranch = (list: StepList): boolean => list.order > (leader?.follows ?? Infinity);

  const left: StepList[] = [];
  let newer: readonly StepList[] | undefined = latest;
  for (const [index, lists] of earlier.entries()) {
    const asides: readonly StepList[] | undefined = newer?.every(({ entry }) => entry && isShort(entry))
      ? newer
      : undefined;
    const isPassedOver = (list: StepList): boolean => asides !== undefined && isAsideTo(list, asides, closing);
    left.push(
      ...lists.filter(
        (list) =>
          !files.has(list.file) || isPassedOver(list) || (index === 0 && (isKeptBeside(list) || isOnOtherBranch(list))),
      ),
    );
    for (const { file } of lists) files.add(file);
    newer = index < MAX_ASIDES && !lists.some(isPassedOver) ? asides && lists : undefined;
  }
  return left;
}

/** Short entries do not replace loose checkboxes, or a much longer list that they share no step with. */
function isAsideTo(list: StepList, asides: readonly StepList[], closing: ClosedItems): boolean {
  const steps = asides.flatMap((aside) => aside.steps);
  const stemmedKeys = new Set(steps.map((step) => closing.stemmedKey(step)));
  const isLonger = steps.length > 0 && steps.length * 2 <= list.steps.length;
  return (
    list.group === undefined || (isLonger && !list.steps.some((step) => stemmedKeys.has(closing.stemmedKey(step))))
  );
}

/** In a log, work stays in progress until a later entry lists work in progress, or a long one lists next steps. */
function currentDoing(steps: readonly Item[], lists: readonly StepList[], closing: ClosedItems): Item[] {
  const newest = new Map<string, number>();
  for (const said of [...steps, ...lists.filter(({ entry }) => entry && !isShort(entry))]) {
    newest.set(said.file, Math.max(newest.get(said.file) ?? 0, closing.rankOf(said)));
  }
  return [
    ...steps.filter(({ entry }) => !entry),
    ...steps.filter((step) => closing.rankOf(step) === newest.get(step.file)),
  ];
}
