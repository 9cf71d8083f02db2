import assert from 'node:assert/strict';
import { useSharedEditor } from '../../support/editor/session';
import { WAIT_MS } from '../../support/editor/workbench';
import { iconv } from '../../support/iconv';
import { eventually, repoWith } from '../../support/project';

describe('a state file that does not decode, in the installed extension', () => {
  const open = useSharedEditor();
  const notes = iconv('GBK')('## 下一步：退款\n- 修复登录页面\n');

  it('gets its encoding from a click on its row, by a preview', async () => {
    const repo = repoWith({ 'PROGRESS.md': notes });
    const editor = await open(repo.dir);
    await editor.row(/PROGRESS\.md:1.*choose its encoding/).click();
    const option = editor.option(/GBK.*下一步：退款/);
    await option.waitFor();
    await editor.screenshot('encoding');
    await option.click();
    await editor.row('修复登录页面').first().waitFor();
    assert.deepEqual(JSON.parse(repo.read('.baton/config.json')), { encoding: { 'PROGRESS.md': 'gbk' } });
    assert.deepEqual(repo.bytes('PROGRESS.md'), notes);
  });

  it('gets it from a quick fix, and the other files keep theirs', async () => {
    const repo = repoWith({
      '.baton/config.json': '{ "encoding": "gbk" }\n',
      'PROGRESS.md': notes,
      'DECISIONS.md': '## D1: 使用缓存\n',
    });
    const editor = await open(repo.dir);
    await editor.command('Problems: Focus on Problems View');
    const problem = editor.page.locator('.markers-panel .monaco-list-row').filter({ hasText: 'Ambiguous encoding' });
    await problem.click();
    await editor.line('使用缓存').waitFor();
    // The menu closes if the problems are drawn again, and ignores input in the moment after it opens.
    await eventually(async () => {
      const item = editor.page.getByRole('menuitem', { name: 'Choose Encoding' });
      if (!(await editor.picker.isVisible())) {
        if (!(await item.isVisible())) {
          await problem.hover({ timeout: 3000 });
          await problem.locator('.markers-panel-action-quickfix').click({ timeout: 3000 });
        }
        await item.click({ delay: 200, timeout: 3000 });
      }
      await editor.picker.waitFor({ timeout: 3000 });
    }, WAIT_MS);
    await editor.option(/UTF-8.*使用缓存/).click();
    await editor.row('使用缓存').first().waitFor();
    assert.deepEqual(JSON.parse(repo.read('.baton/config.json')), {
      encoding: { '*': 'gbk', 'DECISIONS.md': 'utf-8' },
    });
  });
});
