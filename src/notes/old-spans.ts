// Finds the part of long notes that can be taken out with no change to what is open.
import { decisionsInNotes } from './decisions/in-notes';
import { lastEntries } from './progress/current';
import { OPEN_KINDS } from './progress/match';
import type { Item, Progress } from './progress/read';

/** Lines from `first` to `last`, counted from 0. */
export interface Span {
  first: number;
  last: number;
}

/** How many of the newest entries and of the latest completed items. */
export interface Kept {
  entries: number;
  done: number;
}

/** All but the newest entries and the latest completed items, in file order. Open work and decisions stay. */
export function oldSpans(progress: Progress, kept: Kept): Span[] {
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

  const staying = new Set(
    [
      ...openItems(progress),
      ...[...lessons, ...rules].filter(({ entry }) => !entry),
      ...decisionsInNotes(progress),
    ].map(({ line }) => line - 1),
  );
  const isFree = ({ first, last }: Span): boolean =>
    !outline.lines.slice(first, last + 1).some((_, index) => staying.has(first + index));
  // An entry takes the gap and the rule below it along.
  const withGap = ({ first, last }: Span): Span => {
    let end = last;
    while (
      /^(?:\s*|[-*_=]{3,}\s*)$/.test(outline.lines[end + 1] ?? 'end') &&
      !/^={4}/.test(outline.lines[end + 1] ?? '')
    ) {
      end++;
    }
    return { first, last: end };
  };
  return [...entries.filter(isFree).map(withGap), ...items.filter(isFree)].sort((a, b) => a.first - b.first);
}

function openItems(progress: Progress): Item[] {
  return OPEN_KINDS.flatMap((kind) => progress[kind]);
}

/**
 * What has closed an item that stays must stay too, or the item would be open again. Bisection finds it. Each trial
 * reads the notes again, without some spans.
 */
export function removableSpans(
  progress: Progress,
  kept: Kept,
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
