import assert from 'node:assert/strict';
import { copyShop, editorUnderTest, step, useChatParticipant, useEditor } from '../../support/editor/session';
import { WAIT_MS } from '../../support/editor/workbench';
import { eventually } from '../../support/project';

// VS Code 1.99 has no API for a test to provide a model.
if (editorUnderTest().version === 'newest') {
  describe('Copilot Chat, in the installed extension', () => {
    useChatParticipant();
    // The editor stores chats by workspace, so in the shared window later tests would see these.
    const open = useEditor();

    it('is metered with no set-up, and resumed in a new chat', async () => {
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
    });
  });
}
