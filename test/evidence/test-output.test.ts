import assert from 'node:assert/strict';
import { readTestOutput } from '../../src/evidence/test-output';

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
  'a build that runs no test': ['Compiled 12 files, 0 errors\n', null, []],
};

describe('counts and failing names are read from', () => {
  for (const [runner, [output, counts, names]] of Object.entries(CASES)) {
    it(runner, () => {
      const { tests, failures } = readTestOutput(output);
      assert.deepEqual([tests && Object.values(tests), failures], [counts, names]);
    });
  }
});
