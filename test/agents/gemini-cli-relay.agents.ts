import assert from 'node:assert/strict';
import type { TestProject } from '../support/project';
import { createShop } from '../support/shop';
import { GEMINI, geminiEnvironment, prompt } from './support/gemini-cli';
import { ScriptedModel } from './support/model';
import { CONSTRAINT, finishInFourContexts, partOfTask, PROMPT } from './support/relay-story';
import { countIn } from './support/story';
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

  it('gives the brief and the request again after Esc has taken them out of a relayed context', async () => {
    const gemini = new Terminal(shop, 'gemini --approval-mode=yolo');
    try {
      const cancelled = { tokens: 0, hangs: true as const, meanwhile: () => gemini.press('Escape') };
      model.play(...partOfTask(AGENT, 1), cancelled, { tokens: 20_000, text: 'Going on.' });
      await gemini.shows(/Type your message/);
      await gemini.press(PROMPT, 'Enter');
      await gemini.shows(/Request cancelled/, 60_000);
      await gemini.press('C-u', 'Use cents', 'Enter');
      await gemini.shows(/Going on\./);
      assert.deepEqual(
        ['Use cents', '# Brief: my shop', CONSTRAINT, 'of a relay'].map((words) => countIn(model.requests[4], words)),
        [1, 1, 1, 0],
      );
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
