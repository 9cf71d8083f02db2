// On Windows, Claude Code runs hooks and commands in Git Bash, or in PowerShell if it finds no Git Bash.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { resolveHome } from '../home';
import { HOME, readSettings } from './settings';

export function isPowerShell(): boolean {
  if (process.platform !== 'win32') return false;
  const chosen = readSettings(resolveHome(HOME), process.cwd()).variable('CLAUDE_CODE_GIT_BASH_PATH');
  return !existsSync(chosen) && !hasGitBash(process.env);
}

/** Only the bash of Git for Windows counts, not that of WSL or Cygwin. */
export function hasGitBash(env: NodeJS.ProcessEnv, exists: (file: string) => boolean = existsSync): boolean {
  const { PATH = '', ProgramFiles = 'C:\\Program Files' } = env;
  const folders = [path.win32.join(ProgramFiles, 'Git', 'cmd'), ...PATH.replaceAll('"', '').split(';')];
  return folders
    .filter((folder) => path.win32.isAbsolute(folder))
    .some((folder) => ['git.exe', '../bin/bash.exe'].every((name) => exists(path.win32.join(folder, name))));
}
