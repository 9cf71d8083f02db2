// Reads prompts, replies and tool calls from Cline's messages.
import { arrayAt, at, stringAt, tryParse } from '../../base/json';
import { patchedFiles } from '../common/patch';
import { modelError, passage, textEvent, toolCall, type SessionEvent, type TranscriptPassage } from '../events';
import { blocksOf, isReply } from './records';
import { LAST_TOOL } from './usage';

/** Prompts that Cline sends in the user's name, wrapped like those that were typed. */
const NOT_TYPED = /^(?:\[TASK RESUMPTION\]|The user approved switching to act mode\.|System-delivered teammate )/;
const WRAPPERS = /<\/?user_(?:input|command)\b[^<>]*>|<mode_notice>[^<]*<\/mode_notice>/g;

export function promptOf(record: unknown): string | undefined {
  if (stringAt(record, 'role') !== 'user') return undefined;
  const sent = textIn(record);
  // What Cline or a hook adds has metadata. So has a message typed in mid-turn, but that is wrapped like any prompt.
  if (at(record, 'metadata') !== undefined && !sent.startsWith('<user_input')) return undefined;
  const text = sent.replace(WRAPPERS, '').trim();
  return text && !NOT_TYPED.test(text) ? text : undefined;
}

/** Whether a prompt was sent in plan mode. Undefined for any other message. */
export function isPlanPrompt(record: unknown): boolean | undefined {
  const mode = isReply(record) ? undefined : /^<user_input mode="(\w+)"/m.exec(textIn(record))?.[1];
  return mode === undefined ? undefined : mode === 'plan';
}

export function eventsOf(record: unknown, calls: Map<string, unknown>): SessionEvent[] {
  if (isError(record)) return [modelError(textIn(record))];
  for (const call of blocksOf(record, 'tool_use')) calls.set(stringAt(call, 'id') ?? '', at(call, 'input'));
  const results = blocksOf(record, 'tool_result').flatMap((result) => {
    const id = stringAt(result, 'tool_use_id') ?? '';
    const input = calls.get(id);
    calls.delete(id);
    return at(result, 'is_error') ? [] : eventsOfCall(stringAt(result, 'name'), input, outcomesOf(result));
  });
  return [...results, ...textEvent('prompt', promptOf(record)), ...textEvent('reply', replyOf(record))];
}

function eventsOfCall(name: string | undefined, input: unknown, outcomes: unknown[]): SessionEvent[] {
  if (name === LAST_TOOL) return textEvent('reply', stringAt(input, 'summary'));
  if (name === 'run_commands') return commandsOf(arrayAt(input, 'commands'), outcomes);
  if (at(outcomes[0], 'success') !== true) return [];
  const file = name === 'editor' ? stringAt(input, 'path') : undefined;
  const patch = name === 'apply_patch' ? (typeof input === 'string' ? input : stringAt(input, 'input')) : undefined;
  return (file ? [file] : patchedFiles(patch)).map((edited) => ({ kind: 'edit', file: edited }));
}

function commandsOf(given: unknown[], outcomes: unknown[]): SessionEvent[] {
  return outcomes.flatMap((outcome, index) => {
    // An outcome repeats only the start of a long command. But Cline may have joined several commands into one.
    const whole = given.length === outcomes.length ? given[index] : undefined;
    const [text, success] = [typeof whole === 'string' ? whole : stringAt(outcome, 'query'), at(outcome, 'success')];
    return text && success !== undefined ? { kind: 'command', text, failed: !success, output: outputOf(outcome) } : [];
  });
}

export function passagesOf(record: unknown): TranscriptPassage[] {
  return [
    ...passage('summary', stringAt(record, 'summary')),
    ...blocksOf(record, 'tool_result').flatMap((result) =>
      passage('result', outcomesOf(result).map(outputOf).join('\n')),
    ),
    ...passage('user', promptOf(record)),
    ...passage('agent', replyOf(record)),
    ...blocksOf(record, 'tool_use').flatMap((call) => toolCall(stringAt(call, 'name'), at(call, 'input'))),
  ];
}

/** A result is a list with an outcome for each command or file, or one outcome as JSON, or plain text. */
function outcomesOf(result: unknown): unknown[] {
  const text = stringAt(result, 'content');
  return text === undefined ? arrayAt(result, 'content') : [tryParse(text) ?? text].flat();
}

function outputOf(outcome: unknown): string {
  if (typeof outcome === 'string') return outcome;
  return stringAt(outcome, 'result') || stringAt(outcome, 'error') || stringAt(outcome, 'text') || textIn(outcome);
}

function isError(record: unknown): boolean {
  return stringAt(record, 'metadata', 'displayRole') === 'error';
}

function replyOf(record: unknown): string | undefined {
  return isReply(record) && !isError(record) ? textIn(record) : undefined;
}

function textIn(message: unknown): string {
  const texts = blocksOf(message, 'text').map((block) => stringAt(block, 'text'));
  return (stringAt(message, 'content') ?? texts.join('\n')).trim();
}
