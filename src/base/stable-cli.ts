// Installs a copy of the command line in `BATON_HOME`, with launchers that do not depend on the PATH's Node.
import { readdir, readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { version as ownVersion } from '../../package.json';
import { writeAtomic } from './atomic-file';
import { ifExists } from './errors';
import { systemProgram } from './executable';
import { batchLauncher, shellLauncher } from './launchers';
import { withLock } from './lock';
import { batonHome } from './paths';
import { findRuntimes, parseRuntimes, type Installer, type Runtime } from './runtimes';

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
export function installStableCli(dist: string, version = ownVersion, installer: Installer = process): Promise<void> {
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
    const record = path.join(folder, 'runtimes.json');
    const runtimes = await findRuntimes(parseRuntimes((await read(record)) ?? ''), installer);
    files.set(record, `${JSON.stringify(runtimes)}\n`);
    for (const [file, text] of [...files, ...launchers(runtimes)]) {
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

function launchers(runtimes: Runtime[]): Map<string, string> {
  const files = new Map([[launcherPath(), shellLauncher(runtimes, path.resolve(batonHome()), stableCliPath())]]);
  return process.platform === 'win32'
    ? files.set(`${launcherPath()}.cmd`, batchLauncher(runtimes, `..\\cli\\${ENTRY}`))
    : files;
}
