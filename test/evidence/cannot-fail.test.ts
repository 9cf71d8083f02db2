import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cannotFail } from '../../src/evidence/cannot-fail';
import { saysNoTestRan } from '../../src/evidence/test-output';

// `false` stands for a test that fails, so the real shell shows which list a command belongs in.
const HIDING = [
  ...['', 'true', ':', '/bin/true', 'exit 0', 'echo ok', 'echo "a; false"', 'printf ok', 'CI=1 true', 'env true'],
  ...[
    "sh -c 'exit 0'",
    'bash -lc "echo done"',
    '(true)',
    'echo a && echo b',
    'true # false',
    '# false',
    'exit 0; false',
  ],
  ...[
    'false || true',
    'false || exit 0',
    'false; echo done',
    'false\necho done',
    'false | tail -1',
    'false 2>&1 | tee',
  ],
  ...['false &', 'echo $(false)', 'false && echo ok || echo no', 'echo ok >/dev/null', 'true || false', 'false;true;'],
];
const FAILING = [
  ...['false', 'exit 1', 'echo a && false', 'false && echo ok', 'echo a; false', 'echo a | false', 'echo a\nfalse'],
  ...['set -e; false; echo ok', 'false || exit 1; echo ok', 'set -o pipefail; false | tail', "sh -c 'echo a; false'"],
  ...[
    'if true; then false; fi',
    'false &&\n echo ok',
    'echo a # note\nfalse',
    'echo a > /no/such/file',
    'cat /no/file',
  ],
  ...['./true', '(echo a; false)', 'false &>/dev/null', 'exec false; true', ': ${UNSET:?}', 'x=$(false)'],
  ...['false >/dev/null 2>&1', '{ false; }', '! true', '{ false; echo a; } && false', 'true && false || false'],
];

describe('a command that cannot fail', () => {
  const status = (command: string) => spawnSync('bash', ['-c', command], { stdio: 'ignore' }).status;
  for (const command of HIDING) {
    it(`is ${JSON.stringify(command)}`, () => assert.deepEqual([cannotFail(command), status(command)], [true, 0]));
  }
  for (const command of FAILING) {
    it(`is not ${JSON.stringify(command)}`, () =>
      assert.deepEqual([cannotFail(command), status(command) === 0], [false, false]));
  }
});

describe('a run in which no test ran', () => {
  const NONE = {
    mocha: '\n  0 passing (1ms)\n',
    jest: 'No tests found, exiting with code 0\n',
    'jest, all skipped': 'Tests:       3 skipped, 3 total\n',
    vitest: 'No test files found, exiting with code 0\n',
    pytest: '============ no tests ran in 0.01s ============\n',
    'pytest, all deselected': '=========== 4 deselected in 0.02s ===========\n',
    unittest: 'Ran 0 tests in 0.000s\n\nOK\n',
    cargo: 'running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 7 filtered out\n',
    go: 'ok  \tshop/orders\t0.002s [no tests to run]\n?   \tshop/cmd\t[no test files]\n',
    ctest: 'No tests were found!!!\n',
    'node 22': 'TAP version 13\n1..0\n# Subtest: a.test.js\nok 1 - a.test.js\n1..1\n# tests 1\n# pass 1\n# fail 0\n',
  };
  for (const [runner, output] of Object.entries(NONE)) {
    it(`is recognised in ${runner}`, () => assert.equal(saysNoTestRan(output), true));
  }

  it('is not one in which only some packages have none, or a plain script', () => {
    const some = [
      'ok  \tshop/orders\t0.002s\n?   \tshop/cmd\t[no test files]\n',
      `${NONE.cargo}test result: ok. 2 passed; 0 failed\n`,
    ];
    assert.deepEqual([...some, 'GET /orders 200\n', ''].map(saysNoTestRan), [false, false, false, false]);
  });
});
