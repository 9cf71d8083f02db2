// Reads prompts, replies and tool calls from the records of a Gemini CLI chat. A message is written again whenever it
// changes, and `$set`, `$patch` and `$rewindTo` lines amend what came before.
import { arrayAt, at, stringAt } from '../../base/json';
import type { Branches, TurnNode, TurnTracker } from '../common/transcript/branches';
import { modelError, passage, textEvent, toolCall, type PassageReader, type SessionEvent } from '../events';

/** A compression has no record type. It writes the summary, then this reply, then the messages that it keeps. */
export const AFTER_SUMMARY = 'Got it. Thanks for the additional context!';
const EDIT_TOOLS = ['write_file', 'replace'];
/** What Gemini CLI puts around a command's output. */
const SHELL_LABELS =
  /^(?:Output: |(?:Command|Directory|Signal|Background PIDs|Process Group PGID): .*|Error: \(none\)|<\/?untrusted_context.*>\n?)/gm;
const HOOK_CONTEXT = /<hook_context>[^]*?<\/hook_context>/g;
/** Text that Gemini CLI itself sends in the user's name. */
const NOT_TYPED =
  /^(?:<session_context>|System: |Here is (?:the user's editor context|a summary of)|I ran the following shell command:\n|Background execution update:|- \*\*Workspace Directories:)/;
/** The model may write its reasoning first. */
const SUMMARY = /<state_snapshot>[^]*<\/state_snapshot>/;
const CANCELLED = /^(?:Request cancelled|User cancelled the request)\.$/;
/** What the user typed in mid-turn. */
const STEERING = /^User steering update:\n<user_input>\n([^]*)\n<\/user_input>/;

/** `$rewindTo` removes the message that it names, and all later ones. */
export function turnTracker(branches: Branches): TurnTracker {
  // The turn before each message, by message id, and the turn before each prompt, by prompt text.
  const [before, beforePrompt] = [new Map<string, TurnNode>(), new Map<string | undefined, TurnNode>()];
  let isReplaying = false;
  return (record) => {
    const [id, target, prompt] = [stringAt(record, 'id'), stringAt(record, '$rewindTo'), promptOf(record)];
    if (target !== undefined) branches.head = before.get(target) ?? branches.root;
    // A compression rewrites the messages that it keeps under new ids, until the next record that has no id.
    isReplaying = isCompression(record) || (isReplaying && id !== undefined);
    if (id === undefined || before.has(id)) return branches.head;
    before.set(id, (isReplaying ? beforePrompt.get(prompt) : undefined) ?? branches.head);
    if (isReplaying) return undefined;
    if (prompt !== undefined) beforePrompt.set(prompt, branches.head);
    return branches.begin();
  };
}

export function eventsOf(record: unknown): SessionEvent[] {
  if (stringAt(record, 'type') === 'error') return [modelError(textsOf(record).join(' '))];
  if (isCancellation(record)) return [{ kind: 'interrupt' }];
  const calls = arrayAt(record, 'toolCalls').flatMap(eventsOfCall);
  return [...textEvent('prompt', promptOf(record)), ...textEvent('reply', replyOf(record)), ...calls];
}

function eventsOfCall(call: unknown): SessionEvent[] {
  const [name = '', status] = [stringAt(call, 'name'), stringAt(call, 'status')];
  if (name === 'run_shell_command' && (status === 'success' || status === 'error')) {
    const [result] = resultsOf({ content: at(call, 'result') });
    const output = outputOf(result) ?? stringAt(call, 'resultDisplay') ?? '';
    // The call's status is `success` even if the command's exit code is not 0.
    const failed = status === 'error' || /^Exit Code: [1-9]/m.test(output);
    const text = stringAt(call, 'args', 'command') ?? '';
    return [{ kind: 'command', text, failed, output: output.replace(SHELL_LABELS, '') }];
  }
  if (status !== 'success') return [];
  const file = stringAt(call, 'args', 'file_path');
  if (EDIT_TOOLS.includes(name) && file !== undefined) return [{ kind: 'edit', file }];
  const tasks = arrayAt(call, 'args', 'todos').map((todo) => ({
    text: stringAt(todo, 'description') ?? '',
    status: stringAt(todo, 'status') ?? '',
  }));
  return name === 'write_todos' ? [{ kind: 'tasks', tasks }] : [];
}

export function createPassageReader(): PassageReader {
  const seen = new Set<string | undefined>();
  const isNew = (item: unknown): boolean => seen.size < seen.add(stringAt(item, 'id')).size;
  return (record) => {
    const reply = replyOf(record);
    const [first = ''] = stringAt(record, 'type') === 'user' ? textsOf(record) : [];
    return [
      ...passage('summary', SUMMARY.test(first) ? first : undefined),
      ...passage('user', promptOf(record)),
      ...passage('agent', reply !== undefined && isNew(record) ? reply : undefined),
      ...arrayAt(record, 'toolCalls')
        .filter(isNew)
        .flatMap((call) => toolCall(stringAt(call, 'name'), at(call, 'args'))),
      ...resultsOf(record).flatMap((result) => passage('result', outputOf(result))),
    ];
  };
}

export function promptOf(record: unknown): string | undefined {
  if (stringAt(record, 'type') !== 'user') return undefined;
  // A hook's reason for another turn is recorded as a prompt, with the turn's first prompt as its `displayContent`.
  if (isSentBack(record)) return undefined;
  // If `@file` has inlined a file into `content`, the typed text is in `displayContent`.
  const typed = textsOf(record, at(record, 'displayContent') === undefined ? 'content' : 'displayContent')
    .map((text) => (STEERING.exec(text)?.[1] ?? text).replace(HOOK_CONTEXT, '').trim())
    .filter((text) => text && !NOT_TYPED.test(text) && !SUMMARY.test(text));
  return typed.join('\n') || undefined;
}

export function isCancellation(record: unknown): boolean {
  return stringAt(record, 'type') === 'info' && CANCELLED.test(stringAt(record, 'content') ?? '');
}

export function isSentBack(record: unknown): boolean {
  return textsOf(record)[0]?.startsWith('Baton:') ?? false;
}

/** Replies that Gemini CLI generates or repeats itself have no model. */
function replyOf(record: unknown): string | undefined {
  const isReply = stringAt(record, 'type') === 'gemini' && stringAt(record, 'model') !== undefined;
  return (isReply && textsOf(record).join('\n')) || undefined;
}

export function isCompression(record: unknown): boolean {
  return stringAt(record, 'type') === 'gemini' && !at(record, 'model') && textsOf(record)[0] === AFTER_SUMMARY;
}

export function resultsOf(record: unknown): unknown[] {
  return arrayAt(record, 'content').flatMap((part) => at(part, 'functionResponse', 'response') ?? []);
}

function outputOf(result: unknown): string | undefined {
  return (stringAt(result, 'output') ?? stringAt(result, 'error'))?.replace(HOOK_CONTEXT, '');
}

function textsOf(record: unknown, key = 'content'): string[] {
  const parts = arrayAt(record, key).filter((part) => !at(part, 'thought'));
  return [stringAt(record, key), ...parts.map((part) => stringAt(part, 'text'))]
    .map((text) => text?.trim() ?? '')
    .filter(Boolean);
}
