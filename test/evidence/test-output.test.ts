import assert from 'node:assert/strict';
import { parseJunit } from '../../src/evidence/results/junit';
import { mergeResults, type TestResults } from '../../src/evidence/results/results';
import { readTestOutput, saysNoTestRan } from '../../src/evidence/results/test-output';
import { recorded } from '../support/recorded';

/** Output, then passed, failed and skipped, then the failing names. */
const CASES: Record<string, [string, number[] | null, string[]]> = {
  jest: [
    'FAIL src/a.test.js\n  ● cart › adds\n\n  ● Console\n\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 4 passed, 7 total\n',
    [4, 1, 2],
    ['cart › adds'],
  ],
  vitest: [
    ' \x1b[41mFAIL\x1b[0m  a.test.ts > cart > adds\n Test Files  1 failed (1)\n      Tests  1 failed | 3 passed (4)\n',
    [3, 1, 0],
    ['a.test.ts > cart > adds'],
  ],
  pytest: [
    'FAILED tests/t.py::test_page[a b] - assert 1\r\n==== 1 failed, 42 passed, 2 warnings in 0.12s ====\r\n',
    [42, 1, 0],
    ['tests/t.py::test_page[a b]'],
  ],
  'pytest with subtests': [
    'FAILED a.py::test_old - assert 1\nSUBFAILED(i=1) a.py::T::test_sub - no\n2 failed, 2 passed, 1 subtests passed in 0.02s\n',
    [2, 2, 0],
    ['a.py::test_old', '(i=1) a.py::T::test_sub'],
  ],
  'unittest with subtests': [
    'FAIL: test_a (t.T.test_a) (i=1)\nFAIL: test_a (t.T.test_a) (i=2)\nRan 3 tests in 0.001s\n\nFAILED (failures=2)\n',
    [2, 1, 0],
    ['test_a (t.T.test_a)'],
  ],
  'pytest -q': ['...\n3 passed in 0.01s\n', [3, 0, 0], []],
  unittest: [
    'FAIL: test_a (t.T.test_a)\nERROR: test_b (t.T.test_b)\nRan 5 tests in 0.001s\n\nFAILED (failures=1, errors=1, skipped=1)\n',
    [2, 2, 1],
    ['test_a (t.T.test_a)', 'test_b (t.T.test_b)'],
  ],
  cargo: [
    'test cart::adds ... FAILED\ntest result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s\ntest result: ok. 3 passed; 0 failed; 0 ignored; 0 measured\n',
    [5, 1, 1],
    ['cart::adds'],
  ],
  'go test -v': [
    '=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- FAIL: TestB (0.00s)\nFAIL\n',
    [1, 1, 0],
    ['TestB'],
  ],
  'go test, which counts no passes': ['--- FAIL: TestB (0.00s)\nFAIL\tshop\t0.1s\n', null, ['TestB']],
  maven: [
    '[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.1 s <<< FAILURE! -- in a.CartTest\n[ERROR] a.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\n[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0\n',
    [2, 1, 0],
    ['a.CartTest.adds'],
  ],
  gradle: ['CartTest > adds() FAILED\n4 tests completed, 1 failed\n', [3, 1, 0], ['CartTest > adds()']],
  dotnet: [
    '  Failed Shop.Cart.Adds [3 ms]\nFailed!  - Failed:     1, Passed:     5, Skipped:     0, Total:     6\n',
    [5, 1, 0],
    ['Shop.Cart.Adds'],
  ],
  rspec: ['5 examples, 1 failure, 1 pending\nrspec ./spec/a_spec.rb:3 # Cart adds\n', [3, 1, 1], ['Cart adds']],
  phpunit: ['1) CartTest::testAdds\nTests: 4, Assertions: 6, Failures: 1.\n', [3, 1, 0], ['CartTest::testAdds']],
  'a script that sums up its runner': ['  3 passing (1ms)\n3 passed, 0 failed\n', [3, 0, 0], []],
  'a script of its own': ['FAIL: adds\n2 passed, 1 failed\n', [2, 1, 0], ['adds']],
  'a build that says how long it took': ['42 pages rendered in 0.3s\n  3 skipped\n0 errors in 0.1s\n', null, []],
  'a test that logs what another runner printed': ['child: # fail 1\n  3 passing (1ms)\n', [3, 0, 0], []],
  turborepo: [
    'web:test:   2 passing (1ms)\napi:test: FAIL a.js\nweb:test:\napi:test:   ● adds\napi:test: Tests: 1 failed, 1 total\n',
    [2, 1, 0],
    ['adds'],
  ],
  'a build that runs no test': ['Compiled 12 files, 0 errors\n', null, []],
};

describe('counts and failing names are read from', () => {
  for (const [runner, [output, counts, names]] of Object.entries(CASES)) {
    it(runner, () => {
      const { tests, failures } = readTestOutput(output);
      assert.deepEqual([tests && Object.values(tests), failures.map(({ title }) => title)], [counts, names]);
    });
  }
});

const brief = (results: TestResults | undefined) => [
  results?.tests ? Object.values(results.tests).join('/') : null,
  ...(results?.failures ?? []).map(({ file, title }) => `${file}|${title}`),
];
const LONG =
  '[chromium] › cart.spec.js › the cart of a customer who has signed in › keeps every item and its quantity after the page has been loaded again in another tab';

