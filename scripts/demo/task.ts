// The task of the demo and of the README's animation: one request, which takes three sessions.
import { PAGINATION } from '../../test/support/shop';

export const REQUEST = 'Finish paging and add refunds. Never change the shape of an order.';

export interface Part {
  files: Record<string, string>;
  decision?: { title: string; why: string };
  /** The feature that it finishes, and the command that shows that. */
  verifies: { id: string; command: string };
  /** Without `next`, the task is finished. */
  handoff: { message: string; done: string[]; next?: string };
}

const REFUND = `export function refund(order, cents = order.cents) {
  if (cents > order.cents) throw new RangeError('A refund cannot exceed the order.');
  return { orderId: order.id, cents, balance: order.cents - cents };
}
`;

function refundTest(title: string, given: string, balance: number) {
  return `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refund } from '../src/refund.js';

test('${title}', () => assert.equal(refund({ id: 1, cents: 500 }${given}).balance, ${balance}));
`;
}

export const PARTS: Part[] = [
  {
    files: { ...PAGINATION, 'src/paginate.js': PAGINATION['src/paginate.js'].replace('at(-1).id', 'at(-1)?.id') },
    decision: { title: 'Keep refunds apart from orders', why: 'The shape of an order must not change.' },
    verifies: { id: '3', command: 'node --test test/paginate.test.js' },
    handoff: {
      message: 'Page through orders',
      done: ['Fix the empty-page 500', 'Pagination'],
      next: 'Refund a whole order',
    },
  },
  {
    files: { 'src/refund.js': REFUND, 'test/refund.test.js': refundTest('a whole order leaves nothing', '', 0) },
    verifies: { id: '5', command: 'node --test test/refund.test.js' },
    handoff: {
      message: 'Refund a whole order',
      done: ['Start on refunds', 'Refund a whole order'],
      next: 'Refund part of an order',
    },
  },
  {
    files: { 'test/part-refund.test.js': refundTest('a part leaves the rest', ', 200', 300) },
    verifies: { id: '6', command: 'node --test test/part-refund.test.js' },
    handoff: { message: 'Refund part of an order', done: ['Refund part of an order'] },
  },
];
