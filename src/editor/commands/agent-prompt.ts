// Passing a prompt to the user's agent. Baton never types into a terminal.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { AgentId } from '../../adapters/agent';
import { agentById } from '../../adapters/registry';
import { launcherWord } from '../../agent/baton-command';
import { posixWord } from '../../base/shell';
import type { Project } from '../../git/project';
import { notify } from '../notify';
import type { Services } from '../services';

/** Uses the full path, because an agent that is already running may not have `baton` on its PATH. */
export async function batonCommand({ cli }: Services, { root }: Project, agent?: AgentId): Promise<string> {
  return `${launcherWord(await cli, agent === undefined ? undefined : agentById(agent))} -C ${posixWord(root)}`;
}

export async function copyForAgent({ documents }: Services, prompt: string, message: string): Promise<void> {
  await vscode.env.clipboard.writeText(prompt);
  notify('info', message, { [t('Show Prompt')]: () => documents.show('Prompt.md', prompt) });
}
