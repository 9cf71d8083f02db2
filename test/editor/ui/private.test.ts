import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { copyShop, step, useSharedEditor } from '../../support/editor/session';
import { WAIT_MS, type Workbench } from '../../support/editor/workbench';
import { editList, entries, listOf } from '../../support/features';
import { eventually, repoWith, type TestProject } from '../../support/project';
import { ClaudeTranscript } from '../../support/transcripts';

const NOTES = '.baton/private/PROGRESS.md';

const teamRepo = () =>
  repoWith({
    'PROGRESS.md': '# Progress\n\n## Next Steps\n\n1. The team’s step\n',
    '.baton/config.json': '{}\n',
    '.codex/hooks.json': '{}\n',
    'AGENTS.md': '# The team’s rules\n',
  });

function privateRepo() {
  const repo = teamRepo();
  repo.ok('init', '--private');
  return repo;
}

describe('private mode, in the installed extension', () => {
  const open = useSharedEditor();
  let repo: TestProject;
  let editor: Workbench;
  let head: string;

  /** A file as Baton has recorded it. */
  const recorded = (version: 'latest' | 'accepted', file: string) =>
    repo.git('--git-dir', repo.store, 'show', `refs/baton/main/notes/${version}:${file}`);

  async function show(project: TestProject) {
    repo = project;
    head = repo.git('rev-parse', 'HEAD');
    editor = await open(repo.dir);
  }

  async function addOwnStep() {
    repo.write({ [NOTES]: `${repo.read(NOTES)}2. My own step\n` });
    await editor.row('My own step').waitFor();
  }

  afterEach(() => assert.deepEqual([repo.git('status', '--porcelain'), repo.git('rev-parse', 'HEAD')], ['', head]));

  it('is a choice in Initialize, which copies tracked notes, and shows in the sidebar', async () => {
    await show(teamRepo());
    await editor.command('Baton: Initialize');
    await editor.option('stay on this machine').waitFor();
    await editor.screenshot('init-private-choice');
    await editor.option('stay on this machine').click();
    await editor.option('English').click();
    await editor.answer('The check', '');
    await editor.option('your private copy of PROGRESS.md').waitFor();
    await editor.screenshot('init-private-files');
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await editor.row(/Private\s*git does not see the notes/).waitFor();
    await editor.screenshot('init-private-done');
    assert.equal(repo.read(NOTES), repo.read('PROGRESS.md'));
    await eventually(() =>
      assert.equal(recorded('accepted', 'feature_list.json'), repo.read('feature_list.json').trim()),
    );
  });

  it('saves a setting in the local config', async () => {
    await show(privateRepo());
    await editor.command('Baton: Run Check');
    await editor.answer('saved in .baton/config.local.json', 'git --version');
    await editor.row(/^\s*Check/).waitFor();
    assert.match(repo.read('.baton/config.local.json'), /git --version/);
  });

  it('records notes that were edited by hand, and then comes to rest', async () => {
    await show(privateRepo());
    await addOwnStep();
    // An edit made during a read can be shown by that read and recorded by the next.
    await eventually(() => assert.match(recorded('latest', NOTES), /My own step/), WAIT_MS);
    // The meter polls as often as the notes are polled, so it serves as a clock.
    const session = new ClaudeTranscript(repo.dir);
    await eventually(async () => {
      // Each look at the notes takes a lock in this folder.
      const { mtimeMs } = statSync(repo.store);
      for (const percent of [11, 12, 13, 14, 15, 16]) {
        session.reply(percent * 4000);
        await editor.shows(`${percent}%`);
      }
      assert.equal(statSync(repo.store).mtimeMs, mtimeMs);
    }, WAIT_MS);
  });

  it('guards the feature list', async () => {
    await show(privateRepo());

    await step('guards new features once the user has saved the list', async () => {
      repo.write(listOf(entries()));
      await eventually(() => assert.match(recorded('latest', 'feature_list.json'), /Export as CSV/));
      assert.doesNotMatch(recorded('accepted', 'feature_list.json'), /Export as CSV/);
      await editor.command('Go to File...');
      await editor.picker.locator('input[type="text"]').fill(repo.path('feature_list.json'));
      await editor.option('feature_list.json').click();
      await editor.line('description').click();
      await editor.page.keyboard.press('ControlOrMeta+End');
      await editor.page.keyboard.press('Enter');
      await editor.page.keyboard.press('ControlOrMeta+S');
      await eventually(() => assert.match(recorded('accepted', 'feature_list.json'), /Export as CSV/));
    });

    await step('accepts a deleted feature without a commit or a subject', async () => {
      editList(repo, (list) => list.splice(3, 1));
      await editor.row('Deleted: Export as CSV').waitFor();
      await editor.command('Baton: Accept Changes to Feature List');
      await editor.dialog.getByText('No commit is made').waitFor();
      await editor.dialog.getByRole('button', { name: 'Accept', exact: true }).click();
      await editor.page.getByText('The changes are accepted').waitFor();
      await editor.row('Deleted: Export as CSV').waitFor({ state: 'detached' });
    });
  });

  it('says which settings Connect leaves alone, and does not show that agent as hooked', async () => {
    await show(privateRepo());
    await editor.command('Baton: Connect Agent');
    await editor.option('Codex').click();
    await editor.line(/Private\smode\sleaves\s\.codex\/hooks\.json\salone/).waitFor();
    await editor.option('Files to write').click();
    await editor.toast('Codex gets no hooks here').waitFor();
    await editor.row('Codex has no hooks').waitFor();
    await editor.screenshot('connect-private');
  });

  it('hands off without a commit', async () => {
    await show(privateRepo());
    await addOwnStep();
    await editor.command('Baton: Hand Off');
    await editor.row(/No commit\s*This project is in private mode/).waitFor();
    await editor.rowAction('My own step', 'Finish');
    await editor.row(/My own step\s*finished/).waitFor();
    await editor.screenshot('review-private');
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Save Handoff' }).click();
    await editor.picker.getByText('Handed off, without a commit').waitFor();
    await editor.page.keyboard.press('Escape');
    assert.match(repo.read(NOTES), /Completed[^]*My own step/);
  });

  it('is offered for a project that the team has already set up', async () => {
    await show(copyShop());
    await editor.command('Baton: Initialize');
    await editor.toast('already set up').getByRole('button', { name: 'Make It Private' }).click();
    await editor.option('English').click();
    await editor.option('your private copy of PROGRESS.md').waitFor();
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await editor.row(/Private\s*git does not see the notes/).waitFor();
  });
});
