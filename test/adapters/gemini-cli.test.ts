import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { readActivity } from '../../src/context/activity';
import { readConversation } from '../../src/context/conversation';
import { readEpoch, readSession } from '../../src/context/session-finder';
import { CHECKOUT, CLI, folderWith, repoWith, type TestProject } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';
import { GeminiChat } from '../support/transcripts';

const SETTINGS = '.gemini/settings.json';
const ROUTINE = 'Read the brief first';

const recorded = (name: string) => path.join(CHECKOUT, 'test', 'fixtures', 'transcripts', 'gemini', `${name}.jsonl`);

const read = async (file: string) => (await readSession(file)) ?? assert.fail('no session');

describe('a Gemini CLI session', () => {
  it('reads as recorded from the real one, through repeats, amendments and a compression', async () => {
    const session = await read(recorded('compressed'));
    const { agent, title, tokens, window, percent, model, busy } = session;
    assert.deepEqual(
      [agent, title, tokens, window, percent, model, busy],
      ['gemini-cli', 'Write the cart module', 41_000, 524_288, 8, 'gemini-2.5-pro', false],
    );
    const { began, turns, calls, edited, digest } = await readActivity(
      { ...session, cwd: '/home/dev/shop-api' },
      '/home/dev/shop-api',
    );
    assert.deepEqual([began, turns[0]?.from, calls.length], [1798209890773, 1798209890791, 2]);
    const { requests, lastWords, openTasks } = digest;
    assert.deepEqual(
      { requests, edited, lastWords, openTasks },
      {
        requests: ['Write the cart module', 'Now plan checkout', 'Now plan the refunds'],
        edited: ['cart.js'],
        lastWords: 'Over.',
        openTasks: [],
      },
    );
    const { passages } = await readConversation(session);
    assert.deepEqual(
      passages.map(({ kind, text }) => `${kind} ${text.slice(0, 10)}`),
      [
        ...['user Write the ', 'call write_file', 'result Successful', 'user Now plan c', 'agent Refunds pl'],
        ...['user Now plan t', 'call read_file\n', 'summary <state_sna', 'result # shop-api', 'agent Over.'],
      ],
    );
  });

  it('is found for its folder in its own home, without its subagents, whose edits are its own', async () => {
    const shop = repoWith({ 'api/index.js': '' });
    shop.env.GEMINI_CLI_HOME = scratchFolder('gemini');
    const chat = new GeminiChat(shop.path('api'), shop.env)
      .prompt('<hook_context>The brief</hook_context>\n\nAdd the refund route')
      .tool(1000, 'replace', { file_path: 'refused.js' }, 'error')
      .tool(2000, 'write_todos', { todos: [{ description: 'Test it', status: 'pending' }] })
      .reply(320_000, 'Nearly there.');
    new GeminiChat(shop.path('api'), shop.env, chat)
      .prompt('A task for the subagent')
      .tool(500, 'write_file', { file_path: 'refund.js' })
      .reply(600, 'The subagent is done.');
    new GeminiChat(`${shop.dir}-other`, shop.env).reply(1000);
    const { sessions } = shop.json('context');
    assert.deepEqual([sessions.length, sessions[0].id, sessions[0].percent], [1, chat.id, 61]);
    const { edited, digest } = await readActivity(sessions[0], shop.dir);
    const { requests, lastWords, openTasks } = digest;
    assert.deepEqual(
      { requests, edited, lastWords, openTasks },
      {
        requests: ['Add the refund route'],
        edited: ['api/refund.js'],
        lastWords: 'Nearly there.',
        openTasks: ['Test it'],
      },
    );
  });

  it("takes its window from the model and Gemini's threshold, the project's before the user's", () => {
    const shop = folderWith();
    const home = (shop.env.GEMINI_CLI_HOME = scratchFolder('gemini'));
    const chat = new GeminiChat(shop.dir, shop.env).reply(1000, 'Hi.', 'gemma-4-31b-it');
    const window = () => shop.json('context').sessions.map((s: Record<string, unknown>) => [s.window, s.windowSource]);
    assert.deepEqual(window(), [[128_000, 'model']]);
    chat.reply(2000);
    writeFiles(home, {
      '.gemini/settings.json':
        '{"$schema": "https://x/y", // later\n"model": {/* more */ "compressionThreshold": 0.75}}',
    });
    assert.deepEqual(window(), [[786_432, 'setting']]);
    shop.write({ '.gemini/settings.json': '{"model": {"compressionThreshold": 0.25}}' });
    assert.deepEqual(window(), [[262_144, 'setting']]);
  });

  it('is full just past the threshold, and has a larger window only if it goes on growing', async () => {
    const chat = new GeminiChat(scratchFolder()).reply(500_000).reply(540_000);
    assert.equal((await read(chat.file)).percent, 100);
    const { window, windowSource } = await read(chat.reply(560_000).reply(580_000).file);
    assert.deepEqual([window, windowSource], [1_048_576, 'assumed']);
  });

  it('is unknown after a compression, an estimate after a rewind, and in a new epoch each time', async () => {
    const chat = new GeminiChat(scratchFolder()).reply(400_000);
    const epochs = [await readEpoch(await read(chat.file))];
    for (const tokens of [50_000, 60_000]) {
      assert.equal((await read(chat.compress().file)).tokens, null);
      const session = await read(chat.prompt('x'.repeat(600_000)).reply(tokens).file);
      assert.deepEqual([session.tokens, session.estimated], [tokens, false]);
      epochs.push(await readEpoch(session));
    }
    assert.equal(new Set(epochs).size, 3);
    assert.equal((await read(chat.record({ $rewindTo: 'some-message' }).file)).estimated, true);
  });

  it('has only what the user typed as requests, and is at rest once the user cancels', async () => {
    const session = await read(recorded('terminal'));
    const { requests, ending } = (await readActivity(session, session.cwd)).digest;
    const tasks = ['First', 'Second', 'Third', 'Fourth', 'Fifth'].map((word) => `${word} task`);
    assert.deepEqual([requests, ending], [tasks, 'finished']);
    const { passages } = await readConversation(session);
    assert.deepEqual(
      passages.filter(({ kind }) => kind === 'user').map(({ text }) => text),
      tasks,
    );
  });

  it('has a message typed in mid-turn as a request, but no command that the user ran', async () => {
    const chat = new GeminiChat(scratchFolder())
      .prompt('I ran the following shell command:\n```sh\nls\n```')
      .prompt('User steering update:\n<user_input>\nUse cents\n</user_input>\n[vendor text removed]');
    const session = await read(chat.file);
    assert.deepEqual((await readActivity(session, session.cwd)).digest.requests, ['Use cents']);
  });

  it('has a command’s output without what Gemini CLI puts around it', async () => {
    const session = await read(recorded('headless'));
    const { failure } = (await readActivity(session, session.cwd)).digest;
    assert.equal(failure?.output.trim(), "Could not find '/home/dev/shop-api/nothing.js'\nExit Code: 1");
  });

  it('learns its window from an automatic compression, and not from /compress', async () => {
    const text = readFileSync(recorded('terminal'), 'utf8');
    const windowBefore = async (words: string) => {
      const folder = folderWith({
        'copy.jsonl': text.slice(0, text.indexOf(words)),
        [SETTINGS]: '{"model": {"compressionThreshold": 1}}',
      });
      utimesSync(folder.path(SETTINGS), 1000, 1000);
      const { window, windowSource } = await read(folder.path('copy.jsonl'));
      return [window, windowSource];
    };
    assert.deepEqual(await windowBefore('Third task'), [1_048_576, 'setting']);
    assert.deepEqual(await windowBefore('Fourth task'), [530_000, 'observed']);
  });

  it('is found in the folder that it uses under macOS’s sandbox', () => {
    const shop = folderWith();
    const home = (shop.env.GEMINI_CLI_HOME = scratchFolder('gemini'));
    const chat = new GeminiChat(shop.dir, shop.env).reply(1000);
    mkdirSync(path.join(home, '.cache'));
    renameSync(path.join(home, '.gemini'), path.join(home, '.cache', '.gemini'));
    const [{ id, cwd }] = shop.json('context').sessions;
    assert.deepEqual([id, cwd], [chat.id, shop.dir]);
  });

  it('is the one that hands off from its shell, although others were active since', () => {
    const shop = folderWith();
    shop.env.GEMINI_CLI_HOME = scratchFolder('gemini');
    const running = (title: string, command: string) =>
      new GeminiChat(shop.dir, shop.env).prompt(title).tool(1000, 'run_shell_command', { command }, 'scheduled');
    running('Caller', 'baton handoff').age(2);
    running('Builder', 'make').age(1);
    new GeminiChat(shop.dir, shop.env).prompt('Idle').tool(1000, 'run_shell_command', { command: 'baton brief' });
    shop.env.GEMINI_CLI = '1';
    assert.match(shop.batonInNewProcess('handoff', '--next', 'Go on').stdout, /Session: Gemini CLI “Caller”/);
  });
});

