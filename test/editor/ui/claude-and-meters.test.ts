import assert from 'node:assert/strict';
import { copyShop, step, useFakeAgent, useSharedEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { answering, AnthropicApi } from '../../support/model/anthropic-api';
import { eventually, type TestProject } from '../../support/project';
import { scratchFolder } from '../../support/scratch';
import { PAGINATION } from '../../support/shop';
import { ClaudeTranscript, GeminiChat } from '../../support/transcripts';

describe('drafts by Claude, in the installed extension', () => {
  const api = new AnthropicApi();
  const settings = { 'baton.claude.baseUrl': '' };
  const workspaceSettings = { 'baton.claude.baseUrl': '', 'baton.claude.model': 'theirs' };
  const open = useSharedEditor({ settings, workspaceSettings });
  let shop: TestProject;
  let editor: Workbench;

  async function send() {
    await editor.dialog.filter({ hasText: `claude-sonnet-5-6 at ${api.url},` }).waitFor();
    await editor.dialog.getByRole('button', { name: 'Send' }).click();
  }

  async function cancelReview(draft: 'local' | 'by Claude') {
    await editor.page.locator('.monaco-diff-editor').waitFor();
    await editor.command('Baton: Cancel Handoff');
    if (draft === 'by Claude') await editor.dialog.getByRole('button', { name: 'Discard' }).click();
    await editor.page.locator('.monaco-diff-editor').waitFor({ state: 'hidden' });
    assert.equal(shop.git('diff', '--name-only'), '');
  }

  async function enterKey() {
    await editor.picker.locator('input[type="password"]').fill('a-dummy-key');
    await editor.page.keyboard.press('Enter');
  }

  before(async () => {
    settings['baton.claude.baseUrl'] = (await api.start()).url;
    workspaceSettings['baton.claude.baseUrl'] = `${api.url}/v1/models/theirs`;
  });
  after(() => api.stop());

  beforeEach(async () => {
    api.replies = [answering()];
    api.requests.length = 0;
    shop = copyShop();
    const session = new ClaudeTranscript(shop.dir).prompt('Add pagination to the orders list').reply(200_000);
    shop.write({ ...PAGINATION, '.vscode/settings.json': JSON.stringify(workspaceSettings) });
    editor = await open(shop.dir);
    // Nothing shows that the meter has found a dead session, unless it dies in sight.
    await editor.shows('50%');
    session.age(90);
    await editor.shows('features');
  });

  it('need a key, and send nothing without consent', async () => {
    await step('offers Claude for a dead session, and gives the local draft without a key', async () => {
      await editor.command('Baton: Hand Off');
      await editor.option('Draft with Claude').waitFor();
      await editor.screenshot('claude-choice');
      await editor.option('Draft with Claude').click();
      await editor.picker.locator('input[type="password"]').waitFor();
      await editor.page.keyboard.press('Escape');
      await editor.toast(/no API key.*used the local draft/).waitFor();
      await cancelReview('local');
      assert.deepEqual(api.requests, []);
    });

    await step(
      "says what goes where, ignoring the workspace's settings, and writes nothing if the review is cancelled",
      async () => {
        await editor.showNotifications();
        await editor.toast('no API key').getByRole('button', { name: 'Set API Key' }).click();
        await enterKey();
        await editor.page.getByText('The API key is stored').waitFor();
        await editor.command('Baton: Draft Handoff with Claude…');
        await editor.dialog.waitFor();
        await editor.screenshot('claude-consent');
        assert.equal(api.requests.length, 0);
        await send();
        await editor.row('Sort by id').waitFor();
        assert.equal(api.requests.at(-1)?.headers.authorization, 'Bearer a-dummy-key');
        await cancelReview('by Claude');
      },
    );

    await step('asks for the key again once it is removed', async () => {
      await editor.command('Baton: Remove Anthropic API Key');
      await editor.page.getByText('The API key is removed').waitFor();
      await editor.command('Baton: Draft Handoff with Claude…');
      await editor.picker.locator('input[type="password"]').waitFor();
      await editor.page.keyboard.press('Escape');
      await cancelReview('local');
      assert.equal(api.messages.length, 1);
    });
  });

  it('falls back on the local draft when Claude is cancelled', async () => {
    api.replies = [{ midway: 'hang' }, answering()];
    await editor.command('Baton: Draft Handoff with Claude…');
    await enterKey();
    await send();
    await eventually(() => assert.equal(api.messages.length, 1));
    await editor.toast('is drafting').getByRole('button', { name: 'Cancel' }).click();
    await editor.toast(/was cancelled.*used the local draft/).waitFor();
    await cancelReview('local');
  });

  it('commits the steps and decisions that the review leaves', async () => {
    await editor.command('Baton: Draft Handoff with Claude…');
    await enterKey();
    await send();
    await editor.row(/^Pagination.*finished/).waitFor();
    await editor.row('Reason: Dates are not unique').waitFor();
    await editor.screenshot('claude-review');
    await editor.row('Cap a page at 100').getByRole('checkbox').click();
    await editor.rowAction(/^Pagination/, 'Keep');
    await editor.row(/^Pagination.*finished/).waitFor({ state: 'hidden' });
    await editor.commitHandoff();
    await editor.option('Copy the Brief').click();
    const commit = shop.git('show');
    assert.match(commit, /\+## .*Sort by id[^]*\+1\. Guard rows.* \(drafted by Claude\)/);
    assert.doesNotMatch(commit, /Cap a page|\[x\] Pagination|Ticked off/);
    assert.equal(shop.git('status', '--porcelain'), '');
  });
});

describe('more meters, in the installed extension', () => {
  const geminiHome = scratchFolder('gemini');
  const open = useSharedEditor({ settings: { 'baton.geminiHome': geminiHome } });
  const geminiStarted = useFakeAgent('gemini', 'printf "%s|%s|%s" "$GEMINI_CLI_HOME" "$1" "$2"');

  it('meters, compresses and resumes Gemini CLI', async () => {
    const shop = copyShop();
    const editor = await open(shop.dir);
    const chat = new GeminiChat(shop.dir, { GEMINI_CLI_HOME: geminiHome }).prompt('Start on refunds').reply(320_000);
    await editor
      .toast(/Gemini CLI “Start on refunds” is at 61%/)
      .getByRole('button', { name: 'Later' })
      .click();
    await editor.command('Baton: Compact');
    await editor.toast('Send it to Gemini CLI, then run /compress').waitFor();
    assert.match(await editor.clipboard(), /^Baton: I will compact/);
    // `/compress` leaves an empty notice, which an automatic compression does not.
    chat.compress().message({ type: 'info', content: '' }).reply(52_000);
    await editor.shows('Gemini CLI 10%');
    await editor.command('Baton: Resume');
    await editor.option('Gemini CLI in a Terminal').click();
    await eventually(() => assert.equal(geminiStarted(), `${geminiHome}|--prompt-interactive|${shop.ok('brief')}`));
  });

  it('shows a reported session, warns again after its tokens drop, and hands it off', async () => {
    const shop = copyShop();
    const editor = await open(shop.dir);
    const report = (tokens: number) =>
      shop.ok(
        'context',
        'report',
        '--agent',
        'aider',
        '--session',
        '42',
        '--tokens',
        `${tokens}`,
        '--window',
        '200000',
      );
    report(130_000);
    await editor.row(/aider 65%\s*time to hand off/).waitFor();
    await editor.toast('aider 42 is at 65%').waitFor();
    await editor.screenshot('reported');
    await editor.toast('aider 42 is at 65%').getByRole('button', { name: 'Later' }).click();
    report(20_000);
    await editor.shows('aider 10%');
    shop.write({ 'src/refunds.js': '' });
    report(140_000);
    await editor.toast('aider 42 is at 70%').getByRole('button', { name: 'Hand Off' }).click();
    await editor.option('Hand Off Now').waitFor();
    assert.equal(await editor.option('Draft with Claude').count(), 0);
    await editor.option('Hand Off Now').click();
    await editor.commitHandoff();
    await editor.option('Copy the Brief').click();
    assert.match(shop.git('log', '-1', '--format=%b'), /An aider session handed off at 70%/);
  });
});
