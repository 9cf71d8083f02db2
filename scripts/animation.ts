// `npm run animation`: records the README's animation. The editor, the packaged extension and Claude Code are real, and
// the model is scripted. It runs under Mocha, in the agents' network namespace.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { trustInClaude } from '../test/agents/support/claude-code';
import { DRIVERS } from '../test/agents/support/drivers';
import { ScriptedModel, type Reply } from '../test/agents/support/model';
import { useAgentEnvironment } from '../test/agents/support/rig';
import { useEditor } from '../test/support/editor/session';
import { CHECKOUT, type TestProject } from '../test/support/project';
import { scratchFolder, writeFiles } from '../test/support/scratch';
import { bareShop } from '../test/support/shop';
import { ClaudeTranscript } from '../test/support/transcripts';
import { PARTS, REQUEST, type Part } from './demo/task';

const OUTPUT = path.join(CHECKOUT, 'docs', 'images', 'relay.gif');
const SETTINGS = {
  'workbench.colorTheme': 'Default Dark Modern',
  'terminal.integrated.defaultLocation': 'editor',
  'terminal.integrated.fontSize': 13,
  'terminal.integrated.shellIntegration.enabled': false,
};
/** The scripted model's own commands are not the subject. */
const CLAUDE = { permissions: { defaultMode: 'acceptEdits', allow: ['Bash'] }, spinnerTipsEnabled: false };

/** `show` takes a frame that lasts this many seconds. */
function script(shop: TestProject, part: Part, show: (seconds: number) => Promise<void>): Reply[] {
  const { past, tool, shell } = DRIVERS.claude;
  const { files, decision, verifies, handoff } = part;
  const calls = [
    { name: 'Read', input: { file_path: shop.path('src/orders.js') } },
    ...Object.entries(files).map(([name, content]) => ({
      name: 'Write',
      input: { file_path: shop.path(name), content },
    })),
    ...(decision ? [tool('decide', decision)] : []),
    shell(`baton verify ${verifies.id} -- ${verifies.command}`),
  ];
  const peak = handoff.next ? past : past / 2;
  const note = { message: handoff.message, done: handoff.done, ...(handoff.next && { next: [handoff.next] }) };
  const replies: Reply[] = [
    ...calls.map((call, index) => ({
      call,
      tokens: Math.round(24_000 + ((peak - 24_000) * index) / (calls.length - 1)),
    })),
    { tokens: peak + 2000, call: tool('handoff', note) },
    { tokens: peak + 3000, text: handoff.next ? `Handed off. Next: ${handoff.next}.` : 'Paging and refunds are done.' },
  ];
  return replies.map((reply) => ({ ...reply, meanwhile: () => sleep(1500).then(() => show(0.8)) }));
}

describe('the README’s animation', () => {
  const model = new ScriptedModel();
  useAgentEnvironment(model);
  const open = useEditor({ settings: SETTINGS });

  it('is recorded', async () => {
    const shop = bareShop().commit('List and filter orders');
    trustInClaude(shop);
    writeFiles(process.env.CLAUDE_CONFIG_DIR ?? '', { 'settings.json': JSON.stringify(CLAUDE) });
    writeFiles(process.env.HOME ?? '', { '.bashrc': "PS1='$ '\n" });
    new ClaudeTranscript(shop.dir).prompt('What does this project do?').reply(20_000);
    const editor = await (await open(shop.dir)).ready();
    const { page } = editor;
    await page.setViewportSize({ width: 1100, height: 680 });

    const folder = scratchFolder('frames');
    const frames: string[] = [];
    const show = async (seconds: number) => {
      const file = path.join(folder, `${frames.length}.png`);
      frames.push('-delay', String(100 * seconds), file);
      await page.screenshot({ path: file });
    };

    await editor.row('Set Up Baton').click();
    await editor.webview.locator('pre').first().waitFor();
    await page.mouse.move(1090, 660);
    await sleep(1000);
    await show(3.5);
    await editor.webview.getByRole('button', { name: 'Set Up' }).click();
    await editor.toast('Baton is set up').waitFor();
    await editor.command('Notifications: Clear All Notifications');
    await editor.command('Terminal: Create New Terminal');
    const terminal = page.locator('.xterm-rows');
    const says = (text: string) => terminal.filter({ hasText: text }).waitFor({ timeout: 90_000 });
    await says('$');
    await page.keyboard.type('claude\n');
    await says('accept edits on');
    await page.keyboard.type(REQUEST);
    await page.mouse.move(1090, 660);
    await sleep(1500);
    await show(2.5);
    model.play(...PARTS.flatMap((part) => script(shop, part, show)));
    await page.keyboard.press('Enter');
    for (const session of [2, 3]) {
      await says(`Going on in session ${session}`);
      await show(2);
    }
    await says('refunds are done');
    await sleep(1500);
    await show(2.5);
    await editor.command('Baton: Show Report');
    await editor.webview.getByText('2 relays').waitFor();
    await page.mouse.move(1090, 660);
    await sleep(1000);
    await show(4);
    execFileSync('convert', [...frames, '+dither', '-colors', '128', '-layers', 'Optimize', '-loop', '0', OUTPUT]);
  });
});
