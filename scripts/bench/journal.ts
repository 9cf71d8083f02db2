import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { CLI } from '../../test/support/project';
import { scratchEnvironment } from '../../test/support/scratch';
import { createShop } from '../../test/support/shop';
import { compare, run } from './compare';

/** Real checks, actions and answered questions, copied under new keys. */
function shopWithEvents(count: number) {
  const shop = createShop(scratchEnvironment());
  shop.ok('action', 'run', '--key', 'deploy', '--', 'echo', 'sent');
  shop.ok('answer', shop.json('ask', 'List deleted users?').id, 'No');
  const journal = '.git/baton/journal.jsonl';
  const real = shop
    .read(journal)
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const copies = Array.from({ length: count - real.length }, (_, index) => {
    const event = real[index % real.length];
    return `\n${JSON.stringify({ ...event, id: randomUUID(), key: event.key && `${event.key}-${Math.floor(index / real.length)}` })}\n`;
  });
  appendFileSync(shop.path(journal), copies.join(''));
  return shop;
}

export async function benchJournal() {
  const [short, long] = [shopWithEvents(100), shopWithEvents(100_000)];
  const both = (...args: string[]) => ({
    '100 events': () => run(short, process.execPath, [CLI, ...args]),
    '100,000 events': () => run(long, process.execPath, [CLI, ...args]),
  });
  await compare('baton status', 21, both('status', '--json'));
  await compare(
    'baton action run, for a key that is done',
    7,
    both('action', 'run', '--key', 'deploy', '--', 'echo', 'sent'),
  );
}
