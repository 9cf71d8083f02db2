// Lessons and rules do not age, so the brief takes them from the notes' archives too.
import { collectProblem } from '../base/errors';
import { readStateText, type ProjectLocation } from '../base/text-file';
import { parseOnce, type CachePlace } from './cache';
import { archiveName } from './file-names';
import { lessonsOf, type Lesson } from './progress/current';
import { readProgress } from './progress/read';
import { notesInUse, type StateFiles } from './state-files';

export interface ArchivedLessons {
  file: string;
  /** The latest first. */
  lessons: Lesson[];
}

export async function readArchivedLessons(
  place: ProjectLocation & CachePlace,
  state: StateFiles,
): Promise<ArchivedLessons[]> {
  const archives = [...notesInUse(state), ...state.sharedNotes].map(async (notes) => {
    const file = archiveName(notes.file);
    // An unreadable archive must not make the brief fail.
    const lessons = await collectProblem([], async () => {
      const text = (await readStateText(place, file))?.text;
      return text === undefined
        ? []
        : parseOnce(place, `archive:${file}`, text, () => lessonsOf(readProgress(file, text)));
    });
    return { file, lessons: lessons ?? [] };
  });
  return Promise.all(archives);
}
