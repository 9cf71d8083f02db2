// Reads the editor's file of a chat. A `.json` file is the whole chat. A `.jsonl` file is a log, whose first line is
// the whole chat and whose other lines change it. From time to time the editor replaces the log with a single line.
import { checksum } from '../../base/checksum';
import { arrayAt, at, numberAt, stringAt } from '../../base/json';
import { jsonOf, textAt } from '../common/files';
import { visitRecords } from '../common/transcript/json-lines';

const OPERATION = { initial: 0, set: 1, push: 2, delete: 3 };
const SAMPLE_BYTES = 512;

/** A chat, as far as its file has been read. */
export interface ChatState {
  chat: unknown;
  /** The limits of each model that has been selected. The chat itself has only the current one's. */
  limits: Partial<Record<string, { input: number; output: number }>>;
  offset: number;
  /** A checksum of the bytes just before `offset`. If they differ, the log has been replaced. */
  signature: number;
}

export function unreadChat(): ChatState {
  return { chat: undefined, limits: {}, offset: 0, signature: 0 };
}

/** Applies what is new in the file to `state`. A file that is half written leaves the chat as it was. */
export async function readChat(file: string, state = unreadChat()): Promise<ChatState> {
  if (file.endsWith('.json')) {
    apply(state, { kind: OPERATION.initial, v: jsonOf(file) ?? state.chat });
    return state;
  }
  const from = signatureAt(file, state.offset) === state.signature ? state.offset : 0;
  state.offset = await visitRecords(file, (operation) => apply(state, operation), { from });
  state.signature = signatureAt(file, state.offset);
  return state;
}

function apply(state: ChatState, operation: unknown): void {
  if (at(operation, 'kind') === OPERATION.initial) state.chat = at(operation, 'v');
  else change(state.chat, operation);
  const model = at(state.chat, 'inputState', 'selectedModel');
  const id = stringAt(model, 'identifier');
  const [input, output = 0] = ['maxInputTokens', 'maxOutputTokens'].map((key) => numberAt(model, 'metadata', key));
  if (id !== undefined && input) state.limits[id] = { input, output };
}

function change(chat: unknown, operation: unknown): void {
  const keys = arrayAt(operation, 'k').map(String);
  const key = keys.pop();
  const parent = keys.reduce(childOf, chat);
  if (key === undefined || typeof parent !== 'object' || parent === null) return;
  const kind = at(operation, 'kind');
  if (kind === OPERATION.set) Reflect.set(parent, key, at(operation, 'v'));
  if (kind === OPERATION.delete) Reflect.deleteProperty(parent, key);
  if (kind === OPERATION.push) {
    const kept = arrayAt(childOf(parent, key)).slice(0, numberAt(operation, 'i'));
    Reflect.set(parent, key, [...kept, ...arrayAt(operation, 'v')]);
  }
}

/** Own properties only, so that no path leads to a prototype. */
function childOf(parent: unknown, key: string): unknown {
  return Object.getOwnPropertyDescriptor(parent ?? {}, key)?.value;
}

/** The last request that an operation writes, or the one property of it that the operation sets. */
export function requestIn(operation: unknown): unknown {
  const [list, index, key, deeper] = arrayAt(operation, 'k');
  if (list === undefined) return arrayAt(operation, 'v', 'requests').at(-1);
  if (list !== 'requests' || deeper !== undefined) return undefined;
  if (index === undefined) return arrayAt(operation, 'v').at(-1);
  return typeof key === 'string' ? { [key]: at(operation, 'v') } : at(operation, 'v');
}

function signatureAt(file: string, offset: number): number {
  return checksum(sampleOf(file, offset));
}

/** The few bytes that end at an offset. By default, the start of the file. */
export function sampleOf(file: string, end = SAMPLE_BYTES): string {
  const length = Math.min(end, SAMPLE_BYTES);
  return textAt(file, end - length, length);
}
