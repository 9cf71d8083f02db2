import assert from 'node:assert/strict';
import { copyShop, useEditor } from '../../support/editor/session';
import { PAGINATION } from '../../support/shop';
import { ClaudeTranscript } from '../../support/transcripts';

const WORDS = {
  'zh-cn': { warning: '的上下文已用 61%', handOff: '交接', now: '立即交接', secret: '疑似机密', files: '要提交的文件' },
  'zh-tw': { warning: '的上下文已用 61%', handOff: '交接', now: '立即交接', secret: '疑似機密', files: '要提交的檔案' },
};

for (const [language, words] of Object.entries(WORDS)) {
  describe(`in ${language}, in the installed extension`, () => {
    const open = useEditor({ language });

    it('warns and hands off in that language, and commits in English', async () => {
      const shop = copyShop().write({ ...PAGINATION, '.env': 'A=1' });
      const editor = await (await open(shop.dir)).ready();
      new ClaudeTranscript(shop.dir).prompt('加上分页').reply(244_000);
      const toast = editor.toast(words.warning);
      await toast.waitFor();
      await editor.row('Paginate by cursor').waitFor();
      await editor.row('快照').waitFor();
      await editor.screenshot(`${language} sidebar`);
      await toast.getByRole('button', { name: words.handOff, exact: true }).click();
      await editor.option(words.now).click();
      await editor.row(words.files).waitFor();
      await editor.row(words.secret).waitFor();
      await editor.screenshot(`${language} review`);
      await editor.page.locator('.editor-actions').getByRole('button', { name: '提交交接' }).click();
      await editor.picker.getByText('已交接').waitFor();
      assert.match(shop.git('log', '-1'), /Check `.*`: failed/);
    });
  });
}
