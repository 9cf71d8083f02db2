// What Cline needs in a project in order to call Baton: a script for each event, named after it.
import path from 'node:path';
import { andList, msg, sentences } from '../../base/message';
import { commandLine } from '../../base/shell';
import { launcherCommand, launcherPath } from '../../base/stable-cli';
import { statOf, textOf } from '../common/files';
import { posixHook, powerShellHook } from '../common/settings/commands';
import { OWN_MARK, ownFile } from '../common/settings/own-file';
import type { Connector, SettingsFile } from '../connector';

const ID = 'cline';
/**
 * The start of a turn shows which changes to the feature list are the user's. In a session that the CLI has resumed, that
 * event is `TaskResume`. No event marks a session's end: `SessionShutdown` fires only when a turn is cancelled.
 */
const EVENTS = ['PostToolUse', 'TaskStart', 'TaskResume', 'TaskComplete'] as const;
/** A plain number would apply to the project's other agents too. */
const OWN_WINDOW = '"contextWindow": {"cline": 900000}';
const START = msg`Start a new task in Cline. It gets the brief after its first tool call.`;

export const clineConnector: Connector = {
  id: ID,
  word: ID,
  name: 'Cline',
  agents: [ID],
  files: hookFiles((event) => placesOf(event).shared),
  tools: 'absent',
  nextStep: START,
  troubleshooting: msg`Start a new task in Cline, in this folder. In its extension, hooks must be enabled in the settings.`,
  forProject,
};

function forProject(root: string): Connector {
  const isBatons = (name: string): boolean => textOf(path.join(root, name)).includes(OWN_MARK);
  const isPlainFile = statOf(path.join(root, '.clinerules'))?.isFile();
  const taken: string[] = [];
  const files = hookFiles((event) => {
    const { shared, cliOnly } = placesOf(event);
    const isTaken = isPlainFile || (statOf(path.join(root, shared)) !== undefined && !isBatons(shared));
    // A hook stays where it is, since the CLI would call both.
    if (!isTaken && !isBatons(cliOnly)) return shared;
    taken.push(isPlainFile ? '.clinerules' : shared);
    return cliOnly;
  });
  const limit =
    taken.length > 0 &&
    msg`Some hooks work only in Cline’s CLI. For its extension, disconnect, move ${andList([...new Set(taken)])} away, and connect again.`;
  // Cline's hub starts a server in the folder of its first session, so the project has to be named.
  const { command, args } = launcherCommand(['-C', root, 'mcp']);
  const addServer = `cline mcp add baton --yes -- ${commandLine([command, ...args])}`;
  return {
    ...clineConnector,
    files,
    nextStep: sentences(
      START,
      limit,
      msg`If \`baton context\` then shows an assumed window, give your model’s in .baton/config.json, as in ${OWN_WINDOW}.`,
      msg`Cline uses Baton through its shell, since all projects share its MCP servers. If this is your only project, you can add the tools with \`${addServer}\`.`,
    ),
    troubleshooting: sentences(clineConnector.troubleshooting, limit),
  };
}

/** The CLI runs every script that is named after the event. The extension runs only the one in `shared`. */
function placesOf(event: string): { shared: string; cliOnly: string } {
  return process.platform === 'win32'
    ? { shared: `.clinerules/hooks/${event}.ps1`, cliOnly: `.cline/hooks/${event}.ps1` }
    : { shared: `.clinerules/hooks/${event}`, cliOnly: `.cline/hooks/${event}.sh` };
}

function hookFiles(nameOf: (event: string) => string): Connector['files'] {
  const fileOf = (event: string): SettingsFile =>
    ownFile({ name: nameOf(event), provides: 'hooks', isExecutable: true }, hookScript);
  const [first, ...others] = EVENTS;
  return [fileOf(first), ...others.map(fileOf)];
}

export function hookScript(isPortable: boolean, platform = process.platform): string {
  const comment = `# ${OWN_MARK} To remove it, run \`baton disconnect ${ID}\`.`;
  if (platform !== 'win32') return `#!/bin/sh\n${comment}\nexec ${posixHook(ID, isPortable)}\n`;
  // Windows PowerShell reads a script in the system's code page, so a path that is not ASCII cannot be written.
  return `${comment}\r\n${powerShellHook(ID, isPortable || /[^ -~]/.test(launcherPath()))}\r\n`;
}
