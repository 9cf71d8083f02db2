// Copilot CLI's sessions on disk: a folder `session-state/<session id>` in its home, for all projects together.
import path from 'node:path';
import type { AgentHome } from '../agent';

export const HOME: AgentHome = { variable: 'COPILOT_HOME', folder: '.copilot', setting: 'copilotHome' };

export function storeIn(home: string): string {
  return path.join(home, 'session-state');
}

export function sessionFolder(home: string, id: string): string {
  return path.join(storeIn(home), path.basename(id));
}

/** The folder exists from the session's start, but this file only from its first prompt. */
export function transcriptIn(folder: string): string {
  return path.join(folder, 'events.jsonl');
}
