// Installs a copy of the command line in `BATON_HOME`, with launchers that work without Node on the PATH.
import { readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { version as ownVersion } from '../../package.json';
import { writeAtomic } from './atomic-file';
import { ifExists } from './errors';
import { systemProgram } from './executable';
import { withLock } from './lock';
import { batonHome } from './paths';
import { inBatchFile, shellQuote } from './shell';

const ENTRY = 'cli.js';
/** Where the command line reads its translations, relative to its bundles. */
const L10N = '../l10n';

export function launcherPath(): string {
  return path.resolve(batonHome(), 'bin', 'baton');
}

export function stableCliPath(): string {
  return path.resolve(batonHome(), 'cli', ENTRY);
}

/** The program and arguments that run `baton` with these words, without a shell. */
export function launcherCommand(words: string[], platform = process.platform): { command: string; args: string[] } {
  // After `call` the line does not begin with a quote, which cmd.exe would strip together with the last.
  return platform === 'win32'
    ? { command: systemProgram('cmd.exe'), args: ['/d', '/c', 'call', `${launcherPath()}.cmd`, ...words] }
    : { command: launcherPath(), args: words };
}

/** `dist` is the folder of the bundles. An older version never replaces a newer copy. */
export function installStableCli(dist: string, version = ownVersion): Promise<void> {
  const folder = path.dirname(stableCliPath());
  const read = (file: string): Promise<string | undefined> => ifExists(readFile(file, 'utf8'));
  return withLock(`${folder}.lock`, async () => {
    const installed = (await read(path.join(folder, 'version'))) ?? '0';
    if (installed.localeCompare(version, 'en', { numeric: true }) > 0) return;
    const bundles = (await readdir(dist)).filter((name) => /(?<!^extension)\.js$/.test(name));
    const translations = ((await ifExists(readdir(path.join(dist, L10N)))) ?? [])
      .filter((name) => name.endsWith('.json'))
      .map((name) => path.join(L10N, name));
    // Dependencies are written first, so that a running command never loads a file that is still missing.
    const names = [...translations, ...bundles.filter(isCore), ...bundles.filter((name) => name !== ENTRY), ENTRY];
    const files = new Map([[path.join(folder, 'package.json'), '{ "type": "commonjs" }\n']]);
    for (const name of new Set(names)) {
      files.set(path.join(folder, name), await readFile(path.join(dist, name), 'utf8'));
    }
    for (const [file, text] of [...files, ...launchers(path.join(folder, ENTRY))]) {
      if ((await read(file)) !== text) await writeAtomic(file, text, 0o755);
    }
    const outdated = (await readdir(folder)).filter((name) => isCore(name) && !bundles.includes(name));
    for (const name of outdated) await rm(path.join(folder, name), { force: true });
    if (installed !== version) await writeAtomic(path.join(folder, 'version'), version);
  });
}

/** A core bundle has a content hash in its name, because it works only with the bundles of the same build. */
function isCore(name: string): boolean {
  return name.startsWith('core-');
}

/** The launchers set `BATON_HOME`, because an agent may start them without the user's environment. */
function launchers(cli: string): Map<string, string> {
  const [home, runtime] = [path.resolve(batonHome()), process.execPath];
  const script = [
    '#!/bin/sh',
    `[ -n "$BATON_HOME" ] || export BATON_HOME=${shellQuote(home)}`,
    `command -v node >/dev/null 2>&1 && exec node ${shellQuote(cli)} "$@"`,
    `ELECTRON_RUN_AS_NODE=1 exec ${shellQuote(runtime)} ${shellQuote(cli)} "$@"`,
  ];
  const batch = [
    '@echo off',
    'setlocal',
    'if not defined BATON_HOME set "BATON_HOME=%~dp0.."',
    'set ELECTRON_RUN_AS_NODE=1',
    `"${inBatchFile(runtime)}" "%~dp0..\\cli\\${ENTRY}" %*`,
  ];
  const files = new Map([[launcherPath(), `${script.join('\n')}\n`]]);
  return process.platform === 'win32' ? files.set(`${launcherPath()}.cmd`, `${batch.join('\r\n')}\r\n`) : files;
}
