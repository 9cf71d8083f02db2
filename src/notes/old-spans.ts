// Finds the parts of long notes that can be removed without changing which items are open.
import { decisionsInNotes } from './decisions/read';
import { lastEntries } from './progress/current';
import { OPEN_KINDS } from './progress/match';
import type { Item, Progress } from './progress/read';

/** Lines from `first` to `last`, counted from 0. */
export interface Span {
  first: number;
  last: number;
}

/** How many of the newest entries and completed items to keep. */
export interface KeepCounts {
  entries: number;
  done: number;
}

/** All but the newest entries and the latest completed items, in file order. Open work and decisions stay. */
export function oldSpans(progress: Progress, kept: KeepCounts): Span[] {
  const { log, outline, done, lessons, rules } = progress;
  const last = lastEntries(progress);
  const entries = [...log.places.keys()]
    .slice(0, -kept.entries)
    .filter((entry) => !last.includes(entry))
    .map((entry) => ({ first: entry.node.first, last: entry.end }));
  const items = done
    .filter(({ entry, node, group }) => !entry && node.type === 'item' && node.indent === 0 && node !== group?.node)
    .slice(0, -kept.done)
    .map(({ node }) => ({ first: node.first, last: node.end }));

  const timeless = [...lessons, ...rules].filter(({ entry }) => !entry);
  const staying = new Set(
    [...openItems(progress), ...timeless, ...decisionsInNotes(progress)].map(({ line }) => line - 1),
  );
  const isFree = ({ first, last }: Span): boolean =>
    !outline.lines.slice(first, last + 1).some((_, index) => staying.has(first + index));
  // An entry includes the blank lines and the horizontal rule below it.
  const isGap = (line = 'end'): boolean => /^(?:\s*|[-*_=]{3,}\s*)$/.test(line) && !/^={4}/.test(line);
  const withGap = ({ first, last }: Span): Span => {
    let end = last;
    while (isGap(outline.lines[end + 1])) end++;
    return { first, last: end };
  };
  return [...entries.filter(isFree).map(withGap), ...items.filter(isFree)].sort((a, b) => a.first - b.first);
}

function openItems(progress: Progress): Item[] {
  return OPEN_KINDS.flatMap((kind) => progress[kind]);
}

/**
 * The old spans that are safe to remove. A span that closes a remaining item must stay, or the item would reopen.
 * Bisection finds such spans: each trial parses the notes again without some of them.
 */
export function removableSpans(
  progress: Progress,
  kept: KeepCounts,
  trials: number,
  readWithout: (spans: readonly Span[]) => Progress,
): Span[] {
  const open = new Set(openItems(progress).map(({ raw }) => raw));
  let removable: Span[] = [];
  let trialsLeft = trials;
  const add = (spans: readonly Span[]): void => {
    if (spans.length === 0 || trialsLeft-- <= 0) return;
    const tried = [...removable, ...spans];
    if (openItems(readWithout(tried)).every(({ raw }) => open.has(raw))) removable = tried;
    else if (spans.length > 1) [spans.slice(0, spans.length >> 1), spans.slice(spans.length >> 1)].forEach(add);
  };
  add(oldSpans(progress, kept));
  return removable;
}
