// `baton recall`, which `entry.ts` can serve without loading the other commands.
import { recall } from '../handoff/recall/recall';
import { recallLines } from '../handoff/recall/report';
import { projectAt } from './locate';
import { textOf } from './output';

export interface RecallOptions {
  words: string[];
  limit?: string;
  json?: true;
}

export async function recallText(folder: string | undefined, options: RecallOptions): Promise<string> {
  const project = await projectAt(folder);
  const recalled = await recall(project, options.words.join(' '), options.limit);
  return textOf(options, { ...recalled, hits: recalled.hits.map(({ old, ...hit }) => hit) }, recallLines(recalled));
}
