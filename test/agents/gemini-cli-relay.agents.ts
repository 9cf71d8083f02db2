import assert from 'node:assert/strict';
import type { TestProject } from '../support/project';
import { createShop } from '../support/shop';
import { GEMINI, geminiEnvironment, prompt } from './support/gemini-cli';
import { ScriptedModel } from './support/model';
import { finishInFourContexts, partOfTask, PROMPT } from './support/relay-story';
import { Terminal } from './support/terminal';

// It writes its transcript before it runs a tool.
const AGENT = {
  ...GEMINI,
  leave: { text: 'Handed off.' },
  shell: (command: string) => GEMINI.shell(command.replace(/^until .*?done; /, '')),
};

describe('a relay in the real Gemini CLI', () => {
  const model = new ScriptedModel();
  let shop: TestProject;

  before(() => model.start());
  beforeEach(() => {
    shop = createShop(geminiEnvironment(model), 'my shop');
    shop.ok('connect', 'gemini', '--relay', '--yes');
    shop.commit('Connect the agent');
  });
  after(() => model.stop());

  it('finishes a task across four contexts from one prompt', async () => {
    const gemini = new Terminal(shop, 'gemini --approval-mode=yolo');
    try {
      await gemini.shows(/Type your message/);
      await finishInFourContexts(AGENT, shop, model, gemini);
    } finally {
      await gemini.close();
    }
  });

  it('does not relay a one-shot run', async () => {
    model.play(...partOfTask(AGENT, 1));
    await prompt(shop, PROMPT);
    assert.equal(model.requests.length, 3);
    assert.match(model.requests[2] ?? '', /No relay\. This is a one-shot run/);
  });
});
