// What happened in a session, in a form that is the same for every agent.

export interface Task {
  text: string;
  status: string;
}

export type SessionEvent =
  | { kind: 'prompt' | 'reply'; text: string }
  /** A message that was typed in mid-turn now waits to be sent; with no text, none waits any longer. */
  | { kind: 'queue'; text: string | undefined }
  /** The file is as the agent named it, mostly absolute. */
  | { kind: 'edit'; file: string }
  /** A shell command that has ended. */
  | { kind: 'command'; text: string; failed: boolean; output: string }
  | { kind: 'tasks'; tasks: Task[] }
  | { kind: 'task'; id: string | undefined; text: string | undefined; status: string | undefined }
  /** The model gave no reply. */
  | { kind: 'error'; isLimit: boolean };

/** Prompts that Baton supplies begin with one of these. They are not the user's request. */
export const FROM_BATON = /^(?:Baton:|# Brief:)/;
/** Slash commands that operate the agent or Baton, and give no task. */
export const CONTROL_COMMAND =
  /^\/(?:add-dir|agents|autocompact|baton:\S+|clear|color|compact|compress|config|context|copy|cost|effort|exit|export|fast|handoff|help|hooks|login|mcp|model|new|permissions|plugin|quit|rename|resume|rewind|status|theme|usage)(?:\s|$)/;

export function said(kind: 'prompt' | 'reply', text: string | undefined): SessionEvent[] {
  return text ? [{ kind, text }] : [];
}

/** `description` is the error's code, where it has one, and its message. */
export function modelError(description: string): SessionEvent {
  return {
    kind: 'error',
    isLimit: /(?:usage|rate)[ _]limit|your \S*\s?limit|limit reached|quota|credit|spend cap/i.test(description),
  };
}
