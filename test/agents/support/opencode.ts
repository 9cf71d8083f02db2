// What OpenCode must do with Baton's plugin, and so must Kilo, which is built on it.
import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { eventually, type TestProject } from '../../support/project';
import { writeFiles } from '../../support/scratch';
import { createShop } from '../../support/shop';
import type { Driver } from './drivers';
import { handsOffOnce } from './handoff-story';
import { ScriptedModel } from './model';
import { agentEnvironment } from './rig';
import { countIn, SENT_BACK } from './story';

type Program = 'opencode' | 'kilo';

const LIMIT = { context: 108_000, output: 8000 };
/** They compact when there is no room left for a reply. */
const WINDOW = LIMIT.context - LIMIT.output;

const DRIVER: Driver = {
  below: 59_900,
  past: 60_000,
  shell: (command) => ({ name: 'bash', input: { command, description: 'Work' } }),
  tool: (name, input) => ({ name: `baton_${name}`, input }),
};

function environmentFor(program: Program, model: ScriptedModel): NodeJS.ProcessEnv {
  const env = agentEnvironment(model);
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${model.url}/v1`, apiKey: 'dummy-key' },
    models: { main: { limit: LIMIT } },
  };
  const config = {
    model: 'scripted/main',
    enabled_providers: ['scripted'],
    provider: { scripted },
    permission: 'allow',
    snapshot: false,
  };
  writeFiles(env.HOME ?? assert.fail(), {
    [`.config/${program}/${program}.json`]: JSON.stringify(config),
    'models.json': '{}',
  });
  const variables = {
    // Reading the built-in list of models takes a third of the start.
    MODELS_PATH: `${env.HOME}/models.json`,
    DISABLE_MODELS_FETCH: '1',
    DISABLE_AUTOUPDATE: '1',
    DISABLE_DEFAULT_PLUGINS: '1',
    DISABLE_FFF: '1',
    EXPERIMENTAL_DISABLE_FILEWATCHER: '1',
  };
  const own = Object.entries(variables).map(([name, value]) => [`${program.toUpperCase()}_${name}`, value]);
  // Before it loads a plugin, it tries to install the library for plugins.
  return { ...env, ...Object.fromEntries(own), npm_config_offline: 'true' };
}

/** Call it inside `describe`. One server has all the sessions, as behind the agent's terminal and editor interfaces. */
export function agentWithPlugin(program: Program) {
  const model = new ScriptedModel();
  let shop: TestProject;
  let server: ChildProcess | undefined;
  let url: string | undefined;

  async function post(path: string, body: object) {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(`${url}${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    assert.equal(response.status, 200, await response.clone().text());
    return (await response.json()) as { id: string };
  }

  async function newSession() {
    const { id } = await post('/session', {});
    return (text: string) => post(`/session/${id}/message`, { parts: [{ type: 'text', text }] });
  }

  /** Waits for the hooks that are running. The next request loads the plugins again. */
  async function unload() {
    await post('/global/dispose', {});
  }

  before(async () => {
    shop = createShop(environmentFor(program, await model.start()), 'my shop');
    shop.ok('connect', program);
    const { stdout } = (server = spawn(program, ['serve'], {
      cwd: shop.dir,
      env: shop.env,
      stdio: ['ignore', 'pipe', 'inherit'],
    }));
    for await (const line of createInterface(stdout)) {
      url = /listening on (\S+)/.exec(line)?.[1];
      if (url) break;
    }
  });
  after(async () => {
    try {
      await unload();
    } finally {
      model.stop();
      if (server?.kill('SIGKILL')) await once(server, 'exit');
    }
  });

  it('gets the brief, hands off after 60%, and starts the next session from there', async () => {
    const prompt = async (_shop: TestProject, text: string) => (await newSession())(text);
    await handsOffOnce(shop, model, DRIVER, { prompt }, { agent: program, window: WINDOW, countsOutput: true });
  });

  it('is sent back once if it stops past 60%, and gets the brief again after it compacts', async () => {
    model.play(
      { tokens: 20_000, call: DRIVER.shell('echo 4 > receipt.js') },
      { tokens: 61_000, text: 'Done.' },
      { tokens: WINDOW, call: DRIVER.shell('true') },
      { tokens: 9000, text: 'Compacted.' },
    );
    const prompt = await newSession();
    await prompt('Add receipts');
    await eventually(() => assert.equal(shop.json('context').sessions[0].tokens, 9020), 60_000, 250);
    assert.deepEqual(
      model.requests.map((request) => [countIn(request, '# Brief: '), countIn(request, SENT_BACK)]),
      [
        [1, 0],
        [1, 0],
        [1, 1],
        [1, 0],
      ],
    );
    assert.match(model.requests[3] ?? '', /# Brief: .*Uncommitted \(1\): receipt\.js/);
  });

  it('gives the feature of an idle session to the new one', async () => {
    const { next } = shop.json('status').features;
    for (const text of ['Begin', 'Begin again']) {
      model.play({ tokens: 20_000, text: 'Done.' });
      await (
        await newSession()
      )(text);
      assert.equal(/Next feature: (\w+)/.exec(model.requests[0] ?? '')?.[1], next);
      await eventually(() => assert.equal(shop.json('context').sessions[0].busy, false));
    }
  });

  return { model, shop: () => shop, newSession, unload };
}
