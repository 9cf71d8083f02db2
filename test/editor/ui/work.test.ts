import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { copyShop, step, useSharedEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { eventually, type TestProject } from '../../support/project';

describe('work that waits, in the installed extension', () => {
  const open = useSharedEditor();
  let shop: TestProject;
  let editor: Workbench;
  const badge = () => editor.page.locator('.activitybar .action-item:has([aria-label^="Baton"]) .badge-content');
  const title = (text: string) => editor.page.locator('.pane-header').filter({ hasText: text });
  const deploy = [
    'action',
    'run',
    '--key',
    'deploy-1.4',
    '--needs-approval',
    '--',
    'sh',
    '-c',
    'echo uploading; exit 7',
  ];

  beforeEach(async () => {
    shop = copyShop();
    editor = await open(shop.dir);
  });

  it('shows what needs the user until it is settled', async () => {
    await step('notifies of a question and a block from the command line', async () => {
      shop.ok('ask', 'Should deleted users be listed?', '--option', 'Yes', '--option', 'Only for admins');
      await editor.toast('Should deleted users').getByRole('button', { name: 'Only for admins' }).waitFor();
      await title('Waiting for you').waitFor();
      await badge().getByText('1').waitFor();
      await editor.screenshot('question');
      shop.ok('block', 'No Stripe test key');
      await editor.toast('No Stripe test key').waitFor();
    });

    await step('takes the answer from the row, puts it in the next brief, and saves it as a decision', async () => {
      await editor.row('Should deleted users be listed?').click();
      await editor.option('Only for admins').click();
      await editor.toast('Answered').getByRole('button', { name: 'Save as Decision' }).click();
      await editor.answer('Why?', 'Support needs them');
      await eventually(() => assert.match(shop.read('DECISIONS.md'), /listed\? Only for admins[^]*Support needs them/));
      assert.match(shop.ok('brief'), /The user answered .*"Should deleted users be listed\?", with: "Only for admins"/);
      await title('Blocked').waitFor();
      await editor.rowAction('No Stripe test key', 'Resolve');
      await badge().waitFor({ state: 'hidden' });
    });
  });

  it('takes an answer from the notification, whose text stays text', async () => {
    const { id } = shop.json('ask', 'Use [this](command:workbench.action.quit)?', '--option', '是', '--option', '否');
    await editor.toast('Use').waitFor();
    assert.equal(await editor.toast('Use').getByRole('link').count(), 0);
    await editor.toast('Use').getByRole('button', { name: '否' }).click();
    await eventually(() => assert.equal(shop.json('status').closed.find((matter) => matter.id === id)?.answer, '否'));
  });

  it('takes a typed number as that number, and not as an option', async () => {
    const { id } = shop.json('ask', 'How many retries?', '--option', 'None', '--option', 'No limit');
    await editor.toast('How many retries').getByRole('button', { name: 'Answer' }).click();
    await editor.option('Another Answer').click();
    await editor.answer('How many retries?', '2');
    await eventually(() => assert.equal(shop.json('status').closed.find((matter) => matter.id === id)?.answer, '2'));
  });

  it('polls a wait only once it is allowed', async () => {
    shop.ok('wait', 'The release pipeline', '--until', 'touch ../polled; test -f ../green');
    await editor.row('Allow polling: The release pipeline').click();
    await editor.dialog.getByText('touch ../polled; test -f ../green').waitFor();
    assert.equal(shop.has('../polled'), false);
    await editor.dialog.getByRole('button', { name: 'Allow' }).click();
    await editor.row('Waiting: The release pipeline').waitFor();
    await title('Waiting for a result').waitFor();
    await eventually(() => assert.ok(shop.has('../polled')));
    shop.write({ '../green': '' });
    await editor.toast('The wait is over: The release pipeline').waitFor();
  });

  it('approves an action, and settles it when it is unconfirmed', async () => {
    assert.equal(shop.baton(...deploy).status, 3);
    await editor.toast('needs your approval').getByRole('button', { name: 'Review' }).click();
    await editor.dialog.getByText('echo uploading; exit 7').waitFor();
    await editor.screenshot('approval');
    await editor.dialog.getByRole('button', { name: 'Approve for 1 Hour' }).click();
    await editor.toast('Approved deploy-1.4').waitFor();
    await editor.row('Approve: deploy-1.4').waitFor({ state: 'detached' });
    assert.equal(shop.baton(...deploy).status, 1);
    await editor.row('Unconfirmed: deploy-1.4').click();
    await editor.page
      .locator('.view-line')
      .filter({ hasText: /^uploading/ })
      .waitFor();
    await editor.screenshot('unconfirmed');
    await editor.option('It Happened').click();
    await eventually(() => assert.equal(shop.baton(...deploy).status, 0));
  });

  it('sees a running action die', async () => {
    const { pid, exit } = shop.start('action', 'run', '--key', 'migrate-0007', '--', 'sleep', '600');
    await editor.row('Running: migrate-0007').waitFor();
    process.kill(-pid, 'SIGKILL');
    await exit;
    await editor.row('Unconfirmed: migrate-0007').waitFor();
  });

  it('lists deliverables, notifies of a final one alone, and says when its file has changed or gone', async () => {
    shop.write({ 'out/plan.md': 'A plan\n', 'out/orders.csv': 'id,total\n' });
    shop.ok('deliver', 'out/plan.md', '--title', 'Refund plan', '--draft');
    shop.ok('deliver', 'out/orders.csv', '--title', 'Order export');
    await editor.toast('Ready: Order export').waitFor();
    assert.equal(await editor.toast('Refund plan').count(), 0);
    await editor.row('Draft: Refund plan').click();
    await editor.page.getByRole('tab', { name: 'plan.md' }).waitFor();
    shop.write({ 'out/plan.md': 'Another plan\n' });
    await editor.row('Changed: Refund plan').waitFor();
    rmSync(shop.path('out/orders.csv'));
    await editor.row('Gone: Order export').waitFor();
    await editor.screenshot('deliverables');
  });
});
