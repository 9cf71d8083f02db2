// Checks what Baton needs in order to work with an agent, and gives the remedy for each problem.
import { execFile } from 'node:child_process';
import { CONNECTORS } from '../adapters/registry';
import { DAY_MS } from '../base/duration';
import { collectProblem, describeProblem, type Problem } from '../base/errors';
import { andList, listSome, msg, orList, plural, type Text } from '../base/message';
import { launcherCommand, launcherPath } from '../base/stable-cli';
import { escapeInvisible, localMinute } from '../base/text';
import { hasMergeDriver } from '../git/merge-driver';
import type { Project } from '../git/project';
import { readJournal } from '../journal/journal';
import { hasHooks, readConnections, type Connection } from './connect/connections';
import { describeUntouched } from './connect/describe';
import { readGrant } from './connect/grant';
import { commandsOf } from './connect/plan';
import { pluginState } from './connect/plugin';
import { hookLog, lastFailure } from './hook/log';

export interface DoctorFinding {
  /** `problem` means that something was set up but does not work. */
  level: 'ok' | 'note' | 'problem';
  message: Text;
}

export interface Diagnosis {
  connections: Connection[];
  findings: DoctorFinding[];
}

export async function diagnoseProject(project: Project): Promise<Diagnosis> {
  const problems: Problem[] = [...project.problems];
  const journal = await collectProblem(problems, () => readJournal(project));
  const connections = await readConnections(project, journal);
  problems.push(...(journal?.problems ?? []), ...connections.flatMap((connection) => connection.problems));
  const words = orList(CONNECTORS.map(({ word }) => word));
  const [first] = connections;
  const more =
    first && journal && (await collectProblem(problems, () => connectedFindings(project, first.connector.word)));
  return {
    connections,
    findings: [
      ...problems.map((problem) =>
        finding(problem.severity === 'error' ? 'problem' : 'note', describeProblem(problem)),
      ),
      project.repo ? finding('ok', msg`git works here.`) : finding('note', project.withoutGit),
      ...(project.repo && !project.isPrivate && first && !hasMergeDriver(project.repo)
        ? [finding('note', msg`git merges the state files line by line. Run \`baton init\` to have Baton merge them.`)]
        : []),
      ...connections.filter((one) => one.missing.length > 0 || hasHooks(one)).map(hookFinding),
      ...connections
        .filter(({ relays }) => relays)
        .map(({ connector }) => finding('ok', msg`The relay is on for ${connector.name}.`)),
      ...connections
        .filter(({ isByPlugin }) => !isByPlugin)
        .flatMap(describeUntouched)
        .map((message) => finding('note', message)),
      ...CONNECTORS.filter((connector) => !connections.some((one) => one.connector.id === connector.id))
        .filter((connector) => pluginState(connector, project.root) === 'silent')
        .map(({ name }) =>
          finding('note', msg`${name} has Baton’s plugin, which is silent here until you run \`baton init\`.`),
        ),
      ...connections
        .flatMap(({ connector }) => connector.obstacles?.(project.root) ?? [])
        .map((message) => finding('problem', message)),
      ...(first
        ? (more ?? [])
        : [finding('note', msg`No agent is connected. Run \`baton connect AGENT\` with ${words}.`)]),
    ],
  };
}

export function describeFinding({ level, message }: DoctorFinding): Text {
  return { ok: msg`ok      ${message}`, note: msg`note    ${message}`, problem: msg`problem ${message}` }[level];
}

function finding(level: DoctorFinding['level'], message: Text): DoctorFinding {
  return { level, message };
}

function hookFinding({ connector, missing, isByPlugin, firedAt }: Connection): DoctorFinding {
  const { name } = connector;
  if (missing.length > 0) {
    const files = andList(missing);
    const message = msg`${name}: Baton’s entries are missing from ${files}. Run \`baton connect ${connector.word}\`.`;
    return finding('problem', message);
  }
  if (isByPlugin) {
    return firedAt === null
      ? finding('note', msg`${name} has Baton’s plugin, but its hooks have not fired yet. ${connector.troubleshooting}`)
      : finding('ok', msg`${name} has Baton’s plugin, and its hooks fired at ${localMinute(new Date(firedAt))}.`);
  }
  return firedAt === null
    ? finding('note', msg`${name} is connected, but its hooks have not fired yet. ${connector.troubleshooting}`)
    : finding('ok', msg`${name} is connected, and its hooks fired at ${localMinute(new Date(firedAt))}.`);
}

async function connectedFindings(project: Project, word: string): Promise<DoctorFinding[]> {
  const again = `\`baton connect ${word}\``;
  const [{ allowed }, commands, failure] = await Promise.all([
    readGrant(project),
    commandsOf(project),
    lastFailure(project.root),
  ]);
  const refused = commands
    .filter((command) => !allowed.includes(command))
    .map((command) => `\`${escapeInvisible(command)}\``);
  const findings = [
    (await launcherWorks())
      ? finding('ok', msg`The command that hooks run is at ${launcherPath()}.`)
      : finding('problem', msg`${launcherPath()} is missing or broken, so hooks cannot run. Run ${again}.`),
    refused.length === 0
      ? finding('ok', msg`Hooks and MCP may run ${plural(commands.length, 'command')}: all that the project names.`)
      : finding('note', msg`MCP sends the agent to its shell for ${listSome(refused, 3)}. Run ${again} to allow them.`),
  ];
  if (failure && Date.now() - Date.parse(failure.time) < DAY_MS) {
    const time = localMinute(new Date(failure.time));
    const message = msg`A hook failed at ${time}, and let the agent continue. ${failure.message} See ${hookLog()}.`;
    findings.push(finding('note', message));
  }
  return findings;
}

function launcherWorks(): Promise<boolean> {
  const { command, args } = launcherCommand(['--version']);
  return new Promise((resolve) => execFile(command, args, { windowsHide: true }, (error) => resolve(error === null)));
}
