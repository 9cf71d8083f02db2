import assert from 'node:assert/strict';
import { findCauses } from '../../src/evidence/results/causes';
import { readTestOutput } from '../../src/evidence/results/test-output';
import { recorded } from '../support/recorded';

function causesIn(output: string, accepted: string[] = []) {
  const failures = readTestOutput(output).failures.map(({ title }) => title);
  return findCauses(output, '/project', { failures, accepted });
}

const said = (output: string, accepted?: string[]) =>
  causesIn(output, accepted).map(({ failure, message, place }) =>
    [failure, message, place].filter(Boolean).join(' | '),
  );

const UNDEFINED = "Cannot read properties of undefined (reading 'id') | src/list.js:1";
const UNEQUAL = 'Expected values to be strictly equal: 41 !== 42';
const NO_JSON = 'json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0) | shop.py:2';
const NO_NUMBER = "error TS2322: Type 'string' is not assignable to type 'number'. | a.ts:1";

describe('why a command failed', () => {
  const expected = {
    'why-tap': [
      `totals | AssertionError: ${UNEQUAL} | list.test.js:3`,
      `pages an empty list | TypeError: ${UNDEFINED}`,
    ],
    'why-spec': [
      `totals | AssertionError [ERR_ASSERTION]: ${UNEQUAL} | list.test.js:3`,
      `pages an empty list | TypeError [Error]: ${UNDEFINED}`,
    ],
    'why-mocha': [
      `totals | AssertionError [ERR_ASSERTION]: ${UNEQUAL} + expected - actual -41 +42 | list.test.js:3`,
      `pages an empty list | TypeError: ${UNDEFINED}`,
    ],
    'why-pytest': [
      `test_shop.py::Cart::test_loads | ${NO_JSON}`,
      'test_shop.py::Cart::test_totals | assert (40 + 1) == 42 | test_shop.py:4',
    ],
    'why-pytest-long': ['test_shop.py::Cart::test_totals | assert (40 + 1) == 42 | test_shop.py:4'],
    'why-unittest': [
      `test_loads (test_shop.Cart.test_loads) | ${NO_JSON}`,
      'test_totals (test_shop.Cart.test_totals) | AssertionError | test_shop.py:4',
    ],
    'why-crash': [`TypeError: ${UNDEFINED}`],
    'why-python': [NO_JSON],
    'why-java': ['Exception in thread "main" java.lang.NumberFormatException: For input string: "none" | Shop.java:1'],
    'why-tsc': [NO_NUMBER],
    'why-tsc-pretty': [NO_NUMBER],
    'why-eslint': ["'total' is not defined no-undef | src/cart.js:2"],
    'why-gcc': ['error: ‘total’ undeclared (first use in this function) | a.c:2'],
    'why-rustc': ['error[E0308]: mismatched types | a.rs:1'],
    'cargo-twin': [
      'adds | assertion failed: false | src/lib.rs:1',
      'adds | assertion failed: false | tests/orders.rs:1',
    ],
    'go-build-failed': ['TestAdds | no | a_test.go:3', 'shop/orders | undefined: nosuch | orders/a_test.go:5'],
    'go-quiet-panic': ['TestAdds | panic: no [recovered, repanicked] | cart/a_test.go:3'],
    'go-json': ['TestOld | no | a_test.go:3'],
    'jest-broken-file': ['cart › adds | no', "c.test.js | Cannot find module './gone' from 'c.test.js'"],
    'node-own-module': ["Error: Cannot find module './gone' | b.test.js:1"],
    'pnpm-failing': ['a.test.js > adds | Error: no | a.test.js:1'],
    'vitest-unhandled': [
      'a.test.js > cart > adds | Error: no | a.test.js:3',
      'unhandled error | Error: late | b.test.js:7',
    ],
  };
  for (const [name, causes] of Object.entries(expected)) {
    it(`is read from ${name}, and again from the excerpts alone`, () => {
      const { output } = recorded(name);
      assert.deepEqual(said(output), causes);
      const found = causesIn(output);
      const failures = found.flatMap(({ failure }) => failure ?? []);
      const again = findCauses(found.map(({ excerpt }) => excerpt).join('\n\n'), '/project', {
        failures,
        accepted: [],
      });
      assert.deepEqual(again, found);
    });
  }

  it('passes over accepted failures, and finds what else fails', () => {
    const { output } = recorded('why-mocha');
    assert.deepEqual(said(output, ['totals']), [`pages an empty list | TypeError: ${UNDEFINED}`]);
    assert.deepEqual(said(output + recorded('why-tsc').output, ['totals', 'pages an empty list']), [NO_NUMBER]);
  });

  it('takes a script’s own words where nothing has the form of an error', () => {
    const npm = '\nnpm error Lifecycle script `test` failed with error:\nnpm error code 1\n';
    assert.deepEqual(said(`> shop@1 test\n\nThe schema is out of date.\n${npm}`), ['The schema is out of date.']);
    assert.deepEqual(said('0 errors\nupload failed: 503\nCleaning up\nDone\n'), ['upload failed: 503']);
    assert.deepEqual(said('FAIL: adds\n  wanted 3\nPASS: totals\n1 passed, 1 failed'), ['adds | wanted 3']);
    assert.deepEqual(said(''), []);
  });
});
