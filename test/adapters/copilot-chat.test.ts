import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { copilotChatHooks } from '../../src/adapters/copilot-chat/hooks';
import { sessions } from '../../src/adapters/copilot-chat/sessions';
import { parseCall } from '../../src/agent/hook/call';
import { english } from '../../src/base/message';
import { readConversation } from '../../src/context/conversation';
import { readDigest } from '../../src/context/digest';
import { SessionFinder } from '../../src/context/session-finder';
import { chatRequest, CopilotChat, ended } from '../support/copilot-chat';
import { useMcp } from '../support/mcp';
import { CHECKOUT, CLI, folderWith, HANG_MS, repoWith, type TestProject } from '../support/project';
import { writeFiles } from '../support/scratch';
import { ClaudeTranscript } from '../support/transcripts';

const FIXTURES = path.join(CHECKOUT, 'test', 'fixtures', 'transcripts');
const RECORDED = path.join(FIXTURES, 'copilot-chat', 'tools-then-quota.jsonl');

/** A chat in an open folder, followed as the editor follows it. */
async function followed(chat = new CopilotChat().save(), project = folderWith()) {
  await chat.shownIn([project.dir]);
  const finder = new SessionFinder(project.dir);
  const all = () => finder.sessions();
  const session = async () => (await all())[0] ?? assert.fail('There is no session');
  return { chat, project, finder, all, session };
}

const edit = (file: string) => ({ kind: 'textEditGroup', uri: { path: pathToFileURL(file).pathname } });

