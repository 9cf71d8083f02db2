import assert from 'node:assert/strict';
import { useSharedEditor } from '../../support/editor/session';
import { repoWith } from '../../support/project';

describe('a restore, in the installed extension', () => {
  const open = useSharedEditor();

  it('leaves unticked the untracked files that no session wrote, and restores one that is ticked', async () => {
    const repo = repoWith({
      'PROGRESS.md': '# Progress\n\n## Next Steps\n1. Add paging\n',
      '.baton/config.json': '{"check": "grep good app.js"}',
      'app.js': 'good',
    });
    repo.ok('check');
    const editor = await open(repo.dir);
    repo.write({ 'app.js': 'broken', 'diary.txt': 'mine', 'junk.txt': 'junk' });
    await editor.command('Baton: Restore Last Green');
    await editor.option(/diary\.txt.*no session wrote it/).waitFor();
    await editor.screenshot('restore unticked');
    await editor.option('junk.txt').click();
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await editor.toast(/Restored 2 files.*Left alone: diary\.txt/).waitFor();
    assert.deepEqual([repo.read('app.js'), repo.has('diary.txt'), repo.has('junk.txt')], ['good', true, false]);
  });
});
