// `baton recall`, which `entry.ts` can serve without loading the other commands.
import { recall, recallLines } from '../recall/recall';
import { loadLanguage } from './language';
import { formatOutput } from './output';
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
  return formatOutput(
    options,
    { ...recalled, hits: recalled.hits.map(({ old, ...hit }) => hit) },
    recallLines(recalled),
  );
}
