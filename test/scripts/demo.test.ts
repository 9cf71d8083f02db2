import assert from 'node:assert/strict';
import { replay } from '../../scripts/demo/replay';
import { bareShop } from '../support/shop';

/** Plays the demo to a user who sets Baton up when told to. */
async function watch(relay: string) {
  const shop = bareShop().commit('Start');
  const told: string[] = [];
  const tell = (line: string) => {
    if (told.push(line) > 1) return;
    shop.ok('init');
    shop.ok('connect', 'claude', relay, '--yes');
  };
  await replay(shop, { tell, pause: () => Promise.resolve() });
  return { shop, last: told.at(-1) ?? '' };
}

describe('the demo @slow', () => {
  it('finishes its task across three sessions', async () => {
    const { shop, last } = await watch('--relay');
    assert.match(last, /The task is finished/);
    assert.equal(
      shop.git('log', '-3', '--format=%s'),
      'Refund part of an order\nRefund a whole order\nPage through orders',
    );
    assert.match(shop.git('log', '-1'), /Baton-Check: passed 6\/6/);
    assert.match(
      shop.ok('status'),
      /5 of 6 pass, 2 of them only claimed[^]*Goal: .*\nNext steps:\n.*Document the query parameters.*\nKnown/,
    );
    const [{ contexts }] = shop.json('report').tasks;
    assert.deepEqual(
      contexts.map(({ began }) => began),
      ['session', 'relay', 'relay'],
    );
  });

  it('says what to do if the user has left the relay off', async () => {
    assert.match((await watch('--no-relay')).last, /Baton: Resume/);
  });
});
