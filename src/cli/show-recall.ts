// `baton recall`, which `entry.ts` can serve without loading the other commands.
import { recordNotes } from '../evidence/notes-record';
import { openProject } from '../git/project';
import { recall } from '../handoff/recall/recall';
import { recallLines } from '../handoff/recall/report';
import { findRoot } from '../notes/find-root';
import { textOf } from './output';
import { realFolder } from './real-folder';

export interface RecallOptions {
  words: string[];
  limit?: string;
  json?: true;
}

export async function recallText(folder: string | undefined, options: RecallOptions): Promise<string> {
  const project = await openProject(await findRoot(await realFolder(folder)));
  await recordNotes(project, 'guard');
  const recalled = await recall(project, options.words.join(' '), options.limit);
  return textOf(options, { ...recalled, hits: recalled.hits.map(({ old, ...hit }) => hit) }, recallLines(recalled));
}
