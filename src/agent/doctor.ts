// Checks what Baton needs in order to work with an agent, and names the remedy for what is amiss.
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { DAY_MS } from '../base/duration';
import { collectProblem, describeProblem, type Problem } from '../base/errors';
import { at, tryParse } from '../base/json';
import { launch, launcherPath } from '../base/stable-cli';
import { listSome, localMinute, plural, visibly } from '../base/text';
import { AGENTS, homeOf } from '../context/agents';
import { claudeSettingsFiles } from '../context/claude-window';
import type { Project } from '../git/project';
import { readJournal } from '../journal/journal';
import { readConnections, type Connection } from './connect/connections';
import { describeUntouched } from './connect/describe';
import { readGrant } from './connect/grant';
import { commandsOf } from './connect/plan';
import { hookLog, lastFailure } from './hook/log';

export interface Finding {
  /** With a `problem`, something that was set up does not work. */
  level: 'ok' | 'note' | 'problem';
  message: string;
}

export interface Diagnosis {
  connections: Connection[];
  findings: Finding[];
}

export async function diagnose(project: Project): Promise<Diagnosis> {
  const problems: Problem[] = [...project.problems];
  const journal = await collectProblem(problems, () => readJournal(project));
  const connections = await readConnections(project, journal);
  problems.push(...(journal?.problems ?? []), ...connections.flatMap((connection) => connection.problems));
  const [first] = connections;
  const more =
    first && journal && (await collectProblem(problems, () => connectedFindings(project, first.client.word)));
  return {
    connections,
    findings: [
      ...problems.map((problem) =>
        finding(problem.severity === 'error' ? 'problem' : 'note', describeProblem(problem)),
      ),
      project.repo ? finding('ok', 'git works here.') : finding('note', project.withoutGit),
      ...connections.map(hookFinding),
      ...connections.flatMap(describeUntouched).map((message) => finding('note', message)),
      ...(connections.some(({ client }) => client.id === 'claude-code') ? await disabledHooks(project) : []),
      ...(first
        ? (more ?? [])
        : [finding('note', 'No agent is connected. Run `baton connect claude` or `baton connect codex`.')]),
    ],
  };
}

export function describeFinding({ level, message }: Finding): string {
  return `${level.padEnd(8)}${message}`;
}

function finding(level: Finding['level'], message: string): Finding {
  return { level, message };
}

function hookFinding({ client, missing, firedAt }: Connection): Finding {
  const { name } = AGENTS[client.id];
  if (missing.length > 0) {
    return finding(
      'problem',
      `${name}: Baton’s entries are missing from ${missing.join(' and ')}. Run \`baton connect ${client.word}\`.`,
    );
  }
  return firedAt === null
    ? finding('note', `${name} is connected, but its hooks have not fired yet. ${client.whySilent}`)
    : finding('ok', `${name} is connected, and its hooks fired at ${localMinute(new Date(firedAt))}.`);
}

async function connectedFindings(project: Project, word: string): Promise<Finding[]> {
  const again = `\`baton connect ${word}\``;
  const [{ allowed }, commands, failure] = await Promise.all([
    readGrant(project),
    commandsOf(project),
    lastFailure(project.root),
  ]);
  const refused = commands.filter((command) => !allowed.includes(command)).map((command) => `\`${visibly(command)}\``);
  return [
    (await launcherWorks())
      ? finding('ok', `The command that hooks run is at ${launcherPath()}.`)
      : finding('problem', `${launcherPath()} is missing or broken, so hooks cannot run. Run ${again}.`),
    refused.length === 0
      ? finding('ok', `Hooks and MCP may run ${plural(commands.length, 'command')}: all that the project names.`)
      : finding(
          'note',
          `MCP sends the agent to its shell for ${listSome(refused, 3)}. ${again} shows and allows the commands.`,
        ),
    ...(failure && Date.now() - Date.parse(failure.time) < DAY_MS
      ? [
          finding(
            'note',
            `A hook failed at ${localMinute(new Date(failure.time))}, and let the agent go on. ${failure.message} See ${hookLog()}.`,
          ),
        ]
      : []),
  ];
}

function launcherWorks(): Promise<boolean> {
  const { command, args } = launch(['--version']);
  return new Promise((resolve) => execFile(command, args, { windowsHide: true }, (error) => resolve(error === null)));
}

async function disabledHooks({ root }: Project): Promise<Finding[]> {
  const files = claudeSettingsFiles(homeOf(AGENTS['claude-code']), root);
  const values = await Promise.all(
    files.map(async (file) => at(tryParse(await readFile(file, 'utf8').catch(() => '')), 'disableAllHooks')),
  );
  const deciding = values.findLastIndex((value) => value !== undefined);
  return values[deciding] === true
    ? [finding('problem', `${files[deciding] ?? ''} sets "disableAllHooks", so Claude Code runs no hook. Remove that.`)]
    : [];
}
