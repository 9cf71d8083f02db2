import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { withPipefail } from '../../src/base/rewrite-command';
import { cannotFail } from '../../src/evidence/cannot-fail';
import { saysNoTestRan } from '../../src/evidence/results/test-output';
import { scratchFolder } from '../support/scratch';

// `false` stands for a test that fails, so the real shell shows which list a command belongs in.
const HIDING = [
  ...['false || echo failed >>log', 'false; rm -f out', 'false || true; exit $?'],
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
    'false | tail -1 || true',
    'true | cat',
  ],
  ...[
    '{ false; } || :',
    'set -e; false || true',
    'if false; then echo a; else echo b; fi',
    'false || { echo no; exit 0; }',
  ],
  ...[
    'false || true # exit 1\n',
    'for a in 1 2; do false || true; done',
    'false || sleep 0',
    '! false',
    'false && exit 0 || true',
  ],
  ...["bash -ec 'false || true'", 'false >/dev/null 2>&1 || echo "set aside" >&2', 'false <<END || true\na\nEND'],
  ...['false &', 'echo $(false)', 'false && echo ok || echo no', 'echo ok >/dev/null', 'true || false', 'false;true;'],
];
const FAILING = [
  ...['false; exit $?', 'false && touch done', 'false; status=$?; rm -f out; exit $status'],
  ...[
    'false | tail -1',
    'false 2>&1 | tee',
    "sh -c 'false | cat'",
    "sh -ec 'false; true'",
    'false || exit',
    'false || (exit 1)',
  ],
  ...['if ! false; then exit 1; fi; true', 'for a in 1; do false || exit 1; done', 'f() { exit 1; }; f; true'],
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
  const status = (command: string) =>
    spawnSync('bash', ['-c', withPipefail(command, scratchFolder('pipes'))], {
      stdio: 'ignore',
      cwd: scratchFolder('shell'),
    }).status;
  for (const command of HIDING) {
    it(`is ${JSON.stringify(command)}`, () => assert.deepEqual([cannotFail(command), status(command)], [true, 0]));
  }
  for (const command of FAILING) {
    it(`is not ${JSON.stringify(command)}`, () =>
      assert.deepEqual([cannotFail(command), status(command) === 0], [false, false]));
  }
});

describe('a command for cmd.exe', () => {
  const hiding = [
    ...['x || exit /b 0', 'x || EXIT /B 0', 'exit /b 0', 'rem todo', 'REM x && y', '@rem todo', ':: todo', 'x | more'],
    ...[
      'x 2>&1 | more.com',
      'x | sort',
      '(x && y) | findstr "^"',
      'x & exit /b 0',
      'x & echo done',
      'x || echo.',
      'x || ver >nul',
    ],
    ...[
      'x || cd .',
      'x || (exit /b 0)',
      'x || cmd /c exit 0',
      'x || rem',
      'x || type nul',
      'x || (call )',
      '.\\bin\\x.exe || exit 0',
    ],
  ];
  const failing = [
    ...[
      'x',
      'x || exit /b 1',
      'x | findstr OK',
      'x && echo ok',
      'echo a & x',
      'x "a | more"',
      'x ^| more',
      'remove-old',
    ],
    ...[
      'x & exit /b %errorlevel%',
      'set CI=1 && x',
      'x | more && y',
      'x & (if errorlevel 1 exit /b 1) & echo ok',
      'x 2>&1',
    ],
  ];
  it('is refused if it cannot fail', () =>
    assert.deepEqual(
      [...hiding, ...failing].filter((command) => cannotFail(command, 'win32')),
      hiding,
    ));

  it('is refused elsewhere too, unless its pipe counts there', () =>
    assert.deepEqual(
      ['x || exit /b 0', 'rem todo', 'x | more'].map((command) => cannotFail(command, 'linux')),
      [true, true, false],
    ));
});

describe('a pipeline', () => {
  const CASES: [string, number, string?][] = [
    ['(echo a; exit 3) | cat', 3, 'a\n'],
    ['exit 3 | exit 4 | cat', 4],
    ['exit 3 | exit 5', 5],
    ['yes | head -1 && echo b', 0, 'y\nb\n'],
    ['exit 3 | yes | head -1', 3],
    ['false | cat && echo no', 1, ''],
    ['false | cat || echo b', 0, 'b\n'],
    ['set -e; false | cat; echo no', 1, ''],
    ['{ false | cat; } | cat', 1],
    ['cat <<END | tr a b\na | c\nEND', 0, 'b | c\n'],
    ['false | cat <<END\na\nEND', 1, 'a\n'],
    ['echo "é 😀 | b" | # why\n cat # end', 0, 'é 😀 | b\n'],
    ['case a in a|b) false | cat;; esac', 1],
    ['for n in 3 0; do exit $n | cat; echo $?; done', 0, '3\n0\n'],
    [`sh -c "exit 3 | cat"`, 3],
    ['x=a; sh -c "echo $x | cat"', 0, 'a\n'],
    ['no-such-program | cat', 127],
    // In a condition, a stage that fails must not make the whole pass.
    ['! (echo ERROR; exit 1) | grep -q ERROR', 1],
    ['(echo ERROR; exit 1) | grep -q ERROR && exit 2 || true', 2],
    ['if (echo ERROR; exit 1) | grep -q ERROR; then exit 2; fi', 2],
  ];
  for (const shell of ['sh', 'bash']) {
    it(`fails in ${shell} with any stage that SIGPIPE did not end`, () => {
      for (const [command, status, output] of CASES) {
        const ran = spawnSync(shell, ['-c', withPipefail(command, scratchFolder("it's pipes"))], { encoding: 'utf8' });
        assert.deepEqual([ran.status, ran.stdout], [status, output ?? ran.stdout], `${command}\n${ran.stderr}`);
      }
    });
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
