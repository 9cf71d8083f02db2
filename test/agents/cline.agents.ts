import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { markedEnvironment, processesOf } from '../../src/base/process-tree';
import { shellQuote } from '../../src/base/shell';
import { eventually, TestProject } from '../support/project';
import { writeFiles } from '../support/scratch';
import { createShop } from '../support/shop';
import type { Driver } from './support/drivers';
import { handsOffOnce } from './support/handoff-story';
import { ScriptedModel } from './support/model';
import { agentEnvironment, runAgent } from './support/rig';
import { countIn, NEXT_STEP } from './support/story';

const shell = (command: string) => ({ name: 'run_commands', input: { commands: [command] } });

/** Connect gives Cline no MCP server, so it runs the command of the tool's name. */
const DRIVER: Driver = {
  below: 106_000,
  past: 109_000,
  shell,
  tool(name, input) {
    const flags = Object.entries(input).map(([flag, value]) => `--${flag} ${shellQuote(String(value))}`);
    return shell(`"$BATON_HOME/bin/baton" ${name} ${flags.join(' ')}`);
  },
};

/** Cline leaves a hub daemon running, which records its id only once it is up. This marks it from the start. */
const TREE = { leader: undefined, mark: randomUUID() };

function prompt({ dir, env }: TestProject, text: string) {
  const marked = Object.assign(new TestProject(dir), { env: { ...env, ...markedEnvironment(TREE.mark) } });
  return runAgent(marked, ['cline', '--act', text]);
}

function connectedShop(model: ScriptedModel) {
  const shop = createShop(agentEnvironment(model), 'my shop');
  const provider = 'openai-compatible';
  const settings = { provider, apiKey: 'dummy-key', model: 'm', baseUrl: `${model.url}/v1`, contextWindow: 200_000 };
  const entry = { settings, updatedAt: new Date().toISOString(), tokenSource: 'manual' };
  writeFiles(shop.env.HOME ?? assert.fail(), {
    '.cline/data/settings/providers.json': JSON.stringify({
      version: 1,
      lastUsedProvider: provider,
      providers: { [provider]: entry },
    }),
  });
  return { shop, advice: shop.json('connect', 'cline').next as string };
}

describe('the real Cline', () => {
  const model = new ScriptedModel();
  let shop: TestProject;
  let advice: string;

  before(() => model.start());
  beforeEach(() => ({ shop, advice } = connectedShop(model)));
  afterEach(() =>
    eventually(() => {
      const left = processesOf(TREE);
      for (const pid of left) process.kill(pid, 'SIGKILL');
      assert.deepEqual(left, []);
    }),
  );
  after(() => model.stop());

  it('gets the brief after its first tool, is told once at 60%, and hands off through its shell', () =>
    handsOffOnce(shop, model, DRIVER, { prompt }, { agent: 'cline', window: 180_000, briefAt: 1 }));

  it('is told of a wiped list, repairs it with the MCP server that Connect offers, and leaves a snapshot', async () => {
    shop.shell(/`(cline mcp add .*)`/.exec(advice)?.[1] ?? assert.fail(advice));
    model.play(
      { tokens: 20_000, call: shell('true') },
      { tokens: 21_000, call: shell('echo "[]" > feature_list.json; exit 1') },
      { tokens: 22_000, call: { name: 'baton__repair', input: {} } },
      { tokens: 23_000, call: { name: 'baton__note', input: { next: [NEXT_STEP] } } },
      { tokens: 24_000, text: 'Repaired.' },
    );
    await prompt(shop, 'Tidy up');
    assert.deepEqual(
      model.requests.map((request) => countIn(request, 'was damaged')),
      [0, 0, 1, 1, 1],
    );
    assert.doesNotMatch(shop.git('status', '--porcelain'), /feature_list/);
    assert.match(shop.read('PROGRESS.md'), new RegExp(NEXT_STEP));
    await eventually(() => assert.equal(shop.json('snapshots').snapshots[0].label, 'After a turn'));
  });
});
