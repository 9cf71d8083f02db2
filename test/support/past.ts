// Gives the shop some days of history, for the report.
import { editList } from './features';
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
