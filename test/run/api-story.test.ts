import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { KILLS, playStory } from '../support/api-story';
import { processesOfRun } from '../support/calculator';
import { folderWith } from '../support/project';
import { seeded } from '../support/random';

/** What each feature leaves in the branch and outside it. `sub` is the one that waits for an approval. */
const FEATURES = {
  sub: { code: 'echo $(($1 - $2))', effects: ['began-sub', 'published', 'ended-sub'] },
  add: { code: 'echo $(($1 + $2))', effects: ['began-add', 'ended-add'] },
  mul: { code: 'echo $(($1 * $2))', effects: ['began-mul', 'ended-mul'] },
};

describe('one task on the API engine @slow', function () {
  this.timeout(240_000);

  /** It has at least `least` features, and all of them in a soak. */
  async function play(how: Parameters<typeof playStory>[0], threads: boolean, least = 1) {
    const ids = (['sub', 'add', 'mul'] as const).slice(0, Math.max(least, seeded(least, 3).numRuns));
    const played = await playStory(how, threads, ids);
    const { ending, status, service } = played;
    assert.deepEqual(
      ending,
      {
        state: 'done',
        sessions: ids.length + 1,
        trailers: ids,
        code: Object.fromEntries(ids.map((id) => [`ops/${id}.sh`, FEATURES[id].code])),
        effects: ids.flatMap((id) => FEATURES[id].effects),
      },
      `${JSON.stringify(ending)}\n${readFileSync(status.log, 'utf8')}`,
    );
    assert.deepEqual([service.dropped, status.api.dropped, processesOfRun(status.id)], [0, {}, []]);
    return { ...played, counts: Object.values<{ count: number }>(status.api.requests).map(({ count }) => count) };
  }

  it('runs straight through without threads, each request extending the last', async () => {
    const { service, status, counts } = await play('straight', false, 2);
    const { requests, tokens } = status.api;
    assert.deepEqual([service.refusals, counts], [[], [service.requests.length, 0, 0, 0]]);
    assert.ok(service.requests.every(({ body }) => !body.thread));
    assert.ok(service.requests.every(({ body }) => body.thinking.block_binding.prefix_mismatch_behavior === 'error'));
    const { bytes, uploadMs, firstTokenMs, totalMs } = requests.whole;
    assert.equal(
      bytes,
      service.requests.reduce((sum, request) => sum + request.bytes, 0),
    );
    assert.ok(uploadMs > 0 && uploadMs <= firstTokenMs && firstTokenMs <= totalMs);
    assert.ok(tokens.cacheRead > tokens.cacheWrite);
    const log = folderWith({ 'log.jsonl': service.requests.map(({ body }) => JSON.stringify(body)).join('\n') });
    assert.match(
      log.ok('prefix', 'log.jsonl'),
      new RegExp(`^No break in \\d+ requests of ${status.sessions} conversations`),
    );
  });

  it('runs straight through with threads, sending only what is new', async () => {
    const { service, status, counts } = await play('straight', true);
    assert.deepEqual(
      [service.refusals, counts],
      [[], [0, status.sessions, service.requests.length - status.sessions, 0]],
    );
    assert.ok(service.requests.every(({ body }) => body.messages.length === 1));
  });

  it('replays once after a six-minute wait for an answer', async () => {
    const { service, status } = await play('waiting', true);
    const { replayed, continued } = status.api.requests;
    assert.deepEqual([service.refusals, replayed.count, continued.failed], [['thread_not_found'], 1, 1]);
  });

  for (const threads of [false, true]) {
    it(`ends the same when it is killed at seeded points, ${threads ? 'with' : 'without'} threads`, async () => {
      const { service, kills } = await play('killed', threads);
      assert.deepEqual(service.refusals, []);
      assert.ok(kills >= KILLS.length, `only ${kills} kills`);
    });
  }
});
