import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { eventually, repoWith } from '../support/project';
import { seeded } from '../support/random';

/** One request over bash's own sockets, which start much faster than Node. No reply exits 7, and "no" exits 1. */
const CLIENT = `exec 3<>/dev/tcp/127.0.0.1/$2 || exit 7
printf '%s /%s HTTP/1.0\r\n\r\n' "$1" "$BATON_ACTION_KEY" >&3
read -r _ status _ <&3 || exit 7
test "$status" = 200`;
const RACERS = 10;
const SIDE_BY_SIDE = 4;

const round = fc.noBias(
  fc.record({
    /** What the server does with the first publications: lose the request, or publish and lose the response. */
    faults: fc.array(fc.constantFrom('lose', 'drop'), { maxLength: 2 }),
    callers: fc.constantFrom(1, 1, 1, 1, RACERS),
    /** A share of a caller's usual time; or the moment at which the server has the request. */
    kill: fc.oneof(
      fc.constant(undefined),
      fc.double({ min: 0.5, max: 1.1, noNaN: true }),
      fc.constant('in flight' as const),
    ),
    wholeGroup: fc.boolean(),
    probes: fc.boolean(),
  }),
);

describe('publishing through an action', function () {
  this.timeout(0);

  it('never happens twice, and with a probe happens once, whatever is dropped, killed or raced', async () => {
    const published = new Map<string, number>();
    const handlers = new Map<string, () => string | undefined>();
    const server = createServer(({ method, url = '', socket }, response) => {
      const key = url.slice(1);
      const fault = method === 'POST' ? handlers.get(key)?.() : undefined;
      if (method === 'POST' && fault !== 'lose') published.set(key, (published.get(key) ?? 0) + 1);
      if (fault) socket.destroy();
      else response.writeHead(published.has(key) ? 200 : 404).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const port = String((server.address() as AddressInfo).port);
    const repo = repoWith({ 'client.sh': CLIENT });
    const call = (key: string, probes: boolean) =>
      repo.start(
        'action',
        'run',
        '--key',
        key,
        ...(probes ? ['--probe', `bash client.sh GET ${port}`] : []),
        '--',
        'bash',
        'client.sh',
        'POST',
        port,
      );
    const seen = { killed: 0, unconfirmed: 0, raced: 0 };
    let usualMs = 200;

    async function play(key: string, { faults, callers, kill, wholeGroup, probes }) {
      const began = Date.now();
      const running = Array.from({ length: callers }, () => call(key, probes));
      const alive = new Set(running);
      for (const caller of running) void caller.exit.then(() => alive.delete(caller));
      let mayKill = kill !== undefined;
      const killAll = () => {
        for (const { pid } of mayKill ? alive : []) process.kill(wholeGroup ? -pid : pid, 'SIGKILL');
        mayKill = false;
      };
      handlers.set(key, () => (kill === 'in flight' && killAll(), faults.shift()));
      if (typeof kill === 'number') await sleep(kill * usualMs * Math.sqrt(callers)).then(killAll);
      const exits = await Promise.all(running.map(({ exit }) => exit));
      if (kill === undefined && callers === 1) usualMs = Date.now() - began;
      assert.ok(
        exits.every((exit) => [0, 1, 3, null].includes(exit as number)),
        `${key}: ${exits.join()}`,
      );
      seen.killed += Number(exits.includes(null));
      seen.raced += Number(callers === RACERS);

      if (!probes) {
        const exit = await call(key, false).exit;
        seen.unconfirmed += Number(exit === 3);
        assert.ok((published.get(key) ?? 0) <= 1 && (exit !== 0 || published.has(key)), key);
      }
      await eventually(async () => assert.equal(await call(key, true).exit, 0), 60_000);
      assert.equal(published.get(key), 1, key);
    }

    const rounds = fc.sample(round, seeded(200, 200));
    const queue = rounds.entries();
    try {
      await Promise.all(
        Array.from({ length: SIDE_BY_SIDE }, async () => {
          for (const [index, plan] of queue) await play(`release-${index}`, plan);
        }),
      );
    } finally {
      server.close();
    }
    assert.deepEqual(
      [...published.values()],
      rounds.map(() => 1),
    );
    assert.deepEqual(
      repo.json('action', 'list').actions.map(({ state }) => state),
      rounds.map(() => 'done'),
    );
    assert.ok(
      Object.values(seen).every((count) => count >= rounds.length / 10),
      JSON.stringify(seen),
    );
  });
});