describe('Copilot Chat', () => {
  describe('its meter', () => {
    it('reads a copy of a recorded chat, and no other agent’s file', async () => {
      const project = folderWith({ 'copy.jsonl': readFileSync(RECORDED, 'utf8').split('\n').slice(0, -2).join('\n') });
      const [{ agent, id, tokens, window, percent, title }] = project.json(
        'context',
        '--transcript',
        'copy.jsonl',
      ).sessions;
      assert.deepEqual(
        [agent, id, tokens, window, percent, title],
        ['copilot-chat', 'ac448b48-b94a-49a7-a39e-1dde39a27675', 110_500, 216_000, 51, 'Page the orders by cursor'],
      );
      project.write({
        'events.jsonl': '{"type":"session.start","data":{"sessionId":"a","producer":"copilot-agent"}}\n',
      });
      for (const other of [path.join(FIXTURES, 'codex', 'plain.jsonl'), project.path('events.jsonl')]) {
        assert.equal(await sessions.identify(other), undefined);
      }
    });

    it('lists a chat from its first prompt, and never passes an older count for the current one', async () => {
      const { chat, all, session } = await followed();
      assert.deepEqual(await all(), []);
      const usage = async () => {
        const { tokens, estimated, busy, unknownBecause } = await session();
        return [tokens, estimated, busy, unknownBecause !== null];
      };
      chat.prompt('Add refunds').reply(50_000, { outputTokens: 300 });
      assert.deepEqual(await usage(), [50_300, false, false, false]);
      chat.prompt('Test them');
      assert.deepEqual(await usage(), [50_300, true, true, false]);
      chat.reply();
      assert.deepEqual(await usage(), [null, false, false, true]);
      // Later editors store the count in mid-turn, beside a sum of the turn's output.
      chat.prompt('Go on').set({ promptTokens: 70_000, completionTokens: 9000 });
      assert.deepEqual(await usage(), [70_000, false, true, false]);
    });

    it('keeps the window of the model that answered, when another is selected', async () => {
      const { chat, session } = await followed();
      const v = { identifier: 'copilot/small', metadata: { maxInputTokens: 100_000, maxOutputTokens: 64_000 } };
      chat
        .prompt('Add refunds')
        .reply(50_000)
        .log({ kind: 1, k: ['inputState', 'selectedModel'], v });
      assert.equal((await session()).window, 216_000);
      chat.prompt('Test them', { modelId: v.identifier }).reply(51_000);
      assert.deepEqual([(await session()).model, (await session()).window], ['small', 85_000]);
    });

    it('follows a log through a torn line, a replacement and the removal of requests', async () => {
      const { chat, all, session } = await followed(new CopilotChat().save().prompt('Add refunds').reply(10_000));
      const line = JSON.stringify({ kind: 1, k: ['requests', 0, 'promptTokens'], v: 20_000 });
      appendFileSync(chat.file, line.slice(0, 30));
      assert.equal((await session()).tokens, 10_000);
      appendFileSync(chat.file, `${line.slice(30)}\n`);
      assert.equal((await session()).tokens, 20_000);
      chat.save(...[30_000, 40_000].map((promptTokens) => chatRequest('x'.repeat(999), ended({ promptTokens }))));
      assert.equal((await session()).tokens, 40_000);
      chat.log({ kind: 2, k: ['requests'], i: 1 });
      assert.equal((await session()).tokens, 30_000);
      chat.log({ kind: 2, k: ['requests'], i: 0 });
      assert.deepEqual(await all(), []);
    });

    it('reads only what was appended to a large log, also in another process', async () => {
      const { chat, project, session } = await followed();
      chat.prompt('Add refunds', { variableData: 'x'.repeat(300_000) }).reply(10_000);
      assert.equal((await session()).title, 'Add refunds');
      project.ok('context');
      // Only a reader that starts again would see this.
      writeFileSync(chat.file, readFileSync(chat.file, 'utf8').replace('Add refunds', 'Add invoice'));
      chat.prompt('Test them').reply(20_000);
      for (const { title, tokens } of [await session(), project.json('context').sessions[0]]) {
        assert.deepEqual([title, tokens], ['Add refunds', 20_000]);
      }
    });

    it('is not made live by opening an old chat or typing in it', async () => {
      const timestamp = Date.now() - 3 * 3_600_000;
      const { chat, session } = await followed(
        new CopilotChat().save(chatRequest('Add refunds', { timestamp, ...ended() })),
      );
      chat.log({ kind: 1, k: ['inputState', 'inputText'], v: 'And then' });
      const { live, lastActive } = await session();
      assert.deepEqual([live, Date.parse(lastActive)], [false, timestamp]);
    });

    it('learns from an early summary, but not from /compact', async () => {
      const { chat, finder, session } = await followed(new CopilotChat().save().prompt('Add refunds').reply(90_000));
      const summary = { text: 'So far: refunds', usage: { prompt_tokens: 110_000 } };
      chat.prompt('/compact', { slashCommand: { name: 'compact' } }).reply(90_000, { summary });
      const compacted = await session();
      assert.deepEqual([compacted.tokens, compacted.estimated, compacted.window], [null, true, 216_000]);
      const epoch = await finder.epochOf(compacted);
      chat.prompt('Go on').reply(20_000, { summaries: [summary, { text: '', outcome: 'error' }] });
      const summarized = await session();
      assert.deepEqual([summarized.tokens, summarized.window], [20_000, 110_000]);
      assert.equal(new Set(['start', epoch, await finder.epochOf(summarized)]).size, 3);
    });
  });

  describe('its storage', () => {
    it('is found from a second window, for each folder of the workspace and no other', async () => {
      const parent = folderWith({ 'api/a': '', 'api-docs/a': '', 'web/a': '' });
      const chat = new CopilotChat().save().prompt('Add refunds').reply(10_000);
      await chat.shownIn([parent.path('web'), parent.path('api-docs')], `${chat.storage}-1`);
      const foldersIn = async (name: string) =>
        (await new SessionFinder(parent.path(name)).sessions()).map(({ cwd }) => path.basename(cwd));
      assert.deepEqual(await Promise.all(['web', 'api-docs', 'api', '.'].map(foldersIn)), [
        ['web'],
        ['api-docs'],
        [],
        ['web'],
      ]);
    });

    it('may have a chat as one document, which a log replaces', async () => {
      const chat = new CopilotChat();
      const requests = [
        chatRequest('Add refunds', { modelState: undefined, result: { metadata: { promptTokens: 10_000 } } }),
      ];
      writeFiles(chat.storage, { [`chatSessions/${chat.id}.json`]: JSON.stringify(chat.state(requests), null, 2) });
      const { all } = await followed(chat);
      const usage = async () => (await all()).map(({ tokens, busy }) => [tokens, busy]);
      assert.deepEqual(await usage(), [[10_000, false]]);
      chat
        .save(...requests)
        .prompt('Test them')
        .reply(20_000);
      assert.deepEqual(await usage(), [[20_000, false]]);
    });

    it('is forgotten by `prune --all`', async () => {
      const { project } = await followed(new CopilotChat().save().prompt('x'.repeat(300_000)), repoWith());
      const stored = () =>
        project.shell(`grep -rlF '"${project.dir}"' "$BATON_HOME" || true`).split('\n').filter(Boolean);
      project.ok('context');
      assert.equal(stored().length, 2);
      project.ok('prune', '--all', '--yes');
      assert.deepEqual(stored(), []);
    });

    it('has only the transcript for hooks in a remote window', async () => {
      const { chat, project, all, session } = await followed(new CopilotChat().startForHooks());
      const input = `*** Begin Patch\n*** Update File: ${project.path('a.js')}\n*** End Patch`;
      chat
        .logForHooks('user.message', { content: 'Add refunds' })
        .logForHooks('tool.execution_start', { toolCallId: '1', toolName: 'apply_patch', arguments: { input } })
        .logForHooks('tool.execution_complete', { toolCallId: '1', success: true });
      assert.match(english((await session()).unknownBecause ?? ''), /on the machine that shows its window/);
      const { requests, edits, ending } = await readDigest(await session(), project.dir);
      assert.deepEqual([requests, edits.map(({ file }) => file), ending], [['Add refunds'], ['a.js'], 'mid-turn']);
      chat.save().prompt('Add refunds').reply(10_000);
      assert.deepEqual(
        (await all()).map(({ tokens }) => tokens),
        [10_000],
      );
    });
  });

  describe('its conversation', () => {
    it('has the prompts, edits, commands, tasks and usage limit of a recorded chat', async () => {
      const { chat, project, session } = await followed();
      const root = pathToFileURL(project.dir).pathname;
      writeFileSync(chat.file, readFileSync(RECORDED, 'utf8').replaceAll('/home/me/shop-api', root));
      const { requests, edits, failure, openTasks, lastWords, ending } = await readDigest(await session(), project.dir);
      assert.deepEqual(
        { requests, edited: edits.map(({ file }) => file), output: failure?.output, openTasks, lastWords, ending },
        {
          requests: ['Page the orders by cursor', 'Keep the response shape'],
          edited: ['src/orders.js'],
          output: 'bash: rows: command not found',
          openTasks: ['Add the cursor', 'Test an empty page'],
          lastWords: 'An empty page fails in orders.js, at the cursor.',
          ending: 'limit',
        },
      );
      const { passages } = await readConversation(await session());
      assert.equal(passages.map(({ kind }) => kind).join(), 'user,call,call,call,result,agent,user');
    });

    it('leaves out undone requests and clicked buttons, and has queued prompts', async () => {
      const { chat, project, session } = await followed();
      chat.prompt('Add refunds', { response: [edit(project.path('kept.js'))] }).reply(10_000);
      chat.prompt('Continue: "Iterate further?"', { confirmation: 'Continue' }).reply(20_000);
      chat.prompt('Use floats', { response: [edit(project.path('undone.js'))] }).reply(30_000);
      chat.set({ shouldBeRemovedOnSend: { requestId: 'request' } });
      chat.log({ kind: 2, k: ['pendingRequests'], v: [{ request: chatRequest('Use cents') }] });
      const { requests, edits, withdrawnEdits } = await readDigest(await session(), project.dir);
      assert.deepEqual(
        [requests, edits.map(({ file }) => file), withdrawnEdits, (await session()).tokens],
        [['Add refunds', 'Use cents'], ['kept.js'], ['undone.js'], 20_000],
      );
    });
  });

  describe('its hooks and tools', () => {
    const serve = useMcp();
    const inputOf = ({ id, hookTranscript }: CopilotChat, event: string) => ({
      timestamp: new Date().toISOString(),
      hook_event_name: event,
      session_id: id,
      transcript_path: hookTranscript,
    });

    /** Without a folder, so it runs outside the project. */
    function hook({ env }: TestProject, chat: CopilotChat, event: string) {
      const options = { cwd: env.HOME, env, input: JSON.stringify(inputOf(chat, event)), timeout: HANG_MS };
      const printed = String(spawnSync(process.execPath, [CLI, 'hook', '--agent', 'copilot'], options).stdout);
      return printed ? JSON.parse(printed).hookSpecificOutput : undefined;
    }

    it('give the brief before the chat is saved, and the notice once and not early', () => {
      const repo = repoWith({ 'PROGRESS.md': '## Next\n\n- Page the orders\n' });
      const chat = new CopilotChat().startForHooks();
      writeFiles(chat.storage, { 'workspace.json': JSON.stringify({ folder: pathToFileURL(repo.dir) }) });
      assert.match(hook(repo, chat, 'SessionStart').additionalContext, /^# Brief[^]*Page the orders/);
      chat
        .save()
        .prompt('Add refunds', { response: [edit(repo.path('refund.js'))] })
        .reply(129_000);
      repo.write({ 'refund.js': '' });
      assert.equal(hook(repo, chat, 'UserPromptSubmit'), undefined);
      chat.prompt('Test them').reply(131_000).prompt('Go on');
      assert.match(hook(repo, chat, 'PostToolUse').additionalContext, /hand off/i);
      assert.equal(hook(repo, chat, 'PostToolUse'), undefined);
      assert.equal(hook(repo, chat, 'Stop').decision, 'block');
    });

    it('give the brief again after a compaction, once, with the user’s words', async () => {
      const repo = repoWith({ 'PROGRESS.md': '## Next\n\n- Page the orders\n' });
      const chat = await new CopilotChat().startForHooks().shownIn([repo.dir]);
      writeFiles(chat.storage, { 'workspace.json': JSON.stringify({ folder: pathToFileURL(repo.dir) }) });
      hook(repo, chat, 'SessionStart');
      chat.save().prompt('Add refunds').reply(20_000).prompt('Round half up');
      assert.deepEqual([hook(repo, chat, 'PostToolUse'), hook(repo, chat, 'PreCompact')], [undefined, undefined]);
      assert.match(hook(repo, chat, 'PostToolUse').additionalContext, /^# Brief[^]*Add refunds[^]*Round half up/);
      assert.equal(hook(repo, chat, 'PostToolUse'), undefined);
    });

    it('take a glance that agrees with the meter', async () => {
      const { chat, session } = await followed(new CopilotChat().save().prompt('Add refunds'));
      for (const change of [() => chat.reply(10_000), () => chat.prompt('Go on').set({ promptTokens: 20_000 })]) {
        change();
        const [glanced, metered] = [await copilotChatHooks.glance.latest(chat.file, null), await session()];
        assert.deepEqual([glanced.tokens, glanced.model], [metered.tokens, metered.model]);
      }
    });

    it('are told by their transcript, in whichever settings they are', () => {
      const input = inputOf(new CopilotChat(), 'SessionStart');
      const borrowed = parseCall(input, { connector: 'claude-code' });
      assert.deepEqual([borrowed?.caller?.agent, borrowed?.isBorrowed], ['copilot-chat', true]);
      assert.equal(parseCall(input, { connector: 'copilot' })?.isBorrowed, false);
      assert.equal(copilotChatHooks.recognises({ ...input, transcript_path: undefined }, true), false);
    });

    it('attribute an MCP call to the chat that it names, and never to another agent’s session', async () => {
      const { chat, project } = await followed(
        new CopilotChat().save().prompt('Add refunds').reply(17_000),
        repoWith(),
      );
      new ClaudeTranscript(project.dir).reply(200_000);
      const { call } = await serve(project, '--agent', 'copilot-chat');
      assert.match(await call('context', {}, { 'vscode.conversationId': chat.id }), /^8% used/);
      assert.match(await call('context', {}, { 'vscode.conversationId': 'unsaved' }), /usage is unknown/);
      assert.match(await call('context'), /usage is unknown/);
    });
  });
});
