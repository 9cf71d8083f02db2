// What a session did. Its words are masked, and may be shown.
import path from 'node:path';
import { ifExists } from '../base/errors';
import { isInside, relativeName, resolveLinks } from '../base/paths';
import { maskSecrets } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { AGENTS } from './agents';
import { emptyDigest } from './digest';
import { findInHead, visitRecords, withFile } from './records';
import type { Session } from './session';
import { timeOf, Timeline, type Turn } from './timeline';

/** Many windows' worth of work. */
const READ_BYTES = 64 * 1024 * 1024;
const CALL_LENGTH = 2000;

export interface Activity {
  request: string | null;
  lastWords: string | null;
  /** Files inside the project that the agent's edit tools changed. Edits made through its shell do not show. */
  edited: string[];
  openTasks: string[];
  /** Undefined where the transcript holds no conversation, and so does not tell. */
  began: number | undefined;
  turns: Turn[];
  /** The start of each tool call, not masked. */
  calls: string[];
}

export async function readActivity(session: Session, root: string): Promise<Activity> {
  const agent = AGENTS[session.agent];
  const digest = emptyDigest();
  const [timeline, narrate, calls] = [new Timeline(agent), agent.narrator?.(), [] as string[]];
  for (const file of [session.transcript, ...(await agent.listSubagents(session.transcript))]) {
    await ifExists(
      withFile(file, async (handle) => {
        const { size } = await handle.stat();
        await visitRecords(handle, Math.max(0, size - READ_BYTES), size, (record) => {
          agent.digest(digest, record);
          const made = (narrate?.(record) ?? []).filter(({ kind }) => kind === 'call');
          calls.push(...made.map(({ text }) => text.slice(0, CALL_LENGTH)));
          if (file === session.transcript) timeline.add(record, made.length > 0);
        });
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
    began: narrate && (await ifExists(findInHead(session.transcript, READ_BYTES, timeOf))),
    turns: timeline.close(Date.parse(session.lastActive)),
    calls,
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
