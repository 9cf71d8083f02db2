// Claude Code's transcripts: `projects/<folder>/<session id>.jsonl` in its home.
import path from 'node:path';
import { arrayAt, at, numberAt, stringAt } from '../base/json';
import type { Agent, Identity } from './agent';
import { blocksOf, eventsOf, follower, isError, narrate, NOT_TYPED, promptOf, textsOf } from './claude-conversation';
import { claudeProcess } from './claude-process';
import { claudeSettingsFiles, claudeWindows } from './claude-window';
import { plainPercent, recordCompaction, recordReply, type Reading } from './reading';
import { findInHead, findLast } from './records';
import { folderStem, STEM_LIMIT, transcriptsIn, transcriptsNamedAfter } from './transcript-folders';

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
  follower,
  eventsOf,
  processOf: claudeProcess,
  promptOf,
  narrator: () => narrate,
  compactionMark: '"compact_boundary"',
  // `raw_max_tokens`, `custom-title` and `ai-title`. A search is quickest from a rare byte, which a quote is not.
  lastingMarks: ['_max_tokens"', '-title"'],
  windows: claudeWindows,
  windowFiles: claudeSettingsFiles,
  percent: plainPercent,
};

async function identify(file: string): Promise<Identity | 'subagent' | undefined> {
  // Another agent's header ends the search too.
  const first = await findInHead(file, Infinity, (record) =>
    (at(record, 'cwd') ?? at(record, 'payload', 'cwd') ?? at(record, 'projectHash')) == null ? undefined : record,
  );
  const cwd = stringAt(first, 'cwd');
  if (cwd === undefined) return undefined;
  if (at(first, 'isSidechain') === true) return 'subagent';
  // A forked session copies its parent's records, so a file that is named by an id knows better than they do.
  const name = path.basename(file, '.jsonl');
  const id = /^[0-9a-f-]{36}$/.test(name) ? name : (stringAt(first, 'sessionId') ?? name);
  if (
    path.basename(path.dirname(file)).slice(0, STEM_LIMIT).toLowerCase() === folderStem(cwd) ||
    path.basename(path.dirname(path.dirname(file))) !== 'projects'
  ) {
    return { id, cwd };
  }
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
  // With iterations, the top level is their sum. Output is not in context until the next request.
  const total = at(record, 'message', 'usage');
  const usage = arrayAt(total, 'iterations').findLast((entry) => stringAt(entry, 'type') === 'message') ?? total;
  const tokens = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'].reduce(
    (sum, key) => sum + (numberAt(usage, key) ?? 0),
    0,
  );
  if (tokens > 0) recordReply(reading, tokens);
  // The API's own model name drops the `[1m]` that decides the window.
  const served = stringAt(record, 'message', 'model');
  reading.model =
    stringAt(record, 'requestedModel') ??
    (served === undefined || reading.model === `${served}[1m]` ? reading.model : served);
}

function meterSystem(reading: Reading, record: unknown): void {
  const subtype = stringAt(record, 'subtype');
  if (subtype === 'turn_duration') reading.busy = false;
  if (subtype === 'compact_boundary') {
    recordCompaction(
      reading,
      stringAt(record, 'uuid') ?? stringAt(record, 'timestamp') ?? 'compacted',
      numberAt(record, 'compactMetadata', 'postTokens') ?? null,
    );
  }
  const size = numberAt(record, 'contextUsage', 'raw_max_tokens');
  if (size) {
    reading.reported = {
      size,
      tokens: numberAt(record, 'contextUsage', 'total_tokens') ?? 0,
      model: stringAt(record, 'contextUsage', 'model') ?? reading.model,
    };
  }
}
