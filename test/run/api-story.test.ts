import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { FEATURES, playStory } from '../support/api-story';
import { processesOfRun } from '../support/calculator';
import { folderWith } from '../support/project';

const EFFECTS = ['began-add', 'ended-add', 'began-sub', 'published', 'ended-sub', 'began-mul', 'ended-mul'];

describe('one task on the API engine', function () {
  this.timeout(240_000);
  const codes = new Set();

  async function play(...args: Parameters<typeof playStory>) {
    const played = await playStory(...args);
    const { ending, status, service } = played;
    assert.deepEqual(
      { ...ending, code: codes.add(ending.code).size },
      { state: 'done', sessions: 4, trailers: FEATURES, code: 1, effects: EFFECTS },
      `${JSON.stringify(ending)}\n${readFileSync(status.log, 'utf8')}`,
    );
    assert.deepEqual([service.dropped, status.api.dropped, processesOfRun(status.id)], [0, {}, []]);
    return { ...played, counts: Object.values<{ count: number }>(status.api.requests).map(({ count }) => count) };
  }

  it('runs straight through without threads, each request extending the last', async () => {
    const { service, status, counts } = await play('straight', false);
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
    assert.match(log.ok('prefix', 'log.jsonl'), /^No break in \d+ requests of 4 conversations/);
  });

  it('runs straight through with threads, sending only what is new', async () => {
    const { service, counts } = await play('straight', true);
    assert.deepEqual([service.refusals, counts], [[], [0, 4, service.requests.length - 4, 0]]);
    assert.ok(service.requests.every(({ body }) => body.messages.length === 1));
  });

  it('replays once after a six-minute wait for an answer', async () => {
    const { service, status } = await play('waiting', true);
    const { replayed, continued } = status.api.requests;
    assert.deepEqual([service.refusals, replayed.count, continued.failed], [['thread_not_found'], 1, 1]);
  });

  for (const threads of [false, true]) {
    it(`ends the same when it is killed at random points, ${threads ? 'with' : 'without'} threads`, async () => {
      const { service, kills } = await play('killed', threads);
      assert.deepEqual(service.refusals, []);
      assert.ok(kills >= 4, `only ${kills} kills`);
    });
  }
});
