// Reads prompts, replies and tool calls from the records of a Codex rollout.
import { arrayAt, at, isRecord, numberAt, stringAt, tryParse } from '../../base/json';
import type { Branches, TurnTracker } from '../common/transcript/branches';
import { modelError, passage, textEvent, toolCall, type SessionEvent, type TranscriptPassage } from '../events';

const SHELL_TOOLS = ['shell', 'shell_command', 'exec_command'];

/** The payload's type for an event record, otherwise the record's type. */
export function kindOf(record: unknown): string | undefined {
  return stringAt(record, 'type') === 'event_msg' ? stringAt(record, 'payload', 'type') : stringAt(record, 'type');
}

export function turnTracker(branches: Branches): TurnTracker {
  let ownStart: number | undefined;
  return (record) => {
    // A subagent's rollout may begin with a copy of its parent's history.
    ownStart ??= numberAt(record, 'payload', 'subagent_history_start_ordinal');
    if ((numberAt(record, 'ordinal') ?? Infinity) < (ownStart ?? 0)) return undefined;
    // Older rollouts keep rolled-back turns, followed by a record with their number.
    const withdrawn = kindOf(record) === 'thread_rolled_back' ? (numberAt(record, 'payload', 'num_turns') ?? 0) : 0;
    for (let count = 0; count < withdrawn && branches.head.parent; count++) branches.head = branches.head.parent;
    return promptOf(record) === undefined ? branches.head : branches.begin();
  };
}

export function eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[] {
  const payload = at(record, 'payload');
  if (stringAt(record, 'type') === 'response_item') return eventsOfCall(payload, calls);
  // Newer rollouts wrap an item in the event. Older ones have a separate event type for each kind of item.
  const item = at(payload, 'item') ?? payload;
  switch (stringAt(item, 'type') ?? '') {
    case 'AgentMessage':
    case 'agent_message':
      return textEvent('reply', textOf(item) ?? stringAt(item, 'message'));
    case 'FileChange':
    case 'patch_apply_end':
      return stringAt(item, 'status') === 'completed' || at(item, 'success') === true ? edits(at(item, 'changes')) : [];
    case 'CommandExecution':
    case 'exec_command_end':
      calls.delete(stringAt(item, 'call_id') ?? stringAt(item, 'id') ?? '');
      return stringAt(item, 'status') === 'declined'
        ? []
        : commandEvent(at(item, 'command'), numberAt(item, 'exit_code'), stringAt(item, 'aggregated_output'));
    case 'turn_aborted':
      return [{ kind: 'interrupt' }];
    case 'error':
      return failure(item);
    case 'task_complete':
      return failure(at(item, 'error'));
    default:
      return textEvent('prompt', promptOf(record));
  }
}

/** The oldest rollouts record commands and patches only in the items sent to the model. */
function eventsOfCall(item: unknown, calls: Map<string, unknown>): SessionEvent[] {
  const id = stringAt(item, 'call_id') ?? '';
  if (!stringAt(item, 'type')?.endsWith('_call_output')) {
    if (SHELL_TOOLS.includes(stringAt(item, 'name') ?? '')) calls.set(id, tryParse(stringAt(item, 'arguments') ?? ''));
    const tasks = planOf(item).map((step) => ({
      text: stringAt(step, 'step') ?? '',
      status: stringAt(step, 'status') ?? '',
    }));
    return tasks.length > 0 ? [{ kind: 'tasks', tasks }] : [];
  }
  const [call, sent = ''] = [calls.get(id), stringAt(item, 'output')];
  calls.delete(id);
  const json = sent.startsWith('{"output"') ? tryParse(sent) : undefined;
  const [, header = '', output = sent] = /^((?:.*\n){0,6}?)Output:\n([^]*)/.exec(sent) ?? [];
  const text = stringAt(json, 'output') ?? output;
  if (text.startsWith('Success. Updated the following files:')) {
    return Array.from(text.matchAll(/^[AMD] (.+)/gm), ([, file = '']) => ({ kind: 'edit', file }));
  }
  const stated = /^(?:Exit code:|Process exited with code) (-?\d+)/m.exec(header)?.[1];
  const code = stated === undefined ? numberAt(json, 'metadata', 'exit_code') : Number(stated);
  return commandEvent(at(call, 'cmd') ?? at(call, 'command'), code, text);
}

function edits(changes: unknown): SessionEvent[] {
  return Object.entries(isRecord(changes) ? changes : {})
    .flatMap(([file, change]) => [file, stringAt(change, 'move_path') ?? []].flat())
    .map((file) => ({ kind: 'edit', file }));
}

/** `command` is a string or an argument list, which is usually a shell, its flag and the command line. */
function commandEvent(command: unknown, code: number | undefined, output = ''): SessionEvent[] {
  const words = [command].flat().filter((word) => typeof word === 'string');
  const text = words.slice(words.findIndex((word) => /^-(?:l?c|Command)$/.test(word)) + 1).join(' ');
  return text && code !== undefined ? [{ kind: 'command', text, failed: code !== 0, output }] : [];
}

function failure(error: unknown): SessionEvent[] {
  return isRecord(error) ? [modelError(JSON.stringify([error.codex_error_info, error.message]))] : [];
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

/** Prompts are read from events, because user-role items also include Codex's own instructions. */
export function passagesOf(record: unknown): TranscriptPassage[] {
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

/** Commands, patches and their output are in string literals, whose escapes would hide a secret from masking. */
function unescaped(script: string): string {
  return script.replace(/\\([n"'\\])/g, (_, char: string) => (char === 'n' ? '\n' : char));
}

export function promptOf(record: unknown): string | undefined {
  const item = at(record, 'payload', 'item');
  const older = kindOf(record) === 'user_message' ? stringAt(record, 'payload', 'message') : undefined;
  const text = stringAt(item, 'type') === 'UserMessage' ? textOf(item) : older;
  // Codex's editor extension puts the list of open files before the prompt.
  return text?.replace(/^# Context from my IDE[\s\S]*?## My request for Codex:\s*/, '');
}

function textOf(item: unknown): string | undefined {
  const texts = arrayAt(item, 'content').map((part) => stringAt(part, 'text') ?? '');
  return texts.join('\n').trim() || undefined;
}
