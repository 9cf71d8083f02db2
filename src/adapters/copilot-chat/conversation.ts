// Reads prompts, replies and tool calls from a chat, in which a response is a list of the parts that the user sees.
import path from 'node:path';
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { passage, textEvent, toolCall, type SessionEvent, type TranscriptPassage } from '../events';
import { emptyReading } from '../reading';
import type { Conversation, Step, StepHead, TranscriptReader } from '../sessions';
import { readChat } from './chat-file';
import { ChatFollower } from './follower';
import { endTimeOf, isCancelled, isRunning, isUndone, promptOf, requestsOf, summariesOf } from './request';
import { meterRequest } from './usage';

const TASK_STATUS: Partial<Record<string, string>> = { 'not-started': 'pending', 'in-progress': 'in_progress' };

interface Content {
  events: SessionEvent[];
  passages: TranscriptPassage[];
}

export const chatTranscript: TranscriptReader = {
  hasConversation: true,
  follow: (file) => new ChatFollower(file),
  read,
  async findFirst(file, _bytes, pick) {
    const requests = requestsOf((await readChat(file)).chat);
    return requests.map((request) => pick(headOf(request))).find((found) => found !== undefined);
  },
};

async function read<T>(file: string, pick: (step: Step) => readonly T[]): Promise<Conversation<T>> {
  const { chat, limits } = await readChat(file);
  const conversation: Conversation<T> = { shown: [], withdrawn: [], unreadStart: undefined };
  const reading = emptyReading();
  const visit = (request: unknown, head: Partial<StepHead>, { events, passages }: Content): void => {
    const values = pick({
      time: head.time,
      prompt: head.prompt,
      // The file can be a minute behind, so its length at a handoff does not show which steps came before that.
      offset: undefined,
      events,
      reading,
      openCalls: 0,
      passages: () => passages,
      source: () => JSON.stringify(passages),
    });
    conversation[isUndone(request) ? 'withdrawn' : 'shown'].push(...values);
  };

  for (const request of requestsOf(chat)) {
    const { prompt, time: start } = headOf(request);
    let time = start;
    reading.busy = !isUndone(request);
    visit(request, { time, prompt }, { events: textEvent('prompt', prompt), passages: passage('user', prompt) });
    for (const part of withTextJoined(arrayAt(request, 'response'))) {
      // Only a command has a time of its own.
      time = numberAt(part, 'toolSpecificData', 'terminalCommandState', 'timestamp') ?? time;
      visit(request, { time }, contentOf(part));
    }
    if (!isUndone(request)) meterRequest(reading, request, limits);
    visit(request, { time: isRunning(request) ? time : endTimeOf(request) }, outcomeOf(request));
  }
  for (const request of arrayAt(chat, 'pendingRequests').map((pending) => at(pending, 'request'))) {
    const { time, prompt: text } = headOf(request);
    if (text !== undefined) visit(request, { time }, { events: [{ kind: 'queue', text }], passages: [] });
  }
  return conversation;
}

function headOf(request: unknown): StepHead {
  return { time: numberAt(request, 'timestamp'), prompt: promptOf(request) };
}

/** A link to a file or a symbol is a part of its own, in the middle of a sentence. */
function withTextJoined(parts: readonly unknown[]): unknown[] {
  const joined: unknown[] = [];
  for (const part of parts) {
    const [text, last] = [textIn(part), joined.at(-1)];
    if (text !== undefined && typeof last === 'string') joined[joined.length - 1] = last + text;
    else joined.push(text ?? part);
  }
  return joined;
}

function textIn(part: unknown): string | undefined {
  if (at(part, 'kind') === undefined) return stringAt(part, 'value');
  const target = at(part, 'inlineReference');
  if (target === undefined) return undefined;
  return stringAt(part, 'name') ?? stringAt(target, 'name') ?? path.basename(fileOf(at(target, 'uri') ?? target) ?? '');
}

function contentOf(part: unknown): Content {
  if (typeof part === 'string') {
    // An edit is shown in a code block, whose fences are left over in the text before and after it.
    const hasStrayFence = part.split(/^`{3,}/m).length % 2 === 0;
    const text = (hasStrayFence || !/[^`\s]/.test(part) ? part.replace(/^\s*`{3,}|`{3,}\s*$/g, '') : part).trim();
    return { events: textEvent('reply', text), passages: passage('agent', text) };
  }
  if (at(part, 'kind') === 'toolInvocationSerialized') return contentOfCall(part);
  const files = editedBy(part).flatMap((uri) => fileOf(uri) ?? []);
  return {
    events: files.map((file) => ({ kind: 'edit', file })),
    passages: files.flatMap((file) => toolCall('edit', { file })),
  };
}

function editedBy(part: unknown): unknown[] {
  const kind = stringAt(part, 'kind') ?? '';
  if (['textEditGroup', 'notebookEditGroup', 'externalEdit'].includes(kind)) return [at(part, 'uri')];
  const moves = kind === 'workspaceEdit' ? arrayAt(part, 'edits') : [];
  return moves.flatMap((edit) => [at(edit, 'oldResource'), at(edit, 'newResource')]);
}

/** A URI's path has a slash before a Windows drive. */
function fileOf(uri: unknown): string | undefined {
  return stringAt(uri, 'path')?.replace(/^\/(?=[a-z]:)/i, '');
}

function contentOfCall(call: unknown): Content {
  const [tool, data] = [stringAt(call, 'toolId'), at(call, 'toolSpecificData')];
  if (at(data, 'kind') === 'terminal') {
    const line = at(data, 'commandLine');
    const command = stringAt(line, 'userEdited') ?? stringAt(line, 'original') ?? stringAt(data, 'command') ?? '';
    const output = stringAt(data, 'terminalCommandOutput', 'text') ?? '';
    // There is none if the command was declined or is still running, or the terminal has no shell integration.
    const exitCode = numberAt(data, 'terminalCommandState', 'exitCode');
    return {
      events: exitCode === undefined ? [] : [{ kind: 'command', text: command, failed: exitCode !== 0, output }],
      passages: [...toolCall(tool, { command }), ...passage('result', output)],
    };
  }
  const isOwnList = at(data, 'kind') === 'todoList' && !at(call, 'subAgentInvocationId');
  const description = stringAt(call, 'invocationMessage', 'value') ?? stringAt(call, 'invocationMessage');
  return {
    events: isOwnList ? [tasksIn(data)] : [],
    passages: toolCall(tool, at(data, 'rawInput') ?? description),
  };
}

export function tasksIn(input: unknown): SessionEvent {
  const tasks = arrayAt(input, 'todoList').map((todo) => {
    const status = stringAt(todo, 'status') ?? '';
    return { text: stringAt(todo, 'title') ?? '', status: TASK_STATUS[status] ?? status };
  });
  return { kind: 'tasks', tasks };
}

function outcomeOf(request: unknown): Content {
  const error = isCancelled(request) ? undefined : at(request, 'result', 'errorDetails');
  const isLimit = at(error, 'isQuotaExceeded') === true || at(error, 'isRateLimited') === true;
  return {
    events: error ? [{ kind: 'error', isLimit }] : [],
    passages: summariesOf(request).flatMap((summary) => passage('summary', stringAt(summary, 'text'))),
  };
}
