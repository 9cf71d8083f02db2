// The course of one session, from its whole transcript.
import { ifExists } from '../base/errors';
import { stringAt } from '../base/json';
import { AGENTS } from '../context/agents';
import { emptyReading, type Reading } from '../context/reading';
import { visitRecords, withFile } from '../context/records';
import { windowOf, type MeterOptions, type Session } from '../context/session';
import { Rebuild, type Cost } from './rebuild';

export interface Point extends Pick<Session, 'window' | 'windowSource'> {
  time: string;
  tokens: number;
  /** Of the window that the session had then. Null if that is unknown. */
  percent: number | null;
}

/** Replies that had one window: no compaction and no change of model lies between them. */
interface Stretch {
  replies: Pick<Point, 'time' | 'tokens'>[];
  /** After the last of them. */
  reading: Reading;
}

export interface Course {
  /** The time of its first record. Null if the records have no times. */
  started: string | null;
  /** The context after each reply. */
  context: Point[];
  compactions: string[];
  /** A brief was in its context before its first edit of code. Null where its start cannot be measured. */
  briefed: boolean | null;
  /** Null if no edit of code shows. */
  rebuild: Cost | null;
}

export async function readCourse(
  session: Session,
  isCode: (file: string) => boolean,
  options: MeterOptions,
): Promise<Course> {
  const { transcript } = session;
  const agent = AGENTS[session.agent];
  const rebuild = new Rebuild(agent, isCode, await firstEditBySubagent(session, isCode));
  const [stretches, compactions]: [Stretch[], string[]] = [[], []];
  let started: string | null = null;
  const reading = emptyReading();
  let [held, spent] = [0, 0];
  await visitAll(transcript, (record, time) => {
    rebuild.reach(time, spent || null);
    const before = reading.compaction;
    agent.meter(reading, record);
    const when = time === undefined ? undefined : new Date(time).toISOString();
    started ??= when ?? null;
    if (reading.compaction !== before) {
      if (when && held > 0) compactions.push(when);
      held = 0;
    }
    const { tokens, estimated } = reading;
    if (tokens !== null && !estimated && tokens !== held) {
      spent += Math.max(0, tokens - held);
      held = tokens;
      if (when) addReply(stretches, { time: when, tokens }, reading);
    }
    rebuild.add(record, time, spent || null);
  });
  rebuild.reach(Date.now(), spent || null);
  const context: Point[] = [];
  for (const { replies, reading: then } of stretches) {
    // A window that Claude Code states later holds for all replies of the same model.
    const reported = then.reported ?? (reading.reported?.model ? reading.reported : null);
    const whole = { ...then, reported, turns: replies.map(({ tokens }) => tokens) };
    const name = session.agent === 'reported' ? session.agentName : undefined;
    const { window } = await windowOf(agent, { name, cwd: session.cwd }, whole, options);
    for (const reply of replies) {
      const percent = window ? agent.percent(reply.tokens, window.size) : null;
      context.push({ ...reply, percent, window: window?.size ?? null, windowSource: window?.source ?? null });
    }
  }
  const briefed = agent.narrator ? rebuild.briefed : null;
  return { started, context, compactions, briefed, rebuild: rebuild.end?.cost ?? null };
}

function addReply(stretches: Stretch[], reply: Stretch['replies'][number], reading: Reading): void {
  const last = stretches.at(-1);
  const { model, compaction, reported } = last?.reading ?? reading;
  const isRestated = reported !== null && reported.size !== reading.reported?.size;
  if (last && model === reading.model && compaction === reading.compaction && !isRestated) {
    last.replies.push(reply);
    last.reading = { ...reading };
  } else stretches.push({ replies: [reply], reading: { ...reading } });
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
