// Claude Code's transcripts: `projects/<folder>/<session id>.jsonl` in its home.
import { readdir, readFile, readlink } from 'node:fs/promises';
import path from 'node:path';
import { hasCode } from '../base/errors';
import { arrayAt, at, numberAt, stringAt, tryParse } from '../base/json';
import type { Agent, Identity, ProcessState } from './agent';
import {
  blocksOf,
  eventsOf,
  isError,
  NOT_TYPED,
  passagesOf,
  promptOf,
  textsOf,
  turnTracker,
} from './claude-conversation';
import { claudeSettingsFiles, claudeWindows } from './claude-window';
import { plainPercent, recordCompaction, recordReply, type Reading } from './reading';
import { findInHead, findLast, folderStem, STEM_LIMIT, transcriptsIn, transcriptsNamedAfter } from './transcript-files';

export const claudeCode: Agent = {
  id: 'claude-code',
  name: 'Claude Code',
  command: 'claude',
  home: { variable: 'CLAUDE_CONFIG_DIR', folder: '.claude' },
  sessionVariable: 'CLAUDE_CODE_SESSION_ID',
  shellVariables: ['CLAUDECODE', 'CLAUDE_CODE_SESSION_ID'],
  compactCommand: '/compact',
  compactTakesInstruction: true,
  listTranscripts: (home, root) => transcriptsNamedAfter(path.join(home, 'projects'), root),
  identify,
  listSubagents: (file) => transcriptsIn(path.join(file.replace(/\.jsonl$/, ''), 'subagents')),
  meter,
  turnTracker,
  eventsOf,
  processOf: claudeProcess,
  promptOf,
  passageReader: () => passagesOf,
  compactionMark: '"compact_boundary"',
  // `raw_max_tokens`, `custom-title` and `ai-title`. A search is faster if it starts with a rare byte, not a quote.
  persistentMarks: ['_max_tokens"', '-title"'],
  windows: claudeWindows,
  windowFiles: claudeSettingsFiles,
  percent: plainPercent,
};

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  // Also stop at another agent's header, to avoid reading its whole file.
  const first = await findInHead(file, Infinity, (record) =>
    (at(record, 'cwd') ?? at(record, 'payload', 'cwd') ?? at(record, 'projectHash')) == null ? undefined : record,
  );
  const cwd = stringAt(first, 'cwd');
  if (cwd === undefined) return undefined;
  if (at(first, 'isSidechain') === true) return 'subagent';
  // A forked session copies its parent's records, so an id in the file name is more reliable than theirs.
  const name = path.basename(file, '.jsonl');
  const id = /^[0-9a-f-]{36}$/.test(name) ? name : (stringAt(first, 'sessionId') ?? name);
  const folder = path.dirname(file);
  const isInOwnFolder = path.basename(folder).slice(0, STEM_LIMIT).toLowerCase() === folderStem(cwd);
  if (isInOwnFolder || path.basename(path.dirname(folder)) !== 'projects') return { id, cwd };
  // Entering a worktree moves the file to that worktree's folder.
  const moved = await findLast(file, '"relocatedCwd"', (record) => stringAt(record, 'relocatedCwd'));
  return { id, cwd: moved ?? cwd };
}

function meter(reading: Reading, record: unknown): void {
  if (at(record, 'isSidechain') === true) return;
  const type = stringAt(record, 'type');
  if (type === 'assistant') meterReply(reading, record);
  else if (type === 'system') meterSystem(reading, record);
  else if (type === 'user') {
    reading.busy =
      promptOf(record) !== undefined ||
      blocksOf(record, 'tool_result').length > 0 ||
      (reading.busy && !NOT_TYPED.test(textsOf(record)[0] ?? ''));
  } else if (stringAt(record, 'attachment', 'type') === 'model') {
    reading.model = stringAt(record, 'attachment', 'identity', 'modelId') ?? reading.model;
  } else if (type === 'custom-title') reading.title = stringAt(record, 'customTitle') ?? reading.title;
  else if (type === 'ai-title') reading.title ??= stringAt(record, 'aiTitle') ?? null;
}

function meterReply(reading: Reading, record: unknown): void {
  const stopReason = stringAt(record, 'message', 'stop_reason');
  reading.busy =
    !isError(record) && (stopReason === undefined || stopReason === 'tool_use' || stopReason === 'pause_turn');
  if (isError(record)) return;
  // With iterations, the top-level usage is their sum. Output tokens enter the context only with the next request.
  const total = at(record, 'message', 'usage');
  const usage = arrayAt(total, 'iterations').findLast((entry) => stringAt(entry, 'type') === 'message') ?? total;
  const tokens = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'].reduce(
    (sum, key) => sum + (numberAt(usage, key) ?? 0),
    0,
  );
  if (tokens > 0) recordReply(reading, tokens);
  // The model name from the API omits the `[1m]` suffix, which determines the window.
  const served = stringAt(record, 'message', 'model');
  reading.model =
    stringAt(record, 'requestedModel') ??
    (served === undefined || reading.model === `${served}[1m]` ? reading.model : served);
}

function meterSystem(reading: Reading, record: unknown): void {
  const subtype = stringAt(record, 'subtype');
  if (subtype === 'turn_duration') reading.busy = false;
  if (subtype === 'compact_boundary') {
    const id = stringAt(record, 'uuid') ?? stringAt(record, 'timestamp') ?? 'compacted';
    recordCompaction(reading, id, numberAt(record, 'compactMetadata', 'postTokens') ?? null);
  }
  const size = numberAt(record, 'contextUsage', 'raw_max_tokens');
  if (!size) return;
  const tokens = numberAt(record, 'contextUsage', 'total_tokens') ?? 0;
  reading.reported = { size, tokens, model: stringAt(record, 'contextUsage', 'model') ?? reading.model };
}

/** Claude Code keeps `sessions/<pid>.json` in its home while it runs. The file remains if the process is killed. */
async function claudeProcess(home: string, id: string): Promise<ProcessState> {
  const folder = path.join(home, 'sessions');
  const names = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith('.json'));
  const files = await Promise.all(
    names.map((name) => readFile(path.join(folder, name), 'utf8').then(tryParse, String)),
  );
  const namespace = await readlink('/proc/self/ns/pid').catch(() => '');
  const states = files.filter((file) => stringAt(file, 'sessionId') === id).map((file) => stateOf(file, namespace));
  return (['running', 'unknown', 'gone'] as const).find((state) => states.includes(state)) ?? 'unknown';
}

function stateOf(file: unknown, namespace: string): ProcessState {
  const pid = numberAt(file, 'pid') ?? 0;
  // A process id means nothing in another PID namespace.
  if (pid <= 0 || stringAt(file, 'pidDomain')?.endsWith(namespace) === false) return 'unknown';
  try {
    process.kill(pid, 0);
    return 'running';
  } catch (error) {
    return hasCode(error, 'ESRCH') ? 'gone' : 'unknown';
  }
}
