import assert from 'node:assert/strict';
import { identityOf, runningPid } from '../../../src/base/process';
import { copyShop, step, useSharedEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { editList } from '../../support/features';
import { eventually, type TestProject } from '../../support/project';

describe('evidence, in the installed extension', () => {
  const open = useSharedEditor();
  let shop: TestProject;
  let editor: Workbench;
  const feature = (index: number) => shop.json('status').features.items[index];

  const reverseOrders = () =>
    shop.write({ 'src/orders.js': shop.read('src/orders.js').replace('b.id - a.id', 'a.id - b.id') });

  beforeEach(async () => {
    shop = copyShop();
    editor = await open(shop.dir);
  });

  it('takes features from claimed to verified, and to regressed', async () => {
    await editor.expand(/^orders/);

    await step('offers a prompt for commands while passes are only claims', async () => {
      await editor.row('List orders, newest firstclaimed').waitFor();
      await editor.screenshot('claimed');
      await editor.row('Have the agent propose').click();
      await eventually(async () => assert.match(await editor.clipboard(), /add `"verify": "<shell command>"`/));
    });

    await step('verifies a claimed feature from its row, which then opens its receipt', async () => {
      await editor.rowAction('List orders, newest first', 'Verify Feature');
      await editor.option('Run a Command').click();
      await editor.answer('A shell command', 'echo ok');
      await editor.answer('Type a command that can fail', 'node --test --test-name-pattern=newest');
      await editor.row('List orders, newest firstverified').click();
      await editor.line('Verified on this code').waitFor();
      await editor.page.locator('.pane-header').filter({ hasText: '2 of 6 pass, 1 verified' }).waitFor();
      assert.match(shop.read('feature_list.json'), /"verify": "node --test --test-name-pattern=newest"/);
    });

    await step('lets a person walk through the steps', async () => {
      await editor.rowAction('Filter orders by status', 'Verify Feature');
      await editor.option('Walk Through').click();
      await editor.option('Request /orders?status=paid').click();
      await editor.option('See only paid orders').click();
      await editor.row('confirmed by hand').waitFor();
      await editor.screenshot('verified');
    });

    await step('ages the receipt with the code, and regresses the feature from the Testing view', async () => {
      reverseOrders();
      await editor.row('verified on older code').waitFor();
      await editor.line('Verified on older code').waitFor();
      await editor.command('Testing: Focus on Test Explorer View');
      await editor.expand('feature_list.json');
      await editor.rowAction('List orders, newest first', 'Run Test');
      await editor.row('List orders, newest first').locator('.codicon-testing-failed-icon').waitFor();
      await editor.screenshot('testing view');
      await editor.ready();
      await editor.row('Regressed: List orders').first().waitFor();
      assert.deepEqual([feature(0).passes, feature(0).evidence], [false, 'failed']);
      await editor.screenshot('regressed');
    });
  });

  it('ends a command that is cancelled in the Testing view', async () => {
    editList(shop, (list) => (list[2].verify = 'echo $$ > ../pid; sleep 600; node --test'));
    await editor.command('Testing: Focus on Test Explorer View');
    await editor.expand('feature_list.json');
    await editor.rowAction('Page through orders', 'Run Test');
    const sleeper = await eventually(() => identityOf(Number(/\d+/.exec(shop.read('../pid'))?.[0] ?? assert.fail())));
    await editor.page.locator('.sidebar').getByRole('button', { name: 'Cancel Test Run' }).click();
    await eventually(() => assert.equal(runningPid(sleeper), undefined));
    assert.equal(feature(2).evidence, 'none');
  });

  it('shows a deleted entry in the view and as a problem, and repairs it', async () => {
    const before = shop.read('feature_list.json');
    editList(shop, (list) => list.splice(3, 1));
    await editor.command('Problems: Focus on Problems View');
    await editor.page.locator('.markers-panel').getByText('“Export orders as CSV”, was deleted').waitFor();
    await editor.row('Deleted: Export orders').hover();
    await editor.screenshot('violation');
    await editor.rowAction('Deleted: Export orders', 'Repair Feature List');
    await editor.row('Deleted: Export orders').waitFor({ state: 'detached' });
    assert.deepEqual(JSON.parse(shop.read('feature_list.json')), JSON.parse(before));
  });

  it('previews the last green code as a diff, restores it, and undoes that', async () => {
    const broken = reverseOrders().read('src/orders.js');
    editList(shop, (list) => (list[0].passes = false));
    await editor.command('Baton: Restore Last Green');
    await editor.option('src/orders.js').waitFor();
    await editor.page.locator('.multiDiffEditor .view-line').filter({ hasText: 'b.id - a.id' }).first().waitFor();
    await editor.screenshot('restore preview');
    assert.equal(shop.read('src/orders.js'), broken);
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    const undo = editor.toast('Restored src/orders.js').getByRole('button', { name: 'Undo' });
    await undo.waitFor();
    assert.equal(shop.git('status', '--porcelain'), ' M feature_list.json');
    await editor.page.getByRole('tab', { name: /would change/ }).waitFor({ state: 'detached' });
    await undo.click();
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await eventually(() => assert.equal(shop.read('src/orders.js'), broken));
    await editor.expand('Snapshots');
    await editor.row('Before a restore').first().waitFor();
    await editor.screenshot('restored');
  });

  it('shows drift until the notes catch up', async () => {
    reverseOrders().commit('Sort the other way');
    await editor.row('Notes are 1 commit behind').waitFor();
    await editor.screenshot('drift');
    shop.ok('handoff');
    await editor.row('commit behind').waitFor({ state: 'detached' });
  });
});
