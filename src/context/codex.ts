// Codex's rollouts: `sessions/YYYY/MM/DD/rollout-….jsonl` in its home, for all projects together.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { DAY_MS } from '../base/duration';
import { ifExists } from '../base/errors';
import { arrayAt, at, isRecord, numberAt, stringAt, tryParse } from '../base/json';
import { localDay } from '../base/text';
import { withMeter, type Agent, type Identity, type Meter, type Reach } from './agent';
import { recordRequest, type Digest } from './digest';
import { passage, toolCall, type Passage } from './passage';
import { recordCompaction, recordReply, type Reading } from './reading';
import { findInHead, findLast, withFile } from './records';

/** `/status` takes this much off both the tokens and the window, as the cost of an empty session. */
const BASELINE = 12_000;

export const codexMeter: Meter = { meter, percent, compactionMark: '"compacted"' };

export const codex: Agent = /* @__PURE__ */ withMeter(codexMeter, {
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
  digest,
  promptOf,
  narrator: () => narrate,
  isPlanning,
  windows: ({ reported }) =>
    Promise.resolve(
      reported
        ? [
            {
              size: reported.size,
              source: 'reported',
              detail: 'reported by Codex; like /status, the percentage leaves out the first 12k',
            },
          ]
        : [],
    ),
});

function percent(tokens: number, window: number): number {
  const used = window > BASELINE ? Math.max(0, tokens - BASELINE) / (window - BASELINE) : 1;
  return 100 - Math.round(100 * Math.max(0, 1 - used));
}

async function listTranscripts(home: string, _root: string, reach: Reach): Promise<string[]> {
  const sessions = path.join(home, 'sessions');
  const days = [-1, 0, 1].map((offset) =>
    path.join(sessions, ...localDay(new Date(Date.now() + offset * DAY_MS)).split('-')),
  );
  return (await Promise.all((reach === 'all' ? [sessions] : days).map(rolloutsBelow))).flat();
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

function isPlanning(file: string): Promise<boolean> {
  return withFile(file, async (handle) => {
    const context = await findLast(handle, (await handle.stat()).size, '"turn_context"', (record) =>
      kindOf(record) === 'turn_context' ? record : undefined,
    );
    return stringAt(context, 'payload', 'collaboration_mode', 'mode') === 'plan';
  });
}

/** An event's own type, or else the record's. */
function kindOf(record: unknown): string | undefined {
  return stringAt(record, 'type') === 'event_msg' ? stringAt(record, 'payload', 'type') : stringAt(record, 'type');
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

  // Either record can be the fresher one. `total_token_usage` is a lifetime sum, not the context.
  const usage =
    kind === 'token_count'
      ? at(payload, 'info', 'last_token_usage')
      : kind === 'token_usage_record'
        ? at(payload, 'usage')
        : undefined;
  const tokens = numberAt(usage, 'total_tokens');
  if (!tokens) return;
  if (numberAt(usage, 'input_tokens') === 0) Object.assign(reading, { tokens, estimated: true });
  else recordReply(reading, tokens);
}

function digest(result: Digest, record: unknown): void {
  const payload = at(record, 'payload');
  const item = at(payload, 'item');
  recordRequest(result, promptOf(record));
  if (stringAt(item, 'type') === 'AgentMessage') result.lastWords = textOf(item) ?? result.lastWords;
  if (kindOf(record) === 'agent_message') result.lastWords = stringAt(payload, 'message') ?? result.lastWords;

  const applied =
    stringAt(item, 'status') === 'completed'
      ? at(item, 'changes')
      : at(payload, 'success') === true
        ? at(payload, 'changes')
        : undefined;
  for (const [file, change] of Object.entries(isRecord(applied) ? applied : {})) {
    result.edited.add(file).add(stringAt(change, 'move_path') ?? file);
  }

  const plan = planOf(payload);
  if (plan.length > 0) {
    result.tasks = new Map(
      plan.map((step, index) => [
        String(index),
        { text: stringAt(step, 'step') ?? '', status: stringAt(step, 'status') ?? '' },
      ]),
    );
  }
}

function planOf(payload: unknown): unknown[] {
  if (stringAt(payload, 'name') === 'update_plan') {
    return arrayAt(tryParse(stringAt(payload, 'arguments') ?? ''), 'plan');
  }
  // The default model calls its tools from JavaScript.
  const script = stringAt(payload, 'name') === 'exec' ? (stringAt(payload, 'input') ?? '') : '';
  const call = script.includes('tools.update_plan(') ? script.slice(script.lastIndexOf('tools.update_plan(')) : '';
  const steps = call.matchAll(
    /step["']?\s*:\s*(["'`])((?:\\.|(?!\1)[^\\]){1,500})\1\s*,\s*["']?status["']?\s*:\s*["'`](\w+)/g,
  );
  return Array.from(steps, ([, , step = '', status]) => ({ step: step.replace(/\\(["'`\\])/g, '$1'), status }));
}

/** The user's words are taken from events, since the items sent in their name include Codex's own instructions. */
function narrate(record: unknown): Passage[] {
  if (stringAt(record, 'type') !== 'response_item') return passage('user', promptOf(record));
  const item = at(record, 'payload');
  const type = stringAt(item, 'type') ?? '';
  if (type.endsWith('_call')) {
    const input = stringAt(item, 'input') ?? stringAt(item, 'arguments') ?? '';
    return toolCall(stringAt(item, 'name') ?? type, tryParse(input) ?? unescaped(input));
  }
  if (type.endsWith('_call_output')) {
    return passage('result', unescaped(stringAt(item, 'output') ?? textOf({ content: at(item, 'output') }) ?? ''));
  }
  if (type !== 'message' || stringAt(item, 'role') !== 'assistant') return [];
  return passage(at(record, 'metadata', 'compaction_output') === true ? 'summary' : 'agent', textOf(item));
}

/** Commands, patches and their output sit in string literals, whose escapes would hide a secret from masking. */
function unescaped(script: string): string {
  return script.replace(/\\([n"'\\])/g, (_, char: string) => (char === 'n' ? '\n' : char));
}

function promptOf(record: unknown): string | undefined {
  if (kindOf(record) === 'user_message') return stringAt(record, 'payload', 'message');
  const item = at(record, 'payload', 'item');
  // The editor extension puts the open files before what was typed.
  return stringAt(item, 'type') === 'UserMessage'
    ? textOf(item)?.replace(/^# Context from my IDE[\s\S]*?## My request for Codex:\s*/, '')
    : undefined;
}

function textOf(item: unknown): string | undefined {
  return (
    arrayAt(item, 'content')
      .map((part) => stringAt(part, 'text') ?? '')
      .join('\n')
      .trim() || undefined
  );
}
