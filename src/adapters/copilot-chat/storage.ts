// The layout of the folder in which the editor stores a workspace's data, `workspaceStorage/<id>`.
import { existsSync } from 'node:fs';
import path from 'node:path';

export const EXTENSION = 'GitHub.copilot-chat';
const CHATS = 'chatSessions';

/** A second window on a workspace gives its extensions `<id>-1`, but keeps its chats in `<id>`. */
export function sharedStorage(storage: string): string {
  return storage.replace(/(?<=\w)-\d$/, '');
}

/** The window writes these, so they are on the machine that shows it. */
export function chatsFolder(storage: string): string {
  return path.join(sharedStorage(storage), CHATS);
}

/** Copilot writes these for hooks to read, on the machine where it runs. They have no token counts. */
export function hookTranscriptsFolder(storage: string): string {
  return path.join(storage, EXTENSION, 'transcripts');
}

/** Undefined for a file in neither of those folders. */
export function storageOf(file: string): string | undefined {
  const folder = path.dirname(file);
  if (path.basename(folder) === CHATS) return path.dirname(folder);
  const storage = path.dirname(path.dirname(folder));
  return hookTranscriptsFolder(storage).toLowerCase() === folder.toLowerCase() ? storage : undefined;
}

/** The editor's file of the same chat, if it has been saved on this machine. */
export function chatFileOf(hookTranscript: string): string | undefined {
  const storage = storageOf(hookTranscript);
  if (storage === undefined) return undefined;
  const stem = path.join(chatsFolder(storage), path.parse(hookTranscript).name);
  return [`${stem}.jsonl`, `${stem}.json`].find((file) => existsSync(file));
}

/** Only a desktop editor writes it. It names the workspace's folder. */
export function workspaceFile(storage: string): string {
  return path.join(sharedStorage(storage), 'workspace.json');
}
