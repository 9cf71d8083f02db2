// Lessons and rules do not age, so the brief takes them from the notes' archives too.
import { collectProblem } from '../base/errors';
import { readStateText, type Place } from '../base/text-file';
import { archiveName } from './candidates';
import { parseOnce, type CachePlace } from './parse-cache';
import { lessonsOf, type Lesson } from './progress/lessons';
import { readProgress } from './progress/read';
import { notesInUse, type StateFiles } from './state-files';

export interface ArchivedLessons {
  file: string;
  /** The latest first. */
  lessons: Lesson[];
}

export async function readArchivedLessons(place: Place & CachePlace, state: StateFiles): Promise<ArchivedLessons[]> {
  const archives = notesInUse(state).map(async (notes) => {
    const file = archiveName(notes.file);
    // An archive that cannot be read must not cost the brief.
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
