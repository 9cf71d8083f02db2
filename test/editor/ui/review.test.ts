import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { copyShop, step, useSharedEditor } from '../../support/editor/session';
import { WAIT_MS, type Workbench } from '../../support/editor/workbench';
import { eventually, type TestProject } from '../../support/project';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';

describe('the review, in the installed extension', () => {
  const open = useSharedEditor();
  let shop: TestProject;
  let editor: Workbench;

  const diff = () => editor.page.locator('.monaco-diff-editor');
  const line = (text: string) => diff().locator('.modified .view-line').filter({ hasText: text }).first();
  const isTicked = (file: string) => editor.row(file).getByRole('checkbox').isChecked();
  const choose = (button: string | RegExp) => editor.dialog.getByRole('button', { name: button }).click();
  const closeTab = () =>
    editor.page
      .locator('.tab.active')
      .getByRole('button', { name: /^Close/ })
      .click();

  async function handOff() {
    await editor.command('Baton: Hand Off');
    await line('Project').waitFor();
  }

  async function type(text: string) {
    await line('Project').click();
    await editor.page.keyboard.press('End');
    await editor.page.keyboard.type(` ${text} `);
    await line(text).waitFor();
  }

  beforeEach(async () => {
    shop = copyShop();
    editor = await open(shop.dir);
  });

  it('follows the files, and survives a rejected commit', async () => {
    await step('lists a file that is created meanwhile, forgets one that is deleted, and keeps the ticks', async () => {
      shop.write({ 'mine.js': '', 'scratch.js': '', 'gone.js': '' });
      await handOff();
      await editor.row('scratch.js').getByRole('checkbox').click();
      await editor.row(/Files to commit\s*3 of 4/).waitFor();
      shop.write({ 'later.js': '' });
      rmSync(shop.path('gone.js'));
      await editor.row(/^later\.js/).waitFor();
      await editor.row(/^gone\.js/).waitFor({ state: 'detached' });
      assert.deepEqual([await isTicked('later.js'), await isTicked('scratch.js')], [true, false]);
    });

    await step('survives a rejected commit with its text, ticks and subject', async () => {
      shop.hook('pre-commit', 'echo "lint: 3 problems" >&2; exit 1');
      await type('Ledger');
      await editor.row(/^\s*Hand off/).click();
      await editor.answer('subject', 'Page the orders');
      await editor.row('Page the orders').waitFor();
      await editor.commitHandoff();
      await editor.row('The commit failed').waitFor();
      const message = await editor.toast('PROGRESS.md').innerText();
      assert.match(message, /again/);
      assert.doesNotMatch(message, /checkpoint/i);
      assert.equal(await isTicked('scratch.js'), false);
      await editor.screenshot('review-rejected');
      await editor.row('The commit failed').click();
      await editor.page
        .locator('.view-line')
        .filter({ hasText: /lint:\s3\sproblems/ })
        .waitFor();
      await closeTab();

      await editor.command('Baton: Cancel Handoff');
      await editor.dialog.getByText('PROGRESS.md stays as it was written').waitFor();
      await choose('Keep Editing');
      await editor.command('Notifications: Clear All Notifications');
      rmSync(shop.path('.git/hooks/pre-commit'));
      await editor.commitHandoff();
      await editor.picker.getByText(/Handed off as \w+, with 3 files/).waitFor();
      await editor.toast('Committed PROGRESS.md, later.js, mine.js. Left out: scratch.js (unticked).').waitFor();
      await editor.screenshot('review-committed');
      await editor.page.keyboard.press('Escape');
      assert.deepEqual(
        [shop.git('log', '-1', '--format=%s'), shop.git('status', '--porcelain')],
        ['Page the orders', '?? scratch.js'],
      );
      assert.match(shop.read('PROGRESS.md'), /^# Project Progress Ledger/);
    });
  });

  it('asks before closing loses anything', async () => {
    shop.write({ 'scratch.js': '' });

    await step('asks before closing loses a tick, and opens again as it was', async () => {
      await handOff();
      await editor.row(/Files to commit\s*2 of 2/).waitFor();
      await editor.row('scratch.js').getByRole('checkbox').click();
      await editor.row(/Files to commit\s*1 of 2/).waitFor();
      await closeTab();
      await editor.dialog.getByText('Discard this handoff?').waitFor();
      await editor.screenshot('review-discard');
      await editor.page.keyboard.press('Escape');
      await line('Project').waitFor();
      assert.equal(await isTicked('scratch.js'), false);
    });

    await step('asks before closing loses typed text, even once it is saved', async () => {
      await type('Invoices');
      await closeTab();
      await choose(/^Save$/);
      await choose('Keep Editing');
      await line('Invoices').waitFor();
      await editor.command('Baton: Cancel Handoff');
      await choose('Discard');
      await diff().waitFor({ state: 'detached' });
      assert.equal(shop.git('status', '--porcelain'), '?? scratch.js');
    });
  });

  it('takes "Don\'t Save" for an answer, and does not ask twice', async () => {
    await handOff();
    await type('Invoices');
    await closeTab();
    await choose(/Don.t Save/);
    await editor.row('Files to commit').waitFor({ state: 'detached' });
    await editor.row('Known issues').waitFor();
    assert.equal(await editor.dialog.count(), 0);
  });

  it('warns of an emptied draft, and can restore it', async () => {
    const notes = shop.read('PROGRESS.md');
    await handOff();
    await line('Project').click();
    await editor.page.keyboard.press('ControlOrMeta+A');
    await editor.page.keyboard.type('x');
    await editor.commitHandoff();
    await editor.dialog.getByText('erases the notes in PROGRESS.md').waitFor();
    await editor.screenshot('review-emptied');
    await choose('Restore the Draft');
    await line('Handoffs').or(line('Project')).first().waitFor();
    assert.equal(shop.read('PROGRESS.md'), notes);
    await editor.commitHandoff();
    await editor.option('Copy the Brief').click();
    assert.match(shop.git('show', 'HEAD:PROGRESS.md'), /^# Project Progress\n[^]*Start on refunds/);
  });

  it("starts files that are not the session's work unticked, and quotes the session only when told to", async () => {
    shop.wrote(1, { 'old.js': '', '.env': 'KEY=1' });
    const session = new ClaudeTranscript(shop.dir).prompt('Page the orders, as Dana asked').edit(90_000, 'page.js');
    shop.write({ 'page.js': '', 'theirs.js': '' });
    new CodexRollout(shop.dir).prompt('Tidy the logging').edit(shop.path('theirs.js')).reply(50_000);
    await editor.shows('Codex');
    session.reply(100_000, 'An offset will not do.');
    // The menu closes if anything takes the focus.
    await eventually(async () => {
      await editor.statusItem.filter({ hasText: 'Claude Code 25%' }).click();
      await editor.option('will outlast').click({ timeout: 10_000 });
    }, WAIT_MS);
    await editor.option('Hand Off Now').click();
    await editor.row(/old\.js\s*changed outside this session/).waitFor();
    await editor.row(/theirs\.js\s*edited only by Codex/).waitFor();
    await editor.row(/\.env\s*looks like a secret/).waitFor();
    assert.deepEqual(await Promise.all(['old.js', 'theirs.js'].map(isTicked)), [false, false]);
    assert.equal(await editor.row('.env').getByRole('checkbox').count(), 0);
    await editor.row('old.js').getByRole('checkbox').click();
    await editor.rowAction('An offset will not do', 'Add to Draft');
    await line('offset').waitFor();
    await editor.rowAction('An offset will not do', 'Add to Draft');
    await editor.page.mouse.move(200, 700);
    await editor.screenshot('review-left-out');
    await editor.commitHandoff();
    await editor
      .toast(/Committed PROGRESS\.md, old\.js, page\.js\. Left out: \.env .*theirs\.js \(edited only/)
      .waitFor();
    await editor.page.keyboard.press('Escape');
    const commit = shop.git('show', 'HEAD');
    assert.match(commit, /^\+- The agent’s last words: An offset will not do\.$/m);
    assert.doesNotMatch(commit, /Dana|offset[^]*offset/);
  });

  it('says why it cannot commit, and offers the commit once it can', async () => {
    shop.write({ 'cursor.js': '' }).git('checkout', '-q', '--detach');
    await handOff();
    await editor.row(/Cannot commit\s*HEAD is detached/).waitFor();
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Save Handoff' }).waitFor();
    await editor.screenshot('review-obstacle');
    shop.git('checkout', '-q', '-b', 'paging');
    await editor.commitHandoff();
    await editor.picker.getByText('Handed off as').waitFor();
    await editor.page.keyboard.press('Escape');
  });

  it('shows no subject and no ticks where no commit is wanted, and says why', async () => {
    shop.write({ '.baton/config.json': '{"commit": false}' }).commit().write({ 'open.js': '' });
    const head = shop.git('rev-parse', 'HEAD');
    await handOff();
    await editor.row(/No commit.*"commit": false/).waitFor();
    assert.equal(await editor.row(/Hand off|Files to commit|open\.js/).count(), 0);
    await type('Uncommitted');
    await editor.screenshot('review-no-commit');
    await editor.page.locator('.editor-actions').getByRole('button', { name: 'Save Handoff' }).click();
    await editor.picker.getByText('Handed off, without a commit').waitFor();
    await editor.page.keyboard.press('Escape');
    await eventually(() => assert.match(shop.read('PROGRESS.md'), /Uncommitted/));
    assert.equal(shop.git('rev-parse', 'HEAD'), head);
  });
});
