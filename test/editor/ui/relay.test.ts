import assert from 'node:assert/strict';
import { step, useSharedEditor } from '../../support/editor/session';
import { repoWith } from '../../support/project';
import { StandInClaude } from '../../support/stand-in';
import { ClaudeTranscript } from '../../support/transcripts';

const PAST = 250_000;

describe('a relay, in the installed extension', () => {
  const open = useSharedEditor();

  it('shows one session at a time, under the task’s title', async () => {
    const repo = repoWith({ 'PROGRESS.md': '## Next\n- Add refunds\n', 'docs/progress.md': '## Next\n- Tidy\n' });
    repo.ok('connect', 'claude-code', '--relay', '--yes');
    const claude = new StandInClaude(repo);
    claude.hook('SessionStart', { source: 'startup' });
    claude.session.prompt('Refund the orders');
    const editor = await open(repo.dir);

    function handOff(file: string, ...flags: string[]) {
      repo.write({ [file]: '1\n' });
      claude.session.edit(PAST, file);
      claude.hook();
      claude.inShell('handoff', '--done', `Write ${file}`, ...flags);
      claude.session.reply(PAST + 500, 'Handed off.');
    }

    await step('keeps the old session’s row until the fresh one has a transcript', async () => {
      handOff('part1.js', '--next', 'Write part2.js');
      await editor.row('starting a fresh context').waitFor();
      const { prompt = '' } = claude.mod('take');
      claude.repo.env.BATON_RELAYED_FROM = claude.session.id;
      claude.session = new ClaudeTranscript(repo.dir);
      claude.hook('SessionStart', { source: 'clear' });
      // A later change shows that the window has looked.
      repo.ok('note', '--next', 'Seen after the arrival');
      await editor.row('Seen after the arrival').waitFor();
      await editor.row('starting a fresh context').waitFor();
      claude.session.prompt(prompt).reply(40_000);
    });

    await step('names the fresh session after the request, above the rows that ask for nothing', async () => {
      await editor.row(/Claude Code 10%.*Refund the orders/).waitFor();
      const indexOf = async (text: string) => Number(await editor.row(text).getAttribute('data-index'));
      const relay = await indexOf('Relay on, session 2');
      assert.ok(relay < (await indexOf('1 of 2 files')));
    });

    await step('does not ask which session to hand off', async () => {
      await editor.command('Baton: Hand Off');
      await editor.option('Hand Off Now').waitFor();
      await editor.page.keyboard.press('Escape');
    });

    await step('says that it has stopped, and why', async () => {
      handOff('part2.js');
      await editor.row(/Relay stopped\s*The handoff names no next step/).waitFor();
      await editor.toast('“Refund the orders” has handed off, and the relay has stopped').waitFor();
    });

    await step('does not offer the stopped session once the user has cleared it', async () => {
      claude.hook('SessionEnd', { reason: 'clear' });
      // A later change shows that the window has looked.
      repo.ok('note', '--next', 'Seen after the end');
      await editor.row('Seen after the end').waitFor();
      claude.session = new ClaudeTranscript(repo.dir).prompt('Export the orders').reply(80_000);
      await editor.shows('20%');
      await editor.command('Baton: Hand Off');
      await editor.picker.getByText('Hand Off Claude Code “Export the orders”').waitFor();
      await editor.page.keyboard.press('Escape');
    });

    await step('drops the row of a session that the user has cleared', async () => {
      new ClaudeTranscript(repo.dir).prompt('Sort the orders').reply(120_000);
      await editor.shows('30%');
      await editor.row('Export the orders').waitFor();
      claude.hook('SessionEnd', { reason: 'clear' });
      await editor.row('Export the orders').waitFor({ state: 'detached' });
    });

    await step('opens the report from the relay’s row', async () => {
      await editor.row('Relay on').click();
      await editor.webview.getByText('1 relay').first().waitFor();
    });
  });
});