/** Passed/failed/skipped and each failure's file and title: from the output, and from the report. */
const RECORDED: Record<string, (string | null)[][]> = {
  go: [['3/1/0', 'shop/cart|TestAdds']],
  'go-quiet-build-failed': [[null, 'shop/cart|TestAdds', '|shop/orders']],
  'cargo-twin': [['2/2/0', 'shop/src/lib.rs|adds', 'orders/tests/orders.rs|adds']],
  pytest: [
    ['4/1/2', '|tests/test_a.py::test_p[a - b]'],
    ['4/1/2', 'tests.test_a|test_p[a - b]'],
  ],
  'jest-other': [
    ['3/1/0', 'b.test.js|cart › adds'],
    ['3/1/0', 'b.test.js|cart adds'],
  ],
  vitest: [
    ['4/1/0', '|a.test.js > cart > adds'],
    ['4/1/0', 'a.test.js|cart > adds'],
  ],
  mocha: [['3/1/0', 'a.test.js|cart adds']],
  'mocha-xunit': [[null], ['3/1/0', 'a.test.js|cart > adds']],
  'playwright-moved-flaky': [
    ['3/1/0', `|${LONG}`],
    ['3/1/0', `cart.spec.js|${LONG}`],
  ],
  'node-tap': [
    ['2/1/1', 'a.test.js|cart > adds'],
    ['2/1/1', 'a.test.js|cart > adds'],
  ],
  'node-spec': [['2/1/1', 'a.test.js|cart > adds']],
  node24: [
    ['2/1/1', 'a.test.js|cart > adds'],
    ['2/1/1', 'a.test.js|cart > adds'],
  ],
  'node-parent-tap': [['2/2/1', 'a.test.js|cart > adds', 'a.test.js|cart']],
  pnpm: [['2/0/0']],
  'pnpm-failing': [['1/1/0', 'packages/cart|a.test.js > adds']],
};

describe('what a real runner wrote', () => {
  const read = (name: string) => {
    const { output, xml } = recorded(name);
    const report = xml === undefined ? undefined : parseJunit(xml, '/project', false);
    return { shown: readTestOutput(output.replaceAll('/project/', '')), report };
  };
  for (const [name, expected] of Object.entries(RECORDED)) {
    it(`is read: ${name}`, () => {
      const { shown, report } = read(name);
      assert.deepEqual([brief(shown), ...(report ? [brief(report)] : [])], expected);
    });
  }

  it('has the failures that its report leaves out', () => {
    for (const [name, last] of [
      ['jest-broken-file', '|c.test.js'],
      ['vitest-unhandled', '|unhandled error'],
      ['node-parent', 'a.test.js|cart'],
    ] as const) {
      const { shown, report } = read(name);
      assert.ok(report);
      assert.deepEqual([report.failures.length, brief(mergeResults(report, shown)).slice(2)], [1, [last]]);
    }
  });

  it('shows when no test ran', () => {
    const saysNone = (name: string) => saysNoTestRan(recorded(name).output, recorded(name).command);
    const none = ['pnpm-none', 'pnpm-jest-none', 'pnpm-no-project', 'go-none', 'pytest-none', 'node24-none'];
    assert.deepEqual([...none, 'pnpm', 'go-quiet', 'node24'].filter(saysNone), none);
    assert.deepEqual(['go-no-subtest', 'go-no-statements', 'go-build-failed'].filter(saysNone), ['go-no-subtest']);
  });
});

describe('a JUnit report', () => {
  const parse = (cases: string, exitedWith0 = false, attributes = '') =>
    brief(parseJunit(`<testsuite name="s" ${attributes}>${cases}</testsuite>`, '/project', exitedWith0));
  const [passing, failing] = [
    '<testcase classname="C" name="t"/>',
    '<testcase classname="C" name="t"><failure/></testcase>',
  ];

  it('takes a test that passed on a retry as passed, and two with one title as two', () => {
    assert.deepEqual(parse('<testcase name="t"><flakyFailure/></testcase>'), ['1/0/0']);
    assert.deepEqual(parse(failing + passing, true), ['1/0/0']);
    assert.deepEqual(parse(failing + passing, false, 'tests="2"'), ['1/1/0', 'C|t']);
    assert.deepEqual(parse(passing + failing, true), ['1/1/0', 'C|t']);
  });

  it('may hold colour codes', () =>
    assert.deepEqual(parse('<testcase name="t"><failure>&#x1B;[31mno</failure></testcase>'), ['0/1/0', '|t']));

  it('keeps a failure that belongs to no test', () => {
    assert.deepEqual(parse(`${passing}<error/>`), ['1/1/0', '|s']);
    assert.deepEqual(parse(passing, true, 'errors="1"'), ['1/1/0']);
  });

  it('is not another kind of XML, nor one that is cut off or empty', () => {
    assert.equal(parseJunit('<coverage/>', '/project', true), undefined);
    for (const xml of [`<testsuite>${passing}`, '', 'ok']) assert.throws(() => parseJunit(xml, '/project', true));
  });
});
