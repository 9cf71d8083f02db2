import assert from 'node:assert/strict';
import { createShop } from '../support/shop';
import { GEMINI, geminiEnvironment, prompt } from './support/gemini-cli';
import { handsOffOnce } from './support/handoff-story';
import { ScriptedModel } from './support/model';
import { countIn } from './support/story';

describe('the real Gemini CLI', () => {
  const model = new ScriptedModel();

  before(() => model.start());
  after(() => model.stop());

  it('gets the routine, the brief and one notice, and hands off, through settings that are committed', async () => {
    const shop = createShop(geminiEnvironment(model), 'my shop');
    shop.write({ '.gemini/settings.json': '// Ours\n{}\n' }).commit('Add settings');
    shop.ok('connect', 'gemini');
    shop.commit('Connect the agent');
    await handsOffOnce(shop, model, GEMINI, { prompt }, { agent: 'gemini-cli', window: 524_288 });
    assert.equal(countIn(model.requests[0], 'Read the brief first'), 1);
    assert.match(model.requests[0] ?? '', /Imported from: AGENTS\.md/);
  });
});
