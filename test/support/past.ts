// Gives the shop some days of history, for the report.
import { editList } from './features';
import { PastJournal } from './past-journal';
import type { TestProject } from './project';
import { ClaudeTranscript, CodexRollout } from './transcripts';

/** Reads for `calls` minutes from `start` minutes ago, edits, and works on to `peak` tokens. */
function work(session: ClaudeTranscript, start: number, calls: number, peak: number) {
  for (let call = 0; call < calls; call++) {
    session.at(start - call).tool(22_000 + call * 4000, 'Read', { file_path: 'src/orders.js' });
  }
  const first = 22_000 + calls * 4000;
  for (let step = 0; step <= 20; step++) {
    session.at(start - calls - step).edit(Math.round(first + (peak - first) * (step / 20) ** 1.3), 'src/orders.js');
  }
  return session;
}

export function addPast(shop: TestProject) {
  const claude = () => new ClaudeTranscript(shop.dir, shop.env);
  const cold = work(claude().at(3000).prompt('Filter the orders by <b>status</b>'), 3000, 16, 380_000);
  work(cold.at(2960).compact(), 2959, 6, 150_000).age(2900);
  new CodexRollout(shop.dir, shop.env)
    .at(1500)
    .prompt('Why is the list slow?')
    .reply(30_000)
    .at(1498)
    .reply(64_000)
    .age(1490);

  for (const passes of [1, 2, 3]) {
    editList(shop, (list) => list.forEach((entry, index) => (entry.passes = index < passes))).commit();
  }
  shop.ok('verify', '1', '--', 'node', '--test');
  shop.commit();

  const briefed = work(claude().at(24).prompt(shop.ok('brief')).prompt('Page the orders'), 24, 3, 246_000);
  shop.ok('handoff', '--session', briefed.id, '--no-check', '--next', 'Export as CSV');
  return shop;
}

/** Two Claude Code sessions that a relay joins, a third beside them, and then two contexts of one Codex session. */
export async function addRelayedTask(shop: TestProject, task: string) {
  const journal = await PastJournal.of(shop);
  const claude = () => new ClaudeTranscript(shop.dir, shop.env);
  const first = work(claude().at(200).prompt('Refund an order to its card'), 200, 9, 244_000);
  const second = work(claude().at(170).prompt('Baton: go on with the task.'), 170, 2, 250_000);
  await journal.relay(170, first.id, second.id, { task });
  await journal.handoff(147, second.id, task);

  const beside = claude().at(165).prompt('Review the refund tests');
  for (let step = 0; step < 12; step++) beside.at(165 - step).reply(20_000 + step * 7000);
  await journal.bind(165, beside.id, task);

  const codex = new CodexRollout(shop.dir, shop.env, new Date());
  const grow = (start: number, minutes: number, peak: number) => {
    for (let step = 1; step <= minutes; step++) {
      codex.at(start - step).reply(Math.round(18_000 + ((peak - 18_000) * step) / minutes));
    }
  };
  codex.at(100).prompt('Handle partial refunds').at(97).edit('src/orders.js');
  grow(100, 15, 162_000);
  codex.at(84).record('compacted', {}).at(83).edit('src/orders.js');
  await journal.relay(84, codex.id, codex.id, { task });
  grow(84, 22, 240_000);
  codex.at(61).record('compacted', {});
  grow(61, 6, 70_000);
  for (const session of [first, second, beside, codex]) session.age(55);
}

/** Sessions of some days ago, each of which relays to the next. */
export async function addLongTask(shop: TestProject, task: string, sessions: number) {
  const journal = await PastJournal.of(shop);
  let last: ClaudeTranscript | undefined;
  for (let index = 0; index < sessions; index++) {
    const start = 5000 - index * 27;
    const session = new ClaudeTranscript(shop.dir, shop.env).at(start);
    work(session.prompt(last ? 'Baton: go on.' : 'Search the orders'), start, 2 + (index % 4), 242_000).age(start - 26);
    if (last) await journal.relay(start, last.id, session.id, { task });
    last = session;
  }
}
