import assert from 'node:assert/strict';
import path from 'node:path';
import { readActivity } from '../../src/context/activity';
import { readConversation } from '../../src/context/conversation';
import { readEpoch, readSession } from '../../src/context/session-finder';
import { CHECKOUT, folderWith, repoWith } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';
import { GeminiChat } from '../support/transcripts';

const RECORDED = path.join(CHECKOUT, 'test', 'fixtures', 'transcripts', 'gemini', 'compressed.jsonl');

const read = async (file: string) => (await readSession(file)) ?? assert.fail('no session');

describe('a Gemini CLI session', () => {
  it('reads as recorded from the real one, through repeats, amendments and a compression', async () => {
    const session = await read(RECORDED);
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
});
