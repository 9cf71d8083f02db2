import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { step, useSharedEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { useMcp } from '../../support/mcp';
import { repoWith, type TestProject } from '../../support/project';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';

describe('several sessions, in the installed extension', () => {
  const open = useSharedEditor({ settings: { 'baton.notifications': false } });
  const serve = useMcp();
  let repo: TestProject;
  let editor: Workbench;
  let codex: CodexRollout;

  const pinnedRow = () => editor.page.locator('.sidebar .monaco-list-row[aria-label*="Pinned"]:has(.codicon-pinned)');

  /** A session that the status bar shows only because it is pinned. */
  async function pinned(title: string) {
    const session = new ClaudeTranscript(repo.dir).prompt(title).reply(260_000).age(2);
    codex = new CodexRollout(repo.dir).prompt('Tidy the logging').reply(50_000);
    await Promise.all([editor.row(title).waitFor(), editor.shows('Codex')]);
    await editor.command('Baton: Pin a Session…');
    await editor.option(title).click();
    await editor.shows('Claude Code 65%');
    await pinnedRow().filter({ hasText: title }).waitFor();
    return session;
  }

  async function isUnpinned() {
    await editor.shows('Codex');
    await pinnedRow().waitFor({ state: 'detached' });
  }

  beforeEach(async () => {
    repo = repoWith();
    editor = await open(repo.dir);
  });

  it('shows a session in a project without notes, with a way to set it up', async () => {
    await editor.page.locator('.sidebar').getByRole('button', { name: 'Set Up Baton' }).waitFor();
    new CodexRollout(repo.dir).prompt('Tidy the logging').reply(220_000);
    await editor.row(/Codex 84%\s*time to hand off · Tidy the logging/).waitFor();
    await editor.screenshot('sessions-without-notes');
    await editor.row('Set Up Baton').click();
    await editor.webview.getByText('.codex/hooks.json').waitFor();
    await editor.webview.getByRole('button', { name: 'Cancel' }).click();
    await editor.page.locator('.tab').filter({ hasText: 'Set Up Baton' }).waitFor({ state: 'detached' });
    assert.deepEqual([repo.git('status', '--porcelain', '--ignored'), repo.has('.git/baton')], ['', false]);
  });

  it('keeps a pin until the next handoff', async () => {
    const session = await pinned('Page the orders');

    await step('keeps titles above 60%, marks the pin, and ends it with a handoff on the command line', async () => {
      await editor.row(/Claude Code 65%\s*Page the orders · time to hand off/).waitFor();
      await editor.screenshot('sessions-pinned');

      repo.hook('pre-commit', 'exit 1');
      assert.notEqual(repo.baton('handoff', '--session', session.id, '--next', 'Fix the hook').status, 0);
      repo.ok('note', '--next', 'Seen after the failure');
      await editor.row('Seen after the failure').waitFor();
      codex.reply(60_000);
      await editor.row('Codex 19%').waitFor();
      assert.equal(await pinnedRow().count(), 1);

      rmSync(repo.path('.git/hooks/pre-commit'));
      repo.ok('handoff', '--session', session.id);
      await isUnpinned();
    });

    await step('keeps a pin that was set after the handoff', async () => {
      await editor.command('Baton: Pin a Session…');
      await editor.option('Page the orders').click();
      await pinnedRow().waitFor();
      codex.reply(70_000);
      await editor.row('Codex 24%').waitFor();
      await editor.shows('65%: Start Fresh Session');
    });
  });

  it('ends a pin with a handoff through MCP', async () => {
    const session = await pinned('Export as CSV');
    const { call } = await serve(repo);
    assert.doesNotMatch(await call('handoff', { session: session.id, message: 'Begin the export' }), /^Error/);
    await isUnpinned();
  });

  it('ends a pin with a handoff in the editor', async () => {
    await pinned('Write the refunds');
    await editor.statusItem.click();
    await editor.option('will outlast').click();
    await editor.option('Hand Off Now').click();
    await editor.commitHandoff();
    await editor.option('Copy the Brief').click();
    await isUnpinned();
  });
});
