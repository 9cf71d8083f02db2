// Decides where a new item goes: into a section, into the newest entry, or under a new heading.
import { descendants, isProperHeading, labelOf, LOOSE, type Node } from '../outline/node';
import { gapUnder, headingLike, insertBlock, spliceLines } from '../outline/splice';
import { sectionKindOf } from '../vocabulary';
import { wordingOf } from '../wording';
import type { LogEntry } from './entries';
import { addToGroup, renderNewList, type NewItem } from './lists';
import { renderEntryList } from './new-entry';
import { isLog, type Group, type ListKind, type Progress } from './read';

export function belongsInEntry(progress: Progress, kind: ListKind): boolean {
  if (kind === 'next' && progress.next[0]?.entry) return true;
  if (!isLog(progress)) return false;
  // Beside a log, a "Completed" section is only maintained if there is also a "Next steps" section.
  const isKept = kind !== 'done' || groupFor(progress, 'next', undefined) !== undefined;
  return !isKept || groupFor(progress, kind, undefined) === undefined;
}

export function placeItem(
  text: string,
  progress: Progress,
  kind: ListKind,
  item: NewItem,
  entry: LogEntry | undefined,
): string {
  const group = groupFor(progress, kind, entry);
  if (group) return addToGroup(text, progress, group, kind, [item]);
  if (!entry) {
    const label = wordingOf(progress.language)(kind);
    return addSection(text, progress, label, renderNewList(progress, kind, [item]), 'bottom');
  }
  const lines = renderEntryList(progress, entry, kind, [item]);
  return entry.node.type === 'heading'
    ? insertBlock(text, progress.outline, entry.end + 1, lines)
    : spliceLines(text, entry.node.end + 1, 0, lines);
}

function groupFor({ groups, next }: Progress, kind: ListKind, entry: LogEntry | undefined): Group | undefined {
  const here = groups.filter((group) => group.entry === entry);
  // A new step must come before all others, whichever list they are in.
  const leading = next[0]?.group;
  if (kind === 'next' && leading?.kind === 'next' && leading.entry === entry) return leading;
  if (kind === 'next') {
    return (
      here.find((group) => group.kind === 'next') ??
      (leading?.kind === 'next' ? undefined : here.find((group) => group.kind === 'later'))
    );
  }
  // "Phase 1 (done)" and an inline "Blocker: …" are read as lists, but new items do not belong there.
  return here.find(
    ({ kind: own, node }) =>
      own === kind && (entry !== undefined || node.type === 'heading') && sectionKindOf(labelOf(node) ?? '') === kind,
  );
}

export function addSection(
  text: string,
  progress: Progress,
  label: string,
  body: readonly string[],
  where: 'top' | 'bottom',
): string {
  const { outline, groups, log } = progress;
  const records = groups.find(({ kind }) => kind === 'handoffs')?.node;
  const headings = descendants(outline.root).filter(
    (node) => node.type === 'heading' && node.first < (records?.first ?? Infinity),
  );
  const sections = groups
    .filter(
      ({ entry, node }) =>
        !entry && node.type === 'heading' && node !== records && (node !== headings[0] || node.rank > 1),
    )
    .map(({ node }) => node);
  // Copy the highest-ranked heading except the title, so that the new section does not nest in another.
  const model = [...sections, ...headings.slice(1).filter(isProperHeading)].reduce<Node | undefined>(
    (best, node) => (best && best.rank <= Math.max(2, node.rank) ? best : node),
    undefined,
  );
  // Use a plain label if needed: a Markdown heading would contain the dated log lines below it.
  const isBare =
    !model &&
    ((/\.txt$/i.test(progress.file) && !outline.lines.some((line) => line.startsWith('#'))) ||
      (log.newest !== undefined && log.newest.node.type !== 'heading'));
  const heading = model
    ? [...headingLike(outline, model, label), ...gapUnder(outline, model)]
    : isBare
      ? [`${label}:`]
      : [`## ${label}`, ''];

  const firstSection = headings.find(
    (node) => node.rank > 1 && (node.rank <= (model?.rank ?? 2) || (isBare && node.rank === LOOSE)),
  );
  const above = where === 'top' ? [firstSection, log.entries[0]?.node, records] : [records];
  const at = Math.min(outline.lines.length, ...above.map((node) => node?.first ?? Infinity));
  return insertBlock(text, outline, at, [...heading, ...body]);
}
