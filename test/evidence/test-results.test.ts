import assert from 'node:assert/strict';
import { english } from '../../src/base/message';
import { missingTool } from '../../src/evidence/results/missing-tool';
import { runTests } from '../../src/evidence/run-tests';
import { folderWith, repoWith, type TestProject } from '../support/project';
import { recorded, replay, REPLAY } from '../support/recorded';

const checked = (config: object = {}, files = {}) =>
  repoWith({ '.baton/config.json': JSON.stringify({ check: REPLAY, ...config }), ...files });
const withReport = (checkReport: unknown = 'report.xml', check = REPLAY) => checked({ checkReport, check });
const check = (repo: TestProject, ...args: string[]) => {
  const { status, stdout } = repo.baton('check', '--json', ...args);
  return { status, ...JSON.parse(stdout) };
};
const run = (project: TestProject, command = REPLAY) => runTests(command, { cwd: project.dir, timeoutMs: 60_000 });

describe('with a failure accepted @slow', () => {
  for (const [first, next, reason] of [
    ['go', 'go-build-failed', 'the tests of shop/orders did not run'],
    ['go-quiet', 'go-quiet-panic', 'the test run ended early'],
    ['go-table', 'go-table-cut', '2 of 5 tests no longer ran'],
    ['cargo', 'cargo-abort', 'the test run ended early'],
    ['cargo', 'cargo-fail-fast', '2 of 4 tests no longer ran'],
    ['jest', 'jest-broken-file', 'the tests of c.test.js did not run'],
    ['pytest', 'pytest-collection', 'the test run ended early'],
  ] as const) {
    it(`${next} is not healthy, nor the last green`, () => {
      const repo = replay(checked(), first);
      repo.ok('check', '--accept-failures');
      const result = check(replay(repo, next));
      assert.deepEqual([result.status, result.reason], [1, reason]);
      repo.ok('restore', '--last-green', '--yes');
      assert.equal(repo.read('code.js'), `// ${first}\n`);
      assert.equal(check(replay(repo, first)).status, 0);
    });
  }

  it('tests that vanish are not healthy until that is accepted too', () => {
    const suite = (count: number) => ({
      't.js': `const t = require('node:test'); t('old', () => { throw 1; }); for (let i = 0; i < ${count}; i++) t('t' + i, () => {});`,
    });
    const repo = checked({ check: 'node t.js' }, suite(40));
    repo.ok('check', '--accept-failures');
    assert.match(repo.write(suite(0)).baton('check').stdout, /40 of 41 tests no longer ran[^]*removed on purpose/);
    assert.equal(check(repo).status, 1);
    repo.ok('check', '--accept-failures');
    repo.ok('check');
  });

  it('a chain that stops at the failure is not healthy, and one with the tests last is', () => {
    const chain = (command: string) => ({ '.baton/config.json': JSON.stringify({ check: command }) });
    const repo = replay(checked({}, { 'lint.sh': 'exit 0' }), 'go').write(
      chain(`sh lint.sh && { ${REPLAY}; } && echo ok`),
    );
    repo.ok('check', '--accept-failures');
    repo.ok('check');
    const { status, reason } = check(repo.write(chain(`{ ${REPLAY}; } &&\n  sh lint.sh | cat`)));
    assert.deepEqual([status, reason], [1, 'it stopped before `sh lint.sh | cat`']);
    assert.match(repo.baton('check', '--accept-failures').stderr, /Nothing was accepted.*put the tests last/);
  });

  it('a run that passes because the other tests went with it is not healthy either', () => {
    const repo = replay(checked(), 'go');
    repo.ok('check', '--accept-failures');
    const { status, reason } = check(replay(repo, 'go-none'));
    assert.deepEqual([status, reason], [1, 'fewer tests ran than before']);
    assert.deepEqual([check(repo, '--accept-failures').outcome, check(repo).accepted], ['passed', []]);
  });

  for (const [first, same, other, fresh, how] of [
    ['playwright', 'playwright-moved-flaky', 'playwright-other', /^\[firefox\] › cart/, {}],
    ['playwright', 'playwright-moved-flaky', 'playwright-other', /^\[firefox\] › cart/, { report: true, text: false }],
    ['node-tap', 'node-spec', 'node-parent', /^cart$/, {}],
    ['jest', 'jest', 'jest-other', /^b\.test\.js > cart › adds$/, {}],
    ['jest', 'jest', 'jest-twin', /^b\.test\.js > cart › adds$/, { report: true }],
    ['pytest', 'pytest', 'pytest-other', /^tests\/test_a\.py::test_p\[a - c\]$/, { report: true }],
    ['mocha-xunit', 'mocha-xunit', 'mocha-xunit-other', /^b\.test\.js > cart > adds$/, { report: true }],
    ['pnpm-failing', 'pnpm-failing', 'pnpm-other', /^packages\/orders > a\.test\.js > adds$/, {}],
    ['go', 'go', 'go-twin', /^shop\/orders > TestAdds$/, {}],
  ] as const) {
    it(`${first} tells it from ${other}${'report' in how ? ', by its report' : ''}`, () => {
      const repo = replay('report' in how ? withReport() : checked(), first, how);
      repo.ok('check', '--accept-failures');
      replay(repo, same, how).ok('check');
      const { status, newFailures } = check(replay(repo, other, how));
      assert.deepEqual([status, newFailures.length], [1, 1]);
      assert.match(newFailures[0], fresh);
    });
  }

  it('stays accepted when a report is turned on', () => {
    const repo = replay(checked(), 'vitest');
    repo.ok('check', '--accept-failures');
    repo.write({ '.baton/config.json': JSON.stringify({ check: REPLAY, checkReport: 'report.xml' }) });
    replay(repo, 'vitest', { report: true }).ok('check');
  });

  for (const [name, stored, passed] of [
    ['pytest', 'tests/test_a.py::test_p[a', 4],
    ['jest', 'cart › adds', 3],
    ['cargo', 'adds', 3],
  ] as const) {
    it(`the name that version 0.1.0 stored for ${name} still excuses it`, () => {
      const repo = replay(checked(), name);
      const { exitCode } = recorded(name);
      const data = {
        ...{ command: REPLAY, outcome: 'failed', reason: null, exitCode, durationMs: 1 },
        ...{
          tests: { passed, failed: 1, skipped: 0 },
          failures: [stored],
          accepted: [stored],
          acceptedExitCode: exitCode,
        },
        ...{ fingerprint: null, snapshot: null, log: null },
      };
      const event = { v: 1, id: 'old', time: '2026-01-01T00:00:00.000Z', worktree: 'main', type: 'check', data };
      repo.write({ '.git/baton/journal.jsonl': `${JSON.stringify(event)}\n` }).ok('check');
      repo.ok('check');
    });
  }

  it('a run that broke off cannot be accepted', () =>
    assert.match(replay(checked(), 'cargo-abort').baton('check', '--accept-failures').stderr, /Nothing was accepted/));
});

