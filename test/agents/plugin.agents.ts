import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { CHECKOUT, folderWith, repoWith, TestProject } from '../support/project';
import { createShop } from '../support/shop';
import { openClaude } from './support/claude-code';
import { DRIVERS, untilTranscribed } from './support/drivers';
import { copyOfCheckout, serveRepository } from './support/marketplace';
import { ScriptedModel } from './support/model';
import { partOfTask, PROMPT } from './support/relay-story';
import { agentEnvironment, runAgent } from './support/rig';
import { countIn, NEXT_STEP, NOTICE, REASON } from './support/story';

const PLUGIN_TOOLS = 'mcp__plugin_baton_baton__';
const BRIEF = '# Brief: my shop';
const INSTRUCTIONS = 'Call brief first';
const DONE = { tokens: 21_000, text: 'Done.' };
const { past } = DRIVERS.claude;
const shell = (command: string) => DRIVERS.claude.shell(command);

/** With no network, it links this checkout's dependencies where npm would download them. */
const OFFLINE_NPM = `#!/bin/sh\n[ "$1" = ci ] && mkdir node_modules && ln -s '${CHECKOUT}'/node_modules/* node_modules\n`;

interface StreamRecord {
  subtype?: string;
  tools?: string[];
  mcp_servers?: { name: string; status: string }[];
  output?: string;
  outcome?: string;
}

/** One prompt in a fresh session. Returns what Claude Code says of its tools, servers and hooks. */
async function prompt(project: TestProject, text: string, ...flags: string[]) {
  const stream = ['--output-format', 'stream-json', '--verbose', '--include-hook-events'];
  const output = await runAgent(project, ['claude', '-p', '--permission-mode', 'default', ...stream, ...flags], text);
  const records = output
    .trim()
    .split('\n')
    .map((line): StreamRecord => JSON.parse(line));
  const { tools = [], mcp_servers: servers = [] } = records.find(({ subtype }) => subtype === 'init') ?? {};
  const hooks = records.filter(({ subtype }) => subtype === 'hook_response');
  assert.deepEqual([...new Set(hooks.map(({ outcome }) => outcome))], ['success']);
  assert.deepEqual([...new Set(servers.map(({ status }) => status))], ['connected']);
  return {
    handoffTools: tools.filter((name) => name.endsWith('__handoff')),
    answers: hooks.flatMap(({ output }) => output || []),
  };
}

const filesIn = (folder: string) => readdirSync(folder, { recursive: true }).sort();

