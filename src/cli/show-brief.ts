// `baton brief`, which `entry.ts` can serve without loading the other commands.
import { sessionsOfThisShell } from '../context/agents';
import { readBrief } from '../handoff/brief/brief';
import { projectAt } from './locate';
import { textOf } from './output';

export async function briefText(folder: string | undefined, options: { json?: true }): Promise<string> {
  const brief = await readBrief(await projectAt(folder), { sessions: sessionsOfThisShell() }, 'whole');
  return textOf(options, { brief, bytes: Buffer.byteLength(brief) }, [brief.trimEnd()]);
}
