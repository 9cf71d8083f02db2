import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { kilo } from '../../src/adapters/kilo/agent';
import { opencode } from '../../src/adapters/opencode/agent';
import { opencodeConnector } from '../../src/adapters/opencode/connector';
import type { Config, Host, HostEvent, Message, Model } from '../../src/adapters/opencode/plugin/host';
import { start } from '../../src/adapters/opencode/plugin/main';
import { windowOf } from '../../src/adapters/opencode/plugin/window';
import { recordsFolder } from '../../src/adapters/opencode/store';
import { DEFAULT_FORMATTING } from '../../src/base/formatting';
import { batonHome } from '../../src/base/paths';
import { readActivity } from '../../src/context/activity';
import { readSession } from '../../src/context/session-finder';
import { CHECKOUT, folderWith, repoWith } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';

const fixture = (name: string) => path.join(CHECKOUT, 'test', 'fixtures', 'transcripts', name);
const RECORDED = fixture('opencode/session.jsonl');
const LOADER = '.opencode/plugins/baton.js';

/** A copy of the recorded session, as it was after the `count`th line that has the mark. */
function recordedUpTo(mark: string, count = 1) {
  const lines = readFileSync(RECORDED, 'utf8').split('\n');
  const end = lines.flatMap((line, index) => (line.includes(mark) ? index : []))[count - 1] ?? assert.fail(mark);
  return folderWith({ 'copy.jsonl': `${lines.slice(0, end + 1).join('\n')}\n` }).path('copy.jsonl');
}

const sessionIn = async (file: string) => (await readSession(file)) ?? assert.fail();
const digestOf = async (file: string) => (await readActivity(await sessionIn(file), '/home/dev/shop-api')).digest;

describe('a session recorded in the real OpenCode', () => {
  it('has the count of its last reply, and the size at which it compacts as its window', async () => {
    const { agent, tokens, window, percent, busy } = await sessionIn(recordedUpTo('"tokens":11020'));
    assert.deepEqual([agent, tokens, window, percent, busy], ['opencode', 11_020, 100_000, 11, true]);
    assert.equal((await sessionIn(recordedUpTo('"tokens":101020'))).percent, 101);
    assert.equal((await sessionIn(recordedUpTo('"endsTurn":true'))).busy, false);
  });

  it('has no count after a compaction or an undo, and learns only from an automatic compaction', async () => {
    assert.equal((await sessionIn(recordedUpTo('"compaction"'))).tokens, null);
    assert.equal((await sessionIn(recordedUpTo('"revert"'))).tokens, null);
    const reading = await opencode.sessions.transcript.follow(RECORDED).update(statSync(RECORDED));
    assert.deepEqual(
      [reading.tokens, reading.autoCompaction],
      [8520, { tokens: 101_020, model: 'main', time: 1_798_775_720_164 }],
    );
  });

  it('gives the requests as typed, the edits with the subagent’s, the failure and the open tasks', async () => {
    const { requests, edits, withdrawnEdits, failure, openTasks, lastWords, ending } = await digestOf(RECORDED);
    assert.deepEqual(requests.slice(0, 3), ['Add refunds', '/fix the rounding', 'Keep the API as it is']);
    assert.deepEqual([edits.map(({ file }) => file), withdrawnEdits], [['refund.js', 'helper.js'], ['wrong.js']]);
    assert.match(failure?.command ?? '', /node missing\.js/);
    assert.deepEqual([openTasks, lastWords, ending], [['Wire the router'], 'Resumed.', 'error']);
  });

  it('has an undone turn again after a redo', async () => {
    assert.deepEqual((await digestOf(recordedUpTo('"revert"'))).requests, ['Add refunds']);
    assert.deepEqual((await digestOf(recordedUpTo('"revert"', 2))).requests, ['Add refunds', 'Use floats for money']);
  });

  it('is not taken for Kilo’s, nor a subagent or another agent’s transcript for a session', async () => {
    assert.equal(await kilo.sessions.identify(RECORDED), undefined);
    assert.equal(await opencode.sessions.identify(fixture('opencode/session/subagent.jsonl')), 'subagent');
    assert.equal(await opencode.sessions.identify(fixture('claude/plain.jsonl')), undefined);
  });
});

