import assert from 'node:assert/strict';
import type { TestProject } from '../support/project';
import { createShop } from '../support/shop';
import { inTerminal, trustAndReview } from './support/codex';
import { DRIVERS } from './support/drivers';
import { ScriptedModel } from './support/model';
import { CONSTRAINT, finishInFourContexts, partOfTask, PROMPT } from './support/relay-story';
import { agentEnvironment, runAgent } from './support/rig';

const CODEX = { ...DRIVERS.codex, leave: { call: { name: 'new_context', input: {} } } };
const READY = /Ask Codex to do anything/;

describe('a relay in the real Codex', () => {
  const model = new ScriptedModel();
  let shop: TestProject;

  before(() => model.start());
  beforeEach(async () => {
    shop = createShop(agentEnvironment(model), 'my shop');
    shop.ok('connect', 'codex', '--relay', '--yes');
    shop.commit('Connect the agent');
    await trustAndReview(shop);
  });
  after(() => model.stop());

  it('finishes a task across four contexts from one prompt, and still knows its window', () =>
    inTerminal(shop, async (codex) => {
      await codex.shows(READY);
      await finishInFourContexts(CODEX, shop, model, codex);
      assert.equal(shop.json('context').sessions[0].window, 258_400);
    }));

  it('stays read-only after the user has chosen that in the session', () =>
    inTerminal(shop, async (codex) => {
      await codex.shows(READY);
      await codex.press('/permissions', 'Enter');
      await codex.shows(/Read Only/);
      await codex.press('4');
      await codex.shows(/requested: Read Only/);
      const [work, handoff, leave] = partOfTask(CODEX, 1);
      const write = { tokens: 20_000, call: CODEX.shell('touch written.js') };
      model.play(work, handoff, leave, write, { tokens: 21_000, text: 'I cannot write.' });
      await codex.press(PROMPT, 'Enter');
      await codex.shows(/I cannot write/, 60_000);
      assert.match(model.requests[4] ?? '', /session 2 of a relay.*written\.js.*Read-only file system/);
      assert.equal(shop.has('written.js'), false);
    }));

  it('answers a message that the user sends after the handoff, and carries a long one along whole', () =>
    inTerminal(shop, async (codex) => {
      const [work, handoff, leave] = partOfTask(CODEX, 1);
      const rules = Array.from({ length: 900 }, (_, index) => `rule-${index}`).join(' ');
      const meanwhile = async () => {
        codex.paste(rules);
        await codex.press('Enter', 'Then tidy up', 'Tab', ' ');
      };
      const last = (text: string) => ({ tokens: 20_000, text });
      model.play(work, handoff, { ...leave, meanwhile }, handoff, leave, last('Done.'), last('Tidied.'));
      await codex.shows(READY);
      await codex.press(PROMPT, 'Enter');
      await codex.shows(/Tidied\./, 60_000);
      const [answered = '', , fresh = '', queued = ''] = model.requests.slice(3);
      assert.match(answered, /output-of-part-1.*rule-899.*has reached you since your handoff/);
      assert.ok(fresh.includes(CONSTRAINT) && fresh.includes(rules) && !fresh.includes('output-of-part-1'));
      assert.match(queued, /Then tidy up/);
    }));

  it('keeps the model from clearing its context in a one-shot run, and before a handoff', async () => {
    const [work, handoff, leave] = partOfTask(CODEX, 1);
    model.play({ ...leave, tokens: 20_000 }, work, handoff, leave, { tokens: leave.tokens, text: 'Done.' });
    await runAgent(shop, ['codex', 'exec', '--sandbox', 'workspace-write', PROMPT]);
    assert.match(model.requests[1] ?? '', /Baton: keep this context/);
    assert.match(model.requests[4] ?? '', /output-of-part-1.*No relay\. This is a one-shot run.*keep this context/);
  });
});
