// Moves the old part of long progress notes, unchanged, to an archive file beside them.
import path from 'node:path';
import { lineEndOf, splitLines } from '../base/text';
import { readStateText, writeStateText } from '../base/text-file';
import { withFilesLock, type Project } from '../git/project';
import { archiveName } from './file-names';
import type { FileHistory } from './history/read';
import { oldSpans, removableSpans, type Span } from './old-spans';
import { readProgress, type Progress } from './progress/read';
import { notesContextOf, readStateFiles } from './state-files';
import { writableFile } from './write';

const LONG_BYTES = 20 * 1024;
const KEPT = { entries: 3, done: 10 };
const MAX_TRIALS = 100;

interface Split {
  notes: string;
  moved: string;
  count: number;
}

export function isWorthArchiving(progress: Progress): boolean {
  const size = progress.outline.lines.reduce((bytes, line) => bytes + Buffer.byteLength(line) + 1, 0);
  return size > LONG_BYTES && oldSpans(progress, KEPT).length > 0;
}

function splitNotes(file: string, text: string, history: FileHistory | undefined): Split {
  const progress = readProgress(file, text, history);
  const readWithout = (spans: readonly Span[]): Progress =>
    readProgress(file, without(spans, file, text).notes, history);
  return without(removableSpans(progress, KEPT, MAX_TRIALS, readWithout), file, text);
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
    const { notes, moved, count } = splitNotes(file, source?.text ?? '', notesContextOf(state, file).history);
    if (count > 0) {
      // Write the archive first: a kill between the writes then leaves a duplicate, which the next run detects.
      const end = lineEndOf(old?.text ?? moved);
      if (!old?.text.endsWith(moved)) {
        await writeStateText(project, archive, old, (old?.text ? old.text + end : '') + moved);
      }
      await writeStateText(project, file, source, notes);
    }
    return { file, archive, moved: count };
  });
}
