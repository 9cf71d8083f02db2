import assert from 'node:assert/strict';
import { useEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { entries, repoWithFeatures } from '../../support/features';
import type { TestProject } from '../../support/project';

describe('features’ commands, in the installed extension', () => {
  const open = useEditor();
  let repo: TestProject;
  let editor: Workbench;

  before(async () => {
    repo = repoWithFeatures(entries({ passes: true, verify: 'shop-runner' }).slice(0, 1));
    editor = await (await open(repo.dir)).ready();
    for (const view of ['Checkpoints', 'Decisions', 'Progress']) await editor.collapse(view);
  });

  it('says why Verify All could not run, and changes nothing', async () => {
    await editor.command('Baton: Verify All Features');
    await editor.toast('1 of 1 not run').waitFor();
    await editor.screenshot('not run');
    assert.equal(repo.git('status', '--porcelain'), '');
    await editor.command('Notifications: Clear All Notifications');
    await editor.ready();
  });

  it('lets a person edit a command from its row, which is no violation', async () => {
    await editor.rowAction('List orders', 'Edit Verify Command');
    await editor.answer('A shell command', 'sh works.sh');
    await editor.row('List ordersverified').waitFor();
    await editor.screenshot('command edited');
    const { features, violations } = repo.json('status');
    assert.deepEqual([features.items[0].command, violations], ['sh works.sh', []]);
  });
});
