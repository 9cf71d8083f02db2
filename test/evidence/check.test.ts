import assert from 'node:assert/strict';
import path from 'node:path';
import { identityOf, runningPid } from '../../src/base/process';
import { CHECKOUT, eventually, repoWith, type TestProject } from '../support/project';

const suite = (...failing: string[]) => `const { describe, it } = globalThis.it ? globalThis : require('node:test');
describe('cart', () => ['adds', 'removes', 'totals'].forEach((name) => it(name, () => { if (${JSON.stringify(failing)}.includes(name)) throw new Error('no'); })));`;
const checked = (check: string, files = {}, more = {}) =>
  repoWith({ '.baton/config.json': JSON.stringify({ check, ...more }), ...files });

describe('the check @slow', () => {
  const mocha = `node "${path.join(CHECKOUT, 'node_modules/mocha/bin/mocha.js')}" a.test.js`;
  for (const [command, name] of [
    ['node --test --test-reporter=tap', 'cart > removes'],
    ['node --test --test-reporter=spec', 'cart > removes'],
    [mocha, 'cart removes'],
  ] as const) {
    it(`names the failing test of ${command.replace(CHECKOUT, '')}`, () => {
      const { status, stdout } = checked(command, { 'a.test.js': suite('removes') }).baton('check', '--json');
      const { outcome, tests, failures } = JSON.parse(stdout);
      assert.deepEqual([status, outcome, tests, failures], [1, 'failed', { passed: 2, failed: 1, skipped: 0 }, [name]]);
    });
  }

  it('calls exit 0 without tests just that', () =>
    assert.match(checked('echo built').ok('check'), /exit 0, no tests seen/));

  it('is not fooled by a hidden exit code', () =>
    assert.equal(checked('node --test || true', { 'a.test.js': suite('adds') }).baton('check').status, 1));

  it('is not run when there is none, or its program is missing', () => {
    for (const repo of [repoWith(), checked('no-such-runner')]) {
      assert.equal(JSON.parse(repo.baton('check', '--json').stdout).outcome, 'not-run');
    }
  });

  it('reports new failures apart from accepted ones, and stops excusing a mended test', () => {
    const repo = checked('node --test', { 'a.test.js': suite('adds') });
    assert.match(repo.ok('check', '--accept-failures'), /1 old failure accepted, none new/);
    repo.ok('check');
    assert.match(
      repo.write({ 'a.test.js': suite('adds', 'totals') }).baton('check').stdout,
      /New failure: cart > totals\. 1 old failure accepted\./,
    );
    repo.write({ 'a.test.js': suite() }).ok('check');
    assert.match(repo.write({ 'a.test.js': suite('adds') }).baton('check').stdout, /New failure: cart > adds/);
  });

  it('does not let accepted tests excuse another failure', () => {
    const repo = checked('node --test; tests=$?; sh lint && exit $tests', {
      'a.test.js': suite('adds'),
      lint: 'exit 0',
    });
    repo.ok('check', '--accept-failures');
    const { status, stdout } = repo.write({ lint: 'exit 2' }).baton('check');
    assert.deepEqual([status, stdout.includes('something else fails too (exit 2)')], [1, true]);
  });

  it('refuses to accept a failure that has no name', () =>
    assert.match(checked('exit 1').baton('check', '--accept-failures').stderr, /nothing to accept/));

  it('stays current while only state files change', () => {
    const repo = checked('true');
    repo.ok('check');
    repo.ok('note', '--next', 'More');
    assert.equal(repo.commit().json('status').check.current, true);
    assert.equal(repo.write({ 'a.js': '' }).json('status').check.current, false);
  });

  it('stores its output with secrets masked', () => {
    const repo = checked('sh say', { say: 'echo TOKEN=abcdef123456' });
    repo.ok('check');
    const stored = repo.shell('cat .git/baton/journal.jsonl .git/baton/logs/*');
    assert.match(stored, /TOKEN=\(secret masked\)/);
    assert.doesNotMatch(stored, /abcdef123456/);
  });

  const STUBBORN = 'trap "" TERM; sleep 600 & echo $! > ../pid; trap - TERM; wait';
  const pidIn = (repo: TestProject) => Number(/^(\d+)\n/.exec(repo.read('../pid'))?.[1] ?? assert.fail());
  const assertStopped = (repo: TestProject) =>
    eventually(() => assert.equal(runningPid(identityOf(pidIn(repo))), undefined));

  it('ends all that it started at the timeout', async () => {
    const repo = checked(STUBBORN, {}, { checkTimeoutMinutes: 0.01 });
    assert.match(repo.baton('check').stdout, /timed out/);
    await assertStopped(repo);
  });

  it('ends all that it started on Ctrl+C, and the handoff writes nothing', async () => {
    const repo = checked(STUBBORN);
    const { pid, exit } = repo.start('handoff');
    await eventually(() => pidIn(repo));
    process.kill(pid, 'SIGINT');
    assert.deepEqual([await exit, repo.git('status', '--porcelain')], [1, '']);
    await assertStopped(repo);
  });
});
