// Reads prompts, replies and tool calls from the records of a Claude Code transcript.
import { arrayAt, at, isRecord, stringAt } from '../../base/json';
import type { Branches, TurnNode, TurnTracker } from '../common/transcript/branches';
import {
  CONTROL_COMMAND,
  modelError,
  passage,
  textEvent,
  toolCall,
  type SessionEvent,
  type TranscriptPassage,
} from '../events';

const EDIT_TOOLS = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'];
const SHELL_TOOLS = ['Bash', 'PowerShell'];
/** Text that Claude Code itself sends in the user's name. */
export const NOT_TYPED =
  /^(?:<(?:command-|local-command-|bash-|task-notification|system-reminder|ide_|user-prompt-submit-hook)|\[Request interrupted)/;
/** The result of a tool call that was denied or interrupted. */
const REFUSED =
  /^(?:<tool_use_error>|The user doesn't want|Permission (?:to|for) |Claude requested permissions|This (?:Bash )?command (?:requires|contains)|PreToolUse|(?:Exit code \d+\n)?\[Request interrupted)/;

/** Each record names its parent. Only turns are tracked, since results of parallel calls branch off the chain. */
export function turnTracker(branches: Branches): TurnTracker {
  const turns = new Map<string, TurnNode>();
  let isLinked = false;
  return (record) => {
    const [id, parent] = [stringAt(record, 'uuid'), stringAt(record, 'parentUuid')];
    if (id === undefined || at(record, 'isSidechain') === true) return branches.head;
    if (turns.has(id)) return undefined;
    const isPrompt = promptOf(record) !== undefined;
    // A prompt with no parent follows a rewind to the start. A compaction has no parent either, but is not a prompt.
    const isFirst = isPrompt && isLinked && at(record, 'parentUuid') === null;
    isLinked ||= parent !== undefined;
    const before = isFirst ? branches.root : (turns.get(parent ?? '') ?? branches.head);
    const turn = isPrompt ? branches.begin(before) : before;
    const type = stringAt(record, 'type');
    if (type === 'assistant' || (type === 'user' && blocksOf(record, 'tool_result').length === 0)) branches.head = turn;
    turns.set(id, turn);
    return turn;
  };
}

export function eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[] {
  if (stringAt(record, 'type') === 'queue-operation') {
    const text = stringAt(record, 'operation') === 'enqueue' ? (stringAt(record, 'content') ?? '') : undefined;
    return NOT_TYPED.test(text ?? '') ? [] : [{ kind: 'queue', text }];
  }
  for (const call of blocksOf(record, 'tool_use')) calls.set(stringAt(call, 'id') ?? '', call);
  const events = blocksOf(record, 'tool_result').flatMap((result) => {
    const id = stringAt(result, 'tool_use_id') ?? '';
    const call = calls.get(id);
    calls.delete(id);
    return eventsOfCall(call, result, at(record, 'toolUseResult'));
  });
  if (at(record, 'isSidechain') === true) return events.filter(({ kind }) => kind === 'edit');
  if (stringAt(record, 'type') !== 'assistant') {
    return [...events, ...textEvent('prompt', promptOf(record)), ...givenIn(record)];
  }
  const text = textsOf(record).at(-1);
  if (!isError(record)) return textEvent('reply', text);
  // Claude Code also generates a placeholder reply to close an interrupted turn.
  return text === 'No response requested.' ? [] : [modelError(`${stringAt(record, 'error') ?? ''} ${text ?? ''}`)];
}

function givenIn(record: unknown): SessionEvent[] {
  if (stringAt(record, 'type') !== 'user') return [];
  const text = textsOf(record).join('\n');
  const shell = /^<bash-input>([^]*)<\/bash-input>$/.exec(text)?.[1];
  if (shell !== undefined) return [{ kind: 'given', what: 'shell', text: shell }];
  return at(record, 'isMeta') === true && text && !NOT_TYPED.test(text)
    ? [{ kind: 'given', what: 'command-text', text }]
    : [];
}

function eventsOfCall(call: unknown, result: unknown, detail: unknown): SessionEvent[] {
  const [name = '', input] = [stringAt(call, 'name'), at(call, 'input')];
  const failed = at(result, 'is_error') === true;
  const output = failed || SHELL_TOOLS.includes(name) ? textsOf({ message: result }).join('\n') : '';
  // A user who denies a call may say what to do instead.
  if (failed && REFUSED.test(output)) {
    return textEvent('prompt', /the user said:\s*([^]+?)(?:\n\nNote: |$)/.exec(output)?.[1]);
  }
  if (SHELL_TOOLS.includes(name)) {
    const text = stringAt(input, 'command') ?? '';
    return [{ kind: 'command', text, failed, output: output.replace(/^Exit code \d+\n/, '') }];
  }
  if (failed) return [];

  const file = stringAt(input, 'file_path') ?? stringAt(input, 'notebook_path');
  if (EDIT_TOOLS.includes(name) && file !== undefined) return [{ kind: 'edit', file }];
  if (name === 'TaskCreate' || name === 'TaskUpdate') {
    const id = stringAt(input, 'taskId') ?? stringAt(detail, 'task', 'id');
    return [{ kind: 'task', id, text: stringAt(input, 'subject'), status: stringAt(input, 'status') }];
  }
  if (name === 'TodoWrite') {
    const tasks = arrayAt(input, 'todos').map((todo) => ({
      text: stringAt(todo, 'content') ?? '',
      status: stringAt(todo, 'status') ?? '',
    }));
    return [{ kind: 'tasks', tasks }];
  }
  const plan = name === 'ExitPlanMode' ? stringAt(detail, 'plan') : undefined;
  if (plan) return [{ kind: 'given', what: 'plan', text: plan }];
  const answers = name === 'AskUserQuestion' ? at(detail, 'answers') : undefined;
  return Object.entries(isRecord(answers) ? answers : {}).flatMap(([question, answer]) =>
    textEvent('prompt', `${String(answer)} (asked: ${question})`),
  );
}

export function passagesOf(record: unknown): TranscriptPassage[] {
  if (at(record, 'isSidechain') === true || isError(record)) return [];
  if (at(record, 'isCompactSummary') === true) return passage('summary', textsOf(record).join('\n'));
  // A tool result has the same shape as a message: text, or blocks.
  const results = blocksOf(record, 'tool_result').map((message) => textsOf({ message }).join('\n'));
  return [
    ...results.flatMap((text) => passage('result', text)),
    ...passage('user', promptOf(record)),
    ...(stringAt(record, 'type') === 'assistant' ? passage('agent', textsOf(record).join('\n')) : []),
    ...blocksOf(record, 'tool_use').flatMap((call) => toolCall(stringAt(call, 'name'), at(call, 'input'))),
  ];
}

export function promptOf(record: unknown): string | undefined {
  // A message typed in mid-turn is stored as an attachment, not as a user record.
  const queued = stringAt(record, 'attachment', 'type') === 'queued_command' ? at(record, 'attachment') : undefined;
  const isTyped = queued
    ? (stringAt(queued, 'commandMode') ?? 'prompt') === 'prompt' && at(queued, 'isMeta') !== true
    : stringAt(record, 'type') === 'user';
  if (!isTyped || ['isMeta', 'isCompactSummary', 'isSidechain'].some((flag) => at(record, flag) === true)) {
    return undefined;
  }
  const texts = textsOf(queued ? { message: { content: at(queued, 'prompt') } } : record);
  return texts.flatMap((text) => (NOT_TYPED.test(text) ? (slashCommandIn(text) ?? []) : text)).join('\n') || undefined;
}

/** A slash command that gives the model a task, as typed. Records of built-in commands start with `<command-name>`. */
function slashCommandIn(text: string): string | undefined {
  if (!text.startsWith('<command-')) return undefined;
  const name = /<command-name>\/?([^<]+)<\/command-name>/.exec(text)?.[1];
  const given = /<command-args>([^]*)<\/command-args>/.exec(text)?.[1]?.trim() ?? '';
  const typed = `/${name} ${given}`.trim();
  const isTask = text.startsWith('<command-message>') || (given !== '' && !CONTROL_COMMAND.test(typed));
  return name !== undefined && isTask ? typed : undefined;
}

export function isError(record: unknown): boolean {
  return stringAt(record, 'message', 'model') === '<synthetic>' || at(record, 'isApiErrorMessage') === true;
}

export function blocksOf(record: unknown, type: string): unknown[] {
  return arrayAt(record, 'message', 'content').filter((block) => stringAt(block, 'type') === type);
}

export function textsOf(record: unknown): string[] {
  const texts = [
    stringAt(record, 'message', 'content'),
    ...blocksOf(record, 'text').map((block) => stringAt(block, 'text')),
  ];
  return texts.map((text) => text?.trim() ?? '').filter(Boolean);
}
