// `npm run animation`: records the README's animation. The editor, the packaged extension and Claude Code are real, and
// the model is scripted. It runs under Mocha, in the agents' network namespace.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findExecutable } from '../src/base/executable';
import { trustInClaude } from '../test/agents/support/claude-code';
import { DRIVERS } from '../test/agents/support/drivers';
import { ScriptedModel, type Reply } from '../test/agents/support/model';
import { useAgentEnvironment } from '../test/agents/support/rig';
import { useEditor } from '../test/support/editor/session';
import { CHECKOUT, TestProject } from '../test/support/project';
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
const CLAUDE = { permissions: { allow: ['Bash'] }, spinnerTipsEnabled: false };

/** `show` takes a frame that lasts this many seconds. */
function script(shop: TestProject, part: Part, show: (seconds: number) => Promise<void>): Reply[] {
  const { claude } = DRIVERS;
  const { files, decision, verifies, handoff } = part;
  const calls = [
    { name: 'Read', input: { file_path: shop.path('src/orders.js') } },
    ...Object.entries(files).map(([name, content]) => ({
      name: 'Write',
      input: { file_path: shop.path(name), content },
    })),
    ...(decision ? [claude.tool('decide', decision)] : []),
    claude.shell(`baton verify ${verifies.id} -- ${verifies.command}`),
  ];
  const peak = handoff.next ? claude.past : claude.past / 2;
  const { message, done, next } = handoff;
  const ending = next
    ? [claude.tool('handoff', { message, done, next: [next] })]
    : [claude.tool('note', { done }), claude.tool('checkpoint', { message })];
  const replies: Reply[] = [
    ...calls.map((call, index) => ({
      call,
      tokens: Math.round(24_000 + ((peak - 24_000) * index) / (calls.length - 1)),
    })),
    ...ending.map((call) => ({ call, tokens: peak + 2000 })),
    { tokens: peak + 3000, text: next ? `Handed off. Next: ${next}.` : 'Paging and refunds are done.' },
  ];
  return replies.map((reply) => ({ ...reply, meanwhile: () => sleep(1500).then(() => show(0.8)) }));
}

describe('the README’s animation', () => {
  const model = new ScriptedModel();
  useAgentEnvironment(model);
  const open = useEditor({ settings: SETTINGS });

  it('is recorded', async () => {
    assert.ok(await findExecutable('convert'), 'Install ImageMagick.');
    // In the home folder, so that Claude Code shows no scratch path.
    const shop = new TestProject(path.join(os.homedir(), 'shop-api'));
    cpSync(bareShop().commit('List and filter orders').dir, shop.dir, { recursive: true });
    trustInClaude(shop);
    writeFiles(process.env.CLAUDE_CONFIG_DIR ?? '', { 'settings.json': JSON.stringify(CLAUDE) });
    writeFiles(os.homedir(), { '.bashrc': "PS1='$ '\n" });
    // Set Up offers the agent that it has seen.
    const earlier = new ClaudeTranscript(shop.dir).prompt('What does this project do?').reply(20_000);
    const editor = await (await open(shop.dir)).ready();
    const { page } = editor;
    await page.setViewportSize({ width: 1100, height: 680 });

    await editor.collapse('Decisions');
    await editor.collapse('Checkpoints');

    const folder = scratchFolder('frames');
    const frames: string[] = [];
    const show = async (seconds: number) => {
      const file = path.join(folder, `${frames.length}.png`);
      frames.push('-delay', String(100 * seconds), file);
      await page.screenshot({ path: file });
    };

    // The session's row moves the others.
    await editor.row('Claude Code').waitFor();
    await editor.row('Set Up Baton').click();
    await page.mouse.move(200, 15);
    await editor.webview.locator('pre').first().waitFor();
    await sleep(1000);
    await show(3.5);
    await editor.webview.getByRole('button', { name: 'Set Up' }).click();
    await page.mouse.move(200, 15);
    await editor.toast('Baton is set up').waitFor();
    rmSync(earlier.file);
    await editor.command('Notifications: Clear All Notifications');
    await editor.command('Terminal: Create New Terminal');
    const terminal = page.locator('.xterm-rows');
    const says = (text: string) => terminal.filter({ hasText: text }).waitFor({ timeout: 90_000 });
    await says('$');
    await page.keyboard.type('claude --permission-mode acceptEdits\n');
    await says('accept edits on');
    await page.keyboard.type(REQUEST);
    await says(REQUEST);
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
    await page.keyboard.type('/exit\n');
    await says('--resume');
    await editor.command('Baton: Show Report');
    await editor.webview.getByText('2 relays').waitFor();
    await sleep(1000);
    await show(4);
    execFileSync('convert', [
      ...frames,
      '+dither',
      '-colors',
      '96',
      '+map',
      '-layers',
      'Optimize',
      '-loop',
      '0',
      OUTPUT,
    ]);
  });
});
