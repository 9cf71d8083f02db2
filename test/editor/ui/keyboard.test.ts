import assert from 'node:assert/strict';
import { copyShop, useSharedEditor } from '../../support/editor/session';
import { WAIT_MS, type Workbench } from '../../support/editor/workbench';
import { eventually, type TestProject } from '../../support/project';
import { PAGINATION } from '../../support/shop';

describe('without a mouse, in the installed extension', () => {
  const open = useSharedEditor();
  let shop: TestProject;
  let editor: Workbench;
  const press = (key: string) => editor.page.keyboard.press(key, { delay: 50 });
  const focused = () => editor.page.locator('.sidebar .monaco-list:focus .monaco-list-row.focused');

  async function command(title: string) {
    // A view that is still loading takes the focus, and so closes the palette.
    await eventually(async () => {
      await press('F1');
      await editor.picker.locator('input[type="text"]').fill(`>${title}`, { timeout: 5000 });
      await editor.picker.locator('.monaco-list-row.focused').filter({ hasText: title }).waitFor({ timeout: 5000 });
    }, WAIT_MS);
    await press('Enter');
  }

  async function goTo(label: RegExp) {
    await editor.page.locator('.sidebar .monaco-list:focus').waitFor();
    await press('Home');
    await eventually(async () => {
      if (label.test((await focused().getAttribute('aria-label')) ?? '')) return;
      await press('ArrowDown');
      assert.fail(`No row is labelled ${label}`);
    });
  }

  beforeEach(async () => {
    shop = copyShop().write(PAGINATION);
    shop.ok('ask', 'List deleted users?', '--option', 'Yes', '--option', 'No');
    editor = await open(shop.dir);
  });

  it('says in each row’s label what its icon shows', async () => {
    // Each view is drawn by itself.
    for (const row of ['List deleted users', 'Next: ', 'Paginate by cursor', 'Snapshots']) {
      await editor.row(row).first().waitFor();
    }
    const labels = await editor.page
      .locator('.sidebar .monaco-list-row')
      .evaluateAll((rows) => rows.map((row) => row.getAttribute('aria-label') ?? ''));
    assert.ok(labels.length > 8 && labels.every((label) => label.trim()));
    for (const state of ['Question', 'Goal', 'Next to work on']) {
      assert.ok(
        labels.some((label) => label.includes(`, ${state}`)),
        state,
      );
    }
  });

  it('answers a question, and finishes a step from its menu', async () => {
    await command('Baton: Show Progress');
    await goTo(/^List deleted users/);
    await press('Enter');
    await editor.option('Yes').waitFor();
    await press('Enter');
    await eventually(() => assert.match(shop.ok('brief'), /answered question.*"Yes"/));

    await editor.row('Answers and results').waitFor();
    await command('Baton: Show Progress');
    await goTo(/^Fix the empty-page 500/);
    await press('Shift+F10');
    await editor.page.getByRole('menuitem', { name: 'Mark as Done' }).waitFor();
    await press('Home');
    await press('Enter');
    await eventually(() => assert.match(JSON.stringify(shop.json('status').progress.done), /empty-page 500/));
  });

  it('hands off, and the review beside the draft never takes the focus', async () => {
    await editor.page.evaluate(`
      window.focusedViews = [];
      addEventListener('focusin', ({ target }) => focusedViews.push(target.closest('.pane')?.querySelector('h3')?.textContent))`);
    await command('Baton: Hand Off');
    await editor.page.locator('.monaco-diff-editor .monaco-editor.focused').waitFor();
    assert.ok(!(await editor.page.evaluate<unknown[]>('focusedViews')).includes('Handoff'));
    await press('Control+Enter');
    await editor.picker.getByText('Handed off as').waitFor();
    assert.equal(shop.git('status', '--porcelain'), '');
    await press('Escape');
  });

  it('opens the walkthrough', async () => {
    await command('Welcome: Open Walkthrough');
    await editor.option('Get Started with Baton').waitFor();
    await editor.page.keyboard.type('Baton');
    await editor.picker.locator('.monaco-list-row.focused').filter({ hasText: 'Baton' }).waitFor();
    await press('Enter');
    await editor.page.getByRole('button', { name: 'Show Baton' }).waitFor();
    await editor.screenshot('walkthrough');
  });
});
