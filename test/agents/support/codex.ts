// Codex's own terminal, in which a user trusts the folder and reviews the hooks.
import assert from 'node:assert/strict';
import { eventually, type TestProject } from '../../support/project';
import { Terminal } from './terminal';

export async function inTerminal(project: TestProject, use: (terminal: Terminal) => Promise<void>) {
  const terminal = new Terminal(project, 'codex');
  try {
    await use(terminal);
  } finally {
    await terminal.close();
  }
}

export function trustAndReview(project: TestProject) {
  return inTerminal(project, async (terminal) => {
    await terminal.shows(/Trust this folder\?/);
    await terminal.press('Enter');
    await terminal.shows(/Hooks need review[^]*2\. Trust all/);
    await terminal.press('2', 'Enter');
    await eventually(() => assert.match(project.shell('cat "$CODEX_HOME/config.toml"'), /trusted_hash/));
  });
}