describe('the window in OpenCode and Kilo', () => {
  const cases: [string, Model['limit'], Config['compaction'], number | undefined][] = [
    ['leaves room for a reply of at most 32k', { context: 200_000, output: 64_000 }, {}, 168_000],
    ['is below an input limit', { context: 400_000, input: 272_000, output: 128_000 }, {}, 252_000],
    ['follows `reserved`', { context: 400_000, input: 272_000, output: 128_000 }, { reserved: 72_000 }, 200_000],
    ['follows `threshold_percent`', { context: 200_000, output: 8000 }, { threshold_percent: 50 }, 100_000],
    ['is the model’s if it never compacts', { context: 200_000, output: 8000 }, { auto: false }, 200_000],
    ['is unknown for a model without limits', { context: 0, output: 0 }, {}, undefined],
  ];
  for (const [name, limit, compaction, size] of cases) {
    it(name, () => assert.equal(windowOf({ id: 'main', limit }, { compaction }), size));
  }
});

/** The plugin in this process. No launcher is installed, so every hook fails. */
function pluginIn(directory: string) {
  const logged: string[] = [];
  const host: Host = {
    directory,
    client: {
      app: { log: ({ body }) => Promise.resolve(logged.push(body.message)) },
      session: {
        get: ({ path: { id } }) =>
          Promise.resolve({ data: { id, title: '', parentID: id === 'child' ? 'main' : undefined } }),
        promptAsync: () => assert.fail(),
      },
    },
  };
  const handlers = start('opencode', host);
  const records = recordsFolder(batonHome(), 'opencode', directory);
  return {
    host,
    handlers,
    logged,
    records,
    file: path.join(records, 'main.jsonl'),
    emit: (event: HostEvent) => handlers.event?.({ event }),
    async prompt(sessionID: string, text: string): Promise<Message> {
      const model = { providerID: 'scripted', modelID: 'main' };
      const info = { role: 'user', id: `msg_${text}`, sessionID, agent: 'build', model } as const;
      const parts = [{ type: 'text', id: 'prt', sessionID, messageID: info.id, text } as const];
      await handlers['chat.message']?.({ sessionID }, { message: info, parts });
      return { info, parts };
    },
  };
}

