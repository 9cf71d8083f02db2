// Starting a fresh session with the brief.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Agent } from '../../adapters/agent';
import { AGENTS, HOOKS } from '../../adapters/registry';
import { hasHooks } from '../../agent/connect/connections';
import { findExecutable } from '../../base/executable';
import { localize } from '../../base/localize';
import { readBrief } from '../../brief/brief';
import { readTaskChoices, taskOf } from '../../notes/task/current';
import { listTasks, nameOfTask } from '../../notes/task/files';
import { selectTask, taskToContinue } from '../../sessions/bindings';
import { EDITOR } from '../agent-panel';
import type { Folder } from '../folder';
import { notify, showSuccess } from '../notify';
import type { Command, Services } from '../services';
import { agentHomes, agentVariables } from '../settings';
import { chooseFolder } from './choose';
import { likelyFirst, pick } from './input';

/** The first prompt for an agent that gets the brief from its hook. */
const CARRY_ON = 'Baton: carry on from the brief.';

interface Destination extends vscode.QuickPickItem {
  /** The agent may not be installed, so it is listed last. */
  isDoubtful?: boolean;
  start: (brief: string) => unknown;
}

async function briefOf(folder: Folder): Promise<string> {
  return readBrief(await folder.open(), { homes: agentHomes() });
}

export const showBrief: Command = async (services, target) =>
  services.documents.show('Brief.md', await briefOf(await chooseFolder(services, target)));

export const startFreshSession: Command = async (services, target) =>
  offerFreshSession(services, await chooseFolder(services, target), t('Resume'), target.session);

/** The fresh session continues the task of `session`, else of the last one to hand off. */
export async function offerFreshSession(
  { meter, documents }: Services,
  folder: Folder,
  title: string,
  session?: string,
): Promise<void> {
  const lastUsed = meter.sessionsOf(folder)[0]?.agent;
  const agents = likelyFirst(AGENTS, ({ id }) => id === lastUsed);
  const offers = await Promise.all(
    agents.flatMap((agent) => [
      inTerminal(agent, folder, agent.id === lastUsed),
      inPanel(agent, agent.id === lastUsed),
    ]),
  );
  const destinations = offers.filter((offer) => offer !== undefined);
  const { start } = await pick<Destination>(
    [
      ...destinations.filter(({ isDoubtful }) => !isDoubtful),
      {
        label: `$(clippy) ${t('Copy the Brief')}`,
        start: (brief) => vscode.env.clipboard.writeText(brief).then(() => showSuccess(t('The brief is copied.'))),
      },
      { label: `$(eye) ${t('Show the Brief')}`, start: (brief) => documents.show('Brief.md', brief) },
      ...destinations.filter(({ isDoubtful }) => isDoubtful),
    ],
    { title, placeHolder: t('Start a fresh session with the brief') },
  );
  const project = await folder.open();
  const choices = await readTaskChoices(project, await listTasks(project));
  const task = session === undefined ? taskToContinue(choices) : taskOf(choices, [session]);
  if (task !== taskOf(choices)) {
    await selectTask(project, nameOfTask(task), choices, undefined, meter.sessionsOf(folder));
  }
  await start(await briefOf(folder));
}

/** An agent that is not on the editor's PATH is offered only if it was the last one used here. */
async function inTerminal(agent: Agent, folder: Folder, isLastUsed: boolean): Promise<Destination | undefined> {
  if (!agent.terminal) return undefined;
  const { command, promptFlags } = agent.terminal;
  const program = await findExecutable(command);
  if (program === undefined && !isLastUsed) return undefined;
  const start = async (brief: string): Promise<void> => {
    // A batch file's arguments pass through cmd.exe, which would interpret the brief.
    const takesArgument = program !== undefined && !program.endsWith('.cmd');
    if (program !== undefined) {
      vscode.window
        .createTerminal({
          name: agent.name,
          cwd: folder.workspaceFolder.uri,
          shellPath: program,
          shellArgs: takesArgument ? [...promptFlags, getsBrief(agent, folder) ? CARRY_ON : asArgument(brief)] : [],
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
    isDoubtful: program === undefined,
    start,
  };
}

/** Whether the agent's own hooks have fired, and will give it the brief by its first prompt. */
function getsBrief({ id }: Agent, { connections }: Folder): boolean {
  const answers = HOOKS.find(({ agent }) => agent === id)?.answers;
  const isHooked = connections
    .filter(hasHooks)
    .some(({ missing, firedBy }) => missing.length === 0 && firedBy.includes(id));
  return isHooked && (answers?.start ?? answers?.prompt) !== undefined;
}

/** The editor expands variables such as `${env:…}` in a terminal's arguments. */
function asArgument(brief: string): string {
  return brief.replaceAll('${', '$\u200b{');
}

async function inPanel({ panel }: Agent, isLastUsed: boolean): Promise<Destination | undefined> {
  const availability = await panel?.availability(EDITOR);
  if (!panel || availability === 'absent') return undefined;
  return {
    label: `$(${panel.icon}) ${localize(panel.label)}`,
    isDoubtful: availability === 'possible' && !isLastUsed,
    start: (brief) => panel.open(EDITOR, brief),
  };
}
