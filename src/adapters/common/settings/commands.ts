// The commands in an agent's settings that run Baton. A portable one contains no path of this machine.
import { arrayAt, stringAt } from '../../../base/json';
import { posixWord, powerShellCall, shellQuote } from '../../../base/shell';
import { launcherCommand, launcherPath } from '../../../base/stable-cli';

/** Avoids `${…}`, which an agent may expand before the variables in its settings are set. */
const FIND_HOME = 'test -n "$BATON_HOME" || BATON_HOME="$HOME/.baton"';
const PORTABLE_LAUNCHER = '"$BATON_HOME/bin/baton"';

/** A check can take this long, but agents allow a tool about a minute by default. */
export const TOOL_SECONDS = 3600;

/** For a POSIX shell, Git Bash included. `connector` is a connector's id. */
export function posixHook(
  connector: string,
  isPortable: boolean,
  launcher = launcherPath(),
  platform = process.platform,
): string {
  if (!isPortable) return `${posixWord(launcher, platform)} hook --agent ${connector}`;
  // A teammate without Baton gets a hook that does nothing.
  const script = `${FIND_HOME}; test ! -x ${PORTABLE_LAUNCHER} || exec ${PORTABLE_LAUNCHER} hook --agent ${connector}`;
  return `sh -c ${shellQuote(script)}`;
}

export function powerShellHook(connector: string, isPortable: boolean, launcher = launcherPath()): string {
  if (!isPortable) return `${powerShellCall(`${launcher}.cmd`)} hook --agent ${connector}`;
  return [
    '$b = $env:BATON_HOME',
    "if (!$b) { $b = $HOME + '/.baton' }",
    "$b += '/bin/baton.cmd'",
    `if (Test-Path -LiteralPath $b) { & $b hook --agent ${connector} }`,
  ].join('; ');
}

/** Whether a command is Baton's hook, as any version has written it on any machine. */
export function isHookCommand(command: string | undefined): boolean {
  return /[\\/]bin[\\/]baton(?:\.cmd)?['"]?(?: |; if .* & \$b )hook(?: --agent [\w-]+)?(?:'| \})?$/.test(command ?? '');
}

export function serverCommand(isPortable: boolean): ReturnType<typeof launcherCommand> {
  return isPortable
    ? { command: 'sh', args: ['-c', `${FIND_HOME}; exec ${PORTABLE_LAUNCHER} mcp`] }
    : launcherCommand(['mcp']);
}

export function isServerCommand(server: unknown): boolean {
  return /\bbaton(?:\.cmd)?"? mcp$/.test([stringAt(server, 'command'), ...arrayAt(server, 'args')].join(' '));
}
