// What a session did, and when it was busy.
import { agentById } from '../adapters/registry';
import type { Step } from '../adapters/sessions';
import { ifExists } from '../base/errors';
import { READ_BYTES, readDigest, type Digest } from './digest';
import type { Session } from './session';

const CALL_LENGTH = 2000;

export interface Activity {
  digest: Digest;
  /** Project files that the agent's edit tools changed. Edits made through its shell are not included. */
  edited: string[];
  /** When the session started. Undefined if the transcript contains no conversation. */
  began: number | undefined;
  turns: TurnSpan[];
  /** The start of each tool call, not masked. */
  calls: string[];
}

export async function readActivity(session: Session, root: string): Promise<Activity> {
  const { transcript } = agentById(session.agent).sessions;
  const [timeline, calls] = [new TurnTimeline(), [] as string[]];
  const visit = (step: Step, isSubagent: boolean): void => {
    const made = step.passages().filter(({ kind }) => kind === 'call');
    calls.push(...made.map(({ text }) => text.slice(0, CALL_LENGTH)));
    if (!isSubagent) timeline.add(step, made.length > 0);
  };
  const digest = await readDigest(session, root, { visit });
  return {
    digest,
    edited: [...new Set([...digest.edits.map(({ file }) => file), ...digest.withdrawnEdits])],
    began: transcript.hasConversation
      ? await ifExists(transcript.findFirst(session.transcript, READ_BYTES, ({ time }) => time))
      : undefined,
    turns: timeline.close(Date.parse(session.lastActive)),
    calls,
  };
}

/** A turn with a longer gap was interrupted, and the later records belong to a resumed session. */
const LONGEST_STEP_MS = 2 * 3_600_000;

/** From a prompt to the agent's last reply to it, in milliseconds. */
export interface TurnSpan {
  from: number;
  to: number;
  /** Without a tool call, a turn has changed nothing. */
  hasCalls: boolean;
}

class TurnTimeline {
  readonly turns: TurnSpan[] = [];
  private isBusy = false;

  add({ time, reading }: Step, isCall: boolean): void {
    const wasBusy = this.isBusy;
    this.isBusy = reading.busy;
    const last = this.turns.at(-1);
    if (time === undefined) return;
    if (wasBusy && last && time - last.to < LONGEST_STEP_MS) {
      last.to = Math.max(last.to, time);
      last.hasCalls ||= isCall;
    } else if (this.isBusy) this.turns.push({ from: time, to: time, hasCalls: isCall });
  }

  /** A turn that has not ended lasts until the file was last written. */
  close(lastActive: number): TurnSpan[] {
    const last = this.turns.at(-1);
    if (last && this.isBusy && lastActive - last.to < LONGEST_STEP_MS) last.to = Math.max(last.to, lastActive);
    return this.turns;
  }
}
