// Claude Code's own terminal, for a user who has already signed in and trusted the folder.
import type { TestProject } from '../../support/project';
import { writeFiles } from '../../support/scratch';
import { Terminal } from './terminal';

export function trustInClaude(project: TestProject) {
  const state = {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: ['dummy-key'], rejected: [] },
    projects: { [project.dir]: { hasTrustDialogAccepted: true } },
  };
  writeFiles(project.env.CLAUDE_CONFIG_DIR ?? '', { '.claude.json': JSON.stringify(state) });
}

export async function openClaude(project: TestProject) {
  trustInClaude(project);
  // The default mode needs a check on the server, which a scripted model lacks.
  const terminal = new Terminal(project, 'claude --permission-mode acceptEdits --allowedTools Bash');
  await terminal.shows(/accept edits on/);
  return terminal;
}
