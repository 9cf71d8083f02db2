import assert from 'node:assert/strict';
import { copyShop, step, useEditor, useFakeAgent } from '../../support/editor/session';
import { eventually } from '../../support/project';
import { PAGINATION } from '../../support/shop';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';

describe('the main job, in the installed extension', () => {
  const open = useEditor();
  const claudeStarted = useFakeAgent('claude', 'printf "%s|%s|%s" "$#" "$PWD" "$1"');

  it('follows a session from its first warning to its last handoff', async function () {
    // It is as long as ten other tests.
    this.timeout(this.timeout() * 2);
    const shop = copyShop();
    new ClaudeTranscript(shop.dir)
      .prompt('Yesterday’s work')
      .reply(350_000)
      .age(24 * 60);
    const session = new ClaudeTranscript(shop.dir)
      .prompt('Add pagination to the orders list')
      .edit(228_000, 'src/paginate.js')
      .reply(236_000);
    shop.write(PAGINATION);
    const editor = await (await open(shop.dir)).ready();
    const warnings = () => editor.toast(/of its context/);

    await step('is calm at 59%', async () => {
      await editor.shows('Claude Code 59%');
      assert.doesNotMatch((await editor.statusItem.getAttribute('class')) ?? '', /warning-kind/);
    });

    await step(
      "warns at 61%, with exactly one notification that names the session, and none of yesterday's",
      async () => {
        session.reply(244_000);
        await editor.statusItem.and(editor.page.locator('.warning-kind')).filter({ hasText: '61%' }).waitFor();
        await warnings().waitFor();
        session.reply(248_000, 'The empty page still throws.');
        await editor.shows('62%');
        await editor.screenshot('warning');
        await editor.showNotifications();
        assert.equal(await editor.toast(/./).count(), 1);
        assert.match(await warnings().innerText(), /Claude Code “Add pagination to the orders list” is at 61%/);
        assert.deepEqual(await warnings().locator('.monaco-button').allInnerTexts(), ['Hand Off', 'Later']);
      },
    );

    await step('hands off: the notes, one commit, a clean tree and the brief', async () => {
      await warnings().getByRole('button', { name: 'Hand Off' }).click();
      await editor.option('Hand Off Now').click();
      await editor.page.locator('.monaco-diff-editor').waitFor();
      await editor.rowAction(/^Pagination/, 'Finish');
      await editor.row(/^Pagination.*finished/).waitFor();
      await editor.rowAction('Start on refunds', 'Drop');
      await editor.row(/Start on refunds\s*dropped/).waitFor();
      await editor.screenshot('review');
      assert.equal(shop.git('diff', '--name-only'), '');
      await editor.commitHandoff();
      await editor.option('Copy the Brief').click();

      assert.match(
        shop.read('PROGRESS.md'),
        /- \[x\] Pagination\n[^]*2\. Document the query parameters\n\n## Handoffs[^]*src\/paginate\.js/,
      );
      assert.match(
        shop.git('log', '--format=%B'),
        /^Hand off: Pagination[^\n]*\n[^]*62%[^]*failed \(red\)[^]*Baton-Features: 2\/6\nBaton-Accepted: feature_list\.json\s+List and filter orders/,
      );
      assert.equal(shop.git('status', '--porcelain'), '');
      await eventually(async () => assert.equal((await editor.clipboard()).replaceAll('\r', ''), shop.ok('brief')));
      assert.doesNotMatch(shop.git('log', '-p'), /Add pagination to the orders list|still throws/);
      assert.match(shop.ok('brief'), /Add pagination to the orders list[^]*The empty page still throws/);
      await editor.row('Hand off: Pagination').waitFor();
    });

    await step('resumes in a terminal, with the brief as one argument', async () => {
      shop.ok('note', '--next', 'Quote "$(touch pwned)" and ${env:HOME} safely');
      await editor.command('Baton: Resume');
      assert.equal((await editor.options('Show the Brief'))[0], 'Claude Code in a Terminal');
      assert.equal(await editor.option(/not on the PATH/).count(), 0, 'a missing agent is offered');
      await editor.option('Claude Code in a Terminal').click();
      await eventually(() => assert.equal(claudeStarted().replace('\u200b', ''), `1|${shop.dir}|${shop.ok('brief')}`));
      assert.ok(!shop.has('pwned'));
      shop.commit();
    });

    await step('warns once more at 80%, and again after a compaction', async () => {
      session.reply(324_000);
      await editor.toast('81%').waitFor();
      await editor.showNotifications();
      assert.equal(await warnings().count(), 1, 'an earlier warning came twice');
      await editor.toast('81%').getByRole('button', { name: 'Later' }).click();
      assert.match((await editor.statusItem.getAttribute('class')) ?? '', /error-kind/);
      session.compact(4000);
      await editor.shows('~1%');
      session.reply(252_000);
      await editor.toast('63%').getByRole('button', { name: 'Later' }).click();
    });

    await step('offers to compact on a click, keeping the session’s words for the brief', async () => {
      session.prompt('Now write the refund endpoint').reply(256_000);
      await editor.shows('64%');
      await editor.statusItem.click();
      await editor.option(/^\s*Compact/).click();
      await editor.toast('/compact instruction is copied').waitFor();
      assert.match(await editor.clipboard(), /^\/compact Keep every decision with its reason/);
      assert.match(shop.ok('brief'), /Now write the refund endpoint/);
      assert.equal(shop.git('status', '--porcelain'), '');
    });

    await step('warns of a turn in progress, and gives the agent a prompt whose command works', async () => {
      session.edit(260_000, 'src/orders.js');
      await editor.shows('65%');
      await editor.command('Baton: Hand Off');
      await editor.option('in mid-turn').waitFor();
      await editor.option('Ask the Agent').click();
      await editor.toast('The prompt is copied').waitFor();
      const [, command] = /`(\S+ -C \S+ handoff --session \S+)/.exec(await editor.clipboard()) ?? assert.fail();
      shop.shell(`${command} --no-check --next "Written by the agent"`);
      await editor.row('Written by the agent').waitFor();
    });

    await step("starts another live session's files unticked, and commits only what is ticked", async () => {
      shop.write({ 'theirs.js': '', 'mine.js': '', 'draft.js': '', '.env': 'KEY=1' });
      // What changes during a session's turn counts as its work.
      session.edit(264_000, 'src/orders.js');
      await editor.shows('66%');
      new CodexRollout(shop.dir).prompt('Tidy the logging').edit(shop.path('theirs.js')).reply(50_000);
      await editor.shows('Codex');
      await editor.command('Baton: Hand Off');
      await editor.option('Add pagination').click();
      await editor.option('Hand Off Now').click();
      await editor.row(/\.env.*looks like a secret/).waitFor();
      assert.equal(await editor.row('theirs.js').getByRole('checkbox').isChecked(), false);
      await editor.row('draft.js').getByRole('checkbox').click();
      await editor.row(/Files to commit\s*2 of 4/).waitFor();
      await editor.commitHandoff();
      await editor.option('Copy the Brief').click();
      assert.equal(shop.git('status', '--porcelain'), '?? .env\n?? draft.js\n?? theirs.js');
    });

    await step(
      'goes on without the check when that is cancelled, and changes nothing when the handoff is',
      async () => {
        shop.write({ '.baton/config.json': '{"check": "echo waiting; sleep 600"}' });
        const before = shop.git('status', '--porcelain');
        await editor.command('Baton: Hand Off');
        await editor.option('Tidy the logging').click();
        await editor.option('Hand Off Now').click();
        await editor.toast('waiting').getByRole('button', { name: 'Cancel' }).click();
        await editor.row(/Check: not run\s*cancelled/).waitFor();
        await editor.command('Baton: Cancel Handoff');
        await editor.row('Written by the agent').waitFor();
        assert.equal(shop.git('status', '--porcelain'), before);
      },
    );
  });
});
