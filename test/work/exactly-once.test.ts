import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import fc from 'fast-check';
import { killedAt } from '../support/kill';
import { eventually, repoWith } from '../support/project';
import { seeded } from '../support/random';

/** One request over bash's own sockets, which start much faster than Node. No reply exits 7, and "no" exits 1. */
const CLIENT = `exec 3<>/dev/tcp/127.0.0.1/$2 || exit 7
printf '%s /%s HTTP/1.0\r\n\r\n' "$1" "$BATON_ACTION_KEY" >&3
read -r _ status _ <&3 || exit 7
test "$status" = 200`;
const RACERS = 10;
const SIDE_BY_SIDE = 4;

/** The kinds of round take turns, so that a few rounds have each of them. */
function planRounds() {
  const trial = killedAt(repoWith(), { step: Infinity });
  trial.ok('action', 'run', '--key', 'trial', '--', 'true');
  const chance = fc.record({
    /** What the server does with the first publications: lose the request, or publish and lose the response. */
    faults: fc.array(fc.constantFrom('lose', 'drop'), { maxLength: 2 }),
    step: fc.integer({ min: 1, max: trial.steps().length }),
    group: fc.boolean(),
  });
  return fc.sample(fc.noBias(chance), seeded(12, 200)).map((round, index) => ({
    ...round,
    callers: index % 5 === 0 ? RACERS : 1,
    /** `in flight` is the moment at which the server has the request. */
    kill: ['never', 'at its step', 'in flight'][index % 3],
    probes: index % 2 === 1,
  }));
}

describe('publishing through an action @slow', function () {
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
    const call = (key: string, probes: boolean, project = repo) =>
      project.start(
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

    async function play(key: string, { faults, callers, kill, step, group, probes }) {
      const project = kill === 'at its step' ? killedAt(repo, { step, group }) : repo;
      const running = Array.from({ length: callers }, () => call(key, probes, project));
      const doomed = new Set(kill === 'in flight' ? running : []);
      for (const caller of running) void caller.exit.then(() => doomed.delete(caller));
      handlers.set(key, () => {
        for (const { pid } of doomed) process.kill(group ? -pid : pid, 'SIGKILL');
        doomed.clear();
        return faults.shift();
      });
      const exits = await Promise.all(running.map(({ exit }) => exit));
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

    const rounds = planRounds();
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
