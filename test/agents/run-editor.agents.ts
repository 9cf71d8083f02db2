import assert from 'node:assert/strict';
import { build, featureList, jobIn, projectFiles } from '../support/calculator';
import { useEditor } from '../support/editor/session';
import type { Workbench } from '../support/editor/workbench';
import { eventually, repoWith, type TestProject } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';
import { DRIVERS } from './support/drivers';
import { ScriptedModel } from './support/model';
import { useAgentEnvironment } from './support/rig';

describe('a run on the real Claude Code, in the installed extension', () => {
  const model = new ScriptedModel();
  const scripts = scratchFolder();
  let repo: TestProject;
  let editor: Workbench;
  const dialog = () => editor.page.locator('.monaco-dialog-box');
  const line = (text: string) => editor.page.locator('.monaco-editor .view-line').filter({ hasText: text }).first();

  after(() => repo.run('run', 'stop'));
  useAgentEnvironment(model);
  const open = useEditor();

  it('starts after showing its terms, and shows its feature, session, context and count', async () => {
    writeFiles(scripts, { add: build('add'), sub: `until test -f ${scripts}/go; do sleep 0.1; done\n${build('sub')}` });
    const begun = new Set<number>();
    model.direct((request) => {
      const { number, feature } = jobIn(request);
      if (begun.has(number)) return { tokens: 100_000, text: 'Done.' };
      begun.add(number);
      return { tokens: 100_000, call: DRIVERS.claude.shell(`sh ${scripts}/${feature}`) };
    });
    repo = repoWith(projectFiles(featureList(['add', 'sub'])), 'calculator');
    editor = await (await open(repo.dir)).ready();
    for (const view of ['Checkpoints', 'Decisions']) await editor.collapse(view);

    await editor.command('Baton: Start Run');
    await editor.option('Claude Code').click();
    await editor.answer('The commands that the agent may run', 'sh *');
    await editor.answer('Limits', '10 sessions, 1 h, $20');
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await dialog().getByText('with your rights').waitFor();
    await dialog().getByText('Limits: 10 sessions, 1 h, $20').waitFor();
    await editor.screenshot('run terms');
    await dialog().getByRole('button', { name: 'Start' }).click();
    await editor.row(/Session 2 of 10\s*context 25%/).waitFor({ timeout: 60_000 });
    await editor.row(/The calculator can sub\s*sub/).waitFor();
    await editor.row(/1 of 2 verified.*\$\d/).waitFor();
    await editor.row('Show Log').click();
    await line('Feature add is verified').waitFor();
    await editor.screenshot('run working');
  });

  it('outlives the window, and is paused and resumed from its row', async () => {
    editor = await (await open(repo.dir)).ready();
    await editor.rowAction('Run: working', 'Pause Run');
    await eventually(() => assert.match(repo.read('.git/baton/journal.jsonl'), /"wish":"pause"/));
    writeFiles(scripts, { go: '' });
    await editor.row('Run: paused').waitFor({ timeout: 60_000 });
    await editor.rowAction('Run: paused', 'Resume Run');
    await editor.row('Run: done').waitFor({ timeout: 60_000 });
  });

  it('ends with one notification, a summary, the changes and a merge', async () => {
    await editor.toast('The run is done').waitFor();
    assert.equal(await editor.toast('The run').count(), 1);
    await editor.row('Show Summary').click();
    await line('Verified, 2 of 2').waitFor();
    await editor.screenshot('run done');
    await editor.toast('The run is done').getByRole('button', { name: 'Review Changes' }).click();
    await editor.page.locator('.multiDiffEditor').getByText('add.sh').first().waitFor();
    await editor.screenshot('run changes');
    await editor.row(/^Merge$/).click();
    await dialog().getByRole('button', { name: 'Merge' }).click();
    await editor.page.locator('.pane-header').filter({ hasText: '2 of 2 pass, 2 verified' }).waitFor();
    assert.equal(repo.shell('sh calc.sh sub 50 8'), '42\n');
  });
});
