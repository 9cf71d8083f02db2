// The text of the launchers. Each starts the first runtime that is still there, and only otherwise checks the version
// of the `node` on the PATH. They set `BATON_HOME`, because an agent may start them without the user's environment.
import { OLDEST_NODE } from './node-version';
import type { Runtime } from './runtimes';
import { inBatchFile, shellQuote } from './shell';

/** Any Node can run this, and it has no character that is special inside the double quotes of either shell. */
const VERSION_CHECK = `process.exit(+(process.versions.node.localeCompare('${OLDEST_NODE}','en',{numeric:true})<0))`;
/** In English, because nothing that could translate it can run. The exit code is 1, since 2 would block an agent. */
const NO_RUNTIME = `baton: Node ${OLDEST_NODE} or later was not found. Put it first on the PATH, or open an editor that has Baton.`;

export function shellLauncher(runtimes: Runtime[], home: string, cli: string): string {
  const words = `${shellQuote(cli)} "$@"`;
  return [
    '#!/bin/sh',
    `[ -n "$BATON_HOME" ] || export BATON_HOME=${shellQuote(home)}`,
    ...usable(runtimes).map(({ file, kind }) => {
      const variable = kind === 'electron' ? 'ELECTRON_RUN_AS_NODE=1 ' : '';
      return `[ -x ${shellQuote(file)} ] && ${variable}exec ${shellQuote(file)} ${words}`;
    }),
    `node -e "${VERSION_CHECK}" </dev/null >/dev/null 2>&1 && exec node ${words}`,
    `echo ${shellQuote(NO_RUNTIME)} >&2`,
    'exit 1',
    '',
  ].join('\n');
}

/** `cli` is relative to the launcher. */
export function batchLauncher(runtimes: Runtime[], cli: string): string {
  return [
    '@echo off',
    'setlocal',
    'if not defined BATON_HOME set "BATON_HOME=%~dp0.."',
    // cmd.exe reads on from the same offset when Baton ends, so what an install can change must come after these lines.
    'call :find',
    'if errorlevel 1 exit /b 1',
    `"%BATON_RUNTIME%" "%~dp0${cli}" %*`,
    'exit /b %errorlevel%',
    ':electron',
    'set ELECTRON_RUN_AS_NODE=1',
    ':found',
    'exit /b 0',
    ':find',
    ...usable(runtimes).flatMap(({ file, kind }) => [
      `set "BATON_RUNTIME=${inBatchFile(file)}"`,
      `if exist "%BATON_RUNTIME%" goto ${kind === 'electron' ? 'electron' : 'found'}`,
    ]),
    // Given a bare name, Windows would search the repository first.
    'for %%n in (node.exe) do set "BATON_RUNTIME=%%~$PATH:n"',
    'if not defined BATON_RUNTIME goto missing',
    `"%BATON_RUNTIME%" -e "${VERSION_CHECK}" <nul >nul 2>&1 && goto found`,
    ':missing',
    `>&2 echo ${NO_RUNTIME}`,
    'exit /b 1',
    '',
  ].join('\r\n');
}

function usable(runtimes: Runtime[]): Runtime[] {
  return runtimes.filter(({ kind }) => kind !== 'unusable');
}
