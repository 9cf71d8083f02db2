import assert from 'node:assert/strict';
import { useEditor } from '../support/editor/session';
import { eventually } from '../support/project';
import { createShop } from '../support/shop';
import { DRIVERS } from './support/drivers';
import { ScriptedModel } from './support/model';
import { runAgent, useAgentEnvironment } from './support/rig';

const CLAUDE = ['claude', '-p', '--allowedTools', 'Bash,Write'];
const REQUEST = 'Add refunds to the orders page, as Dana asked';

describe('the main job on the real Claude Code, in the installed extension', () => {
  const model = new ScriptedModel();
  useAgentEnvironment(model);
  const open = useEditor();

  it('is a glance, a warning, a handoff of the session’s work alone, and a fresh session with the brief', async () => {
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
});