describe('checkReport @slow', () => {
  const PASSING = '<testsuite><testcase name="a"/></testsuite>';

  it('takes globs and lists, and its files do not age the result', () => {
    const repo = withReport(['out/**/*.xml', 'b.xml'], 'sh write').write({
      write: `mkdir -p out/a; for f in out/a/1.xml out/2.xml b.xml; do echo '${PASSING}' "<!-- $$ -->" >$f; done; echo '<coverage/>' >out/c.xml`,
      'out/stale.xml': recorded('mocha-xunit').xml ?? '',
    });
    for (let round = 0; round < 2; round++) {
      assert.deepEqual(check(repo).tests, { passed: 3, failed: 0, skipped: 0 });
      assert.equal(repo.json('status').check.current, true);
    }
  });

  it('shows failures behind an exit 0', () =>
    assert.equal(
      check(replay(withReport('report.xml', `${REPLAY} || true`), 'mocha-xunit', { report: true })).outcome,
      'failed',
    ));

  it('is no pass if it is stale, cut off, or contradicts the exit code', () => {
    const repo = withReport('report.xml', 'sh script').write({ 'report.xml': PASSING });
    for (const [script, reason] of [
      ['exit 0', 'it wrote no report at report.xml'],
      ['echo "<testsuite>" >report.xml; echo "1 passed, 0 failed"', 'the report report.xml is not well-formed XML'],
      [`echo '${PASSING}' >report.xml; exit 1`, null],
    ] as const) {
      const result = check(repo.write({ script }));
      assert.deepEqual([result.outcome, result.reason], ['failed', reason]);
    }
  });

  it('falls back on the output, and says so', () =>
    assert.match(
      replay(withReport(), 'pnpm').ok('check'),
      /passed, 2 of 2 pass\. It wrote no report at report\.xml\./,
    ));

  it('names itself when it is no path', () =>
    assert.match(withReport(7).baton('check').stderr, /"checkReport" must be/));

  it('is set up by Initialize, and git does not see the report', () => {
    const repo = repoWith({
      'package.json': '{ "scripts": { "test": "node --test" } }',
      'a.test.js': "require('node:test')('adds', () => { throw 1; });",
    });
    repo.ok('init');
    assert.equal(JSON.parse(repo.commit().read('.baton/config.json')).checkReport, '.baton/junit.xml');
    repo.write({ '.git/info/exclude': '' });
    assert.deepEqual(check(repo).failures, ['a.test.js > adds']);
    assert.deepEqual([repo.has('.baton/junit.xml'), repo.git('status', '--porcelain')], [true, '']);
    assert.equal(repo.json('status').check.current, true);
  });
});

