import assert from 'node:assert/strict';
import { useSharedEditor } from '../../support/editor/session';
import { shopWithPast } from '../../support/history';

describe('Search History, in the installed extension', () => {
  const open = useSharedEditor();

  it('searches as the user types, and opens the line, the old version or the commit', async () => {
    const { repo, third } = shopWithPast();
    const editor = await open(repo.dir);
    const { page, picker } = editor;
    const type = (words: string) => picker.getByPlaceholder('Search the notes').fill(words);
    const shows = async (tab: string, text: string) => {
      await page.locator('.tab.active').filter({ hasText: tab }).waitFor();
      await page.locator('.view-line').filter({ hasText: text }).waitFor();
    };

    await editor.row('Page the orders').first().hover();
    await page.locator('.sidebar').getByRole('button', { name: 'Search History' }).click();
    await type('zebra');
    await editor.option('Nothing matches zebra').waitFor();
    await type('cache');
    await editor.option('2026-03-02 · PROGRESS.md, deleted 2026-03-09').waitFor();
    const labels = await picker.locator('.monaco-list-row').allInnerTexts();
    assert.deepEqual(
      labels.map((label) => /\d{4}-\d\d-\d\d(?= ·)/.exec(label)?.[0]),
      repo.json('recall', 'cache').hits.map(({ date }) => date),
    );
    await editor.screenshot('search history');
    await editor.option('Memcached').click();
    await shows('PROGRESS (2026-03-02).md', 'Memcached');
    await page.locator('.statusbar').getByText('Ln 9, Col 1').waitFor();

    await editor.command('Baton: Search History');
    await type('kafka');
    await editor.option('Drop the queue').click();
    await shows(`${third.slice(0, 7)}.diff`, 'Kafka');

    await editor.command('Baton: Search History');
    await type('varnish');
    await editor.option('superseded').click();
    await shows('DECISIONS.md', 'Varnish');
    await page.locator('.statusbar').getByText('Ln 6, Col 1').waitFor();
  });
});
