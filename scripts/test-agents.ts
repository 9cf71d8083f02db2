// `npm run test:agents`: the real agents against a scripted model, in a network namespace that has only loopback.
// Arguments go to Mocha. It tests the build and the package that are there.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { findExecutable } from '../src/base/executable';
import { provideEditor } from '../test/support/editor/provide';
import { CACHE, installFromDebian } from '../test/support/installs';
import { CHECKOUT } from '../test/support/project';
import { scratchEnvironment } from '../test/support/scratch';

const PINNED = [
  '@anthropic-ai/claude-code@2.1.358',
  '@openai/codex@0.177.3',
  '@github/copilot@1.0.102',
  '@google/gemini-cli@0.72.0',
  'opencode-ai@1.19.5',
  'cline@3.0.76',
];
/** The test files that are too slow for CI, and their agents. They run only in the soak, or when they are named. */
const OCCASIONAL: Partial<Record<string, string>> = {
  'kilo.agents.ts': `@kilocode/cli-linux-${process.arch}@7.7.9`,
};
/** These put the program for this platform in place. */
const INSTALL_SCRIPTS: Partial<Record<string, string>> = {
  '@anthropic-ai/claude-code': 'install.cjs',
  'opencode-ai': 'postinstall.mjs',
};
/** The programs that the tests need, and their Debian packages. */
const PROGRAMS = { ip: 'iproute2', unshare: 'util-linux', tmux: 'tmux' };
/** These start first, so that no processor is left to finish a long file alone. */
const SLOWEST = [
  'claude-code-runs',
  'codex-runs',
  'claude-code-relay',
  'codex-relay',
  'gemini-cli-relay',
  'run-rules',
  'run-control',
  'editor',
  'codex',
  'claude-code',
  'plugin',
  'cline',
  'copilot-cli',
];

/** The agents often wait, so there is one job more than there are processors. */
function everyFile() {
  const files = readdirSync(path.join(CHECKOUT, 'test', 'agents')).filter((name) => name.endsWith('.agents.ts'));
  const wanted = files.filter((name) => process.env.BATON_TEST_SOAK || !OCCASIONAL[name]);
  const ordered = new Set([...SLOWEST.map((name) => `${name}.agents.ts`), ...wanted]);
  const jobs = String(availableParallelism() + 1);
  return ['--parallel', '--jobs', jobs, ...Array.from(ordered, (name) => `test/agents/${name}`)];
}

/** Returns the folders of their commands. Each has a prefix of its own, so that a new pin installs only that one. */
function installAgents(mochaArguments: string[]) {
  const occasional = mochaArguments.flatMap((word) => OCCASIONAL[path.basename(word)] ?? []);
  const folders = [...PINNED, ...occasional].map((pinned) => {
    const prefix = path.join(CACHE, `agent-${pinned.replace(/^@/, '').replace(/[/@]/g, '-')}`);
    const name = pinned.slice(0, pinned.lastIndexOf('@'));
    const cwd = path.join(prefix, 'node_modules', name);
    const stamp = path.join(prefix, 'installed');
    if (!existsSync(stamp)) {
      console.log(`Installing ${pinned} into ${prefix}`);
      const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
      execFileSync('npm', ['install', '--prefix', prefix, ...flags, pinned], { stdio: 'inherit' });
      const script = INSTALL_SCRIPTS[name];
      if (script) execFileSync(process.execPath, [script], { cwd, env: scratchEnvironment(), stdio: 'inherit' });
      writeFileSync(stamp, '');
    }
    // A package for one platform declares no command.
    return [path.join(prefix, 'node_modules', '.bin'), path.join(cwd, 'bin')].find(existsSync);
  });
  return folders.join(path.delimiter);
}

async function main() {
  if (process.platform !== 'linux') throw new Error('These tests need Linux, for its network namespaces.');
  process.env.PATH += ':/usr/sbin:/sbin';
  for (const [program, name] of Object.entries(PROGRAMS)) {
    if (!(await findExecutable(program)) && !installFromDebian(name)) {
      throw new Error(`Install ${name}, for ${program}.`);
    }
  }
  const { PATH, BATON_TEST_SOAK, BATON_TEST_SEED, BATON_TEST_RUNS } = process.env;
  const mochaArguments = process.argv.length > 2 ? process.argv.slice(2) : everyFile();
  const env = {
    PATH,
    BATON_TEST_SOAK,
    BATON_TEST_SEED,
    BATON_TEST_RUNS,
    BATON_TEST_AGENTS: installAgents(mochaArguments),
    BATON_TEST_EDITOR: JSON.stringify(await provideEditor()),
  };
  const mocha = ['mocha', '--timeout', '300000', ...mochaArguments];
  const isolated = [
    process.getuid?.() === 0 ? '-n' : '-rn',
    'sh',
    '-c',
    'ip link set lo up && exec "$@"',
    'sh',
    ...mocha,
  ];
  return spawnSync('unshare', isolated, { cwd: CHECKOUT, env, stdio: 'inherit' }).status ?? 1;
}

main().then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    console.error(error);
    process.exitCode = 1;
  },
);
