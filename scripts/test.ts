// `npm test`. Name stages or groups to run only those: `npm test -- lint core`. CONTRIBUTING.md describes them.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { messageOf } from '../src/base/errors';
import { npmSettings } from '../test/support/installs';
import { CHECKOUT } from '../test/support/project';
import { scratchEnvironment, scratchFolder } from '../test/support/scratch';

const CORES = availableParallelism();
/** One job more than there are cores, because tests also wait for processes and timeouts. */
const CORE = `--parallel --jobs ${CORES + 1} --ignore "test/editor/ui/**" "test/**/*.test.ts"`;
/** These need a window of their own, so they run before the window that the others share is opened. */
const OWN_WINDOW = ['main-job', 'chinese', 'glance', 'restricted'].map((name) => `${name}.test.ts`);
const UI = [...new Set([...OWN_WINDOW, ...readdirSync(path.join(CHECKOUT, 'test', 'editor', 'ui'))])];

/** In this order the two lanes end at about the same time, and the agents do not compete with the core tests. */
const STAGES: Record<string, (stage: Stage) => Promise<unknown>> = {
  ui: (stage) => stage.ui('newest', UI),
  'oldest-ui': (stage) => stage.ui('oldest', UI),
  fast: (stage) => stage.mocha(`${CORE} --grep @slow --invert`),
  core: (stage) => stage.mocha(CORE),
  'main-job': (stage) => stage.ui('newest', ['main-job.test.ts']),
  host: (stage) => stage.host('newest'),
  oldest: (stage) => stage.host('oldest').then(() => stage.ui('oldest', ['main-job.test.ts'])),
  agents: (stage) => stage.check('tsx scripts/test-agents.ts'),
  lint: (stage) => stage.check('npm run --silent lint'),
  install: (stage) =>
    stage.mocha('--timeout 600000 test/install/cli.install.ts', { BATON_TEST_NPM: JSON.stringify(npmSettings()) }),
};
const USUAL = ['lint', 'core', 'host', 'main-job'];
const GROUPS: Record<string, string[]> = {
  all: ['lint', 'core', 'host', 'ui', 'oldest', 'install', 'agents'],
  soak: ['core', 'agents'],
};
const WITHOUT_EDITOR = ['lint', 'fast', 'core', 'install'];

const total = { passed: 0, failed: 0, skipped: 0 };

class Stage {
  /** `log` is a file for the output, so that two stages do not mix theirs. Without one, it is shown at once. */
  constructor(private readonly log: string | undefined) {}

  private print(text: string) {
    if (this.log) appendFileSync(this.log, `${text}\n`);
    else console.log(text);
  }

  private async run(command: string, env: NodeJS.ProcessEnv = {}) {
    const output = this.log ? openSync(this.log, 'a') : 'inherit';
    const options = { cwd: CHECKOUT, shell: true, env: { ...process.env, ...env } };
    const [status] = await once(spawn(command, { ...options, stdio: ['ignore', output, output] }), 'exit');
    return status === 0;
  }

  async check(command: string) {
    if (!(await this.run(command))) total.failed++;
  }

  async mocha(selection: string, env: NodeJS.ProcessEnv = {}) {
    const file = path.join(scratchFolder(), 'counts.json');
    const reporter = `--reporter ./test/support/tally.cjs --reporter-option "file=${file}"`;
    tally(file, await this.run(`mocha ${reporter} ${selection}`, env));
  }

  async ui(version: 'newest' | 'oldest', names: string[]) {
    const editor = await this.editor(version);
    if (!editor) return;
    const files = names.map((name) => `test/editor/ui/${name}`).join(' ');
    // Each job starts an editor, which keeps a core busy.
    const parallel = `--parallel --jobs ${Math.ceil(CORES / 2)}`;
    await this.mocha(`${parallel} --timeout 180000 ${files}`, { BATON_TEST_EDITOR: JSON.stringify(editor) });
  }

  async host(version: 'newest' | 'oldest') {
    const editor = await this.editor(version);
    if (!editor) return;
    const { runInHost } = await import('../test/support/editor/launch');
    const { createShop } = await import('../test/support/shop');
    const results = scratchFolder();
    const env = { ...scratchEnvironment(), BATON_TEST_RESULTS: results, BATON_TEST_GREP: process.env.BATON_TEST_GREP };
    const succeeded = await runInHost(editor, env, 'test/editor/host/suite.ts', createShop(env).dir).then(
      () => true,
      (error: unknown) => (this.print(messageOf(error)), false),
    );
    const report = path.join(results, 'report.txt');
    if (existsSync(report)) this.print(readFileSync(report, 'utf8'));
    tally(path.join(results, 'counts.json'), succeeded);
  }

  private async editor(version: 'newest' | 'oldest') {
    const { provideEditor } = await import('../test/support/editor/provide');
    return provideEditor(version).catch((error: unknown) => {
      this.print(`SKIPPED: the editor tests, because no editor could be installed.\n${messageOf(error)}`);
      total.skipped++;
    });
  }
}

/** Adds a suite's counts. A suite that crashed, or ran nothing, counts as a failure. */
function tally(file: string, succeeded: boolean) {
  const { passes = 0, failures = 0, pending = 0 } = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  total.passed += passes;
  total.failed += Math.max(failures, succeeded && passes > 0 ? 0 : 1);
  total.skipped += pending;
}

async function main(words: string[]) {
  const names = words.flatMap((word) => GROUPS[word] ?? word);
  const unknown = names.find((name) => !(name in STAGES));
  if (unknown) {
    throw new Error(`Unknown stage "${unknown}". Use one of: ${Object.keys({ ...STAGES, ...GROUPS }).join(', ')}.`);
  }
  if (words.includes('soak')) process.env.BATON_TEST_SOAK = '1';
  const isBuildEnough = names.every((name) => WITHOUT_EDITOR.includes(name));
  execSync(isBuildEnough ? 'node scripts/build.mjs' : 'npm run --silent package', { cwd: CHECKOUT, stdio: 'inherit' });

  // Two stages run at a time, so that one uses the cores while the other waits.
  const queue = Object.entries(STAGES).filter(([name]) => names.includes(name));
  const lane = async (stages: Iterable<(typeof queue)[number]>) => {
    for (const [name, run] of stages) {
      const [began, log] = [Date.now(), queue.length > 1 ? path.join(scratchFolder(), 'log') : undefined];
      console.log(`\n> ${name} started`);
      await run(new Stage(log));
      if (log && existsSync(log)) console.log(readFileSync(log, 'utf8'));
      console.log(`> ${name} took ${Math.round((Date.now() - began) / 1000)} s`);
    }
  };
  const shared = queue.values();
  await Promise.all([lane(shared), lane(shared)]);
}

void main(process.argv.length > 2 ? process.argv.slice(2) : USUAL)
  .catch((error: unknown) => {
    console.error(messageOf(error));
    total.failed++;
  })
  .then(() => {
    if (total.skipped > 0) {
      console.error(`\nSKIPPED: ${total.skipped} tests or suites did not run. Under CI=true that is a failure.`);
    }
    if (process.env.CI === 'true') total.failed += total.skipped;
    console.log(`\n${total.passed} passed, ${total.failed} failed`);
    process.exitCode = total.failed > 0 ? 1 : 0;
  });
