import assert from 'node:assert/strict';
import { cannotFail, packageScripts, whyAlwaysPasses } from '../../src/evidence/cannot-fail';
import { readTestOutput, saysNoTestRan } from '../../src/evidence/results/test-output';
import { entries, repoWithFeatures } from '../support/features';
import { folderWith, repoWith } from '../support/project';
import { recorded, replay, REPLAY } from '../support/recorded';

const SCRIPTS = {
  eval: 'node eval.js || true',
  piped: 'node eval.js | tee eval.log',
  strict: 'set -o pipefail; node eval.js | tee eval.log',
  todo: 'echo later',
  test: 'node eval.js',
  prehooked: 'node eval.js',
  hooked: 'echo done',
};
const FILES = { 'package.json': JSON.stringify({ scripts: SCRIPTS }), 'eval.js': 'process.exit(1);' };

describe('a command that hides its status @slow', () => {
  it('is no passed check, and no last green', () => {
    const repo = repoWith({ ...FILES, '.baton/config.json': JSON.stringify({ check: 'node eval.js || true' }) });
    assert.match(repo.baton('check').stdout, /not run \(it exits 0 whatever the code does/);
    assert.notEqual(repo.baton('restore', '--last-green', '--yes').status, 0);
  });

  it('still passes as a check if a runner counts its tests', () => {
    const repo = repoWith({ '.baton/config.json': JSON.stringify({ check: `${REPLAY} || true` }) });
    assert.equal(replay(repo, 'pnpm').json('check').outcome, 'passed');
  });

  it('verifies nothing from inside a package’s script', () => {
    const repo = repoWithFeatures(entries(), FILES);
    for (const script of ['eval', 'todo']) {
      assert.equal(repo.baton('verify', '1', '--', 'npm', 'run', script).status, 1);
    }
    assert.doesNotMatch(repo.read('feature_list.json'), /true|verify/);
  });

  it('is told from the script that it runs', async () => {
    const scripts = await packageScripts(folderWith(FILES).dir);
    for (const [command, why] of [
      ['npm run -s eval', 'hides'],
      ["sh -c 'pnpm run piped'", 'hides'],
      ['yarn run todo', 'idle'],
      ['npm run nosuch --if-present', 'idle'],
      ['npm test', undefined],
      ['npm run strict', undefined],
      ['npm run hooked', undefined],
      ['npm run todo && npm test', undefined],
      ['npm run eval -w web', undefined],
      ['cd web; npm run eval', undefined],
    ] as const) {
      assert.equal(whyAlwaysPasses(command, scripts), why, command);
    }
  });

  it('may do so by showing a log after the failure', () => {
    const commands = ['node eval.js || cat eval.log', 'ls a || ls b', 'node eval.js || { cat eval.log; exit 1; }'];
    assert.deepEqual(
      commands.map((command) => cannotFail(command, 'linux')),
      [true, false, false],
    );
  });
});

describe('a feature’s command that prints no summary', () => {
  it('is judged by the report that it asks for', () => {
    const repo = repoWithFeatures();
    const verify = (id: string) =>
      repo.baton('verify', id, '--', 'sh', '-c', `${REPLAY} --junitxml=report.xml || test -f state`).stdout;
    replay(repo, 'pytest-none', { text: false, report: true });
    assert.match(verify('1'), /no test ran/);
    replay(repo, 'pytest', { text: false, report: true });
    assert.match(verify('2'), /tests failed despite exit code 0/);
    replay(repo, 'pytest', { text: false });
    assert.match(verify('3'), /Verified/);
  });

  it('is read from the events of go test -json', () => {
    const { tests, failures } = readTestOutput(recorded('go-json').output);
    assert.deepEqual([tests, failures], [{ passed: 4, failed: 1, skipped: 0 }, [{ file: 'shop', title: 'TestOld' }]]);
    assert.ok(saysNoTestRan(recorded('go-json-none').output));
  });

  it('has run no test if pytest only collected them', () => {
    assert.ok(saysNoTestRan(recorded('pytest-collected').output));
  });
});
