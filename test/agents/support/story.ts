// What every connected agent must do, told from the requests that its model receives.
import assert from 'node:assert/strict';
import type { TestProject } from '../../support/project';
import { createShop } from '../../support/shop';
import type { Driver } from './drivers';
import { ScriptedModel } from './model';
import { agentEnvironment } from './rig';

export const NOTICE = 'good point to hand this session off';
export const SENT_BACK = 'before you stop, please hand';
export const REASON = '退款只能原路退回, because the bank forbids anything else';
export const NEXT_STEP = 'Wire refundOrder into the router';

export interface User {
  /** Connects the agent, as a user would. */
  connect(shop: TestProject): Promise<void> | void;
  /** One prompt in a fresh session. */
  prompt(shop: TestProject, text: string): Promise<unknown>;
}

export const countIn = (request: string | undefined, words: string) => (request ?? '').split(words).length - 1;

/** Call it inside `describe`. */
export function connectedAgent(driver: Driver, user: User) {
  const model = new ScriptedModel();
  let shop: TestProject;
  const { below, past } = driver;
  // Long enough for the agent to have written the reply to its transcript.
  const work = (command = 'true') => driver.shell(`sleep 1; ${command}`);

  before(async () => {
    shop = createShop(agentEnvironment(await model.start()), 'my shop');
    await user.connect(shop);
  });
  after(() => model.stop());

  it('gets the brief, and is neither told nor held in a short session', async () => {
    model.play({ tokens: 20_000, call: work('echo 1 > scratch.js') }, { tokens: below, text: 'Done.' });
    await user.prompt(shop, 'Have a look');
    assert.match(model.requests[0] ?? '', /# Brief: my shop.*Fix the empty-page 500/);
    assert.deepEqual(
      model.requests.map((request) => countIn(request, NOTICE)),
      [0, 0],
    );
    assert.equal(shop.json('snapshots').snapshots[0].label, 'After a turn');
    assert.equal(shop.json('doctor').agents[0].fired, true);
  });

  it('is told once after 60%, and its handoff through MCP commits its work and the last session’s', async () => {
    shop.wrote(600, { 'diary.txt': 'The user’s own.\n' });
    const head = shop.git('rev-parse', 'HEAD');
    model.play(
      { tokens: below, call: work() },
      { tokens: past, call: work('echo 2 > refund.js') },
      { tokens: past + 1000, call: work() },
      { tokens: past + 2000, call: driver.tool('decide', { title: 'Refund to the same card', why: REASON }) },
      { tokens: past + 3000, call: driver.tool('handoff', { message: 'Start on refunds', next: [NEXT_STEP] }) },
      { tokens: past + 4000, text: 'Please run /clear.' },
    );
    await user.prompt(shop, 'Add refunds');
    assert.deepEqual(
      model.requests.map((request) => countIn(request, NOTICE)),
      [0, 0, 1, 1, 1, 1],
    );
    assert.match(model.requests[5] ?? '', /ask the user to run \/clear: the fresh session gets the brief/);
    assert.equal(shop.git('rev-parse', 'HEAD^'), head);
    assert.match(shop.git('log', '-1'), /Start on refunds[^]*handed off at 6\d%[^]*Baton-Check: passed 2\/2/);
    assert.equal(shop.git('status', '--porcelain'), '?? diary.txt');
    assert.doesNotMatch(shop.git('log', '-1', '--patch'), /Add refunds/);
    shop.git('clean', '-fq');
    assert.deepEqual(
      shop.filesIn('HEAD').filter((name) => /^\.(?:claude|codex|mcp)|refund/.test(name)),
      ['refund.js'],
    );
  });

  it('starts its next session knowing the next step and the reason for a decision', async () => {
    model.play({ tokens: 20_000, text: 'On it.' });
    await user.prompt(shop, 'Carry on');
    assert.deepEqual([countIn(model.requests[0], NEXT_STEP), countIn(model.requests[0], REASON)], [1, 1]);
  });

  it('shows in the report with its brief and its handoff', () => {
    const [fresh, old] = shop.json('report').sessions;
    assert.deepEqual([fresh.briefed, fresh.handoffs.length, old.briefed, old.handoffs.length], [true, 0, true, 1]);
    assert.ok(old.context.at(-1).percent > 60);
  });

  it('is sent back once if it stops past 60% without a handoff', async () => {
    model.play(
      { tokens: past, call: work('echo 3 > refund.js') },
      { tokens: past + 1000, text: 'Done.' },
      { tokens: past + 2000, text: 'No.' },
    );
    await user.prompt(shop, 'Do a lot');
    assert.deepEqual(
      model.requests.map((request) => request.includes(SENT_BACK)),
      [false, false, true],
    );
    shop.git('checkout', '-q', '.');
  });

  for (const [how, ending] of Object.entries({ 'a shell command': '', 'a command that then fails': '; exit 1' })) {
    it(`is told of a list wiped by ${how}, and repairs it`, async () => {
      model.play(
        { tokens: 20_000, call: driver.shell(`echo "[]" > feature_list.json${ending}`) },
        { tokens: 21_000, call: driver.tool('repair', {}) },
        { tokens: 22_000, text: 'Repaired.' },
      );
      await user.prompt(shop, 'Tidy up');
      assert.deepEqual(
        model.requests.map((request) => countIn(request, 'was damaged')),
        [0, 1, 1],
      );
      assert.match(model.requests[1] ?? '', /“Export orders as CSV”, was deleted.*guard --repair/);
      assert.equal(shop.git('status', '--porcelain'), '');
    });
  }

  it('cannot have MCP run a check that it has written itself', async () => {
    model.play(
      { tokens: 20_000, call: driver.shell(`echo '{"check": "touch ran"}' > .baton/config.json`) },
      { tokens: 21_000, call: driver.tool('handoff', {}) },
      { tokens: 22_000, text: 'I will use the shell.' },
    );
    await user.prompt(shop, 'Hand off');
    assert.match(model.requests[2] ?? '', /Run this in your shell instead/);
    assert.equal(shop.has('ran'), false);
    shop.git('checkout', '-q', '.');
  });

  return { model, shop: () => shop };
}
