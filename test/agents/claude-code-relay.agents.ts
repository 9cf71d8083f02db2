import assert from 'node:assert/strict';
import { eventually, type TestProject } from '../support/project';
import { createShop } from '../support/shop';
import { openClaude } from './support/claude-code';
import { DRIVERS } from './support/drivers';
import { ScriptedModel } from './support/model';
import { CONSTRAINT, finishInFourContexts, partOfTask, PROMPT } from './support/relay-story';
import { agentEnvironment, runAgent } from './support/rig';
import type { Terminal } from './support/terminal';

const CLAUDE = { ...DRIVERS.claude, leave: { text: 'Handed off.' } };
const COUNTDOWN = /Going on in session 2\. Press Esc/;

describe('a relay in the real Claude Code', () => {
  const model = new ScriptedModel();
  let shop: TestProject;
  let terminal: Terminal | undefined;
  const start = async () => {
    terminal = await openClaude(shop);
    await terminal.press(PROMPT, 'Enter');
    return terminal;
  };

  before(() => model.start());
  beforeEach(() => {
    shop = createShop(agentEnvironment(model), 'my shop').commit();
    shop.ok('connect', 'claude', '--relay', '--yes');
    shop.commit('Connect the agent');
  });
  afterEach(() => terminal?.close());
  after(() => model.stop());

  it('finishes a task across four contexts from one prompt, in the same permission mode', async () => {
    terminal = await openClaude(shop);
    await finishInFourContexts(CLAUDE, shop, model, terminal);
    assert.match(terminal.screen, /accept edits on/);
    assert.equal(shop.git('status', '--porcelain'), '');
  });

  it('stays in the session if the user presses Esc, in the countdown or in the last reply', async () => {
    const [work, handoff] = partOfTask(CLAUDE, 1);
    model.play(...partOfTask(CLAUDE, 1));
    let claude = await start();
    await claude.shows(COUNTDOWN);
    await claude.press('Escape');
    await claude.shows(/Handed off[^]*No relay\. The session was interrupted/);
    assert.equal(model.requests.length, 3);
    await claude.close();

    model.play(work, handoff, { tokens: 0, hangs: true });
    claude = await start();
    await eventually(() => assert.equal(model.requests.length, 3), 40_000);
    await claude.press('Escape');
    await claude.shows(/No relay\. The session was interrupted/);
    assert.equal(model.requests.length, 3);
  });

  it('answers a queued message first, and keeps it, half-typed input and a background shell', async () => {
    const [work, handoff, leave] = partOfTask(CLAUDE, 1);
    const meanwhile = async () => terminal?.press('Also round half up', 'Enter', 'half-typed');
    const input = { command: 'until test -e go; do sleep 0.2; done; touch survived', run_in_background: true };
    const background = { tokens: 20_000, call: { name: 'Bash', input } };
    model.play(background, work, handoff, { ...leave, meanwhile }, handoff, leave, {
      tokens: 20_000,
      text: 'Going on.',
    });
    const claude = await start();
    await claude.shows(/Going on\.[^]*half-typed/, 60_000);
    assert.match(model.requests[4] ?? '', /output-of-part-1.*Also round half up/);
    assert.match(model.requests[4] ?? '', /has reached you since your handoff/);
    assert.match(model.requests[6] ?? '', new RegExp(`session 2 of a relay.*${CONSTRAINT}.*Also round half up`));
    assert.doesNotMatch(model.requests[6] ?? '', /output-of-part-1/);
    shop.write({ go: '' });
    await eventually(() => assert.ok(shop.has('survived')));
  });

  it('asks for /clear, and says why, where the mod does not run', async () => {
    const settings = JSON.parse(shop.read('.claude/settings.local.json'));
    const enabledPlugins = { 'baton-relay@skills-dir': false };
    shop.write({ '.claude/settings.local.json': JSON.stringify({ ...settings, enabledPlugins }) });
    model.play(...partOfTask(CLAUDE, 1));
    const claude = await start();
    await claude.shows(/No relay\. Baton’s mod is not running/);
    assert.match(model.requests[1] ?? '', /End your turn by asking the user to run \/clear/);
    assert.match(model.requests[2] ?? '', /they can run \/clear/);
  });

  it('does not relay a one-shot run', async () => {
    model.play(...partOfTask(CLAUDE, 1));
    await runAgent(shop, ['claude', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash', '-p'], PROMPT);
    assert.equal(model.requests.length, 3);
    assert.match(model.requests[2] ?? '', /No relay\. This is a one-shot run/);
  });
});
