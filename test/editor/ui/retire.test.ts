import assert from 'node:assert/strict';
import { useSharedEditor } from '../../support/editor/session';
import { entries, repoWithFeatures } from '../../support/features';
import { eventually } from '../../support/project';

describe('a proposed retirement, in the installed extension', () => {
  const open = useSharedEditor();

  it('is declined or accepted with one click', async () => {
    const repo = repoWithFeatures(entries().slice(0, 2));
    repo.ok('retire', '1', '--why', 'It is too hard');
    const editor = await open(repo.dir);
    await editor.rowAction('Retire? List orders', 'Decline Retirement');
    await editor.row('Retire? List orders').waitFor({ state: 'detached' });

    repo.ok('retire', '2', '--why', 'Search covers it');
    await editor.row('Retire? Filter orders').hover();
    await editor.screenshot('retirement');
    await editor.rowAction('Retire? Filter orders', 'Accept Retirement');
    await eventually(() => assert.equal(repo.git('log', '-1', '--format=%s'), 'Retire feature 2'));
    await editor.row('Retire? Filter orders').waitFor({ state: 'detached' });
    const statuses = JSON.parse(repo.read('feature_list.json')).map(({ status }) => status);
    assert.deepEqual([statuses, repo.baton('guard').status], [[undefined, 'superseded'], 0]);
  });
});
