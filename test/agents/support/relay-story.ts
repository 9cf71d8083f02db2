// One prompt, and a task that takes four contexts, told from the requests that the model receives.
import assert from 'node:assert/strict';
import type { TestProject } from '../../support/project';
import { untilTranscribed, type Driver } from './drivers';
import type { Reply, ScriptedModel } from './model';
import { countIn, NOTICE, REASON } from './story';
import type { Terminal } from './terminal';

export const CONSTRAINT = 'never change the public response shape';
export const PROMPT = `Add refunds in four parts, and ${CONSTRAINT}`;
/** Only the context that ran the command has its output. */
const outputOf = (part: number) => `output-of-part-${part}`;

export interface Relaying extends Driver {
  /** What the model does once it has been told that a relay follows. */
  leave: Omit<Reply, 'tokens'>;
}

/** A context that works past the threshold, hands off, and leaves. */
export function partOfTask(
  agent: Relaying,
  part: number,
  handoff: object = {},
): [work: Reply, handoff: Reply, leave: Reply] {
  const tokens = agent.past + 100 * part;
  const command = `${untilTranscribed(tokens)}; echo ${part} > part${part}.js; printf 'output-of-%s' part-${part}`;
  const note = { message: `Add part ${part}`, next: [`Write part ${part + 1} of refunds`], ...handoff };
  return [
    { tokens, call: agent.shell(command) },
    { tokens: tokens + 2000, call: agent.tool('handoff', note) },
    { tokens: tokens + 3000, ...agent.leave },
  ];
}

export async function finishInFourContexts(
  agent: Relaying,
  shop: TestProject,
  model: ScriptedModel,
  terminal: Terminal,
) {
  const decide = { tokens: 20_000, call: agent.tool('decide', { title: 'Refund to the same card', why: REASON }) };
  const look = { tokens: 20_000, call: agent.shell('true') };
  model.play(decide, ...partOfTask(agent, 1), look, ...partOfTask(agent, 2), look, ...partOfTask(agent, 3), look, {
    tokens: 21_000,
    text: 'All four parts are in.',
  });
  await terminal.press(PROMPT, 'Enter');
  await terminal.shows(/All four parts are in/, 150_000);

  const { requests } = model;
  assert.deepEqual(
    requests.map((request) => countIn(request, NOTICE)),
    [0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0],
  );
  for (const part of [1, 2, 3]) {
    const [last = '', first = ''] = requests.slice(4 * part - 1);
    const count = (words: string) => countIn(first, words);
    assert.deepEqual([countIn(last, outputOf(part)), count(outputOf(part))], [1, 0]);
    assert.ok(first.length < (requests[0] ?? '').length + 3000, `context ${part + 1} starts small`);
    assert.deepEqual(
      ['# Brief: my shop', REASON, CONSTRAINT, `session ${part + 1} of a relay`].map(count),
      [1, 1, 1, 1],
    );
    assert.ok(first.includes(`Write part ${part + 1} of refunds`));
  }
  assert.equal(shop.git('log', '-3', '--format=%s'), 'Add part 3\nAdd part 2\nAdd part 1');
  const [{ contexts }] = shop.json('report').tasks;
  assert.equal(contexts.length, 4);
}
