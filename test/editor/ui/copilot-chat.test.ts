import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { readChat } from '../../../src/adapters/copilot-chat/chat-file';
import { requestsOf } from '../../../src/adapters/copilot-chat/request';
import { hookTranscriptsFolder } from '../../../src/adapters/copilot-chat/storage';
import { at } from '../../../src/base/json';
import { CopilotChat } from '../../support/copilot-chat';
import { copyShop, editorUnderTest, step, useChatParticipant, useEditor } from '../../support/editor/session';
import { WAIT_MS } from '../../support/editor/workbench';
import { hookInput } from '../../support/hooks';
import { CLI, eventually } from '../../support/project';
import { writeFiles } from '../../support/scratch';

// VS Code 1.99 has no API for a test to provide a model.
if (editorUnderTest().version === 'newest') {
  describe('Copilot Chat, in the installed extension', () => {
    useChatParticipant();
    // The editor stores chats by workspace, so in the shared window later tests would see these.
    const open = useEditor();

    it('is metered with no set-up, and resumed and relayed in a new chat', async () => {
      const shop = copyShop();
      const editor = await (await open(shop.dir)).ready();
      const chat = editor.page.locator('.interactive-session');
      const reply = (prompt: string) =>
        chat.locator('.interactive-response').filter({ hasText: `Answered “${prompt}` });
      async function send(prompt: string) {
        await chat.locator('.interactive-input-part .view-lines').click();
        await editor.page.keyboard.insertText(prompt);
        await chat.getByRole('button', { name: /^Send/ }).first().click();
        await reply(prompt).waitFor();
      }

      await step('warns at 60% of the model’s window', async () => {
        await editor.command('Open Scripted Chat');
        await chat.getByText('Scripted Model').waitFor();
        await send('Add refunds in 130000 tokens');
        await editor.statusItem.and(editor.page.locator('.warning-kind')).getByText('Copilot Chat 60%').waitFor();
        await editor.showNotifications();
        const warning = editor.toast('Copilot Chat “Add refunds in 130000 tokens” is at 60%');
        await warning.waitFor();
        await editor.screenshot('copilot chat warning');
        await warning.getByRole('button', { name: 'Later' }).click();
        assert.match(shop.ok('context'), /60%, 130k of 216k, time to hand off/);
      });

      await step('says why the use is unknown after a turn without a count', async () => {
        await send('Now test them');
        await editor.row(/Copilot Chat\s*use unknown/).waitFor();
        const reason = /unknown, because the editor has stored no token count/;
        assert.match(shop.ok('context'), reason);
        // The tooltip closes if the item is redrawn.
        await eventually(async () => {
          await editor.page.mouse.move(600, 400);
          await editor.statusItem.hover();
          await editor.page.locator('.monaco-hover').filter({ hasText: reason }).waitFor({ timeout: 5000 });
        }, WAIT_MS);
        await editor.screenshot('copilot chat unknown');
      });

      await step('starts a new chat with the brief', async () => {
        await editor.command('Baton: Resume');
        assert.equal((await editor.options('Show the Brief'))[0], 'Copilot Chat');
        await editor.option('Copilot Chat').click();
        await reply('# Brief: shop-api').waitFor();
        await editor
          .row(/Copilot Chat/)
          .nth(1)
          .waitFor();
        const [fresh, old] = shop.json('context').sessions;
        assert.notEqual(fresh.id, old.id);
        await editor.screenshot('copilot chat resumed');
      });

      const newest = () => shop.json('context').sessions[0];
      /** Copilot writes a transcript of its own for hooks, in the storage of its window. */
      function hook(event: string, { id, transcript }: { id: string; transcript: string }, extra: object = {}) {
        const folder = hookTranscriptsFolder(path.dirname(path.dirname(transcript)));
        writeFiles(folder, { [`${id}.jsonl`]: '' });
        const input = hookInput(shop, { id, file: path.join(folder, `${id}.jsonl`) }, event, extra);
        const options = { cwd: shop.dir, env: shop.env, input, encoding: 'utf8' } as const;
        return execFileSync(process.execPath, [CLI, 'hook', '--agent', 'copilot'], options);
      }
      function handOffAsAgent(session: { id: string; transcript: string }, request: string) {
        assert.match(hook('PostToolUse', session), /goes on in a fresh context/);
        shop.env.COPILOT_AGENT = '1';
        shop.ok('handoff', '--session', session.id, '--next', `Finish: ${request}`);
        delete shop.env.COPILOT_AGENT;
      }
      /** Fills the newest chat, and hands off in a turn that lasts until the returned function is called. */
      async function handOff(request: string) {
        await send(`${request} in 130000 tokens`);
        await editor.row('hands off by itself').waitFor();
        const session = newest();
        const end = shop.path(`../end of ${request}`);
        await send(`Go on until ${end}`);
        await eventually(() => assert.ok(newest().busy), WAIT_MS);
        handOffAsAgent(session, request);
        await editor.row('starting a fresh context').waitFor();
        hook('Stop', session);
        return () => writeFileSync(end, '');
      }

      const stoppedIn = (session: number, why: string) =>
        editor.page.getByRole('treeitem', { name: new RegExp(`^Relay stopped, ${why}.*in session ${session}\\.`) });

      await step('relays once the turn has ended, with no wider mode or approvals, and no notification', async () => {
        shop.ok('connect', 'copilot', '--relay', '--yes');
        hook('SessionStart', newest(), { source: 'new' });
        await editor.row('Relay on, session 1').waitFor();
        await editor.command('Notifications: Clear All Notifications');
        await editor.command('Open Scripted Chat to Ask');
        const endTurn = await handOff('Page the orders');
        const old = newest();
        // A new chat would take after this one.
        await editor.command('Open Scripted Agent Chat');
        await chat.getByText('Default Approvals').click();
        const bypass = editor.page.locator('.action-widget').getByText('Bypass Approvals');
        // The list ignores the pointer until it has moved.
        await bypass.hover({ force: true });
        await bypass.click();
        await editor.dialog.getByRole('button', { name: 'Enable' }).click();
        await chat.getByText('Bypass Approvals').waitFor();
        endTurn();

        await reply('Baton: this is session 2 of a relay').waitFor();
        await eventually(() => assert.notEqual(newest().id, old.id), WAIT_MS);
        const [request] = requestsOf((await readChat(newest().transcript)).chat);
        assert.match(String(at(request, 'message', 'text')), /> Page the orders in 130000 tokens/);
        assert.deepEqual(
          [at(request, 'modeInfo', 'kind'), at(request, 'modeInfo', 'permissionLevel')],
          ['ask', 'default'],
        );
        assert.match(hook('SessionStart', newest(), { source: 'new' }), /Finish: Page the orders/);
        await editor.row('Relay on, session 2').waitFor();
        await editor.showNotifications();
        assert.equal(await editor.toast('Copilot Chat').count(), 0);
        await editor.screenshot('copilot chat relayed');
        await editor.command('Notifications: Clear All Notifications');
      });

      await step('gives a queued message its turn in the old chat', async () => {
        const endTurn = await handOff('Filter the orders');
        await chat.locator('.interactive-input-part .view-lines').click();
        await editor.page.keyboard.insertText('Keep the old filter');
        await editor.page.keyboard.press('Alt+Enter');
        await chat.getByText('Queued').first().waitFor();
        endTurn();
        await reply('Keep the old filter').waitFor();
        await editor.row(/Relay on, session 2\s*A message reached the agent/).waitFor();
      });

      await step('does not relay a turn that was cancelled, and says so', async () => {
        await handOff('Sort the orders');
        await chat
          .getByRole('button', { name: /^Cancel/ })
          .first()
          .click();
        await stoppedIn(2, 'The session was interrupted').waitFor();
        await editor.toast('the relay has stopped. The session was interrupted').waitFor();
        assert.equal(await reply('Baton: this is session 3').count(), 0);
        await editor.screenshot('copilot chat relay stopped');
      });

      await step('opens no chat if it cannot keep the mode, and says so', async () => {
        const stored = new CopilotChat(path.dirname(path.dirname(newest().transcript)));
        stored.save().prompt('Export the orders').reply(130_000).prompt('Go on');
        const session = { id: stored.id, transcript: stored.file };
        handOffAsAgent(session, 'Export the orders');
        hook('Stop', session);
        stored.reply(160_000);
        await editor.toast('The new chat could not be opened. The editor has not stored the mode').waitFor();
        await stoppedIn(1, 'The new chat could not be opened').waitFor();
      });
    });
  });
}
