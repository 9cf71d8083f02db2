// A conversation in a form that is the same for every agent.
import { isRecord } from '../base/json';

export interface Passage {
  /** A `summary` is what a compaction left of the conversation before it. */
  kind: 'user' | 'agent' | 'call' | 'result' | 'summary';
  text: string;
}

/** Gives what each record adds to the main conversation. Thinking and subagents are no part of that. */
export type Narrator = (record: unknown) => Passage[];

export function passage(kind: Passage['kind'], text: string | undefined): Passage[] {
  return text?.trim() ? [{ kind, text }] : [];
}

export function toolCall(name: string | undefined, input: unknown): Passage[] {
  return passage('call', [name, ...linesOf(input)].join('\n'));
}

/** Not as JSON, whose escaped quotes and line ends would hide a secret from the patterns that mask it. */
function linesOf(value: unknown, label = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => linesOf(item, label));
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => linesOf(item, `${key}: `));
  return value === undefined ? [] : [label + (typeof value === 'string' ? value : JSON.stringify(value))];
}