describe('Gemini CLI’s hooks', () => {
  const hook = ({ dir, env }: TestProject, chat: GeminiChat, event: string, more = {}) =>
    execFileSync(process.execPath, [CLI, 'hook', '--agent', 'gemini-cli'], {
      env,
      encoding: 'utf8',
      input: JSON.stringify({
        session_id: chat.id,
        transcript_path: chat.file,
        cwd: dir,
        hook_event_name: event,
        ...more,
      }),
    });

  it('give the brief and an unseen routine with the first prompt, and again after a compression', () => {
    const shop = folderWith();
    shop.ok('init');
    const chat = new GeminiChat(shop.dir);
    assert.equal(hook(shop, chat, 'SessionStart', { source: 'clear' }), '');
    assert.match(hook(shop, chat, 'BeforeAgent'), new RegExp(`# Brief: .*${ROUTINE}`));
    assert.equal(hook(shop, chat.prompt('Refund in cents').reply(1000), 'AfterTool'), '');
    assert.equal(hook(shop, chat.reply(530_000).compress().reply(2000), 'AfterAgent'), '');
    assert.match(hook(shop, chat, 'BeforeAgent'), /# Brief: .*Refund in cents/);
  });

  it('keep the notice from a subagent, and send the session back once', () => {
    const shop = folderWith();
    const chat = new GeminiChat(shop.dir).prompt('Add refunds');
    hook(shop, chat, 'BeforeAgent');
    chat.tool(320_000, 'invoke_agent', {}, 'scheduled').age(1);
    new GeminiChat(shop.dir, shop.env, chat).tool(500, 'write_file', { file_path: 'refund.js' });
    assert.equal(hook(shop, chat, 'AfterTool', { tool_name: 'write_file' }), '');
    assert.match(hook(shop, chat, 'AfterTool', { tool_name: 'invoke_agent' }), /good point to hand/);
    assert.match(hook(shop, chat.reply(321_000), 'AfterAgent'), /"decision":"block".*before you stop/);
    // After a tool in the extra turn, Gemini CLI no longer sets `stop_hook_active`.
    assert.equal(hook(shop, chat.reply(322_000), 'AfterAgent'), '');
  });

  it('take a snapshot before /compress, and not before every request', () => {
    const shop = repoWith().write({ 'draft.js': '' });
    const chat = new GeminiChat(shop.dir).reply(1000);
    const labels = (trigger: string) => {
      hook(shop, chat, 'PreCompress', { trigger });
      return shop.json('snapshots').snapshots.map(({ label }: { label: string }) => label);
    };
    assert.deepEqual([labels('auto'), labels('manual')], [[], ['Before a compaction']]);
  });
});

describe('connect gemini', () => {
  const BLOCK = '<!-- baton:begin -->\nThe routine\n<!-- baton:end -->\n';
  const IMPORT = '@AGENTS.md <!-- Added by Baton. -->';

  it('adds to committed files with no path of this machine, and is undone to the byte', () => {
    const files = { 'AGENTS.md': BLOCK, 'GEMINI.md': '# Ours\r\nTabs.', [SETTINGS]: '// Ours\n{ "ui": {} }\n' };
    const repo = repoWith(files);
    repo.ok('connect', 'gemini');
    assert.equal(repo.read('GEMINI.md'), `# Ours\r\nTabs.\r\n\r\n${IMPORT}`);
    const { hooks, mcpServers } = JSON.parse(repo.read(SETTINGS).replace('// Ours', ''));
    assert.deepEqual([hooks.PreCompress[0].matcher, mcpServers.baton.trust], ['manual', true]);
    assert.ok(!repo.read(SETTINGS).includes(repo.env.HOME ?? ''));
    // Gemini CLI would paste the value of such a variable into the command.
    assert.doesNotMatch(hooks.AfterTool[0].hooks[0].command, /\$\{?(?:BATON_)?HOME\b[^-]/);
    assert.deepEqual(repo.json('connect', 'gemini').files, []);
    repo.ok('disconnect', 'gemini');
    assert.equal(repo.git('status', '--porcelain', '--ignored'), '');
  });

  it('creates GEMINI.md for the routine, and keeps what the user adds to it', () => {
    const folder = folderWith({ 'AGENTS.md': BLOCK });
    folder.ok('connect', 'gemini');
    assert.equal(folder.read('GEMINI.md'), `${IMPORT}\n`);
    folder.ok('disconnect', 'gemini');
    assert.deepEqual([folder.has('GEMINI.md'), folder.has('.gemini')], [false, false]);
    folder.ok('connect', 'gemini');
    folder.write({ 'GEMINI.md': `${IMPORT}\nTabs.\n` }).ok('disconnect', 'gemini');
    assert.equal(folder.read('GEMINI.md'), 'Tabs.\n');
  });

  for (const [what, files] of Object.entries<Record<string, string>>({
    'imports AGENTS.md': { 'AGENTS.md': BLOCK, 'GEMINI.md': '@./AGENTS.md\n' },
    'imports it through another file': { 'AGENTS.md': BLOCK, 'GEMINI.md': '@docs/a.md', 'docs/a.md': '@../AGENTS.md' },
    'has the routine': { 'AGENTS.md': BLOCK, 'GEMINI.md': BLOCK },
    'is read beside it': { 'AGENTS.md': BLOCK, 'GEMINI.md': '', [SETTINGS]: '{"context": {"fileName": "AGENTS.md"}}' },
    'has no AGENTS.md to import': { 'GEMINI.md': 'Tabs.\n' },
    'is a link to it': { 'AGENTS.md': BLOCK },
  })) {
    it(`leaves alone a GEMINI.md that ${what}`, () => {
      const folder = folderWith(files);
      if (!folder.has('GEMINI.md')) symlinkSync('AGENTS.md', folder.path('GEMINI.md'));
      for (const command of ['connect', 'disconnect']) {
        folder.ok(command, 'gemini');
        assert.equal(folder.read('GEMINI.md'), files['GEMINI.md'] ?? BLOCK);
      }
    });
  }

  it('has the doctor name the settings that turn its hooks off', () => {
    const folder = folderWith({ [SETTINGS]: '{"hooksConfig": {"enabled": false /* slow */}}' });
    const home = (folder.env.GEMINI_CLI_HOME = scratchFolder('gemini'));
    writeFiles(home, { [SETTINGS]: '{"hooksConfig": {"enabled": true, "disabled": ["baton"]}}' });
    folder.ok('connect', 'gemini');
    assert.match(folder.baton('doctor').stdout, /shop.*"hooksConfig\.enabled".*\n.*gemini.*"hooksConfig\.disabled"/);
  });
});
