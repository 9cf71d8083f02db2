// Which side of a merge has the later handoff.
import { firstWritten } from '../../git/history';
import { readProgress } from '../progress/read';
import { blocksIn, notesTree } from './blocks';
import { mapVersions, type Side, type Versions } from './versions';

/** `name` is the file's path from `top`. A handoff's title gives only its minute or its day, so git decides a tie. */
export async function newerSide(top: string | undefined, name: string, texts: Versions<string>): Promise<Side> {
  const { ours, theirs } = mapVersions(texts, (text) => {
    const blocks = blocksIn(notesTree(readProgress(name, text), text).root);
    const dates = blocks.flatMap(({ role, date = '' }) => (role === 'record' ? date : []));
    const lines = blocks.flatMap(({ role, lines: [line = ''] }) => (role === 'status' ? line.trim() : []));
    return { date: dates.sort().at(-1) ?? '', line: lines.find((line) => !texts.base.includes(line)) };
  });
  if (ours.date !== theirs.date) return ours.date > theirs.date ? 'ours' : 'theirs';
  if (top === undefined || ours.line === undefined || theirs.line === undefined || !ours.date) return 'theirs';
  const written = (line: string): Promise<number> => firstWritten(top, name, line, ours.date.slice(0, 10));
  return (await written(ours.line)) > (await written(theirs.line)) ? 'ours' : 'theirs';
}
