// What a session did, in a form that may be shown and written down.
import path from 'node:path';
import { ifExists } from '../base/errors';
import { isInside, relativeName, resolveLinks } from '../base/paths';
import { maskSecrets } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { AGENTS } from './agents';
import { emptyDigest } from './digest';
import { visitRecords, withFile } from './records';
import type { Session } from './session';

/** Many windows' worth of work. */
const READ_BYTES = 64 * 1024 * 1024;

export interface Activity {
  request: string | null;
  lastWords: string | null;
  /** Files inside the project that the agent's edit tools changed. Edits made through its shell do not show. */
  edited: string[];
  openTasks: string[];
}

export async function readActivity(session: Session, root: string): Promise<Activity> {
  const agent = AGENTS[session.agent];
  const digest = emptyDigest();
  for (const file of [session.transcript, ...(await agent.listSubagents(session.transcript))]) {
    await ifExists(
      withFile(file, async (handle) => {
        const { size } = await handle.stat();
        await visitRecords(handle, Math.max(0, size - READ_BYTES), size, (record) => agent.digest(digest, record));
      }),
    );
  }
  const files = await Promise.all(
    [...digest.edited].map((file) => resolveLinks(path.resolve(session.cwd, file)).catch(() => file)),
  );
  return {
    request: digest.request && bothEnds(digest.request),
    lastWords: digest.lastWords && bothEnds(digest.lastWords),
    edited: [...new Set(files.filter((file) => isInside(root, file)).map((file) => relativeName(root, file)))],
    openTasks: [...digest.tasks.values()]
      .filter(({ text, status }) => text && ['pending', 'in_progress'].includes(status))
      .map(({ text }) => excerpt(text, 300)),
  };
}

/** Masked before it is cut, since half a secret no longer looks like one. */
export function excerpt(text: string, bytes: number): string {
  return clip(oneLine(maskSecrets(text.slice(0, 20_000))), bytes);
}

/** A long message often ends with what matters: the question, or what is still broken. */
function bothEnds(text: string): string {
  const whole = oneLine(maskSecrets(text));
  if (Buffer.byteLength(whole) <= 800) return whole;
  const end = Buffer.from(whole)
    .subarray(-450)
    .toString()
    .replace(/^\ufffd+/, '');
  return `${clip(whole, 340)} ${end}`;
}
