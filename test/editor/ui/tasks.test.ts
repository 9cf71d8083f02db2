import assert from 'node:assert/strict';
import { copyShop, step, useSharedEditor } from '../../support/editor/session';
import { Workbench } from '../../support/editor/workbench';
import { eventually } from '../../support/project';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';
import { addWorktree } from '../../support/worktrees';

describe('tasks, in the installed extension', () => {
  const open = useSharedEditor();
  const tasksIn = ({ page }: Workbench) =>
    page.locator('.sidebar .pane').filter({ has: page.getByRole('heading', { name: 'Tasks' }) });

  it('lets a user start a second task, see both, and finish one', async () => {
    const repo = copyShop();
    const editor = await open(repo.dir);
    const tasks = tasksIn(editor);
    const task = (text: string | RegExp) => tasks.locator('.monaco-list-row').filter({ hasText: text });

    await step('adds nothing for one task, and lists both after a second is started', async () => {
      await editor.row('Fix the empty-page 500').waitFor();
      assert.equal(await tasks.count(), 0);
      await editor.command('Baton: Start Task…');
      await editor.answer('A short name', 'a/b');
      await editor.answer('Invalid task name', 'refunds');
      await editor.answer('What is the task for?', 'Refund an order to its card');
      await task('Fix the empty-page 500').waitFor();
      repo.ok('note', '--next', 'Call the bank’s API', '--done', 'Write the spec', '--lesson', 'Keys expire daily');
      await task('Call the bank’s API').waitFor();
    });

    await step('shows another worktree with its agent, and when it needs the user', async () => {
      const other = addWorktree(repo, 'export');
      other.ok('note', '--next', 'Stream the CSV');
      new CodexRollout(other.dir).prompt('Export the orders').reply(120_000);
      new ClaudeTranscript(repo.dir).prompt('Add refunds').reply(100_000);
      await Promise.all([task(/export\s*Codex 44%/).waitFor(), task(/refunds\s*Claude Code 25% · main/).waitFor()]);
      other.ok('ask', 'Which delimiter?');
      await task(/export\s*has a question/).waitFor();
      await editor.screenshot('tasks');
    });

    await step('opens a task with a click', async () => {
      await task('Fix the empty-page 500').click();
      await editor.page.locator('.tab.active').filter({ hasText: 'PROGRESS.md' }).waitFor();
      assert.equal(repo.json('status').task, 'default');
      await task('Call the bank’s API').click();
      await editor.line('Refund an order to its card').waitFor();
    });

    await step('finishes it, with a summary', async () => {
      await editor.rowAction(/^refunds\s*Claude/, 'Finish Task');
      await editor.dialog.getByRole('button', { name: 'Finish Task' }).click();
      await editor.line('Write the spec').waitFor();
      await editor.toast('Kept 1 lesson').waitFor();
      await task(/^refunds/).waitFor({ state: 'detached' });
      await editor.screenshot('tasks-finished');
      assert.match(repo.read('PROGRESS.md'), /Keys expire daily/);
    });
  });

  it('warns once of two sessions in one file, and replaces a decision', async () => {
    const repo = copyShop();
    repo.ok('decide', 'Use SQLite', '--why', 'It is small');
    const editor = await open(repo.dir);
    const [claude, codex] = [new ClaudeTranscript(repo.dir).prompt('Page the orders'), new CodexRollout(repo.dir)];
    await editor.row('Claude Code').waitFor();
    codex.prompt('Tidy the logging').edit(repo.path('src/orders.js')).reply(1000);
    claude.edit(1000, 'src/orders.js');
    await editor.toast('are both editing src/orders.js').waitFor();
    assert.equal(repo.read('.git/baton/journal.jsonl').match(/"type":"overlap"/g)?.length, 1);

    await editor.row('Use SQLite').click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Replace This Decision' }).click({ delay: 300 });
    await editor.answer('What was decided instead?', 'Use Postgres');
    await editor.answer('Why?', 'It scales');
    await editor.answer('Which alternative');
    await editor.answer('What must stay true');
    await eventually(() => assert.match(repo.read('DECISIONS.md'), /Superseded by Use Postgres/));
  });
});
