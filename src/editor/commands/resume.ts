// Starting a fresh session with the brief.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { hasHooks } from '../../agent/connect/connections';
import { findExecutable } from '../../base/executable';
import { readBrief } from '../../brief/brief';
import type { Agent } from '../../context/agent';
import { AGENTS } from '../../context/agents';
import type { Folder } from '../folder';
import { notify, showSuccess } from '../notify';
import type { Command, Services } from '../services';
import { agentHomes, agentVariables } from '../settings';
import { chooseFolder } from './choose';
import { likelyFirst, pick } from './input';

const CLAUDE_EXTENSION = 'anthropic.claude-code';
/** The first prompt for an agent that gets the brief from its hook. */
const CARRY_ON = 'Baton: carry on from the brief.';

type Destination = vscode.QuickPickItem & { start: (brief: string) => unknown };

async function briefOf(folder: Folder): Promise<string> {
  return readBrief(await folder.open(), { homes: agentHomes() });
}

export const showBrief: Command = async (services, target) =>
  services.documents.show('Brief.md', await briefOf(await chooseFolder(services, target)));

export const startFreshSession: Command = async (services, target) =>
  offerFreshSession(services, await chooseFolder(services, target), t('Resume'));

export async function offerFreshSession({ meter, documents }: Services, folder: Folder, title: string): Promise<void> {
  const lastUsed = meter.sessionsOf(folder)[0]?.agent;
  const agents = likelyFirst(Object.values(AGENTS), ({ id }) => id === lastUsed);
  const terminals = await Promise.all(
    agents.flatMap((agent) => (agent.command ? [inTerminal(agent, agent.command, folder)] : [])),
  );
  const { start } = await pick<Destination>(
    [
      ...terminals.filter(({ description }) => !description),
      ...inClaudesPanel(),
      {
        label: `$(clippy) ${t('Copy the Brief')}`,
        start: (brief) => vscode.env.clipboard.writeText(brief).then(() => showSuccess(t('The brief is copied.'))),
      },
      { label: `$(eye) ${t('Show the Brief')}`, start: (brief) => documents.show('Brief.md', brief) },
      // Never list this first, because the editor has a chat even if the user has no Copilot.
      ...(await inCopilotChat()),
      ...terminals.filter(({ description }) => description),
    ],
    { title, placeHolder: t('Start a fresh session with the brief') },
  );
  await start(await briefOf(folder));
}

async function inTerminal(agent: Agent, command: string, folder: Folder): Promise<Destination> {
  const program = await findExecutable(command);
  const isBriefed = folder.connections
    .filter(hasHooks)
    .some(({ client, missing, firedAt }) => client.id === agent.id && missing.length === 0 && firedAt !== null);
  const start = async (brief: string): Promise<void> => {
    // A batch file's arguments pass through cmd.exe, which would interpret the brief.
    const takesArgument = program !== undefined && !program.endsWith('.cmd');
    if (program !== undefined) {
      vscode.window
        .createTerminal({
          name: agent.name,
          cwd: folder.workspaceFolder.uri,
          shellPath: program,
          shellArgs: takesArgument
            ? [...(agent.promptFlag ? [agent.promptFlag] : []), isBriefed ? CARRY_ON : asArgument(brief)]
            : [],
          env: agentVariables([agent]),
          isTransient: true,
        })
        .show();
    }
    if (takesArgument) return;
    await vscode.env.clipboard.writeText(brief);
    notify(
      'info',
      program === undefined
        ? t('“{0}” is not on the PATH. The brief is copied: start {1} and paste it.', command, agent.name)
        : t('The brief is copied. Paste it into {0}.', agent.name),
    );
  };
  return {
    label: `$(terminal) ${t('{0} in a Terminal', agent.name)}`,
    description: program === undefined ? t('not on the PATH') : undefined,
    start,
  };
}

/** The editor expands variables such as `${env:…}` in a terminal's arguments. */
function asArgument(brief: string): string {
  return brief.replaceAll('${', '$\u200b{');
}

/** Puts the brief in the input box, for the user to send. */
function inClaudesPanel(): Destination[] {
  const claude: Destination = {
    label: `$(comment-discussion) ${t('Claude’s Panel')}`,
    start: (brief) =>
      vscode.commands.executeCommand(
        'vscode.open',
        vscode.Uri.from({
          scheme: vscode.env.uriScheme,
          authority: CLAUDE_EXTENSION,
          path: '/open',
          query: `prompt=${encodeURIComponent(brief)}`,
        }),
      ),
  };
  return vscode.extensions.getExtension(CLAUDE_EXTENSION) ? [claude] : [];
}

async function inCopilotChat(): Promise<Destination[]> {
  const copilot: Destination = {
    label: `$(copilot) ${t('Copilot Chat')}`,
    async start(brief) {
      await vscode.commands.executeCommand('workbench.action.chat.newChat');
      await vscode.commands.executeCommand('workbench.action.chat.open', { query: brief, isPartialQuery: true });
    },
  };
  const hasChat = (await vscode.commands.getCommands(true)).includes('workbench.action.chat.open');
  return hasChat ? [copilot] : [];
}
