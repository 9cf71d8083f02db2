// `baton brief`, which `entry.ts` can serve without loading the other commands.
import { sessionsOfThisShell } from '../adapters/registry';
import { readBrief } from '../brief/brief';
import { loadLanguage } from './language';
import { formatOutput } from './output';
import { projectAt } from './project';

export async function briefText(folder: string, options: { json?: true }): Promise<string> {
  loadLanguage();
  const brief = await readBrief(await projectAt(folder), { sessions: sessionsOfThisShell() }, 'whole');
  return formatOutput(options, { brief, bytes: Buffer.byteLength(brief) }, [brief.trimEnd()]);
}
