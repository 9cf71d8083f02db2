import { existsSync } from 'node:fs';
import path from 'node:path';
import { powerShellCall, shellQuote } from '../base/shell';
import { launcherPath } from '../base/stable-cli';
import type { AgentId } from '../context/agent';

/** The shell command with which an agent can run Baton. Only the editor's terminals have `baton` on the PATH. */
export function batonInShell(agent?: AgentId): string {
  const launcher = launcherPath();
  const isOnPath = (process.env.PATH ?? '').split(path.delimiter).includes(path.dirname(launcher));
  return isOnPath || !existsSync(launcher) ? 'baton' : launcherWord(launcher, agent);
}

/** On Windows, Codex runs commands in PowerShell, and Claude Code in Git Bash. */
export function launcherWord(launcher: string, agent: AgentId | undefined, platform = process.platform): string {
  return platform === 'win32' && agent === 'codex' ? powerShellCall(`${launcher}.cmd`) : posixWord(launcher, platform);
}

/** A path for a POSIX shell, Git Bash included. */
export function posixWord(file: string, platform = process.platform): string {
  return shellQuote(platform === 'win32' ? file.replaceAll('\\', '/') : file);
}
