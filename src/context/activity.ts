// What a session did, and when.
import { ifExists } from '../base/errors';
import { AGENTS } from './agents';
import { READ_BYTES, readDigest, type Digest } from './digest';
import { findInHead } from './records';
import type { Session } from './session';
import { timeOf, Timeline, type Turn } from './timeline';

const CALL_LENGTH = 2000;

export interface Activity {
  digest: Digest;
  /** Files inside the project that the agent's edit tools changed. Edits made through its shell do not show. */
  edited: string[];
  /** Undefined where the transcript holds no conversation, and so does not tell. */
  began: number | undefined;
  turns: Turn[];
  /** The start of each tool call, not masked. */
  calls: string[];
}

export async function readActivity(session: Session, root: string): Promise<Activity> {
  const agent = AGENTS[session.agent];
  const [timeline, narrate, calls] = [new Timeline(agent), agent.narrator?.(), [] as string[]];
  const visit = (record: unknown, isSubagent: boolean): void => {
    const made = (narrate?.(record) ?? []).filter(({ kind }) => kind === 'call');
    calls.push(...made.map(({ text }) => text.slice(0, CALL_LENGTH)));
    if (!isSubagent) timeline.add(record, made.length > 0);
  };
  const digest = await readDigest(session, root, { visit });
  return {
    digest,
    edited: [...new Set([...digest.edits.map(({ file }) => file), ...digest.withdrawnEdits])],
    began: narrate && (await ifExists(findInHead(session.transcript, READ_BYTES, timeOf))),
    turns: timeline.close(Date.parse(session.lastActive)),
    calls,
  };
}
