// Moves the old part of long progress notes, word for word, to a file beside them.
import path from 'node:path';
import { lineEndOf, splitLines } from '../base/text';
import { readTextFile, writeTextFile } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { archiveName } from './candidates';
import { decisionsInNotes } from './decisions/in-notes';
import type { FileHistory } from './history/read';
import { lastEntries } from './progress/current';
import { OPEN_KINDS } from './progress/match';
import { readProgress, type Item, type Progress } from './progress/read';
import { readStateFiles, surroundingsOf } from './state-files';
import { writableFile } from './write';

const LONG_BYTES = 20 * 1024;
const KEPT_ENTRIES = 3;
const KEPT_DONE = 10;
/** Each trial reads the notes again. */
const MOST_TRIALS = 100;

/** Lines from `first` to `last`, counted from 0. */
interface Span {
  first: number;
  last: number;
}

interface Split {
  notes: string;
  moved: string;
  count: number;
}

export function isWorthArchiving(progress: Progress): boolean {
  return (
    progress.outline.lines.reduce((bytes, line) => bytes + Buffer.byteLength(line) + 1, 0) > LONG_BYTES &&
    oldSpans(progress).length > 0
  );
}

/** All but the newest entries and the latest completed items, in file order. Open work and decisions stay. */
function oldSpans(progress: Progress): Span[] {
  const { log, outline, done, lessons, rules } = progress;
  const last = lastEntries(progress);
  const entries = [...log.places.keys()]
    .slice(0, -KEPT_ENTRIES)
    .filter((entry) => !last.includes(entry))
    .map((entry) => ({ first: entry.node.first, last: entry.end }));
  const items = done
    .filter(({ entry, node, group }) => !entry && node.type === 'item' && node.indent === 0 && node !== group?.node)
    .slice(0, -KEPT_DONE)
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

/** What has closed an item that stays must stay too, or the item would be open again. Bisection finds it. */
function splitNotes(file: string, text: string, history: FileHistory | undefined): Split {
  const progress = readProgress(file, text, history);
  const open = new Set(openItems(progress).map(({ raw }) => raw));
  const moved: Span[] = [];
  let trials = 0;
  const move = (spans: readonly Span[]): void => {
    if (spans.length === 0 || ++trials > MOST_TRIALS) return;
    const left = readProgress(file, without([...moved, ...spans], file, text).notes, history);
    if (openItems(left).every(({ raw }) => open.has(raw))) for (const span of spans) moved.push(span);
    else if (spans.length > 1) [spans.slice(0, spans.length >> 1), spans.slice(spans.length >> 1)].forEach(move);
  };
  move(oldSpans(progress));
  return without(moved, file, text);
}

function without(spans: readonly Span[], file: string, text: string): Split {
  const lines = splitLines(text);
  const isMoved = new Uint8Array(lines.length);
  for (const { first, last } of spans) isMoved.fill(1, first, last + 1);
  const pointer = `<!-- Older entries are in ${path.posix.basename(archiveName(file))}. -->`;
  const notes = lines.map((line, index) =>
    !isMoved[index] ? line : index === spans[0]?.first && !text.includes(pointer) ? pointer + lineEndOf(text) : '',
  );
  return { notes: notes.join(''), moved: lines.filter((_, index) => isMoved[index]).join(''), count: spans.length };
}

export function archiveNotes(project: Project): Promise<{ file: string; archive: string; moved: number }> {
  return withFilesLock(project, async () => {
    const state = await readStateFiles(project, 'whole');
    const file = writableFile(state, 'progress');
    const archive = archiveName(file);
    const [source, old] = await Promise.all([readTextFile(project, file), readTextFile(project, archive)]);
    const { notes, moved, count } = splitNotes(file, source?.text ?? '', surroundingsOf(state, file).history);
    if (count > 0) {
      // The archive comes first, so a kill between the two writes leaves a copy too many, which the next run notices.
      const end = lineEndOf(old?.text ?? moved);
      if (!old?.text.endsWith(moved)) {
        await writeTextFile(project, archive, old, (old?.text ? old.text + end : '') + moved);
      }
      await writeTextFile(project, file, source, notes);
    }
    return { file, archive, moved: count };
  });
}
