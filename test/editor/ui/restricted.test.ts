import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { copyShop, useEditor } from '../../support/editor/session';
import { editList } from '../../support/features';
import { ClaudeTranscript } from '../../support/transcripts';

describe('Restricted Mode', () => {
  const open = useEditor({
    trusted: false,
    settings: { 'security.workspace.trust.startupPrompt': 'never' },
  });

  it('shows the files and the meter, and runs nothing, not even git', async () => {
    const shop = editList(copyShop(), (list) => (list[0].verify = 'touch ../ran'));
    shop.ok('verify', '1');
    shop.write({ '.baton/config.json': '{"check": "touch ../ran"}' }).hook('monitor', 'touch ../ran');
    shop.git('config', 'core.fsmonitor', '.git/hooks/monitor');
    rmSync(shop.path('../ran'));
    new ClaudeTranscript(shop.dir).reply(100_000);
    const editor = await (await open(shop.dir)).ready();
    await Promise.all([
      editor.row('Fix the empty-page 500').waitFor(),
      editor.row('No checkpoints without git').waitFor(),
      editor.shows('25%'),
    ]);
    await editor.command('Baton: Run Check');
    await editor.toast('In Restricted Mode').waitFor();
    await editor.row(/^orders/).click();
    await editor.row('List orders, newest firstverified').click();
    await editor.page.locator('.monaco-editor .view-line').filter({ hasText: 'Result: passed' }).waitFor();
    for (const attempt of [
      () => editor.rowAction('List orders, newest firstverified', 'Verify Feature'),
      () => editor.command('Test: Run All Tests'),
    ]) {
      await editor.command('Notifications: Clear All Notifications');
      await attempt();
      await editor.toast('In Restricted Mode').or(editor.dialog).first().waitFor();
    }
    await editor.screenshot('restricted');
    assert.ok(!shop.has('../ran'));
  });
});
