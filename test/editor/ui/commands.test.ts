import assert from 'node:assert/strict';
import { useSharedEditor } from '../../support/editor/session';
import { entries, repoWithFeatures } from '../../support/features';
import { eventually } from '../../support/project';

describe('features’ commands, in the installed extension', () => {
  const open = useSharedEditor();

  const unrunnable = () => repoWithFeatures(entries({ passes: true, verify: 'shop-runner' }).slice(0, 1));

  it('says why Verify All could not run, and changes nothing', async () => {
    const repo = unrunnable();
    const editor = await open(repo.dir);
    await editor.command('Baton: Verify All Features');
    await editor.toast('1 of 1 not run').waitFor();
    await editor.screenshot('not run');
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('lets a person edit a command from its row, which is no violation', async () => {
    const repo = unrunnable();
    const editor = await open(repo.dir);
    await editor.rowAction('List orders', 'Edit Verify Command');
    await editor.answer('A shell command', 'sh works.sh');
    await editor.row('List ordersverified').waitFor();
    await editor.screenshot('command edited');
    const { features, violations } = repo.json('status');
    assert.deepEqual([features.items[0].command, violations], ['sh works.sh', []]);
  });

  it('filters features by failed and by regressed, and counts what it shows', async () => {
    const feature = (description: string, verify?: string) => ({
      category: 'shop',
      description,
      passes: false,
      verify,
    });
    const list = [feature('Pay by card'), feature('Log in', 'test -f login'), feature('Refund', 'false')];
    const repo = repoWithFeatures(list, { login: '' });
    repo.ok('verify', '2');
    repo.shell('rm login');
    for (const id of ['2', '3']) assert.equal(repo.baton('verify', id).status, 1);
    const editor = await open(repo.dir);
    const rows = editor.page.locator('.sidebar .pane-body').nth(1).locator('.monaco-list-row');
    for (const [filter, row] of Object.entries({ Failed: 'Refund', Regressed: 'Regressed: Log in' })) {
      await editor.command('Baton: Filter Features…');
      await editor.option(filter).click();
      await eventually(async () =>
        assert.match((await rows.allTextContents()).join('\n'), new RegExp(`^shop\\s*1\\n${row}.*$`)),
      );
    }
    await editor.screenshot('filtered');
  });
});
