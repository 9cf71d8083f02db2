// Kilo runs the same plugin as OpenCode, so this file runs only in the soak, or when it is named.
import assert from 'node:assert/strict';
import { agentWithPlugin } from './support/opencode';
import { countIn } from './support/story';

describe('the real Kilo, connected', () => {
  const { model, shop, newSession, unload } = agentWithPlugin('kilo');

  it('gets one brief, and is not counted as OpenCode, when both are connected', async () => {
    shop().ok('connect', 'opencode');
    await unload();
    model.play({ tokens: 20_000, text: 'Hello.' });
    const prompt = await newSession();
    await prompt('Have a look');
    assert.equal(countIn(model.requests[0], '# Brief: '), 1);
    assert.deepEqual(
      shop()
        .json('doctor')
        .agents.map(({ fired }: { fired: boolean }) => fired),
      [false, true],
    );
  });
});