describe('a check’s result', () => {
  it('belongs to its code, whichever branch or edit came between', () => {
    const repo = checked({ check: 'sh test' }, { test: 'exit 0' });
    const shown = () => {
      const { outcome, current } = repo.json('status').check;
      return [outcome, current];
    };
    repo.ok('check');
    repo.git('switch', '-qc', 'broken');
    repo.write({ test: 'exit 1' }).commit().baton('check');
    assert.deepEqual(shown(), ['failed', true]);
    repo.write({ test: 'exit 0' });
    assert.deepEqual(shown(), ['passed', true]);
    repo.git('switch', '-qf', '-');
    assert.deepEqual(shown(), ['passed', true]);
    repo.write({ 'more.js': '' });
    assert.deepEqual(shown(), ['passed', false]);
  });

  it('keeps a failure accepted on one branch when another mends it', () => {
    const repo = replay(checked(), 'pnpm-failing').commit();
    repo.ok('check', '--accept-failures');
    repo.git('switch', '-qc', 'mended');
    replay(repo, 'pnpm').commit().ok('check');
    repo.git('switch', '-q', '-');
    replay(repo, 'pnpm-failing').ok('check');
  });
});

describe('a test command', () => {
  it('fails with any stage of its pipe', async () => {
    const { outcome, exitCode } = await run(replay(folderWith(), 'go-quiet'), `${REPLAY} | tee log`);
    assert.deepEqual([outcome, exitCode], ['failed', 1]);
  });

  it('fails if a script of its own hides the exit code', async () =>
    assert.equal((await run(replay(folderWith(), 'go-quiet'), `${REPLAY}; true`)).outcome, 'failed'));

  it('is told by CI not to watch', () => {
    const repo = checked({ check: 'test -n "$CI"' });
    delete repo.env.CI;
    repo.ok('check');
  });

  it('verifies with a build’s message, and not with a filter that matches nothing', () => {
    const features = ['echo 42 pages rendered in 0.3s && test -f code.js', REPLAY].map((verify, index) => ({
      id: `F${index}`,
      description: `Feature ${index}`,
      passes: false,
      verify,
    }));
    const repo = replay(repoWith({ 'feature_list.json': JSON.stringify(features) }), 'pnpm-none');
    repo.ok('verify', 'F0');
    const { status, stdout } = repo.baton('verify', 'F1');
    assert.deepEqual([status, /no test ran/.test(stdout)], [1, true]);
  });

  const MANIFEST = { 'package.json': '{ "devDependencies": { "ava": "6" } }' };
  const missing = (project: TestProject, name: string) => {
    const { command, ...result } = recorded(name, project.dir);
    const reason = missingTool(command, result, name.endsWith('import'), project.dir);
    return reason && english(reason);
  };

  for (const name of ['npm', 'pnpm', 'yarn', 'pnpm-exec', 'yarn-run', 'npx', 'path', 'loader', 'import']) {
    it(`is not run without node_modules: ${name}`, () =>
      assert.match(missing(folderWith(MANIFEST), `missing-${name}`) ?? '', /not installed|not found/));
  }

  it('is not run without a Python package that the project asks for', () => {
    assert.equal(missing(folderWith(), 'pytest-missing'), 'pytest is not installed');
    assert.equal(
      missing(folderWith({ 'requirements.txt': 'nosuch==1.0\n' }), 'pytest-collection'),
      'nosuch is not installed',
    );
  });

  it('fails if what is missing is the project’s own, undeclared, or part of an installed package', async () => {
    assert.equal(missing(folderWith(MANIFEST), 'node-own-module'), undefined);
    assert.equal(missing(folderWith(), 'pytest-collection'), undefined);
    assert.equal(missing(folderWith(), 'missing-import'), undefined);
    assert.equal(
      missing(folderWith({ ...MANIFEST, 'node_modules/ava/package.json': '{}' }), 'missing-import'),
      undefined,
    );
    for (const command of ['./test.sh', 'node gone.js']) {
      assert.equal((await run(folderWith(MANIFEST), command)).outcome, 'failed');
    }
  });
});
