import assert from 'node:assert/strict';
import { copyShop, useSharedEditor } from '../../support/editor/session';
import { addPast } from '../../support/past';
import { eventually } from '../../support/project';

describe('the report, in the installed extension', () => {
  const open = useSharedEditor();

  it('draws what the command line reports, with text as text and nothing that can run', async () => {
    const shop = addPast(copyShop());
    const editor = await open(shop.dir);
    await editor.command('Baton: Show Report');
    const page = editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    const cells = (name: string) => page.getByRole('row', { name }).getByRole('cell').allInnerTexts();
    await page.getByRole('heading', { name: 'Report: shop-api' }).waitFor();

    assert.deepEqual(shop.json('report').rebuild.withBrief, { sessions: 1, ms: 180_000, toolCalls: 3, tokens: 34_000 });
    assert.deepEqual(await cells('With a brief'), ['1', '3 min', '3', '34k']);
    const [started = '', ...costs] = await cells('by <b>status</b>');
    assert.match(started, /^\d{4}-\d\d-\d\d \d\d:\d\d$/);
    assert.deepEqual(costs, ['No', '16 min', '16', '86k']);
    for (const name of [
      /Peak 62% of 400k. Handed off at/,
      /Peak 95% of 400k. Compacted at/,
      /Passing: 3, Verified: 1/,
    ]) {
      await page.getByRole('img', { name }).waitFor();
    }
    const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
    assert.match(policy ?? '', /^default-src 'none'; style-src /);
    assert.doesNotMatch(policy ?? '', /unsafe|script/);
    await eventually(async () =>
      assert.equal(
        (await page.locator('.chart > svg').first().boundingBox())?.height,
        120,
        'the stylesheet has loaded',
      ),
    );
    await editor.screenshot('report');
    await page.locator('figure').last().scrollIntoViewIfNeeded();
    await editor.screenshot('report of context');
  });
});
