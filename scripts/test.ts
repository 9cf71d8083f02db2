// `npm test`: static checks, the core tests, and the tests in a real editor.
// Name stages to run only those: `npm test -- core ui`.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { messageOf } from '../src/base/errors';
import { runInHost } from '../test/support/editor/launch';
import { provideEditor, VERSIONS, type Editor, type Version } from '../test/support/editor/provide';
import { npmSettings } from '../test/support/installs';
import { CHECKOUT } from '../test/support/project';
import { scratchEnvironment, scratchFolder } from '../test/support/scratch';
import { createShop } from '../test/support/shop';

const USUAL = ['lint', 'core', 'install', 'host', 'ui', 'oldest'];
const STAGES = [...USUAL, 'oldest-ui'];
const total = { passed: 0, failed: 0, skipped: 0 };

function run(command: string, env: NodeJS.ProcessEnv = {}) {
  console.log(`\n> ${command}`);
  return (
    spawnSync(command, { cwd: CHECKOUT, shell: true, stdio: 'inherit', env: { ...process.env, ...env } }).status === 0
  );
}

/** Adds a suite's counts. One that broke off, or ran nothing, counts as a failure. */
function tally(file: string, succeeded: boolean) {
  const { passes = 0, failures = 0, pending = 0 } = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  total.passed += passes;
  total.failed += Math.max(failures, succeeded && passes > 0 ? 0 : 1);
  total.skipped += pending;
}

function mocha(selection: string, env: NodeJS.ProcessEnv = {}) {
  const file = path.join(scratchFolder(), 'counts.json');
  tally(file, run(`mocha --reporter ./test/support/tally.cjs --reporter-option "file=${file}" ${selection}`, env));
}

async function hostSuite(editor: Editor) {
  console.log('\n> mocha inside the extension host');
  const results = scratchFolder();
  const env = { ...scratchEnvironment(), BATON_TEST_RESULTS: results };
  const succeeded = await runInHost(editor, env, 'test/editor/host/suite.ts', createShop(env).dir).then(
    () => true,
    (error: unknown) => (console.error(messageOf(error)), false),
  );
  if (existsSync(path.join(results, 'report.txt'))) console.log(readFileSync(path.join(results, 'report.txt'), 'utf8'));
  tally(path.join(results, 'counts.json'), succeeded);
}

/** `ui` is a pattern for the names of the UI test files to run. */
async function inEditor(version: Version, { host, ui }: { host: boolean; ui: string | undefined }) {
  if (!host && ui === undefined) return;
  console.log(`\n> in VS Code ${VERSIONS[version].desktop}`);
  const editor = await provideEditor(version).catch((error: unknown) => {
    console.error(
      `\n${'!'.repeat(80)}\nSKIPPED: the editor tests, since no editor could be had.\n${messageOf(error)}\n${'!'.repeat(80)}`,
    );
    total.skipped++;
  });
  if (editor && host) await hostSuite(editor);
  if (editor && ui !== undefined) {
    mocha(`--timeout 180000 "test/editor/ui/${ui}.test.ts"`, { BATON_TEST_EDITOR: JSON.stringify(editor) });
  }
}

async function main(stages: string[]) {
  const unknown = stages.find((stage) => !STAGES.includes(stage));
  if (unknown) throw new Error(`There is no stage "${unknown}". The stages are ${STAGES.join(', ')}.`);
  if (!run('npm run --silent package')) throw new Error('The build failed.');
  if (stages.includes('lint')) {
    total.failed += ['prettier --check .', 'eslint .', 'tsc'].filter((command) => !run(command)).length;
  }
  if (stages.includes('core')) {
    mocha(`--parallel --jobs ${availableParallelism()} --ignore "test/editor/ui/**" "test/**/*.test.ts"`);
  }
  if (stages.includes('install')) {
    mocha('--timeout 600000 test/install/cli.install.ts', { BATON_TEST_NPM: JSON.stringify(npmSettings()) });
  }
  // It goes first, so that the screenshots that remain are the newest editor's.
  const mainJob = stages.includes('oldest') ? 'main-job' : undefined;
  await inEditor('oldest', { host: stages.includes('oldest'), ui: stages.includes('oldest-ui') ? '*' : mainJob });
  await inEditor('newest', { host: stages.includes('host'), ui: stages.includes('ui') ? '*' : undefined });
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
