import assert from 'node:assert/strict';
import { repoWith } from '../support/project';
import { createShop } from '../support/shop';
import { COPILOT_DRIVER, COPILOT_WINDOW, copilotEnvironment, promptCopilot } from './support/copilot-cli';
import { handsOffOnce } from './support/handoff-story';
import { ScriptedModel } from './support/model';
import { countIn, NEXT_STEP, NOTICE, SENT_BACK } from './support/story';

describe('the real Copilot CLI', () => {
  const model = new ScriptedModel();
  before(() => model.start());
  after(() => model.stop());

  it('gets the brief and one notice, hands off, and starts the next session from there', async () => {
    const shop = createShop(copilotEnvironment(model), 'my shop');
    shop.ok('connect', 'copilot');
    const expected = { agent: 'copilot-cli', window: COPILOT_WINDOW };
    await handsOffOnce(shop, model, COPILOT_DRIVER, { prompt: promptCopilot }, expected);
  });

  it('is told each thing once through committed settings, though it runs Claude Code’s hooks too', async () => {
    const repo = repoWith({ '.github/hooks/baton.json': '{}\n', '.mcp.json': '{}\n' });
    repo.env = { ...copilotEnvironment(model), BATON_HOME: undefined };
    repo.ok('connect', 'claude');
    repo.ok('connect', 'copilot');
    const { past } = COPILOT_DRIVER;
    model.play(
      { tokens: 20_000, call: COPILOT_DRIVER.tool('note', { next: [NEXT_STEP] }) },
      { tokens: past, call: COPILOT_DRIVER.shell('echo 1 > refund.js') },
      { tokens: past + 100, text: 'Done.' },
      { tokens: past + 200, text: 'No.' },
    );
    await promptCopilot(repo, 'Add refunds');
    assert.deepEqual(
      ['# Brief: ', NOTICE, SENT_BACK].map((words) => countIn(model.requests.at(-1), words)),
      [1, 1, 1],
    );
    assert.match(repo.read('PROGRESS.md'), new RegExp(NEXT_STEP));
    assert.match(repo.ok('doctor'), /Claude Code is connected, but[^]*Copilot is connected, and its hooks fired/);
  });
});
