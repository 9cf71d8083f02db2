// Lessons and rules do not age, so the brief takes them from the notes' archives too.
import { collectProblem } from '../base/errors';
import { readTextFile, type Place } from '../base/text-file';
import { archiveName } from './candidates';
import { descendants, type Node } from './outline/node';
import { parseOnce, type CachePlace } from './parse-cache';
import { readProgress } from './progress/read';
import { notesInUse, type StateFiles } from './state-files';

export interface ArchivedLessons {
  file: string;
  /** The latest first. */
  lessons: { raw: string; line: number }[];
}

export async function readArchivedLessons(place: Place & CachePlace, state: StateFiles): Promise<ArchivedLessons[]> {
  const archives = notesInUse(state).map(async (notes) => {
    const file = archiveName(notes.file);
    // An archive that cannot be read must not cost the brief.
    const lessons = await collectProblem([], async () => {
      const text = (await readTextFile(place, file))?.text;
      return text === undefined ? [] : parseOnce(place, `archive:${file}`, text, () => lessonsIn(file, text));
    });
    return { file, lessons: lessons ?? [] };
  });
  return Promise.all(archives);
}

function lessonsIn(file: string, text: string): ArchivedLessons['lessons'] {
  const { lessons, rules, log } = readProgress(file, text);
  const rankOf = ({ entry }: (typeof lessons)[number]): number => (entry && log.places.get(entry)?.rank) ?? 0;
  return [...lessons, ...rules]
    .sort((a, b) => rankOf(b) - rankOf(a))
    .map(({ node, raw, line, kind, group }) => ({
      raw: [
        kind === 'rule' && group && group.node !== node && group.node.raw,
        node.table ? cellsOf(node.table) : raw,
        ...descendants(node).map((detail) => detail.raw),
      ]
        .filter(Boolean)
        .join(' — '),
      line,
    }));
}

function cellsOf({ header, cells }: NonNullable<Node['table']>): string {
  return cells.map((cell, index) => (header[index] ? `${header[index]}: ${cell}` : cell)).join(', ');
}
