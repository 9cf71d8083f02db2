import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withLock } from '../../src/base/lock';
import { scratchFolder, writeFiles } from '../support/scratch';

describe('a lock', () => {
  it("has one holder at a time when many race for a dead owner's", async () => {
    const lock = path.join(scratchFolder(), 'lock');
    writeFiles(lock, { [`${spawnSync(process.execPath, ['-e', '0']).pid}_1_x`]: '' });
    let holders = 0;
    const seen = await Promise.all(
      Array.from({ length: 20 }, () =>
        withLock(lock, async () => {
          holders++;
          await sleep(2);
          return holders--;
        }),
      ),
    );
    assert.deepEqual(new Set(seen), new Set([1]));
  });

  it('is never taken from a live owner', async () => {
    const lock = path.join(scratchFolder(), 'lock');
    await withLock(lock, () =>
      assert.rejects(
        withLock(lock, () => sleep(0), 50),
        { kind: 'blocked' },
      ),
    );
  });
});
