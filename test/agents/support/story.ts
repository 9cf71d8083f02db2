// What every connected agent must do, told from the requests that its model receives.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import type { TestProject } from '../../support/project';
import { createShop } from '../../support/shop';
import { untilTranscribed, type Driver } from './drivers';
import { ScriptedModel, type Reply } from './model';
import { agentEnvironment } from './rig';

export const NOTICE = 'good point to hand this session off';
export const SENT_BACK = 'before you stop, please hand';
export const REASON = '退款只能原路退回, because the bank forbids anything else';
export const NEXT_STEP = 'Wire refundOrder into the router';

export interface User {
  /** Connects the agent, as a user would. */
  connect(shop: TestProject): Promise<void> | void;
  /** One prompt in a fresh session. */
  prompt: (shop: TestProject, text: string) => Promise<unknown>;
}

export const countIn = (request: string | undefined, words: string) => (request ?? '').split(words).length - 1;

/** Returns the function that puts these folders back as they are now. A connection names its paths, so it cannot move. */
function backUp(...folders: string[]) {
  for (const folder of folders) execFileSync('cp', ['-a', folder, `${folder}.backup`]);
  return () => {
    for (const folder of folders) {
      rmSync(folder, { recursive: true, maxRetries: 3 });
      execFileSync('cp', ['-a', `${folder}.backup`, folder]);
    }
  };
}

/** Call it inside `describe`. Each test starts from a shop that has just been connected. */
export function connectedAgent(driver: Driver, user: User) {
  const model = new ScriptedModel();
  let shop: TestProject;
  let restore: () => void;
  const { below, past } = driver;
  const work = (tokens: number, command = 'true'): Reply => ({
    tokens,
    call: driver.shell(`${untilTranscribed(tokens)}; ${command}`),
  });

  before(async () => {
    shop = createShop(agentEnvironment(await model.start()), 'my shop');
    await user.connect(shop);
    restore = backUp(shop.dir, shop.env.HOME ?? assert.fail());
  });
  beforeEach(() => {
    restore();
    shop.git('update-index', '-q', '--refresh');
  });
  after(() => model.stop());

  it('is left alone in a short session, hands off after 60%, and starts the next session from there', async () => {
    // A short session gets the brief, and is neither told nor held.
    model.play(work(20_000, 'echo 1 > scratch.js'), { tokens: below, text: 'Done.' });
    await user.prompt(shop, 'Have a look');
    assert.match(model.requests[0] ?? '', /# Brief: my shop.*Fix the empty-page 500/);
    assert.deepEqual(
      model.requests.map((request) => countIn(request, NOTICE)),
      [0, 0],
    );
    assert.equal(shop.json('snapshots').snapshots[0].label, 'After a turn');
    assert.equal(shop.json('doctor').agents[0].fired, true);

    // A long one is told once, and its handoff through MCP commits its work and the last session's.
    shop.wrote(600, { 'diary.txt': 'The user’s own.\n' });
    const head = shop.git('rev-parse', 'HEAD');
    model.play(
      work(below),
      work(past, 'echo 2 > refund.js'),
      work(past + 1000),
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

    // The next one knows the next step and the reason for the decision.
    model.play({ tokens: 20_000, text: 'On it.' });
    await user.prompt(shop, 'Carry on');
    assert.deepEqual([countIn(model.requests[0], NEXT_STEP), countIn(model.requests[0], REASON)], [1, 1]);

    const [fresh, old] = shop.json('report').sessions;
    assert.deepEqual([fresh.briefed, fresh.handoffs.length, old.briefed, old.handoffs.length], [true, 0, true, 1]);
    assert.ok(old.context.at(-1).percent > 60);
  });

  it('is sent back once if it stops past 60% without a handoff', async () => {
    model.play(
      work(past, 'echo 3 > refund.js'),
      { tokens: past + 1000, text: 'Done.' },
      { tokens: past + 2000, text: 'No.' },
    );
    await user.prompt(shop, 'Do a lot');
    assert.deepEqual(
      model.requests.map((request) => request.includes(SENT_BACK)),
      [false, false, true],
    );
  });

  for (const [how, ending] of Object.entries({ 'a shell command': '', 'a command that then fails': '; exit 1' })) {
    it(`is told of a list wiped by ${how}, and repairs it`, async () => {
      shop.commit('Connect the agent');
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
  });

  return { model, shop: () => shop };
}