describe('the plugin for OpenCode', () => {
  // Another test may have installed the launcher in the shared home, and its hook would then add a brief.
  const { BATON_HOME } = process.env;
  before(() => (process.env.BATON_HOME = scratchFolder()));
  after(() => (process.env.BATON_HOME = BATON_HOME));

  it('keeps 40 sessions, where only the user can read them', async () => {
    const plugin = pluginIn(scratchFolder());
    await plugin.prompt('main', 'Add refunds');
    if (process.platform !== 'win32') {
      assert.deepEqual([statSync(plugin.records).mode & 0o777, statSync(plugin.file).mode & 0o777], [0o700, 0o600]);
    }
    assert.equal(opencode.sessions.processOf?.(batonHome(), 'main'), 'running');
    for (let count = 0; count < 45; count++) await plugin.prompt(`other-${count}`, 'Hello');
    assert.equal(readdirSync(plugin.records).filter((name) => name.endsWith('.jsonl')).length, 40);
  });

  it('has its records deleted by `prune --all`, but not those of a project with a similar name', async () => {
    const repo = repoWith();
    repo.env.BATON_HOME = batonHome();
    writeFiles(`${repo.dir}-2`, { 'README.md': '' });
    const [own, other] = [pluginIn(repo.dir), pluginIn(`${repo.dir}-2`)];
    for (const plugin of [own, other]) await plugin.prompt('main', 'Add refunds');
    repo.ok('prune', '--all', '--yes');
    assert.deepEqual([existsSync(own.records), existsSync(other.records)], [false, true]);
    await own.prompt('main', 'Carry on');
    assert.equal((await sessionIn(own.file)).title, 'Carry on');
  });

  it('records a patch’s files and a usage limit, after a line that a kill has cut', async () => {
    const folder = scratchFolder();
    await pluginIn(folder).prompt('main', 'Add refunds');
    const plugin = pluginIn(folder);
    appendFileSync(plugin.file, '{"type":"reply","te');
    await plugin.prompt('main', 'Rename it');
    const metadata = { files: [{ filePath: path.join(folder, 'a.js'), movePath: path.join(folder, 'b.js') }] };
    const state = { status: 'completed', input: {}, output: 'x'.repeat(100_000), metadata } as const;
    const part = { type: 'tool', id: 'prt', sessionID: 'main', messageID: 'msg', tool: 'apply_patch', state } as const;
    await plugin.emit({ type: 'message.part.updated', properties: { part } });
    const status = { type: 'retry', message: 'Too Many Requests' } as const;
    await plugin.emit({ type: 'session.status', properties: { sessionID: 'main', status } });
    const { requests, edits, ending } = (await readActivity(await sessionIn(plugin.file), folder)).digest;
    assert.deepEqual(
      [requests, edits.map(({ file }) => file), ending],
      [['Add refunds', 'Rename it'], ['a.js', 'b.js'], 'limit'],
    );
    assert.ok(statSync(plugin.file).size < 25_000);
  });

  it('adds its text to the same message in a resumed session, which keeps the prompt cache', async () => {
    const folder = scratchFolder();
    const first = await pluginIn(folder).prompt('main', 'Add refunds');
    const plugin = pluginIn(folder);
    appendFileSync(plugin.file, `${JSON.stringify({ type: 'addition', message: first.info.id, text: '# Brief' })}\n`);
    const messages = [first, await plugin.prompt('main', 'Carry on')];
    await plugin.handlers['experimental.chat.messages.transform']?.({}, { messages });
    assert.deepEqual(
      messages.map(({ parts }) => parts.map((part) => part.type === 'text' && part.text)),
      [['# Brief', 'Add refunds'], ['Carry on']],
    );
  });

  it('gives a subagent’s shell and MCP calls to its session, and leaves the user’s shell alone', async () => {
    const { handlers, ...plugin } = pluginIn(scratchFolder());
    const envOf = async (sessionID: string) => {
      const env = {};
      await handlers['shell.env']?.({ sessionID }, { env });
      return env;
    };
    const messages = [await plugin.prompt('child', 'Help')];
    await handlers['experimental.chat.messages.transform']?.({}, { messages });
    assert.deepEqual([await envOf('child'), await envOf('main')], [{ BATON_OPENCODE_SESSION: 'main' }, {}]);

    const config: { mcp?: Record<string, { environment: Record<string, string> }> } = {};
    await handlers.config?.(config);
    await handlers['tool.execute.before']?.({ sessionID: 'child', tool: 'baton_handoff' });
    assert.equal(readFileSync(config.mcp?.baton?.environment.BATON_CALLER_FILE ?? '', 'utf8'), 'main');
  });

  it('logs a failure and lets the agent go on', async () => {
    const plugin = pluginIn(scratchFolder());
    writeFiles(path.dirname(plugin.records), { [path.basename(plugin.records)]: 'In the way' });
    await plugin.prompt('main', 'Add refunds');
    assert.match(plugin.logged.join(), /EEXIST/);
  });

  it('does nothing when it is loaded a second time', () => {
    assert.deepEqual(start('opencode', pluginIn(scratchFolder()).host), {});
  });
});

describe('connecting OpenCode', () => {
  /** The names of the handlers that the file gives the agent. */
  function load(loader: string, env: NodeJS.ProcessEnv) {
    const script = `${loader}\nconsole.log(Object.keys(await Baton({ directory: '.', client: {} })).join());`;
    return execFileSync(process.execPath, ['--input-type=module', '-e', script], { env, encoding: 'utf8' }).trim();
  }

  it('writes one file, which git does not see and which loads the plugin, and Disconnect removes it', () => {
    const repo = repoWith({ '.baton/config.json': '{ "handoffAt": 60 }\n' });
    repo.env.BATON_HOME = scratchFolder("it's 我的 home");
    repo.ok('connect', 'opencode');
    assert.equal(repo.git('status', '--porcelain'), '');
    assert.match(load(repo.read(LOADER), { ...repo.env, BATON_HOME: '' }), /chat\.message/);
    repo.ok('disconnect', 'opencode');
    assert.equal(repo.has('.opencode'), false);
  });

  it('puts no path into a file that is committed, which does nothing for a teammate without Baton', () => {
    const options = { isPortable: true, formatting: DEFAULT_FORMATTING, earlier: undefined };
    const { text } = opencodeConnector.files[0].add(undefined, options);
    assert.equal(text.includes(JSON.stringify(batonHome())), false);
    assert.equal(load(text, { ...process.env, BATON_HOME: scratchFolder() }), '');
  });
});
