// Finds the lists of steps in one notes file, and when each was last written.
import type { Age } from '../history/ages';
import { descendants, isProperHeading, type Node } from '../outline/node';
import { isPlaceholder } from '../vocabulary';
import { labelKey } from './closed-items';
import type { LogEntry } from './entries';
import type { Group, Item } from './item';
import { median, rankIn, youngest, type Notes } from './timeline';

export interface StepList extends Age {
  file: string;
  entry: LogEntry | undefined;
  /** Undefined for unticked checkboxes outside any list of steps. */
  group: Group | undefined;
  /** The steps that are not themselves marked as done. */
  steps: Item[];
  /** The `order` of the list's oldest line. */
  began: number;
  /** The list says "None". */
  isDeclaredEmpty: boolean;
  /** Work has moved on to a part of the checklist that was added later. */
  isBypassed: boolean;
}

type Found = Pick<StepList, 'entry' | 'group' | 'steps'> & { isBypassed?: true };

/** A list this many entries before the last entry with steps cannot be current, and is skipped. */
const ENTRIES_COMPARED = 100;
const SECTIONS_PASSED = 3;

export function stepListsOf(notes: Notes): StepList[] {
  const { file, groups, items, log, ageAt } = notes;
  const open = items.filter(({ kind, status }) => kind === 'step' && status === 'open');
  const oldest = open.reduce((most, { entry }) => Math.max(most, rankIn(log, entry)), 0) - ENTRIES_COMPARED;
  const isRecent = ({ entry }: Group | Item): boolean => !entry || rankIn(log, entry) > oldest;
  const lists = new Map<Group | LogEntry | undefined, Found>();
  let previous: Group | undefined;
  for (const group of groups.filter(({ kind }) => kind === 'next' || kind === 'later').filter(isRecent)) {
    // "Next: A" right above "Next: B" is one list.
    const continues = previous?.node.field?.value && previous.node.end + 1 === group.node.first;
    const above = continues && labelKey(previous) === labelKey(group) ? lists.get(previous) : undefined;
    lists.set(group, above ?? { entry: group.entry, group, steps: [] });
    previous = group;
  }
  for (const step of open.filter(isRecent)) {
    const { group, entry } = step;
    const key = group && lists.has(group) ? group : entry;
    if (!lists.get(key)?.steps.push(step)) lists.set(key, { entry, group: undefined, steps: [step] });
  }
  const found = [...new Set(lists.values())].flatMap((list) =>
    (list.entry ?? list.group) ? list : splitChecklist(notes, list.steps),
  );
  return found.map(({ entry, group, steps, isBypassed = false }) => {
    const lines = group ? [group.node, ...group.members].map(({ first }) => ageAt(first)) : [];
    // A section is updated step by step. An entry's list is written at once, so later edits are only corrections.
    const { order, age, written } =
      (entry && !entry.isOwn ? median(steps) : youngest(steps)) ??
      (entry && log.places.get(entry)) ??
      youngest(lines) ??
      ageAt(0);
    const isDeclaredEmpty =
      steps.length === 0 && (group?.members.some(({ raw, field }) => isPlaceholder(field?.value ?? raw)) ?? false);
    return {
      file,
      entry,
      group,
      steps,
      order,
      age,
      written,
      follows: entry && log.places.get(entry)?.follows,
      began: steps.reduce((least, step) => Math.min(least, step.order), lines[0]?.order ?? order),
      isDeclaredEmpty,
      isBypassed,
    };
  });
}

/** The newest checkbox change marks the active section. Sections unchanged since it began are bypassed. */
function splitChecklist({ outline, items, ageAt }: Notes, steps: readonly Item[]): Found[] {
  const headings = descendants(outline.root).filter(isProperHeading);
  const touched = new Map<Node | undefined, number>();
  const sections = new Map<Item, Node | undefined>();
  const open = new Set(steps);
  let index = -1;
  for (const item of items.filter(
    (it) => open.has(it) || (it.status === 'done' && !it.entry && (it.node.box ?? it.node.table)),
  )) {
    while ((headings[index + 1]?.first ?? Infinity) <= item.node.first) index++;
    sections.set(item, headings[index]);
    touched.set(headings[index], Math.max(touched.get(headings[index]) ?? 0, item.order));
  }
  const touchedAt = (step: Item): number => touched.get(sections.get(step)) ?? 0;
  const active = steps.reduce((a, b) => (touchedAt(b) > touchedAt(a) ? b : a));
  const heading = sections.get(active);
  const began = heading
    ? Math.min(ageAt(heading.first).order, ...heading.children.slice(0, 50).map(({ first }) => ageAt(first).order))
    : 0;
  const isUndated = new Set(touched.values()).size === 1;
  const resumed = isUndated
    ? whereWorkResumes([...touched.keys()], new Set(steps.map((step) => sections.get(step))))
    : 0;
  const isBypassed = (step: Item): boolean => touchedAt(step) < began || step.node.first < resumed;
  const common = { entry: undefined, group: undefined };
  const bypassed = steps.filter(isBypassed);
  return [
    { ...common, steps: steps.filter((step) => !isBypassed(step)) },
    ...(bypassed.length > 0 ? [{ ...common, steps: bypassed, isBypassed: true as const }] : []),
  ];
}

/**
 * The line where work resumes, judged without history: the last open section after several finished ones. Returns 0 if
 * the checklist starts with open work, because its newest part may be at the top.
 */
function whereWorkResumes(sections: readonly (Node | undefined)[], open: ReadonlySet<Node | undefined>): number {
  if (open.has(sections[0])) return 0;
  const followsFinished = (at: number): boolean =>
    at >= SECTIONS_PASSED && !sections.slice(at - SECTIONS_PASSED, at).some((section) => open.has(section));
  return sections.findLast((section, at) => open.has(section) && followsFinished(at))?.first ?? 0;
}
