// Reads prompts, replies and tool calls from the plugin's records.
import { arrayAt, at, stringAt } from '../../base/json';
import type { Branches, TurnNode, TurnTracker } from '../common/transcript/branches';
import { modelError, passage, textEvent, toolCall, type SessionEvent, type TranscriptPassage } from '../events';
import type { RecordType } from './records';
import { typeOf } from './usage';

const EDIT_TOOLS = ['edit', 'write', 'multiedit'];
const PASSAGES: Partial<Record<RecordType, TranscriptPassage['kind']>> = {
  prompt: 'user',
  reply: 'agent',
  summary: 'summary',
  result: 'result',
};

export function promptOf(record: unknown): string | undefined {
  return typeOf(record) === 'prompt' ? stringAt(record, 'text') : undefined;
}

/** `/undo` hides the turns from a message on, and `/redo` shows them again until the next prompt. Ids sort by time. */
export function turnTracker(branches: Branches): TurnTracker {
  const messages = new Map<TurnNode, string>();
  let latest = branches.head;
  return (record) => {
    const [type, message] = [typeOf(record), stringAt(record, 'message')];
    if (type === 'prompt') messages.set((latest = branches.begin()), message ?? '');
    if (type !== 'revert') return branches.head;
    branches.head = latest;
    while (message && branches.head.parent && (messages.get(branches.head) ?? '') >= message) {
      branches.head = branches.head.parent;
    }
    return branches.head;
  };
}

export function eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[] {
  const [type, id = '', text] = [typeOf(record), stringAt(record, 'id'), stringAt(record, 'text')];
  if (type === 'prompt' || type === 'reply') return textEvent(type, text);
  if (type === 'error') return [at(record, 'isLimit') ? { kind: 'error', isLimit: true } : modelError(text ?? '')];
  if (type === 'todos') {
    const tasks = arrayAt(record, 'tasks').map((task) => ({
      text: stringAt(task, 'text') ?? '',
      status: stringAt(task, 'status') ?? '',
    }));
    return [{ kind: 'tasks', tasks }];
  }
  if (type === 'call') calls.set(id, record);
  if (type !== 'result') return [];
  const call = calls.get(id);
  calls.delete(id);
  // A tool that was denied or interrupted is an error, but a command that fails is not.
  return at(record, 'isError') ? [] : eventsOfResult(call, record);
}

function eventsOfResult(call: unknown, result: unknown): SessionEvent[] {
  const [tool = '', command] = [stringAt(call, 'tool'), stringAt(call, 'input', 'command')];
  const exit = at(result, 'exit');
  if (tool === 'bash' && command && exit !== undefined) {
    return [{ kind: 'command', text: command, failed: exit !== 0, output: stringAt(result, 'output') ?? '' }];
  }
  const files = EDIT_TOOLS.includes(tool) ? [at(call, 'input', 'filePath')] : arrayAt(result, 'patched');
  return files.filter((file) => typeof file === 'string').map((file) => ({ kind: 'edit', file }));
}

export function passagesOf(record: unknown): TranscriptPassage[] {
  const type = typeOf(record);
  if (type === 'call') return toolCall(stringAt(record, 'tool'), at(record, 'input'));
  const kind = type && Object.hasOwn(PASSAGES, type) ? PASSAGES[type] : undefined;
  return kind ? passage(kind, stringAt(record, 'text') ?? stringAt(record, 'output')) : [];
}
