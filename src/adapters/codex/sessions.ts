// Codex's sessions. Each is stored in a rollout, which may continue an earlier one.
import { ifExists } from '../../base/errors';
import { at, numberAt, stringAt } from '../../base/json';
import { appendedTranscript, type Segment } from '../common/transcript/appended';
import { findLast, firstRecord, visitRecords } from '../common/transcript/json-lines';
import type { Identity, SessionReader } from '../sessions';
import { configFiles } from './config';
import { eventsOf, kindOf, passagesOf, promptOf, turnTracker } from './conversation';
import { listRollouts, rolloutsBeside } from './rollouts';
import { isSubagent, subagentsOf } from './subagents';
import { COMPACTION_MARK, createRequestReader, meter } from './usage';
import { percent, windows } from './window';

export const sessions: SessionReader = {
  list: listRollouts,
  identify,
  continuesInNewFile: true,
  staysOpen: true,
  listSubagents: async (file) => subagentsOf([...(await listBases(file)).map((base) => base.file), file]),
  isPlanning,
  transcript: appendedTranscript({
    meter,
    conversation: { promptOf, eventsOf, turnTracker, passageReader: () => passagesOf },
    requestReader: createRequestReader,
    compactionMark: COMPACTION_MARK,
    // A search is faster if it does not start with a quote.
    persistentMarks: [COMPACTION_MARK.slice(1)],
    listBases,
  }),
  windows,
  windowFiles: configFiles,
  percent,
};

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  // A subagent's file repeats its parent's header, so only the first record counts.
  const first = await firstRecord(file);
  const [id, cwd] = [stringAt(first, 'payload', 'id'), stringAt(first, 'payload', 'cwd')];
  if (stringAt(first, 'type') !== 'session_meta' || id === undefined || cwd === undefined) return undefined;
  return isSubagent(first) ? 'subagent' : { id, cwd };
}

/** After a fork or a revert, the new rollout contains only a pointer to the earlier history. */
async function listBases(transcript: string): Promise<Segment[]> {
  const bases: Segment[] = [];
  let rollouts: string[] | undefined;
  for (let file: string | undefined = transcript; file !== undefined;) {
    const base: unknown = at(await ifExists(firstRecord(file)), 'payload', 'history_base');
    const id = stringAt(base, 'thread_id');
    if (id === undefined) break;
    rollouts ??= rolloutsBeside(transcript);
    const known = [transcript, ...bases.map((segment) => segment.file)];
    file = rollouts.find((name) => name.endsWith(`${id}.jsonl`) && !known.includes(name));
    if (file !== undefined) bases.unshift({ file, end: await endOfBase(file, base) });
  }
  return bases;
}

/** The pointer gives the end in bytes, in records, or in both. */
async function endOfBase(file: string, base: unknown): Promise<number> {
  const [bytes, records] = [numberAt(base, 'end_byte_offset'), numberAt(base, 'end_ordinal_exclusive')];
  if (bytes !== undefined || records === undefined) return bytes ?? Infinity;
  const isLast = (record: unknown): boolean => (numberAt(record, 'ordinal') ?? 0) >= records - 1;
  return visitRecords(file, isLast);
}

async function isPlanning(file: string): Promise<boolean> {
  const context = await findLast(file, '"turn_context"', (record) =>
    kindOf(record) === 'turn_context' ? record : undefined,
  );
  return stringAt(context, 'payload', 'collaboration_mode', 'mode') === 'plan';
}
