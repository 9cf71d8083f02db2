import assert from 'node:assert/strict';
import { ADD, bash, call, inTurn } from '../../support/api-run';
import { featureList, projectFiles } from '../../support/calculator';
import { step, useSharedEditor } from '../../support/editor/session';
import { KEY, Service } from '../../support/model/service';
import { repoWith, type TestProject } from '../../support/project';

describe('the API engine, in the installed extension', () => {
  const service = new Service();
  const settings = { 'baton.claude.baseUrl': '', 'baton.claude.threads': true };
  let repo: TestProject;
  before(async () => {
    settings['baton.claude.baseUrl'] = (await service.start()).url;
  });
  const open = useSharedEditor({ settings });
  afterEach(() => repo.run('run', 'stop'));
  after(() => service.stop());

  it('runs from its terms to its summary', async () => {
    const look = { ...call('glob', { pattern: '*' }), tokens: 250_000 };
    service.model = inTurn(look, { ...bash('echo $(date) > stamp'), tokens: 250_000 }, bash('true'), ADD);
    service.isDistrustful = true;
    repo = repoWith(projectFiles(featureList(['add'])), 'calculator');
    const editor = await open(repo.dir);

    await step(
      'asks for a key, shows its terms, and waits with one notification for a command outside its list',
      async () => {
        await editor.command('Baton: Start Run');
        await editor.option('Anthropic API').click();
        await editor.picker.locator('input[type="password"]').fill(KEY);
        await editor.page.keyboard.press('Enter');
        await editor.answer('The commands that the agent may run', 'sh *');
        await editor.answer('Limits');
        await editor.picker.getByRole('button', { name: 'OK' }).click();
        await editor.dialog.getByText('not eligible for zero data retention').waitFor();
        await editor.screenshot('api terms');
        await editor.dialog.getByRole('button', { name: 'Start' }).click();
        await editor.row(/Session 1 of 100\s*context 25%/).waitFor();
        await editor.row(/Thinking blocks dropped: 1\s*prefix_binding_mismatch/).waitFor();
        await editor.toast('Allow this command?').waitFor();
        assert.equal(await editor.toast(/run|command/).count(), 1);
        await editor.screenshot('api approval');
      },
    );

    await step('is told, approved, stopped and resumed, all in one conversation', async () => {
      await editor.command('Baton: Tell Run');
      await editor.answer('from its next turn on', 'Keep it short');
      await editor.showNotifications();
      await editor.toast('Allow this command?').getByRole('button', { name: 'Review…' }).click();
      await editor.dialog.getByText('echo $(date) > stamp').waitFor();
      await editor.screenshot('api approval dialog');
      await editor.dialog.getByRole('button', { name: 'Allow Once' }).click();
      await editor.toast(/command\? true/).waitFor();
      await editor.command('Baton: Stop Run');
      await editor.row('Run: stopped').waitFor();
      await editor.command('Baton: Resume Run');
      await editor.answer('Limits');
      // The stop withdrew the question without refusing it, so it is asked again.
      await editor.row(/command\? true/).click();
      await editor.dialog.getByRole('button', { name: 'Deny' }).click();
      await editor.row('Run: done').waitFor();
      await editor.row('Show Summary').click();
      await editor.page.locator('.view-line').filter({ hasText: 'replayed' }).waitFor();
      await editor.screenshot('api summary');
      assert.match(JSON.stringify(service.conversation.messages), /Exit 0.*Keep it short.*did not allow/);
    });
  });

  it('lists the prefix breaks of a request log as problems', async () => {
    const messages = [{ role: 'user', content: 'Hello' }];
    const log = ['09:58', '09:59'].map((time) => JSON.stringify({ system: `It is ${time}`, messages }));
    repo = repoWith({ 'requests.jsonl': log.join('\n') });
    const editor = await open(repo.dir);
    await editor.page.keyboard.press('F1');
    await editor.picker.locator('input[type="text"]').fill(repo.path('requests.jsonl'));
    await editor.option('requests.jsonl').click();
    await editor.page.locator('.view-line').filter({ hasText: '09:59' }).waitFor();
    await editor.command('Baton: Find Prefix Breaks in a Request Log');
    await editor.page.locator('.markers-panel').getByText('system: A value that changes').waitFor();
    await editor.screenshot('api prefix');
  });
});
