import assert from 'node:assert/strict';
import { storedByExtension, useSharedEditor } from '../../support/editor/session';
import { eventually, repoWith } from '../../support/project';
import { ClaudeTranscript } from '../../support/transcripts';

const sessionLog = (number: number) => `### Session ${number}\n${'Worked on it. '.repeat(60)}\n\n`;
const LONG_NOTES = `# Progress\n\n## Next\n- Page the orders\n\n## Log\n\n${Array.from({ length: 30 }, (_, index) => sessionLog(index + 1)).join('')}`;

describe('a reload, in the installed extension', () => {
  const open = useSharedEditor();

  it('keeps a question and an edited draft, and repeats no notification', async () => {
    const repo = repoWith({ 'PROGRESS.md': LONG_NOTES, '.baton/config.json': '{}' });
    const editor = await open(repo.dir);
    await editor.toast('over 20 KB').waitFor();
    repo.ok('ask', 'Should deleted users be listed?');
    await editor.toast('Should deleted users').waitFor();
    new ClaudeTranscript(repo.dir).prompt('Add pagination').reply(244_000);
    await editor.toast('is at 61%').getByRole('button', { name: 'Hand Off' }).click();
    await editor.option('Hand Off Now').click();
    await editor.page.locator('.monaco-diff-editor .monaco-editor.focused').waitFor();
    await editor.page.keyboard.insertText('Mind-the-ledger');
    await eventually(() => assert.match(storedByExtension('handoff-draft.md'), /Mind-the-ledger/));

    await editor.page.reload();
    await editor.ready();
    await editor.row('Should deleted users be listed?').waitFor();
    await editor.row('Page the orders').waitFor();
    await editor.shows('61%');
    // A later notification shows that the window has looked.
    await editor.showNotifications();
    repo.ok('block', 'No Stripe test key');
    await editor.toast('No Stripe test key').waitFor();
    assert.equal(await editor.toast(/over 20 KB|Should deleted users|of its context/).count(), 0);
    await editor.toast('draft is kept').getByRole('button', { name: 'Open Draft' }).click();
    await editor.page.locator('.tab').filter({ hasText: 'Untitled' }).waitFor();
    // The diff editor moves the cursor to the first change, so the words may be out of sight.
    await eventually(async () => {
      await editor.page.locator('.editor-instance .monaco-editor').first().click();
      for (const key of ['a', 'c']) await editor.page.keyboard.press(`ControlOrMeta+${key}`);
      assert.match(await editor.clipboard(), /Mind-the-ledger/);
    });
  });
});
