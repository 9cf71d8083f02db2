// What a session's conversation consists of, in a form that is the same for every agent.
import { isRecord } from '../base/json';

export interface Task {
  text: string;
  status: string;
}

export type SessionEvent =
  | { kind: 'prompt' | 'reply'; text: string }
  /** A message typed in mid-turn was queued. With no text, the queue was emptied. */
  | { kind: 'queue'; text: string | undefined }
  /** What the user gave the model without typing it: a slash command's text, a plan that they approved, or a `!` command. */
  | { kind: 'given'; what: 'command-text' | 'plan' | 'shell'; text: string }
  /** The user cancelled the turn. */
  | { kind: 'interrupt' }
  /** `file` is the path that the agent gave, usually absolute. */
  | { kind: 'edit'; file: string }
  /** A shell command that has ended. */
  | { kind: 'command'; text: string; failed: boolean; output: string }
  | { kind: 'tasks'; tasks: Task[] }
  | { kind: 'task'; id: string | undefined; text: string | undefined; status: string | undefined }
  /** The model gave no reply. */
  | { kind: 'error'; isLimit: boolean };

/** Prompts that Baton supplies start with one of these, and are not treated as the user's requests. */
export const FROM_BATON = /^(?:Baton:|# Brief:)/;
/** Slash commands that operate the agent or Baton, and give no task. */
export const CONTROL_COMMAND =
  /^\/(?:add-dir|agents|autocompact|baton:\S+|clear|color|compact|compress|config|context|copy|cost|effort|exit|export|fast|handoff|help|hooks|login|mcp|model|new|permissions|plugin|quit|rename|resume|rewind|status|theme|usage)(?:\s|$)/;

export function textEvent(kind: 'prompt' | 'reply', text: string | undefined): SessionEvent[] {
  return text ? [{ kind, text }] : [];
}

/** `description` is the error's code, where it has one, and its message. */
export function modelError(description: string): SessionEvent {
  const isLimit = /(?:usage|rate)[ _]limit|your \S*\s?limit|limit reached|quota|credit|spend cap/i.test(description);
  return { kind: 'error', isLimit };
}

export interface TranscriptPassage {
  /** A `summary` is a compaction's summary of the earlier conversation. */
  kind: 'user' | 'agent' | 'call' | 'result' | 'summary';
  text: string;
}

/** Returns what a record adds to the main conversation, which excludes thinking and subagents. */
export type PassageReader = (record: unknown) => TranscriptPassage[];

export function passage(kind: TranscriptPassage['kind'], text: string | undefined): TranscriptPassage[] {
  return text?.trim() ? [{ kind, text }] : [];
}

export function toolCall(name: string | undefined, input: unknown): TranscriptPassage[] {
  return passage('call', [name, ...linesOf(input)].join('\n'));
}

/** Avoids JSON, whose escaped quotes and line ends would hide a secret from masking. */
function linesOf(value: unknown, label = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => linesOf(item, label));
  if (isRecord(value)) return Object.entries(value).flatMap(([key, item]) => linesOf(item, `${key}: `));
  return value === undefined ? [] : [label + (typeof value === 'string' ? value : JSON.stringify(value))];
}
