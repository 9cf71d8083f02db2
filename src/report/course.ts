// The course of one session, from its whole transcript.
import { ifExists } from '../base/errors';
import { stringAt } from '../base/json';
import { AGENTS } from '../context/agents';
import { emptyReading } from '../context/reading';
import { visitRecords, withFile } from '../context/records';
import type { Session } from '../context/session';
import { Rebuild, type Cost } from './rebuild';

export interface Point {
  time: string;
  tokens: number;
  /** Of the session's present window. Null if that is unknown. */
  percent: number | null;
}

export interface Course {
  /** The context after each reply. */
  context: Point[];
  compactions: string[];
  /** A brief was in its context before its first edit of code. Null where its start cannot be measured. */
  briefed: boolean | null;
  /** Null if no edit of code shows. */
  rebuild: Cost | null;
}

export async function readCourse(session: Session, isCode: (file: string) => boolean): Promise<Course> {
  const { window, transcript } = session;
  const agent = AGENTS[session.agent];
  const rebuild = new Rebuild(agent, isCode, await firstEditBySubagent(session, isCode));
  const [context, compactions]: [Point[], string[]] = [[], []];
  const reading = emptyReading();
  let [held, spent] = [0, 0];
  await visitAll(transcript, (record, time) => {
    rebuild.reach(time, spent || null);
    const before = reading.compaction;
    agent.meter(reading, record);
    const when = time === undefined ? undefined : new Date(time).toISOString();
    if (reading.compaction !== before) {
      if (when && held > 0) compactions.push(when);
      held = 0;
    }
    const { tokens, estimated } = reading;
    if (tokens !== null && !estimated && tokens !== held) {
      spent += Math.max(0, tokens - held);
      held = tokens;
      if (when) context.push({ time: when, tokens, percent: window && agent.percent(tokens, window) });
    }
    rebuild.add(record, time, spent || null);
  });
  rebuild.reach(Date.now(), spent || null);
  return { context, compactions, briefed: agent.narrator ? rebuild.briefed : null, rebuild: rebuild.end?.cost ?? null };
}

async function firstEditBySubagent(session: Session, isCode: (file: string) => boolean): Promise<number> {
  const agent = AGENTS[session.agent];
  let first = Infinity;
  for (const file of await agent.listSubagents(session.transcript)) {
    const rebuild = new Rebuild(agent, isCode);
    await visitAll(file, (record, time) => {
      rebuild.add(record, time, null);
      return rebuild.end !== undefined;
    });
    first = Math.min(first, rebuild.end?.time ?? Infinity);
  }
  return first;
}

async function visitAll(file: string, visit: (record: unknown, time: number | undefined) => unknown): Promise<void> {
  const dated = (record: unknown): unknown =>
    visit(record, Date.parse(stringAt(record, 'timestamp') ?? '') || undefined);
  await ifExists(withFile(file, async (handle) => visitRecords(handle, 0, (await handle.stat()).size, dated)));
}
