import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { useEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { eventually, TestProject } from '../../support/project';
import { createShop, PAGINATION } from '../../support/shop';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';

/** Several polls of the meter: long enough for a notification that should not come. */
const QUIET_MS = 2000;

describe('the main job, in the installed extension', () => {
  // Stands where `claude` would, to show what a fresh session is started with.
  const bin = new TestProject(path.join(os.homedir(), '.local', 'bin'));
  const open = useEditor();
  let shop: TestProject;
  let session: ClaudeTranscript;
  let editor: Workbench;

  const warnings = () => editor.toast(/of its context/);
  const shows = (text: string) => editor.statusItem.filter({ hasText: text }).waitFor();

  before(async () => {
    bin.write({ claude: '#!/bin/sh\nprintf "%s|%s|%s" "$#" "$PWD" "$1" > "$(dirname "$0")/started"\n' });
    chmodSync(bin.path('claude'), 0o755);
    // The editor takes its PATH from a login shell, and must not find a real `claude` first.
    for (const profile of ['.profile', '.zprofile']) {
      bin.write({ [`../../${profile}`]: `export PATH="${bin.dir}:$PATH"\n` });
    }
    shop = createShop();
    new ClaudeTranscript(shop.dir)
      .prompt('Yesterday’s work')
      .reply(350_000)
      .age(24 * 60);
    session = new ClaudeTranscript(shop.dir)
      .prompt('Add pagination to the orders list')
      .edit(228_000, 'src/paginate.js')
      .reply(236_000);
    shop.write(PAGINATION);
    editor = await (await open(shop.dir)).ready();
  });

  it("is calm at 59%, and silent about yesterday's session", async () => {
    await shows('Claude Code 59%');
    await sleep(QUIET_MS);
    assert.equal(await editor.page.locator('.notification-toast').count(), 0);
    assert.doesNotMatch((await editor.statusItem.getAttribute('class')) ?? '', /warning-kind/);
  });

  it('warns within 2 s of 61%, with exactly one notification that names the session', async () => {
    session.reply(244_000);
    await Promise.all([
      editor.statusItem.and(editor.page.locator('.warning-kind')).filter({ hasText: '61%' }).waitFor({ timeout: 2000 }),
      warnings().waitFor({ timeout: 2000 }),
    ]);
    session.reply(248_000, 'The empty page still throws.');
    await shows('62%');
    await sleep(QUIET_MS);
    assert.equal(await warnings().count(), 1);
    assert.match(await warnings().innerText(), /Claude Code “Add pagination to the orders list” is at 61%/);
    assert.deepEqual(await warnings().locator('.monaco-button').allInnerTexts(), ['Hand Off', 'Later']);
    await editor.screenshot('warning');
  });

  it('hands off: the notes, one commit, a clean tree and the brief', async () => {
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

  it('resumes in a terminal, with the brief as one argument', async () => {
    shop.ok('note', '--next', 'Quote "$(touch pwned)" and ${env:HOME} safely');
    await editor.command('Baton: Resume');
    await editor.option('Claude Code in a Terminal').click();
    await eventually(() =>
      assert.equal(bin.read('started').replace('\u200b', ''), `1|${shop.dir}|${shop.ok('brief')}`),
    );
    assert.ok(!shop.has('pwned'));
    shop.commit();
  });

  it('does not warn again after a reload, warns once more at 80%, and again after a compaction', async () => {
    editor = await (await open(shop.dir)).ready();
    await shows('62%');
    await sleep(QUIET_MS);
    assert.equal(await warnings().count(), 0);

    session.reply(324_000);
    await editor.toast('81%').getByRole('button', { name: 'Later' }).click();
    assert.match((await editor.statusItem.getAttribute('class')) ?? '', /error-kind/);
    session.compact(4000);
    await shows('~1%');
    session.reply(252_000);
    await editor.toast('63%').getByRole('button', { name: 'Later' }).click();
  });

  it('offers to compact on a click, keeping the session’s words for the brief', async () => {
    session.prompt('Now write the refund endpoint').reply(256_000);
    await shows('64%');
    await editor.statusItem.click();
    await editor.option(/^\s*Compact/).click();
    await editor.toast('/compact instruction is copied').waitFor();
    assert.match(await editor.clipboard(), /^\/compact Keep every decision with its reason/);
    assert.match(shop.ok('brief'), /Now write the refund endpoint/);
    assert.equal(shop.git('status', '--porcelain'), '');
  });

  it('warns of a turn in progress, and gives the agent a prompt whose command works', async () => {
    session.edit(260_000, 'src/orders.js');
    await shows('65%');
    await editor.command('Baton: Hand Off');
    await editor.option('in mid-turn').waitFor();
    await editor.option('Ask the Agent').click();
    await editor.toast('The prompt is copied').waitFor();
    const [, command] = /`(\S+ -C \S+ handoff --session \S+)/.exec(await editor.clipboard()) ?? assert.fail();
    shop.shell(`${command} --no-check --next "Written by the agent"`);
    await editor.row('Written by the agent').waitFor();
  });

  it("starts another live session's files unticked, and commits only what is ticked", async () => {
    shop.write({ 'theirs.js': '', 'mine.js': '', 'draft.js': '', '.env': 'KEY=1' });
    // What changes during the other session's turn counts as its work.
    await sleep(100);
    new CodexRollout(shop.dir).prompt('Tidy the logging').edit(shop.path('theirs.js')).reply(50_000);
    await shows('Codex');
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

  it('keeps an edited draft through a reload', async () => {
    await editor.command('Baton: Hand Off');
    await editor.option('Tidy the logging').click();
    await editor.option('Hand Off Now').click();
    await editor.page.locator('.monaco-diff-editor .modified .view-line').first().click();
    await editor.page.keyboard.press('ControlOrMeta+Home');
    await editor.page.keyboard.type('Mind-the-ledger');
    await sleep(QUIET_MS);
    editor = await (await open(shop.dir)).ready();
    await editor.toast('draft is kept').getByRole('button', { name: 'Open Draft' }).click();
    await editor.page.locator('.view-line').filter({ hasText: 'Mind-the-ledger' }).first().waitFor();
    await editor.command('View: Revert and Close Editor');
  });

  it('goes on without the check when that is cancelled, and changes nothing when the handoff is', async () => {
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
  });
});
