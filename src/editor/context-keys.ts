// The keys that the manifest's `when` clauses use, each with `baton.` in front.
import * as vscode from 'vscode';
import type { FolderFact, MeterFact } from './sidebar/palette-facts';

interface ContextKeys extends Record<FolderFact | MeterFact, boolean> {
  state: 'loading' | 'empty' | 'ready';
  filtered: boolean;
  reviewing: boolean;
  reviewCommits: boolean;
}

const sent = new Map<string, unknown>();

/** Sends only what has changed, since each key is a message to the window. */
export function setContext(keys: Partial<ContextKeys>): void {
  for (const [key, value] of Object.entries(keys)) {
    if (sent.get(key) !== value) void vscode.commands.executeCommand('setContext', `baton.${key}`, value);
    sent.set(key, value);
  }
}
