import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { askProbe } from '../../src/work/actions/probe';
import { folderWith } from '../support/project';

/** `ask` stands for a client. It prints the service's answer, or fails as one does when the service is down. */
const CLIENTS = {
  'says so': 'echo "cannot connect" >&2; exit 1',
  'is silent': 'exit 7',
};
const SCRIPT = `#!/bin/sh -e
trap 'rm -f scratch' EXIT
cd "$(dirname "$0")"
sh ../ask 2>/dev/null | grep -q "$1"
`;
const PROGRAMS = {
  'bin/is': SCRIPT,
  'bin/outer': '#!/bin/sh\n"$(dirname "$0")/is" paid\n',
  // Its first line makes it a program that Baton does not look into.
  client: '#!/usr/bin/env -S sh ask\n',
};
const SHAPES = [
  'sh ask | grep -q paid',
  'sh ask 2>/dev/null | tr -d x | grep -q paid',
  'echo query | sh ask 2>&1 | grep -q paid',
  'test "$(sh ask 2>/dev/null)" = paid',
  'state=`sh ask | head -1`; test "$state" = paid',
  'sh ask > out && grep -q paid out || exit 1',
  'if sh ask | grep -q paid; then exit 0; else exit 1; fi',
  '! sh ask | grep -q open',
  'set -eu; state=$(sh ask); case $state in paid) exit 0 ;; *) exit 1 ;; esac',
  'sh -c \'sh ask 2>/dev/null | grep -q "$1"\' probe paid',
  'bash bin/is paid',
  './bin/is paid',
  'test "$(./client)" = paid',
  'grep -q paid <(./client)',
  'env A=1 ./bin/is paid',
  "env A=1 sh -c 'sh ask 2>/dev/null | grep -q paid'",
  'env A=1 ./client | grep -q paid',
  './bin/outer',
  'cd . && (sh ask | grep -q paid) # a remark',
];

async function ask(probe: string, client: string) {
  const folder = folderWith({ ask: client, ...PROGRAMS });
  for (const name of Object.keys(PROGRAMS)) chmodSync(folder.path(name), 0o755);
  const answer = await askProbe(probe, { cwd: folder.dir });
  return 'doubt' in answer ? 'unknown' : answer.happened;
}

describe('a probe', () => {
  for (const probe of SHAPES) {
    it(`of the shape ${probe} answers only if it has reached its service`, async () => {
      const clients = ['cat >/dev/null; echo paid', 'cat >/dev/null; echo open', ...Object.values(CLIENTS)];
      const answers = await Promise.all(clients.map((client) => ask(probe, client)));
      assert.deepEqual(answers, [true, false, 'unknown', 'unknown']);
    });
  }

  it('that exits 1 with an error has not said no, but may print its answer', async () => {
    assert.deepEqual(
      [await ask('sh ask', CLIENTS['says so']), await ask('sh ask', 'echo "not paid"; exit 1')],
      ['unknown', false],
    );
  });

  it('passes the name of a shell or a script on to another program unchanged', async () => {
    assert.equal(await ask('test "$(env A=1 echo sh ./bin/is)" = "sh ./bin/is"', ''), true);
  });

  it('may stop reading once it has seen enough, and may try one place after another', async () => {
    assert.deepEqual(
      [
        await ask('yes paid | grep -q paid', ''),
        await ask('{ yes paid; } | grep -q paid', ''),
        await ask('test -f a || test -f b', ''),
        await ask('test -f a || test -f ask', ''),
      ],
      [true, true, false, true],
    );
  });
});
