import assert from 'node:assert/strict';
import { build, featureList, jobIn, projectFiles } from '../support/calculator';
import { useEditor } from '../support/editor/session';
import { eventually, repoWith, type TestProject } from '../support/project';
import { scratchFolder, writeFiles } from '../support/scratch';
import { createShop } from '../support/shop';
import { DRIVERS } from './support/drivers';
import { ScriptedModel } from './support/model';
import { runAgent, useAgentEnvironment } from './support/rig';

const CLAUDE = ['claude', '-p', '--allowedTools', 'Bash,Write'];
const REQUEST = 'Add refunds to the orders page, as Dana asked';

describe('the installed extension, with the real Claude Code', () => {
  const model = new ScriptedModel();
  let runsIn: TestProject | undefined;
  afterEach(() => runsIn?.batonAsync('run', 'stop'));
  useAgentEnvironment(model);
  const open = useEditor();

  it('gives a glance, a warning, a handoff of the session’s work alone, and a fresh session with the brief', async () => {
    const { below, past } = DRIVERS.claude;
    const shop = createShop(process.env).wrote(600, { 'diary.txt': 'The user’s own.\n' });
    const editor = await (await open(shop.dir)).ready();

    model.play(
      { tokens: 20_000, call: { name: 'Write', input: { file_path: shop.path('refund.js'), content: '1\n' } } },
      { tokens: below, text: 'Begun.' },
    );
    await runAgent(shop, CLAUDE, REQUEST);
    await editor.statusItem.filter({ hasText: 'Claude Code 59%' }).waitFor();
    await editor.screenshot('real-glance');

    model.play(
      { tokens: below, call: DRIVERS.claude.shell('echo 2 > generated.js') },
      { tokens: past, text: 'Partial refunds still throw.' },
    );
    await runAgent(shop, [...CLAUDE, '--continue'], 'Go on');
    const warning = editor.toast(/is at 6\d% of its context/);
    await warning.waitFor();
    await editor.screenshot('real-warning');

    await warning.getByRole('button', { name: 'Hand Off' }).click();
    await editor.option('Hand Off Now').click();
    await editor.row(/diary\.txt\s*changed outside this session/).waitFor();
    await editor.screenshot('real-review');
    await editor.commitHandoff();
    await editor.option('Copy the Brief').waitFor();
    await editor.screenshot('real-resume');
    await editor.option('Copy the Brief').click();
    assert.deepEqual(
      [shop.committed, shop.git('status', '--porcelain')],
      [['PROGRESS.md', 'generated.js', 'refund.js'], '?? diary.txt'],
    );
    assert.doesNotMatch(shop.mirrored(), /Dana|still throw|The user’s own/);

    await eventually(async () => assert.match(await editor.clipboard(), /^# Brief/));
    model.play({ tokens: 20_000, text: 'On it.' });
    await runAgent(shop, CLAUDE, await editor.clipboard());
    assert.match(model.requests[0] ?? '', /Fix the empty-page 500.*as Dana asked.*Partial refunds still throw/);
    await editor.statusItem.filter({ hasText: 'Claude Code 5%' }).waitFor();
  });

  it('shows a run’s terms and progress, pauses and resumes it in a new window, and merges it', async () => {
    const scripts = scratchFolder();
    writeFiles(scripts, { add: build('add'), sub: `until test -f ${scripts}/go; do sleep 0.1; done\n${build('sub')}` });
    const begun = new Set<number>();
    model.direct((request) => {
      const { number, feature } = jobIn(request);
      if (begun.has(number)) return { tokens: 100_000, text: 'Done.' };
      begun.add(number);
      return { tokens: 100_000, call: DRIVERS.claude.shell(`sh ${scripts}/${feature}`) };
    });
    const repo = (runsIn = repoWith(projectFiles(featureList(['add', 'sub'])), 'calculator'));
    let editor = await (await open(repo.dir)).ready();
    for (const view of ['Checkpoints', 'Decisions']) await editor.collapse(view);

    await editor.command('Baton: Start Run');
    await editor.option('Claude Code').click();
    await editor.answer('The commands that the agent may run', 'sh *');
    await editor.answer('Limits', '10 sessions, 1 h, $20');
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await editor.dialog.getByText('with your rights').waitFor();
    await editor.dialog.getByText('Limits: 10 sessions, 1 h, $20').waitFor();
    await editor.screenshot('run terms');
    await editor.dialog.getByRole('button', { name: 'Start' }).click();
    await editor.row(/Session 2 of 10\s*context 25%/).waitFor({ timeout: 60_000 });
    await editor.row(/The calculator can sub\s*sub/).waitFor();
    await editor.row(/1 of 2 verified.*\$\d/).waitFor();
    await editor.row('Show Log').click();
    await editor.line('Feature add is verified').waitFor();
    await editor.screenshot('run working');

    // The run outlives the window.
    editor = await (await open(repo.dir)).ready();
    await editor.rowAction('Run: working', 'Pause Run');
    await eventually(() => assert.match(repo.read('.git/baton/journal.jsonl'), /"wish":"pause"/));
    writeFiles(scripts, { go: '' });
    await editor.row('Run: paused').waitFor({ timeout: 60_000 });
    await editor.rowAction('Run: paused', 'Resume Run');
    await editor.row('Run: done').waitFor({ timeout: 60_000 });

    // It ends with one notification, a summary, the changes and a merge.
    await editor.toast('The run is done').waitFor();
    assert.equal(await editor.toast('The run').count(), 1);
    await editor.row('Show Summary').click();
    await editor.line('Verified, 2 of 2').waitFor();
    await editor.screenshot('run done');
    await editor.toast('The run is done').getByRole('button', { name: 'Review Changes' }).click();
    await editor.page.locator('.multiDiffEditor').getByText('add.sh').first().waitFor();
    await editor.screenshot('run changes');
    await editor.row(/^Merge$/).click();
    await editor.dialog.getByRole('button', { name: 'Merge' }).click();
    await editor.page.locator('.pane-header').filter({ hasText: '2 of 2 pass, 2 verified' }).waitFor();
    assert.equal(repo.shell('sh calc.sh sub 50 8'), '42\n');
  });
});