describe('the plugin, in the real Claude Code', () => {
  const model = new ScriptedModel();
  let marketplace: TestProject;
  let env: NodeJS.ProcessEnv;
  let home: string;
  const withPlugin = (project: TestProject) => Object.assign(project, { env: { ...env } });
  const newShop = () => createShop(env, 'my shop');

  before(async () => {
    env = agentEnvironment(await model.start());
    home = env.BATON_HOME ?? assert.fail();
    marketplace = withPlugin(copyOfCheckout());
    const { url, stop } = await serveRepository(marketplace);
    await runAgent(withPlugin(folderWith()), ['claude', 'plugin', 'install', 'baton', '--marketplace', url]).finally(
      stop,
    );
  });
  afterEach(() => rmSync(home, { recursive: true, force: true }));
  after(() => model.stop());

  it('is valid, and so is its marketplace', async () => {
    for (const folder of ['.', 'plugin']) {
      assert.match(await runAgent(marketplace, ['claude', 'plugin', 'validate', '--strict', folder]), /passed/);
    }
  });

  it('installs from a file URL that the settings name', async () => {
    const user = folderWith();
    user.env = { ...agentEnvironment(model), CLAUDE_CODE_SYNC_PLUGIN_INSTALL: '1' };
    const source = { source: 'git', url: pathToFileURL(marketplace.dir).href };
    new TestProject(user.env.CLAUDE_CONFIG_DIR ?? assert.fail()).write({
      'settings.json': JSON.stringify({ extraKnownMarketplaces: { baton: { source } } }),
    });
    await runAgent(user, ['claude', '-p', '/usage']);
    assert.match(await runAgent(user, ['claude', 'plugin', 'install', 'baton@baton']), /Successfully installed/);
  });

  for (const isBuilt of [false, true]) {
    it(`is silent in a project that has not opted in, ${isBuilt ? 'with' : 'without'} the command`, async () => {
      if (isBuilt) newShop();
      // Having notes is not opting in.
      const repo = withPlugin(repoWith({ 'PROGRESS.md': `## Next\n\n- ${NEXT_STEP}\n` }, 'my shop'));
      const written = () => [filesIn(repo.dir), existsSync(home) && filesIn(home)];
      const before = written();
      model.play({ tokens: past, call: shell(untilTranscribed(past)) }, { tokens: past + 1000, text: 'Done.' });
      assert.deepEqual(await prompt(repo, 'Work', '--allowedTools', 'Bash'), { handoffTools: [], answers: [] });
      assert.equal(model.requests.length, 2);
      // The scratch folders and git's user have the word in their names.
      assert.deepEqual(model.requests.join().match(/.{0,60}baton(?!-\w{6}| Test).{0,60}/gi), null);
      assert.deepEqual(written(), before);
    });
  }

  it('names the command that builds it, and then hands off', async () => {
    const shop = newShop();
    rmSync(home, { recursive: true });

    model.play({ tokens: 20_000, call: shell('baton status') }, DONE);
    assert.deepEqual(await prompt(shop, 'Work', '--allowedTools', 'Bash'), {
      handoffTools: [],
      answers: ['{"systemMessage": "Baton is not built yet. Run /baton:setup."}\n'],
    });
    assert.match(
      model.requests[1] ?? '',
      /Exit code 1\\nbaton: Baton is not built yet. Ask the user to run \/baton:setup."/,
    );
    assert.equal(existsSync(home), false);

    const npm = folderWith({ npm: OFFLINE_NPM });
    chmodSync(npm.path('npm'), 0o755);
    shop.env.PATH = [npm.dir, env.PATH].join(path.delimiter);
    model.play({ tokens: 20_000, call: shell('baton setup') }, DONE);
    await prompt(shop, '/baton:setup');
    assert.match(model.requests[1] ?? '', /Building Baton from [^"]*marketplaces\/baton.*command is installed at/);
    assert.equal(existsSync(path.join(home, 'build')), false);

    // Nobody has allowed the check, so the tool sends the agent to its shell.
    const head = shop.git('rev-parse', 'HEAD');
    model.play(
      { tokens: 20_000, call: shell('echo 2 > refund.js') },
      { tokens: 21_000, call: { name: `${PLUGIN_TOOLS}decide`, input: { title: 'Same card', why: REASON } } },
      { tokens: 22_000, call: { name: `${PLUGIN_TOOLS}handoff`, input: { next: [NEXT_STEP] } } },
      { tokens: 23_000, call: shell(`baton handoff -m "Start on refunds" --next "${NEXT_STEP}"`) },
      DONE,
    );
    const { handoffTools } = await prompt(shop, '/baton:handoff Mind the bank', '--allowedTools', 'Bash');
    assert.deepEqual(handoffTools, [`${PLUGIN_TOOLS}handoff`]);
    assert.match(model.requests[0] ?? '', /`handoff` tool \(session [\da-f-]{36}\).*Mind the bank/);
    assert.match(model.requests[3] ?? '', /Run this in your shell instead/);
    assert.match(model.requests[4] ?? '', /ask the user to run \/clear: the fresh session gets the brief by itself/);
    assert.equal(shop.git('rev-parse', 'HEAD^'), head);
    assert.match(shop.git('log', '-1'), /Start on refunds[^]*Baton-Check: passed 2\/2/);
    assert.ok(shop.committed.includes('refund.js'));
    assert.match(shop.ok('doctor'), /ok +Claude Code has Baton’s plugin, and its hooks fired/);

    model.play(DONE);
    await prompt(shop, 'Carry on');
    assert.deepEqual(
      [BRIEF, NEXT_STEP, REASON, INSTRUCTIONS].map((words) => countIn(model.requests[0], words)),
      [1, 1, 1, 1],
    );
  });

  it('hands off with its tools alone where there is no check, and not unasked', async () => {
    const repo = withPlugin(repoWith());
    repo.ok('init');
    const handoff = { tokens: 20_000, call: { name: `${PLUGIN_TOOLS}handoff`, input: { message: 'Set Baton up' } } };
    model.play(handoff, DONE);
    await prompt(repo, 'Work');
    assert.equal(repo.git('log', '-1', '--format=%s'), 'Start the shop');
    model.play(handoff, DONE);
    await prompt(repo, '/baton:handoff');
    assert.equal(repo.git('log', '-1', '--format=%s'), 'Set Baton up');
    assert.match(model.requests[1] ?? '', /the fresh session gets the brief by itself/);
  });

  it('doubles nothing that Connect has installed, and asks once at 60% without it', async () => {
    const shop = newShop();
    for (const [command, tools] of Object.entries({ connect: 'mcp__baton__', disconnect: PLUGIN_TOOLS })) {
      shop.ok(command, 'claude');
      const tokens = past + command.length;
      model.play({ tokens, call: shell(untilTranscribed(tokens)) }, { tokens: past + 1000, text: 'Done.' });
      const { handoffTools, answers } = await prompt(shop, 'Work', '--allowedTools', 'Bash');
      assert.deepEqual([handoffTools, answers.length], [[`${tools}handoff`], 2]);
      assert.deepEqual(
        [BRIEF, INSTRUCTIONS, NOTICE].map((words) => countIn(model.requests[1], words)),
        [1, 1, 1],
      );
    }
  });

  it('gives one brief and one set of tools in a subfolder and a worktree of a connected project', async () => {
    const shop = newShop();
    shop.ok('connect', 'claude');
    shop.git('worktree', 'add', '-qb', 'refunds', '../other/my shop');
    for (const folder of ['src', '../other/my shop']) {
      model.play(DONE);
      const { handoffTools, answers } = await prompt(withPlugin(new TestProject(shop.path(folder))), 'Work');
      assert.deepEqual([folder, handoffTools.length, answers.length], [folder, 1, 1]);
    }
  });

  it('relays once, though Connect has installed the mod too', async () => {
    const shop = newShop();
    shop.ok('connect', 'claude', '--relay');
    const agent = { ...DRIVERS.claude, leave: { text: 'Handed off.' } };
    model.play(...partOfTask(agent, 1), { tokens: 20_000, text: 'Going on.' });
    const terminal = await openClaude(shop);
    try {
      await terminal.press(PROMPT, 'Enter');
      await terminal.shows(/Going on\./);
      await terminal.press('Thanks', 'Enter');
      await terminal.shows(/Unscripted/);
      assert.doesNotMatch(terminal.screen, /No relay/);
    } finally {
      await terminal.close();
    }
    assert.equal(model.requests.length, 5);
    assert.deepEqual(
      [BRIEF, 'session 2 of a relay', 'output-of-part-1'].map((words) => countIn(model.requests[4], words)),
      [1, 1, 0],
    );
  });

  it('brings only the hooks where the user has added the server', async () => {
    const shop = newShop();
    await runAgent(shop, ['claude', 'mcp', 'add', 'baton', '--', path.join(home, 'bin', 'baton'), 'mcp']);
    model.play(DONE);
    const { handoffTools, answers } = await prompt(shop, 'Work');
    assert.deepEqual([handoffTools, answers.length], [['mcp__baton__handoff'], 1]);
  });
});
