// `baton setup`: builds the command from the marketplace's clone, and installs the launcher. It runs before any
// dependency is installed.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const BUILD_SCRIPT = 'scripts/build.mjs';
const BUILD_INPUTS = ['package.json', 'package-lock.json', 'tsconfig.json', 'l10n', 'plugin', 'scripts', 'src'];

/**
 * @param {string} file
 * @param {string[]} keys
 */
function textAt(file, ...keys) {
  /** @type {unknown} */
  let value = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  for (const key of keys) value = typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
  return typeof value === 'string' ? value : undefined;
}

/** The plugin is either in a checkout, or copied without the source to `plugins/cache/MARKETPLACE/baton/VERSION`. */
function findSource() {
  const parent = fileURLToPath(new URL('../..', import.meta.url));
  const marketplace = path.dirname(parent);
  const known = path.join(marketplace, '../../known_marketplaces.json');
  const source = [parent, textAt(known, path.basename(marketplace), 'installLocation')].find(
    (folder) => folder !== undefined && existsSync(path.join(folder, BUILD_SCRIPT)),
  );
  if (source === undefined) {
    throw new Error('Baton’s source was not found. Add its marketplace again, without --sparse.');
  }
  return source;
}

/** @param {string} source */
function requireNewNode(source) {
  const oldest = textAt(path.join(source, 'package.json'), 'engines', 'node')?.replace('>=', '') ?? '';
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    throw new Error(`Node ${process.versions.node} is too old. Put ${oldest} or later first on the PATH.`);
  }
}

/**
 * Builds in a copy, so that no dependencies stay in the clone. Its name is fixed, so that the next build removes what a
 * killed one has left.
 * @param {string} source
 */
function buildAndInstall(source) {
  const home = path.resolve(process.env.BATON_HOME || path.join(os.homedir(), '.baton'));
  const copy = path.join(home, 'build');
  const removeCopy = () => rmSync(copy, { recursive: true, force: true });
  /** @type {(failure: string, ...args: string[]) => void} */
  const run = (failure, ...args) => {
    try {
      execFileSync(process.execPath, args, { cwd: copy, stdio: 'inherit', env: { ...process.env, BATON_HOME: home } });
    } catch (cause) {
      throw new Error(`${failure} Fix the error above, and run /baton:setup again.`, { cause });
    }
  };
  removeCopy();
  try {
    // Only the user may read the grants and logs that this folder will hold.
    mkdirSync(home, { recursive: true, mode: 0o700 });
    for (const name of BUILD_INPUTS) cpSync(path.join(source, name), path.join(copy, name), { recursive: true });
    run('npm could not install the dependencies.', 'scripts/install.mjs');
    run('The build failed.', BUILD_SCRIPT);
    run('The command could not be installed.', 'dist/cli.js', 'plugin', 'install');
  } finally {
    removeCopy();
  }
}

try {
  const source = findSource();
  requireNewNode(source);
  console.log(`Building Baton from ${source}`);
  buildAndInstall(source);
} catch (error) {
  console.error(`baton: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
