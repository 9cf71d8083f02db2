// Codex's rollouts: `sessions/YYYY/MM/DD/rollout-….jsonl` in its home, for all projects together.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { DAY_MS } from '../base/duration';
import { ifExists } from '../base/errors';
import { at, numberAt, stringAt } from '../base/json';
import { msg } from '../base/message';
import { localDay } from '../base/text';
import type { Agent, Identity, SearchScope, Segment, WindowSize } from './agent';
import { eventsOf, kindOf, passagesOf, promptOf, turnTracker } from './codex-conversation';
import { recordCompaction, recordReply, type Reading } from './reading';
import { findInHead, findLast, visitRecords, withFile } from './transcript-files';

/** `/status` subtracts this from both the tokens and the window, as the cost of an empty session. */
const BASELINE = 12_000;

export const codex: Agent = {
  id: 'codex',
  name: 'Codex',
  command: 'codex',
  home: { variable: 'CODEX_HOME', folder: '.codex' },
  sessionVariable: 'CODEX_THREAD_ID',
  shellVariables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  compactCommand: '/compact',
  compactTakesInstruction: false,
  listTranscripts,
  identify,
  listSubagents: () => Promise.resolve([]),
  listBases,
  meter,
  turnTracker,
  eventsOf,
  promptOf,
  passageReader: () => passagesOf,
  isPlanning,
  compactionMark: '"compacted"',
  windows,
  percent,
};

function windows({ reported }: Reading): Promise<WindowSize[]> {
  const detail = msg`reported by Codex; like /status, the percentage leaves out the first 12k`;
  return Promise.resolve(reported ? [{ size: reported.size, source: 'reported', detail }] : []);
}

function percent(tokens: number, window: number): number {
  const used = window > BASELINE ? Math.max(0, tokens - BASELINE) / (window - BASELINE) : 1;
  return 100 - Math.round(100 * Math.max(0, 1 - used));
}

async function listTranscripts(home: string, _root: string, scope: SearchScope): Promise<string[]> {
  const sessions = path.join(home, 'sessions');
  const days = [-1, 0, 1].map((offset) =>
    path.join(sessions, ...localDay(new Date(Date.now() + offset * DAY_MS)).split('-')),
  );
  return (await Promise.all((scope === 'all' ? [sessions] : days).map(rolloutsBelow))).flat();
}

async function rolloutsBelow(folder: string): Promise<string[]> {
  const entries = (await ifExists(readdir(folder, { withFileTypes: true }))) ?? [];
  const below = await Promise.all(
    entries.filter((entry) => entry.isDirectory()).map((entry) => rolloutsBelow(path.join(folder, entry.name))),
  );
  return [
    ...entries.filter((entry) => entry.name.endsWith('.jsonl')).map((entry) => path.join(folder, entry.name)),
    ...below.flat(),
  ];
}

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  // A subagent's file repeats its parent's header, so only the first record counts.
  const first = await findInHead(file, Infinity, (record) => record);
  const [id, cwd] = [stringAt(first, 'payload', 'id'), stringAt(first, 'payload', 'cwd')];
  if (stringAt(first, 'type') !== 'session_meta' || id === undefined || cwd === undefined) return undefined;
  return stringAt(first, 'payload', 'thread_source') === 'subagent' ||
    at(first, 'payload', 'source', 'subagent') !== undefined
    ? 'subagent'
    : { id, cwd };
}

/** After a fork or a revert, the new rollout contains only a pointer to the earlier history. */
async function listBases(transcript: string): Promise<Segment[]> {
  const bases: Segment[] = [];
  let rollouts: string[] | undefined;
  for (let file: string | undefined = transcript; file !== undefined;) {
    const base: unknown = at(await ifExists(findInHead(file, Infinity, (record) => record)), 'payload', 'history_base');
    const id = stringAt(base, 'thread_id');
    if (id === undefined) break;
    rollouts ??= await rolloutsBeside(transcript);
    const known = [transcript, ...bases.map((segment) => segment.file)];
    file = rollouts.find((name) => name.endsWith(`${id}.jsonl`) && !known.includes(name));
    if (file !== undefined) bases.unshift({ file, end: await endOfBase(file, base) });
  }
  return bases;
}

async function rolloutsBeside(transcript: string): Promise<string[]> {
  const [, home] = /^(.*)[\\/](?:archived_)?sessions[\\/]/.exec(transcript) ?? [];
  const folders = home ? ['sessions', 'archived_sessions'].map((name) => path.join(home, name)) : [];
  return (await Promise.all(folders.map(rolloutsBelow))).flat();
}

/** The pointer gives the end in bytes, in records, or in both. */
async function endOfBase(file: string, base: unknown): Promise<number> {
  const [bytes, records] = [numberAt(base, 'end_byte_offset'), numberAt(base, 'end_ordinal_exclusive')];
  if (bytes !== undefined || records === undefined) return bytes ?? Infinity;
  const isLast = (record: unknown): boolean => (numberAt(record, 'ordinal') ?? 0) >= records - 1;
  return withFile(file, (handle) => visitRecords(handle, 0, Infinity, isLast));
}

async function isPlanning(file: string): Promise<boolean> {
  const context = await findLast(file, '"turn_context"', (record) =>
    kindOf(record) === 'turn_context' ? record : undefined,
  );
  return stringAt(context, 'payload', 'collaboration_mode', 'mode') === 'plan';
}

function meter(reading: Reading, record: unknown): void {
  const payload = at(record, 'payload');
  const kind = kindOf(record);
  const size = numberAt(payload, 'info', 'model_context_window') ?? numberAt(payload, 'model_context_window');
  if (size) reading.reported = { size, tokens: 0, model: null };
  if (kind === 'turn_context' || kind === 'token_usage_record') {
    reading.model = stringAt(payload, 'model') ?? reading.model;
  }
  if (kind === 'task_started' || kind === 'token_usage_record') reading.busy = true;
  if (kind === 'task_complete' || kind === 'turn_aborted') reading.busy = false;
  if (kind === 'compacted') recordCompaction(reading, stringAt(record, 'timestamp') ?? 'compacted', null);

  // Either kind of record can be the newer one. `total_token_usage` is a lifetime sum, not the context size.
  if (kind !== 'token_count' && kind !== 'token_usage_record') return;
  const usage = kind === 'token_count' ? at(payload, 'info', 'last_token_usage') : at(payload, 'usage');
  const tokens = numberAt(usage, 'total_tokens');
  if (!tokens) return;
  if (numberAt(usage, 'input_tokens') === 0) Object.assign(reading, { tokens, estimated: true });
  else recordReply(reading, tokens);
}
