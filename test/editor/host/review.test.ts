import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import * as vscode from 'vscode';
import { english } from '../../../src/base/message';
import type { TestApi } from '../../../src/editor/extension';
import { eventually, type TestProject } from '../../support/project';
import { openShop } from './shop';

const run = vscode.commands.executeCommand;

describe('the review, in the extension host', () => {
  let shop: TestProject;
  let api: TestApi;

  const review = () => api.reviews.current ?? assert.fail('no review is open');
  const draft = () => review().document.getText();
  const section = (text: string, heading: string) => text.split(`## ${heading}\n\n`)[1]?.split('\n## ')[0]?.trim();
  const count = (text: string, part: string) => text.split(part).length - 1;

  async function type(old: string, text: string) {
    const { document } = review();
    const at = draft().indexOf(old);
    assert.notEqual(at, -1, old);
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(document.positionAt(at), document.positionAt(at + old.length)), text);
    assert.ok(await vscode.workspace.applyEdit(edit));
  }

  async function commit() {
    let isOver = false;
    void run('baton.review.commit').then(() => (isOver = true));
    await eventually(() => assert.ok(!api.reviews.current, 'the review is still open'));
    // The command ends with the offer of a fresh session.
    await eventually(async () => {
      await run('workbench.action.closeQuickOpen');
      assert.ok(isOver);
    });
    return shop.git('show', 'HEAD:PROGRESS.md');
  }

  beforeEach(async () => {
    ({ api, shop } = await openShop());
    await run('baton.handoff');
  });

  it('finishes and drops steps after the user has typed between them', async () => {
    await type('2. Document', '2. Tell the mobile team\n2. Document');
    await run('baton.review.finish', { text: 'Fix the empty-page 500' });
    await run('baton.review.drop', { text: 'Document the query parameters' });
    const notes = await commit();
    assert.equal(section(notes, 'Next Steps'), '1. Tell the mobile team\n2. Start on refunds');
    assert.match(section(notes, 'Completed') ?? '', /\[x\] Fix the empty-page 500$/);
  });

  it('finishes a step with what the user typed on it and below it, and Keep brings all of it back', async () => {
    await type('empty-page 500\n', 'empty-page 500 in list.js\n   - rows.at(-1) was undefined\n');
    const typed = draft();
    await run('baton.review.finish', { text: 'Fix the empty-page 500' });
    assert.match(section(draft(), 'Completed') ?? '', /\[x\] Fix the empty-page 500 in list\.js\n {2}- rows\.at/);
    assert.equal(section(draft(), 'Next Steps'), '1. Document the query parameters\n2. Start on refunds');
    await run('baton.review.keep', { text: 'Fix the empty-page 500' });
    assert.equal(draft(), typed);
  });

  it('drops a step that the user has reworded, and finishes one that they have deleted', async () => {
    await type('Start on refunds', 'Start on partial refunds');
    await type('1. Fix the empty-page 500\n', '');
    await run('baton.review.drop', { text: 'Start on refunds' });
    await run('baton.review.finish', { text: 'Fix the empty-page 500' });
    assert.match(section(draft(), 'Next Steps') ?? '', /^\d\. Document the query parameters$/);
    assert.match(section(draft(), 'Completed') ?? '', /\[x\] Fix the empty-page 500$/);
  });

  it("merges in an agent's notes to the lists that the user has edited, and commits its decision", async () => {
    await type('empty-page 500', 'empty-page 500 first');
    await type('the currency\n', 'the currency\n- Typed issue\n');
    await run('baton.review.drop', { text: 'Start on refunds' });
    await run('baton.review.finish', { text: 'Pagination (90%)' });
    shop.ok('note', '--next', 'Noted step', '--issue', 'Noted issue', '--drop', 'refunds', '--done', 'Pagination');
    shop.ok('decide', 'Page by cursor', '--why', 'Orders arrive meanwhile');
    await eventually(() => assert.ok(api.reviews.tree.rows().some(({ label }) => label === 'PROGRESS.md has changed')));
    const notes = await commit();
    assert.equal(
      section(notes, 'Next Steps'),
      '1. Noted step\n2. Fix the empty-page 500 first\n3. Document the query parameters',
    );
    assert.equal(section(notes, 'Known Issues'), '- Order totals ignore the currency\n- Typed issue\n- Noted issue');
    assert.deepEqual([count(notes, 'Pagination'), count(notes, '- Check, run')], [1, 1]);
    assert.match(shop.git('show', 'HEAD:DECISIONS.md'), /Page by cursor/);
    assert.equal(shop.git('status', '--porcelain'), '');
  });

  it("keeps one record, and both writers' words, when an agent hands off during the review", async () => {
    await commit();
    shop.write({ 'more.js': '' });
    await run('baton.handoff');
    await type('- Check, run', '- Typed into the record\n- Check, run');
    await run('baton.review.finish', { text: 'Start on refunds' });
    shop.ok('handoff', '--no-check', '--next', 'Noted step');
    const notes = await commit();
    assert.deepEqual(
      ['Typed into', 'Noted step', '[x] Start on refunds', 'Start on refunds', '- Check, run', '\n### '].map((part) =>
        count(notes, part),
      ),
      [1, 1, 1, 1, 1, 1],
      notes,
    );
  });

  it('goes on after a rejected commit, and writes nothing twice', async () => {
    shop.hook('pre-commit', 'exit 1');
    await type('- Check, run', '- Typed into the record\n- Check, run');
    await run('baton.review.drop', { text: 'Start on refunds' });
    await run('baton.review.commit');
    assert.match(shop.read('PROGRESS.md'), /Typed into the record/);

    shop.ok('note', '--next', 'Fix the hook');
    await type('Typed into the record', 'Typed again');
    await run('baton.review.keep', { text: 'Start on refunds' });
    await run('baton.review.finish', { text: 'Fix the empty-page 500' });
    rmSync(shop.path('.git/hooks/pre-commit'));
    const notes = await commit();
    assert.equal(
      section(notes, 'Next Steps'),
      '1. Fix the hook\n2. Document the query parameters\n3. Start on refunds',
    );
    assert.deepEqual(
      ['Typed', 'Typed again', '- Check, run', 'empty-page'].map((part) => count(notes, part)),
      [1, 1, 1, 1],
    );
  });

  it('writes the draft again if the notes were reverted after a rejected commit', async () => {
    shop.hook('pre-commit', 'exit 1');
    await type('An orders API', 'A typed API');
    const typed = draft();
    await run('baton.review.commit');
    shop.git('checkout', '--', 'PROGRESS.md');
    rmSync(shop.path('.git/hooks/pre-commit'));
    assert.equal(await commit(), typed.trimEnd());
  });

  it('words the subject and the record after the ticks and the finished step', async () => {
    shop.write({ 'mine.js': '', 'scratch.js': '' });
    await api.reviews.close();
    await run('baton.handoff');
    assert.match(draft(), /scratch\.js/);
    review().tick('include', 'scratch.js', false);
    assert.equal(review().subject, 'Hand off: work on mine.js');
    await run('baton.review.finish', { text: 'Start on refunds' });
    assert.match(await commit(), /according to git: `mine\.js`$/m);
    assert.equal(shop.git('log', '-1', '--format=%s'), 'Hand off: Start on refunds');
  });

  it('saves the notes and a snapshot where no commit can be made', async () => {
    const start = shop.git('rev-parse', 'HEAD');
    shop.git('checkout', '-q', '--detach');
    await eventually(() => assert.match(api.reviews.tree.rows()[0]?.description ?? '', /^HEAD is detached/));
    await type('An orders API', 'A typed API');
    await commit();
    assert.match(shop.read('PROGRESS.md'), /A typed API/);
    assert.equal(shop.git('rev-parse', 'HEAD'), start);
    assert.equal(english(api.workspace.folders[0]?.snapshots[0]?.label ?? ''), 'A handoff without a commit');
  });

  it('makes no commit that it did not offer, when an obstacle has gone unnoticed', async () => {
    // From here on, the review notices nothing by itself.
    Reflect.get(api.reviews, 'watching').dispose();
    shop.write({ '.git/index.lock': '' });
    await review().refresh();
    assert.ok(!review().commits);
    rmSync(shop.path('.git/index.lock'));
    await run('baton.review.save');
    assert.deepEqual([review().commits, shop.git('status', '--porcelain')], [true, '']);
    assert.match(await commit(), /- Check, run/);
  });

  it('does not commit a file that appeared too late to be seen', async () => {
    shop.write({ 'late.js': '' });
    await commit();
    assert.equal(shop.git('status', '--porcelain'), '?? late.js');
  });
});
