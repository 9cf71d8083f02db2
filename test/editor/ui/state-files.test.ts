import assert from 'node:assert/strict';
import { useSharedEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { eventually, repoWith, type TestProject } from '../../support/project';

const LIST = '[\n  { "description": "Login", "passes": true },\n  { "description": "Cart", "passes": false }\n]\n';
const LOG = Array.from(
  { length: 30 },
  (_, index) => `--- Session ${index + 1} ---\n${'Worked on it. '.repeat(60)}\nNext: step ${index + 1}\n\n`,
).join('');

describe('existing state files, in the installed extension', () => {
  const open = useSharedEditor();
  let repo: TestProject;
  let editor: Workbench;

  beforeEach(async () => {
    repo = repoWith({
      'claude-progress.txt': LOG,
      'docs/progress.md': '# Plan\n\n## Storage\nOne file.\n',
      'feature_list.json': LIST,
      'DECISIONS.md': '## D1: Use SQLite\n',
    });
    editor = await open(repo.dir);
  });

  it('are offered an archive, but not before the project is set up', async () => {
    // A later notification shows that the window has looked.
    repo.ok('block', 'No Stripe test key');
    await editor.toast('No Stripe test key').waitFor();
    assert.equal(await editor.toast('over 20 KB').count(), 0);
    repo.write({ '.baton/config.json': '{}' });
    await editor.toast('over 20 KB').getByRole('button', { name: 'Archive' }).click();
    await eventually(() =>
      assert.match(repo.read('claude-progress-archive.txt'), /^--- Session 1 ---[^]*step 27\n\n$/),
    );
  });

  it('can be switched, and show as an outline where no section fits', async () => {
    await editor.row(/claude-progress\.txt\s*1 of 2/).click();
    await editor.option('docs/progress.md').click();
    await editor.row(/progress\.md\s*1 of 2/).waitFor();
    await editor.row('Storage').first().waitFor();
    assert.deepEqual(JSON.parse(repo.read('.baton/config.json')), { files: { progress: 'docs/progress.md' } });
  });

  it('show broken JSON in the view and the Problems panel, and not as 0 of 0', async () => {
    repo.write({ 'feature_list.json': LIST.replace('true },', 'true }') });
    await editor.row(/feature_list\.json:3.*comma/).waitFor();
    await editor.command('Problems: Focus on Problems View');
    await editor.page.locator('.markers-panel').getByText('a comma is missing').waitFor();
    await eventually(async () =>
      assert.doesNotMatch(await editor.page.locator('.sidebar').innerText(), /0 of 0|No features yet/),
    );
    await editor.row('Use SQLite').waitFor();
    await editor.screenshot('broken');
  });

  it('offer Keep Both for a conflict between two additions', async () => {
    repo.write({
      'DECISIONS.md':
        '## D1: Use SQLite\n\n<<<<<<< HEAD\n## D2: Store cents\n=======\n## D2: Page by cursor\n>>>>>>> other\n',
    });
    await editor.row('Keep Both').waitFor();
    await editor.screenshot('conflict');
    await editor.row('Keep Both').click();
    await Promise.all([editor.row('Store cents').waitFor(), editor.row('Page by cursor').waitFor()]);
  });
});

describe('notes under another name, in the installed extension', () => {
  const open = useSharedEditor();
  const notes = (step: string) => `# Handoff\n\n## Next steps\n- ${step}\n`;

  it('are noticed when git begins to track them, and are written only after one question', async () => {
    const repo = repoWith({ 'DECISIONS.md': '## D1: Use SQLite\n' });
    const editor = await open(repo.dir);
    repo.write({ 'ops/HANDOFF.md': notes('Add refunds') }).git('add', '-A');
    await editor.row('Add refunds').first().waitFor();
    repo.write({ 'ops/HANDOFF.md': notes('Page the orders') });
    await editor.row('Page the orders').first().waitFor();
    await editor.row(/HANDOFF\.md\s*read only/).waitFor();

    const note = async (text: string) => {
      await editor.command('Baton: Add Note');
      await editor.option('Next step').click();
      await editor.answer('Next step', text);
    };
    await note('Send mail');
    await editor.option('The project’s existing notes').waitFor();
    await editor.screenshot('where-to-write');
    await editor.option('The project’s existing notes').click();
    await eventually(() => assert.match(repo.read('ops/HANDOFF.md'), /Send mail/));
    await note('Ship it');
    await eventually(() => assert.match(repo.read('ops/HANDOFF.md'), /Ship it/));
    assert.deepEqual(JSON.parse(repo.read('.baton/config.json')), { files: { progress: 'ops/HANDOFF.md' } });
    assert.equal(repo.has('PROGRESS.md'), false);
  });
});
