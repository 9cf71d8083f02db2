// The shortest story that shows an agent working with Baton: the brief, one notice, a handoff, and the next session.
import assert from 'node:assert/strict';
import type { TestProject } from '../../support/project';
import type { Driver } from './drivers';
import type { ScriptedModel } from './model';
import { countIn, NEXT_STEP, NOTICE, type User } from './story';

export interface Expectations {
  /** As in `baton context --json`. */
  agent: string;
  window: number;
  /** The first request that has the brief. */
  briefAt?: number;
  /** Whether the agent's own count includes the tokens of the reply. */
  countsOutput?: boolean;
}

const OUTPUT_TOKENS = 20;

/** The shop must be connected. */
export async function handsOffOnce(
  shop: TestProject,
  model: ScriptedModel,
  driver: Driver,
  { prompt }: Pick<User, 'prompt'>,
  { agent, window, briefAt = 0, countsOutput = false }: Expectations,
) {
  const { below, past } = driver;
  const head = shop.git('rev-parse', 'HEAD');
  model.play(
    { tokens: below, call: driver.shell('true') },
    { tokens: past, call: driver.shell('echo 2 > refund.js') },
    { tokens: past + 100, call: driver.shell('echo 3 >> refund.js') },
    { tokens: past + 200, call: driver.tool('handoff', { message: 'Start on refunds', next: [NEXT_STEP] }) },
    { tokens: past + 300, text: 'Please start afresh.' },
  );
  await prompt(shop, 'Add refunds');
  assert.match(model.requests[briefAt] ?? '', /# Brief: .*Fix the empty-page 500/);
  assert.equal(countIn(model.requests.at(-1), '# Brief: '), 1);
  assert.deepEqual(
    model.requests.map((request) => countIn(request, NOTICE)),
    [0, 0, 1, 1, 1],
  );
  assert.match(model.requests[4] ?? '', /The handoff is done.*the fresh session gets the brief/);
  assert.equal(shop.git('rev-parse', 'HEAD^'), head);
  assert.match(shop.git('log', '-1', '--stat'), /Start on refunds[^]*handed off at 6\d%[^]*refund\.js/);
  assert.equal(shop.git('status', '--porcelain'), '');
  assert.equal(shop.json('doctor').agents[0].fired, true);
  const [{ transcript, ...session }, ...others] = shop.json('context').sessions;
  assert.deepEqual(
    [session.agent, session.tokens, session.window, session.busy, others],
    [agent, past + 300 + (countsOutput ? OUTPUT_TOKENS : 0), window, false, []],
  );
  assert.equal(shop.json('context', '--transcript', transcript).sessions[0].id, session.id);

  const look = { tokens: 20_000, call: driver.shell('true') };
  model.play(...Array.from({ length: briefAt }, () => look), { tokens: 21_000, text: 'On it.' });
  await prompt(shop, 'Carry on');
  assert.deepEqual([countIn(model.requests[briefAt], NEXT_STEP), countIn(model.requests[briefAt], NOTICE)], [1, 0]);
}
