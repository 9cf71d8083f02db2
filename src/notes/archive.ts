// Moves the old part of long progress notes, word for word, to a file beside them.
import path from 'node:path';
import { lineEndOf, splitLines } from '../base/text';
import { readStateText, writeStateText } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { archiveName } from './candidates';
import type { FileHistory } from './history/read';
import { oldSpans, removableSpans, type Span } from './old-spans';
import { readProgress, type Progress } from './progress/read';
import { readStateFiles, surroundingsOf } from './state-files';
import { writableFile } from './write';

const LONG_BYTES = 20 * 1024;
const KEPT = { entries: 3, done: 10 };
const MOST_TRIALS = 100;

interface Split {
  notes: string;
  moved: string;
  count: number;
}

export function isWorthArchiving(progress: Progress): boolean {
  return (
    progress.outline.lines.reduce((bytes, line) => bytes + Buffer.byteLength(line) + 1, 0) > LONG_BYTES &&
    oldSpans(progress, KEPT).length > 0
  );
}

function splitNotes(file: string, text: string, history: FileHistory | undefined): Split {
  const progress = readProgress(file, text, history);
  return without(
    removableSpans(progress, KEPT, MOST_TRIALS, (spans) =>
      readProgress(file, without(spans, file, text).notes, history),
    ),
    file,
    text,
  );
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
    const [source, old] = await Promise.all([readStateText(project, file), readStateText(project, archive)]);
    const { notes, moved, count } = splitNotes(file, source?.text ?? '', surroundingsOf(state, file).history);
    if (count > 0) {
      // The archive comes first, so a kill between the two writes leaves a copy too many, which the next run notices.
      const end = lineEndOf(old?.text ?? moved);
      if (!old?.text.endsWith(moved)) {
        await writeStateText(project, archive, old, (old?.text ? old.text + end : '') + moved);
      }
      await writeStateText(project, file, source, notes);
    }
    return { file, archive, moved: count };
  });
}
