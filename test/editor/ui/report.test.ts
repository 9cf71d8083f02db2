import assert from 'node:assert/strict';
import { copyShop, useSharedEditor } from '../../support/editor/session';
import { addLongTask, addPast, addRelayedTask } from '../../support/past';
import { eventually } from '../../support/project';

describe('the report, in the installed extension', () => {
  const open = useSharedEditor();

  it('draws what the command line reports, with text as text and nothing that can run', async () => {
    const shop = addPast(copyShop());
    const editor = await open(shop.dir);
    await editor.command('Baton: Show Report');
    const page = editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    const cells = (table: string, name: string) =>
      page.getByRole('table', { name: table }).getByRole('row', { name }).getByRole('cell').allInnerTexts();
    await page.getByRole('heading', { name: 'Report: shop-api' }).waitFor();

    assert.deepEqual(shop.json('report').rebuild.withBrief, { sessions: 1, ms: 180_000, toolCalls: 3, tokens: 34_000 });
    assert.deepEqual(await cells('Medians', 'With a brief'), ['1', '3 min', '3', '34k']);
    const [started = '', ...costs] = await cells('Sessions', 'by <b>status</b>');
    assert.match(started, /^\d{4}-\d\d-\d\d \d\d:\d\d$/);
    assert.deepEqual(costs, ['No', '16 min', '16', '86k']);
    assert.deepEqual(await cells('Default task', 'by <b>status</b>'), [started, '95% of 400k', '16 min', '7.5M']);
    assert.deepEqual((await cells('Default task', 'Page the orders')).slice(1), ['62% of 400k', '3 min', '2.7M']);
    assert.equal(await page.locator('.chart').count(), 2, 'one chart of the task, and one of the features');
    for (const name of [/^Peak 95%. Compacted at [-\d :]+. Handed off at [-\d :]+.$/, /Passing: 3, Verified: 1/]) {
      await page.getByRole('img', { name }).waitFor();
    }
    const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
    assert.match(policy ?? '', /^default-src 'none'; style-src /);
    assert.doesNotMatch(policy ?? '', /unsafe|script/);
    await eventually(async () =>
      assert.equal((await page.locator('.chart > svg').last().boundingBox())?.height, 120, 'the stylesheet has loaded'),
    );
    await editor.screenshot('report');
  });
});

for (const theme of ['Light', 'Dark']) {
  describe(`the report on tasks, in a ${theme.toLowerCase()} theme`, () => {
    const open = useSharedEditor({ settings: { 'workbench.colorTheme': `Default ${theme} Modern` } });

    it('draws each task once, as one line across its relays', async () => {
      const shop = copyShop();
      await addRelayedTask(shop, 'refunds');
      await addLongTask(shop, '<i>search</i>', 45);
      const editor = await open(shop.dir);
      await editor.command('Baton: Show Report');
      const page = editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
      await page.locator(`body.vscode-${theme.toLowerCase()}`).waitFor();
      assert.deepEqual(await page.getByRole('heading', { level: 3 }).allInnerTexts(), ['refunds', '<i>search</i>']);
      const drawn = (name: string) =>
        Promise.all(
          ['polyline.main', 'polyline.alongside', '.threshold', 'g.relay', 'g.handoff', 'g.compaction'].map((part) =>
            page.getByRole('region', { name }).locator(part).count(),
          ),
        );
      assert.deepEqual(await drawn('refunds'), [1, 1, 1, 2, 1, 1]);
      assert.deepEqual(await drawn('search'), [1, 0, 1, 44, 0, 0]);
      const column = (place: number) =>
        page.getByRole('table', { name: 'refunds' }).locator(`td:nth-child(${place})`).allInnerTexts();
      assert.deepEqual(await column(4), ['9 min', '2 min', 'none seen', '3 min', '1 min']);
      assert.deepEqual(await column(5), ['3.3M', '2.7M', '702k', '1.4M', '3.2M']);

      assert.equal(await page.getByRole('region', { name: 'search' }).getByRole('rowheader').count(), 10);
      await eventually(async () =>
        assert.equal((await page.locator('.chart > svg').first().boundingBox())?.height, 160),
      );
      await editor.screenshot(`report of tasks ${theme.toLowerCase()}`);
      await page.getByText('Earlier contexts: 35').click();
      assert.equal(await page.getByRole('region', { name: 'search' }).getByRole('rowheader').count(), 45);
    });
  });
}
