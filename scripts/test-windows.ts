// `npm run test:windows`: the built command line on Windows' build of Node. On Linux that runs under Wine, in a network
// namespace that has only loopback. Arguments go to Mocha.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { build } from 'esbuild';
import { messageOf } from '../src/base/errors';
import { findExecutable } from '../src/base/executable';
import { CACHE, installFromDebian } from '../test/support/installs';
import { CHECKOUT } from '../test/support/project';
import { scratchFolder } from '../test/support/scratch';

const NODE_VERSION = '20.20.0';
/** The programs that Linux needs, and their Debian packages. */
const PROGRAMS = { ip: ['iproute2'], unshare: ['util-linux'], wine: ['wine', 'wine64'] };
const SUITE = 'out/windows/suite.cjs';
const MOCHA = ['node_modules/mocha/bin/mocha.js', '--no-config', '--no-color', '--forbid-only', '--fail-zero'];
/** Node refuses Wine's default version of Windows, and under Wine it cannot use a Linux pipe as a standard stream. */
const START_WINE = 'ip link set lo up && wine winecfg -v win10 && wine "$@" </dev/null >"$HOME/report" 2>&1';

/** Returns the path of node.exe. */
async function installWindowsNode() {
  const prefix = path.join(CACHE, `node-${NODE_VERSION}-win-64`);
  const node = path.join(prefix, 'node.exe');
  if (existsSync(node)) return node;
  const micromamba = await findExecutable('micromamba');
  if (!micromamba) throw new Error('Install micromamba, which downloads Node for Windows from conda-forge.');
  console.log(`Installing Node ${NODE_VERSION} for Windows into ${prefix}`);
  const source = ['--override-channels', '--channel=conda-forge', '--platform=win-64', `nodejs=${NODE_VERSION}`];
  execFileSync(micromamba, ['create', '--yes', '--quiet', '--prefix', prefix, ...source], { stdio: 'inherit' });
  return node;
}

async function runUnderWine(args: string[]) {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new Error('These tests need Windows, or Linux on x64.');
  }
  process.env.PATH += ':/usr/sbin:/sbin';
  for (const [program, packages] of Object.entries(PROGRAMS)) {
    if (!(await findExecutable(program)) && !installFromDebian(...packages)) {
      throw new Error(`Install ${packages.join(' and ')}, then run the tests again.`);
    }
  }
  const node = await installWindowsNode();
  const home = scratchFolder('home');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    LANG: 'C.UTF-8',
    WINEDEBUG: '-all',
    // Otherwise Wine offers to download .NET and a browser, and adds menu entries.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
    BATON_TEST_WINE: '1',
  };
  // Wine's background processes end with the PID namespace.
  const namespaces = ['--map-root-user', '--net', '--pid', '--mount-proc', '--kill-child'];
  const { status } = spawnSync('unshare', [...namespaces, 'sh', '-c', START_WINE, 'sh', node, ...args], {
    cwd: CHECKOUT,
    env,
    stdio: 'inherit',
    // If Wine's server crashes, its programs wait forever.
    timeout: 300_000,
    killSignal: 'SIGKILL',
  });
  const report = path.join(home, 'report');
  if (!existsSync(report)) throw new Error('Wine did not start. It needs root or user namespaces.');
  console.log(readFileSync(report, 'utf8'));
  return status;
}

async function main() {
  // Windows' Node cannot load TypeScript with the esbuild that npm installed for Linux.
  await build({
    absWorkingDir: CHECKOUT,
    entryPoints: ['test/windows/cli.windows.ts'],
    outfile: SUITE,
    bundle: true,
    platform: 'node',
    packages: 'external',
    loader: { '.md': 'text' },
  });
  const args = [...MOCHA, '--timeout=120000', SUITE, ...process.argv.slice(2)];
  if (process.platform !== 'win32') return runUnderWine(args);
  // The tests compare paths, and TEMP often holds a short name such as RUNNER~1.
  const env = { ...process.env, TEMP: realpathSync.native(os.tmpdir()) };
  return spawnSync(process.execPath, args, { cwd: CHECKOUT, env, stdio: 'inherit' }).status;
}

main().then(
  (status) => (process.exitCode = status ?? 1),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  },
);
