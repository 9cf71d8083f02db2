import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { step, useSharedEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { editList, entries, listOf } from '../../support/features';
import { eventually, repoWith, type TestProject } from '../../support/project';
import { ClaudeTranscript } from '../../support/transcripts';

describe('a newcomer, in the installed extension', () => {
  const open = useSharedEditor();
  let repo: TestProject;
  let editor: Workbench;
  const offers = (...titles: string[]) =>
    eventually(async () => {
      const offered = await editor.palette();
      assert.deepEqual(
        titles.filter((title) => !offered.includes(title)),
        [],
      );
    });

  async function openWithFeatures() {
    repo = repoWith(listOf(entries()));
    repo.ok('snapshot');
    editor = await open(repo.dir);
  }

  async function deleteFeature() {
    await openWithFeatures();
    editList(repo, (list) => list.splice(3, 1)).write({ 'draft.js': '' });
    await editor.row('Deleted: Export as CSV').waitFor();
  }

  it('finds in the palette what there is to act on', async () => {
    repo = repoWith();
    editor = await open(repo.dir);

    await step('finds in the palette only what works in a project without state files', async () => {
      assert.deepEqual(await editor.palette(), [
        'Add Note',
        'Connect Agent',
        'Create Checkpoint',
        'Delete All Private Data',
        'Hand Off',
        'Initialize',
        'Record Decision',
        'Resume',
        'Run Check',
        'Set Up…',
        'Show Progress',
        'Show Report',
        'Start Run',
        'Start Task…',
      ]);
    });

    await step('finds more commands as there is more to act on', async () => {
      repo.write(listOf(entries())).commit();
      await offers('Verify Feature', 'Filter Features…', 'Take Snapshot');
      repo.ok('snapshot');
      repo.ok('ask', 'List deleted users?');
      new ClaudeTranscript(repo.dir).reply(40_000).age(1);
      await offers('Restore…', 'Answer Question', 'Compact');
    });
  });

  it('is shown a way on when the walkthrough finds no feature to verify', async () => {
    editor = await open(repoWith().dir);
    await editor.command('Welcome: Open Walkthrough...');
    await editor.option('Get Started with Baton').click();
    await editor.page.getByRole('heading', { name: 'Check what is claimed' }).click();
    await editor.page.getByRole('button', { name: 'Verify Feature' }).click();
    await editor.toast('no features yet').getByRole('button', { name: 'Copy Prompt' }).waitFor();
  });

  it('can read a long error to its end', async () => {
    await openWithFeatures();
    await editor.command('Baton: Restore Last Green');
    const message = editor.toast('Run the check while the code works').locator('.notification-list-item-message');
    await eventually(async () => assert.ok(await message.evaluate((box) => box.scrollWidth <= box.clientWidth)));
  });

  it('sees many outdated claims as one row', async () => {
    await openWithFeatures();
    const steps = ['a1b2c3d', 'b2c3d4e', 'c3d4e5f', 'd4e5f6a'].map((id) => `- Build on commit ${id}\n`);
    repo.write({ 'PROGRESS.md': `# Progress\n\n## In Progress\n\n${steps.join('')}` }).commit();
    await editor.row('4 outdated claims').waitFor();
    assert.equal(await editor.row('No commit').count(), 0);
    await editor.row('4 outdated claims').click();
    await editor.row('No commit d4e5f6a').waitFor();
  });

  it('sees Commit Handoff inside its title bar, and is not sent on to a chat that they may not have', async () => {
    await openWithFeatures();
    new ClaudeTranscript(repo.dir).reply(40_000);
    await editor.shows('Claude Code 10%');
    await editor.command('Baton: Hand Off');
    await editor.option('Hand Off Now').click();
    const item = editor.page.locator('.editor-actions .action-item').filter({ hasText: 'Commit Handoff' });
    assert.equal(await item.innerText(), 'Commit Handoff');
    await editor.commitHandoff();
    await editor.picker.getByText('Handed off as').waitFor();
    assert.doesNotMatch((await editor.options('Copy the Brief'))[0] ?? '', /Copilot/);
    await editor.page.keyboard.press('Escape');
  });

  it('is told of a deleted feature in the review that would commit the deletion', async () => {
    await deleteFeature();
    new ClaudeTranscript(repo.dir).prompt('Tidy the list').reply(40_000);
    await editor.shows('Claude Code 10%');
    await editor.statusItem.click();
    await editor.option('will outlast').click();
    await editor.option('Hand Off Now').click();
    await editor.row('draft.js').waitFor();
    assert.equal(await editor.row('Deleted: Export as CSV').count(), 1);
    await editor.command('Baton: Cancel Handoff');
    await editor.reviewTab.waitFor({ state: 'detached' });
  });

  it('accepts a change to the feature list only after seeing it, and commits the list alone', async () => {
    await deleteFeature();
    const head = repo.git('rev-parse', 'HEAD');
    await editor.rowAction('Deleted: Export as CSV', 'Accept Changes to Feature List');
    await editor.dialog.getByText('“Export as CSV”, was deleted').waitFor();
    await editor.dialog.getByRole('button', { name: 'Cancel' }).click();
    assert.deepEqual([repo.baton('guard').status, repo.git('rev-parse', 'HEAD')], [1, head]);

    await editor.command('Baton: Accept Changes to Feature List');
    await editor.dialog.getByRole('button', { name: 'Accept and Commit' }).click();
    await editor.answer('Why did the list change', 'Drop the CSV export');
    await editor.page.getByText('Accepted in commit').waitFor();
    assert.equal(repo.git('log', '-1', '--format=%s'), 'Drop the CSV export');
    await editor.row('Deleted: Export as CSV').waitFor({ state: 'detached' });
    assert.deepEqual(
      [repo.baton('guard').status, repo.git('diff', '--name-only', head, 'HEAD'), repo.git('status', '--porcelain')],
      [0, 'feature_list.json', '?? draft.js'],
    );
  });

  it('deletes the private data only when told twice, and keeps files and commits', async () => {
    await openWithFeatures();
    repo.write({ 'draft.js': '' }).ok('ask', 'List deleted users?');
    for (const row of ['List deleted users?', 'Snapshots']) await editor.row(row).waitFor();
    const work = () => [repo.git('rev-parse', 'HEAD'), repo.git('status', '--porcelain')];
    const data = () => [
      repo.has('.git/baton'),
      existsSync(repo.store) && repo.git('--git-dir', repo.store, 'for-each-ref', 'refs/baton') !== '',
    ];
    const before = work();
    await editor.command('Baton: Delete All Private Data');
    await editor.dialog.getByRole('button', { name: 'Cancel' }).click();
    await editor.row('List deleted users?').waitFor();
    assert.deepEqual(data(), [true, true]);

    await editor.command('Baton: Delete All Private Data');
    await editor.dialog.getByRole('button', { name: 'Delete' }).click();
    await editor.page.getByText('private data is deleted').waitFor();
    for (const row of ['List deleted users?', 'Snapshots']) await editor.row(row).waitFor({ state: 'detached' });
    assert.deepEqual([data(), work()], [[false, false], before]);
  });
});
