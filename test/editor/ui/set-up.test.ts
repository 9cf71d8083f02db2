import assert from 'node:assert/strict';
import { useFakeAgent, useSharedEditor } from '../../support/editor/session';
import { repoWith } from '../../support/project';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';

const PACKAGE = { 'package.json': '{"scripts": {"test": "node --test"}}' };

describe('the first minute, in a light theme', () => {
  const open = useSharedEditor({ settings: { 'workbench.colorTheme': 'Default Light Modern' } });

  it('takes one row and one button, and writes exactly the files that it has named', async () => {
    const repo = repoWith(PACKAGE);
    new ClaudeTranscript(repo.dir).prompt('Add refunds').reply(40_000);
    const editor = await open(repo.dir);
    const screen = editor.webview;
    await editor.row('Set Up Baton').click();
    await screen.locator('pre', { hasText: 'npm test' }).waitFor();
    await screen.getByText('a mod runs /clear').waitFor();
    const named = await screen.locator('li code').allInnerTexts();
    await editor.screenshot('set up light');
    await screen.getByRole('button', { name: 'Set Up' }).click();

    await editor.toast('Baton is set up for Claude Code. Start Claude Code again').waitFor();
    await editor.row('Relay on, session 1').waitFor();
    await editor.screenshot('set up done light');
    assert.deepEqual(repo.git('ls-files', '--others').split('\n').sort(), named.sort());
    assert.equal(await editor.row(/Set Up Baton|not recorded/).count(), 0);
    await editor.row('Add the first note').waitFor();
  });

  describe('where no agent has been used yet', () => {
    useFakeAgent('claude', 'true');

    it('proposes the installed agent, and each agent’s own default for the relay until the user chooses', async () => {
      const editor = await open(repoWith({ 'PROGRESS.md': '## Next\n- Add refunds\n' }).dir);
      const screen = editor.webview;
      const relaysWith = async (agent: string, file: string) => {
        await screen.getByLabel('Agent').selectOption({ label: agent });
        await screen.getByText(file).waitFor();
        return screen.getByLabel('Relay').isChecked();
      };
      await editor.row('Set Up Baton').click();
      await screen.getByText('a mod runs /clear').waitFor();
      assert.equal(await relaysWith('Codex', '.codex/hooks.json'), false);
      assert.equal(await relaysWith('Claude Code', '.mcp.json'), true);
      await screen.getByLabel('Relay').uncheck();
      assert.equal(await relaysWith('Gemini CLI', '.gemini/settings.json'), false);
      await screen.getByRole('button', { name: 'Cancel' }).click();
    });
  });
});

describe('the first minute, in a dark theme', () => {
  const open = useSharedEditor({ settings: { 'workbench.colorTheme': 'Default Dark Modern' } });

  it('is offered to a project that has notes but no agent, and follows the choices', async () => {
    const repo = repoWith({ ...PACKAGE, 'PROGRESS.md': '# 项目进度\n\n## 下一步\n\n- 实现购物车\n' });
    new CodexRollout(repo.dir).prompt('Tidy the logging').reply(50_000);
    const editor = await open(repo.dir);
    const screen = editor.webview;
    await editor.shows('Codex');
    // The session's row redraws the list, and a click at that moment lands on another row.
    await editor.row('Tidy the logging').waitFor();
    await editor.row('Set Up Baton').and(editor.page.locator('[data-index="0"]')).waitFor();
    await editor.row('Set Up Baton').click();
    await screen.getByText('token_budget').waitFor();
    assert.equal(await screen.getByLabel('The language').inputValue(), 'zh-cn');
    await screen.getByLabel('Private').check();
    assert.equal(await screen.getByLabel('Relay').isChecked(), false);
    await screen.getByLabel('Check').fill('echo "<b>ok</b>"');
    await screen.locator('pre', { hasText: 'echo "<b>ok</b>"' }).waitFor();
    await screen.getByText('your private copy of PROGRESS.md').waitFor();
    await editor.screenshot('set up dark');
    await screen.getByRole('button', { name: 'Set Up' }).click();

    await editor.toast('until you have reviewed them').waitFor();
    await editor.row('Codex hooks have not fired').waitFor();
    assert.equal(repo.git('status', '--porcelain'), '');
    assert.doesNotMatch(repo.ok('doctor'), /relay is on|to its shell/);
  });
});
