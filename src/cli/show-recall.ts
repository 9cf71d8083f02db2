// `baton recall`, which `entry.ts` can serve without loading the other commands.
import { recall } from '../handoff/recall/recall';
import { recallLines } from '../handoff/recall/report';
import { loadLanguage } from './language';
import { textOf } from './output';
import { projectAt } from './project';

export interface RecallOptions {
  words: string[];
  limit?: string;
  json?: true;
}

export async function recallText(folder: string, options: RecallOptions): Promise<string> {
  loadLanguage();
  const project = await projectAt(folder);
  const recalled = await recall(project, options.words.join(' '), options.limit);
  return textOf(options, { ...recalled, hits: recalled.hits.map(({ old, ...hit }) => hit) }, recallLines(recalled));
}
