// Decides where a new item goes: into a section, into the newest entry, or under a new heading.
import { labelOf } from '../outline/node';
import { insertBlock, spliceLines } from '../outline/splice';
import { sectionKindOf } from '../vocabulary';
import { wordingOf } from '../wording';
import type { Entry } from './entries';
import { addToGroup, renderNewList, type NewItem } from './lists';
import { renderEntryList } from './new-entry';
import { isLog, type Group, type ListKind, type Progress } from './read';
import { addSection } from './sections';

export function belongsInEntry(progress: Progress, kind: ListKind): boolean {
  if (kind === 'next' && progress.next[0]?.entry) return true;
  if (!isLog(progress)) return false;
  // Beside a log, a section shows that it is kept current by holding open work or lessons. Others are old summaries.
  const isKept = kind !== 'done' || groupFor(progress, 'next', undefined) !== undefined;
  return !isKept || groupFor(progress, kind, undefined) === undefined;
}

export function placeItem(
  text: string,
  progress: Progress,
  kind: ListKind,
  item: NewItem,
  entry: Entry | undefined,
): string {
  const group = groupFor(progress, kind, entry);
  if (group) return addToGroup(text, progress, group, kind, [item]);
  if (!entry) {
    return addSection(
      text,
      progress,
      wordingOf(progress.language)(kind),
      renderNewList(progress, kind, [item]),
      'bottom',
    );
  }
  const lines = renderEntryList(progress, entry, kind, [item]);
  return entry.node.type === 'heading'
    ? insertBlock(text, progress.outline, entry.end + 1, lines)
    : spliceLines(text, entry.node.end + 1, 0, lines);
}

function groupFor({ groups, next }: Progress, kind: ListKind, entry: Entry | undefined): Group | undefined {
  const here = groups.filter((group) => group.entry === entry);
  // A new step must come before all others, wherever they stand.
  const leading = next[0]?.group;
  if (kind === 'next' && leading?.kind === 'next' && leading.entry === entry) return leading;
  if (kind === 'next') {
    return (
      here.find((group) => group.kind === 'next') ??
      (leading?.kind === 'next' ? undefined : here.find((group) => group.kind === 'later'))
    );
  }
  // "Phase 1 (done)" and a passing "Blocker: …" are read as lists of a kind, but are not the place for more.
  return here.find(
    ({ kind: own, node }) =>
      own === kind && (entry !== undefined || node.type === 'heading') && sectionKindOf(labelOf(node) ?? '') === kind,
  );
}
