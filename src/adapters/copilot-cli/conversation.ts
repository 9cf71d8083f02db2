// Reads prompts, replies and tool calls from the records of a Copilot CLI transcript.
import { arrayAt, at, isRecord, numberAt, stringAt } from '../../base/json';
import type { Branches, TurnTracker } from '../common/transcript/branches';
import { modelError, passage, textEvent, toolCall, type SessionEvent, type TranscriptPassage } from '../events';
import { isFromSubagent, kindOf } from './records';
import { todoEvents } from './todos';

type Calls = Map<string, unknown>;

/** What Copilot CLI appends to a tool's result for a hook. */
const HOOK_CONTEXT = /\n\nTool "[^"]+" succeeded\. Additional guidance from postToolUse hooks:[^]*/;
/** The last line of a command's output. A command that is still running has only the id. */
const SHELL_STATUS = /<[^<>\n]*shellId: ([^\s>]+)(?: completed with exit code (-?\d+))?[^<>]*>\s*$/;

/** For each reading of a transcript, the commands by shell id. They can outlive their calls, so `calls` lacks them. */
const backgroundCommands = new WeakMap<Calls, Map<string, string>>();

/** The reason for which a hook blocked a stop is repeated as a prompt, with nothing to show that nobody typed it. */
export function turnTracker(branches: Branches): TurnTracker {
  let reason: string | undefined;
  return (record) => {
    if (kindOf(record) === 'hook.end') reason = stringAt(record, 'data', 'output', 'reason')?.trim() ?? reason;
    return reason !== undefined && promptOf(record) === reason ? undefined : branches.head;
  };
}

export function eventsOf(record: unknown, calls: Calls): SessionEvent[] {
  const [type, data] = [stringAt(record, 'type'), at(record, 'data')];
  const id = stringAt(data, 'toolCallId') ?? '';
  if (isFromSubagent(record)) return editsOf(data);
  if (type === 'tool.execution_start') calls.set(id, data);
  if (type === 'tool.execution_complete') {
    const call = calls.get(id);
    calls.delete(id);
    return [...editsOf(data), ...(at(data, 'success') === true ? eventsOfCall(call, data, calls) : [])];
  }
  if (type === 'session.error') {
    return [modelError(['errorType', 'errorCode', 'message'].map((key) => stringAt(data, key)).join(' '))];
  }
  return [...textEvent('prompt', promptOf(record) ?? answerOf(record)), ...textEvent('reply', replyOf(record))];
}

function editsOf(result: unknown): SessionEvent[] {
  const files = arrayAt(result, 'fileEdits').flatMap((edit) => stringAt(edit, 'path') ?? []);
  return files.map((file) => ({ kind: 'edit', file }));
}

function eventsOfCall(call: unknown, result: unknown, calls: Calls): SessionEvent[] {
  const [name = '', input] = [stringAt(call, 'toolName'), at(call, 'arguments')];
  if (name === 'sql') return todoEvents(stringAt(input, 'query') ?? '');
  if (!/^(?:read_)?(?:bash|powershell)$/.test(name)) return [];

  const printed = outputOf(result);
  const [status = '', shell = '', stated] = SHELL_STATUS.exec(printed) ?? [];
  const running = backgroundCommands.get(calls) ?? new Map<string, string>();
  const text = stringAt(input, 'command') ?? running.get(shell);
  if (text === undefined) return [];
  // When Copilot CLI itself reads the result of a background command, only the text has the exit code.
  const code = numberAt(result, 'shellExecution', 'exitCode') ?? stated;
  if (code === undefined) {
    backgroundCommands.set(calls, running.set(shell, text));
    return [];
  }
  running.delete(shell);
  return [{ kind: 'command', text, failed: Number(code) !== 0, output: printed.replace(status, '') }];
}

export function passagesOf(record: unknown): TranscriptPassage[] {
  const data = at(record, 'data');
  switch (kindOf(record) ?? '') {
    case 'tool.execution_start':
      return toolCall(stringAt(data, 'toolName'), at(data, 'arguments'));
    case 'tool.execution_complete':
      return passage('result', outputOf(data));
    case 'session.compaction_complete':
      return passage('summary', stringAt(data, 'summaryContent'));
    default:
      return [...passage('user', promptOf(record)), ...passage('agent', replyOf(record))];
  }
}

export function promptOf(record: unknown): string | undefined {
  const message = kindOf(record) === 'user.message' ? at(record, 'data') : undefined;
  // A message from a skill, a schedule or another agent names its source.
  const isTyped = (at(message, 'source') ?? 'user') === 'user' && at(message, 'isAutopilotContinuation') !== true;
  return (isTyped && stringAt(message, 'content')?.trim()) || undefined;
}

/** What the user said when denying a call, answering a question or reviewing a plan. */
function answerOf(record: unknown): string | undefined {
  if (kindOf(record) === 'permission.completed') return stringAt(record, 'data', 'result', 'feedback');
  const response = at(record, 'data', 'actor') === 'human_response' ? at(record, 'data', 'response') : undefined;
  const [question, fields] = [stringAt(response, 'message') ?? stringAt(response, 'question'), at(response, 'content')];
  const answer = isRecord(fields) ? Object.values(fields).join(', ') : stringAt(response, 'answer');
  return answer && question ? `${answer} (asked: ${question})` : stringAt(response, 'feedback');
}

function replyOf(record: unknown): string | undefined {
  return kindOf(record) === 'assistant.message' ? stringAt(record, 'data', 'content')?.trim() : undefined;
}

function outputOf(result: unknown): string {
  const text = stringAt(result, 'result', 'content') ?? stringAt(result, 'error', 'message') ?? '';
  return text.replace(HOOK_CONTEXT, '');
}
