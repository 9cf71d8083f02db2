import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Agent } from '../adapters/agent';
import { posixWord, powerShellCall } from '../base/shell';
import { launcherPath } from '../base/stable-cli';

/** The shell command with which an agent can run Baton. Only the editor's terminals have `baton` on the PATH. */
export function batonInShell(agent?: Agent): string {
  const launcher = launcherPath();
  const isOnPath = (process.env.PATH ?? '').split(path.delimiter).includes(path.dirname(launcher));
  return isOnPath || !existsSync(launcher) ? 'baton' : launcherWord(launcher, agent);
}

export function launcherWord(launcher: string, agent: Agent | undefined, platform = process.platform): string {
  const isPowerShell = platform === 'win32' && agent?.shell.isPowerShell?.();
  return isPowerShell ? powerShellCall(`${launcher}.cmd`) : posixWord(launcher, platform);
}
