import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { copyShop, editorUnderTest, step, useSharedEditor } from '../../support/editor/session';
import { WAIT_MS, type Workbench } from '../../support/editor/workbench';
import { hook } from '../../support/hooks';
import { eventually, type TestProject } from '../../support/project';
import { ClaudeTranscript, CodexRollout } from '../../support/transcripts';

describe('connecting an agent, in the installed extension', () => {
  const open = useSharedEditor();
  let shop: TestProject;
  let editor: Workbench;

  async function connect(agent: string) {
    await editor.command('Baton: Connect Agent');
    await editor.option(agent).click();
    await editor.line('exactly these commands').waitFor();
    // A tooltip would cover the choices.
    await editor.page.mouse.move(800, 600);
  }

  beforeEach(async () => {
    shop = copyShop('my shop');
    editor = await open(shop.dir);
  });

  it('connects and disconnects', async () => {
    await step('offers first the agent that it has seen here', async () => {
      new CodexRollout(shop.dir).prompt('Tidy the logging').reply(50_000);
      await editor.shows('Codex');
      await editor.command('Baton: Connect Agent');
      assert.equal((await editor.options('Claude Code'))[0], 'Codex');
      assert.match(await editor.option('seen in this project').innerText(), /Codex/);
      await editor.page.keyboard.press('Escape');
    });

    await step('shows what it will write and allow, and writes nothing on Cancel', async () => {
      await connect('Claude Code');
      await editor.line('node --test').waitFor();
      await editor.option('Files to write: 3. Commands to allow: 1.').waitFor();
      await editor.screenshot('connect preview');
      await editor.option('Cancel').click();
      await editor.line('exactly these commands').waitFor({ state: 'detached' });
      assert.equal(shop.git('status', '--porcelain', '--ignored'), '');
    });

    await step('connects both agents, and shows whose hooks have fired', async () => {
      for (const agent of ['Claude Code', 'Codex']) {
        await connect(agent);
        await editor.option('Files to write').click();
        await editor.row(`${agent} hooks have not fired`).waitFor();
      }
      await editor.toast('until you have reviewed them').waitFor();
      assert.equal(shop.git('status', '--porcelain'), ' M .baton/config.json');
      hook(shop, new ClaudeTranscript(shop.dir), 'SessionStart');
      await editor.row('Claude Code hooks fired').waitFor();
      await editor.row('Codex hooks have not fired').click();
      await editor.line('Codex is connected, but').waitFor();
      await editor.screenshot('connected');
    });

    await step('disconnects', async () => {
      await editor.command('Baton: Disconnect Agent');
      await editor.option('Codex').click();
      await editor.row('Codex hooks').waitFor({ state: 'detached' });
      assert.deepEqual([shop.has('.codex'), shop.has('.mcp.json')], [false, true]);
    });
  });

  it('offers the relay, shows it, and has a switch for it', async () => {
    const session = new ClaudeTranscript(shop.dir).prompt('Add refunds');

    await step('says what the relay changes before the user agrees', async () => {
      await connect('Claude Code');
      await editor.line(/a\smod\sruns\s\/clear/).waitFor();
      await editor.screenshot('connect with relay');
      await editor.option('Connect with Relay').click();
      await editor.row('Relay on').waitFor();
    });

    await step('does not warn of what happens by itself, until something rules the relay out', async () => {
      hook(shop, session, 'SessionStart');
      await editor.row('Claude Code hooks fired').waitFor();
      session.edit(252_000, 'src/orders.js');
      await editor.row('hands off by itself').waitFor();
      await editor.row('Relay on, session 1').waitFor();
      assert.equal(await editor.toast('of its context').count(), 0);
      hook(shop, session);
      await editor.row(/Relay stopped\s*Baton’s mod is not running/).waitFor();
      await editor.toast('is at 63%').waitFor();
    });

    await step('turns it off and on, and allows no new command', async () => {
      await editor.rowAction('Relay stopped', 'Turn Relay Off');
      await editor.row(/^Relay/).waitFor({ state: 'detached' });
      shop.write({ '.baton/config.json': '{"check": "echo new"}' });
      rmSync(shop.path('.claude/skills'), { recursive: true });
      await editor.rowAction('Claude Code hooks', 'Turn Relay On');
      await editor.line(/must\srestart\sClaude\sCode/).waitFor();
      await editor.screenshot('relay switch');
      await editor.option('Files to write').click();
      await editor.toast('Restart Claude Code').waitFor();
      await editor.row('Relay stopped').waitFor();
      assert.match(shop.ok('doctor'), /to its shell for `echo new`/);
    });
  });

  it('follows a session that hands off through its hooks', async () => {
    shop.ok('connect', 'claude-code', '--yes');
    const session = new ClaudeTranscript(shop.dir);
    hook(shop, session, 'SessionStart');
    await editor.row('Claude Code hooks fired').waitFor();

    await step('asks the agent through its hooks', async () => {
      session.prompt('Add refunds').edit(100_000, 'src/orders.js');
      await editor.statusItem.getByText('25%').waitFor();
      await editor.command('Baton: Hand Off');
      await editor.option('Its hooks pass the request on').click();
      await editor.toast('will be asked after its current step').waitFor();
      assert.match(hook(shop, session), /the user asks you to hand/);
    });

    await step('offers a fresh session in place of the warning, once the agent has handed off', async () => {
      session.reply(252_000);
      await editor.toast('Baton is asking it to hand off by itself').waitFor();
      shop.ok('handoff', '--session', session.id);
      await editor.statusItem.getByText('Start Fresh Session').waitFor();
      await editor.row('Start Fresh Session').waitFor();
      await editor.toast('has handed off').waitFor();
      await eventually(async () =>
        assert.doesNotMatch((await editor.statusItem.getAttribute('class')) ?? '', /warning-kind/),
      );
      await editor.screenshot('handed off by itself');
      await editor.showNotifications();
      await editor.toast('by itself').getByRole('button', { name: 'Hand Off' }).click();
      await editor.option('Copy the Brief').click();
      await eventually(async () => assert.match(await editor.clipboard(), /^# Brief: my shop/));
    });

    await step('warns again when that session is compacted and fills up anew', async () => {
      session.compact().reply(252_000);
      await editor.row('time to hand off').waitFor();
    });

    await step('resumes with what that session has done since its handoff', async () => {
      session.prompt('Now add refunds').edit(253_000, 'refund.js').apiError('rate_limit', 'Limit reached');
      await editor.command('Baton: Resume');
      await editor.option('Copy the Brief').click();
      await eventually(async () => assert.match(await editor.clipboard(), /ended with no handoff[^]*Now add refunds/));
    });
  });

  // VS Code 1.99 has no API for this.
  if (editorUnderTest().version === 'newest') {
    it('offers its MCP server to the editor’s own agent, which can start it', async () => {
      await editor.command('MCP: List Servers');
      await editor.option('Baton').click();
      await editor.option('Start Server').click();
      await editor.page
        .locator('.view-line')
        .filter({ hasText: /Discovered\s\d+\stools/ })
        .waitFor();
      await editor.screenshot('mcp server');
    });
  }

  it('has `baton` on the PATH of its terminals', async () => {
    shop.ok('connect', 'claude-code', '--yes');
    await editor.command('Terminal: Create New Terminal');
    await editor.option('my shop').click();
    // The picker may take the focus back as it closes.
    await editor.page.locator('.terminal.xterm').click();
    await editor.page.locator('.terminal.xterm.focus').waitFor();
    await editor.page.keyboard.type('baton doctor > ../doctor.txt\n');
    await eventually(() => assert.match(shop.read('../doctor.txt'), /Claude Code is connected/), WAIT_MS);
  });
});
