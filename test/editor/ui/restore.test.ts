import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { useEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { eventually, repoWith, type TestProject } from '../../support/project';

const notes = (next: string) => ({ 'PROGRESS.md': `# Progress\n\n## Next Steps\n1. ${next}\n` });

describe('a restore and a hung git, in the installed extension', () => {
  const open = useEditor();
  let repo: TestProject;
  let editor: Workbench;

  before(async () => {
    repo = repoWith({
      ...notes('Add paging'),
      '.baton/config.json': '{"check": "grep good app.js"}',
      '.gitattributes': '*.big filter=slow\n',
      'app.js': 'good',
      'a.big': '1',
    });
    repo.ok('check');
    editor = await (await open(repo.dir)).ready();
    for (const view of ['Checkpoints', 'Decisions', 'Features']) await editor.collapse(view);
  });

  it('leaves unticked the untracked files that no session wrote, and restores one that is ticked', async () => {
    repo.write({ 'app.js': 'broken', 'diary.txt': 'mine', 'junk.txt': 'junk' });
    await editor.command('Baton: Restore Last Green');
    await editor.option(/diary\.txt.*no session wrote it/).waitFor();
    await editor.screenshot('restore unticked');
    await editor.option('junk.txt').click();
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await editor.toast(/Restored 2 files.*Left alone: diary\.txt/).waitFor();
    assert.deepEqual([repo.read('app.js'), repo.has('diary.txt'), repo.has('junk.txt')], ['good', true, false]);
  });

  it('shows the notes while git hangs, and recovers', async () => {
    // Only Baton's git sets this variable, so the editor's own does not hang.
    repo.git('config', 'filter.slow.clean', 'test -e ../hang -a -n "$BATON_GIT_FALSE" && exec sleep 120; cat');
    repo.write({ '../hang': '', 'a.big': '2', ...notes('Fix the empty page') });
    const warning = editor.row('git is not answering');
    await warning.waitFor({ timeout: 60_000 });
    await editor.row('Fix the empty page').waitFor();
    await editor.screenshot('git hangs');
    rmSync(repo.path('../hang'));
    await eventually(async () => assert.equal(await warning.count(), 0), 90_000, 250);
    repo.write(notes('Ship it'));
    await editor.row('Ship it').waitFor();
  });
});
