import assert from 'node:assert/strict';
import { editNotes, type Note } from '../../src/notes/progress/edit';
import { similarSteps } from '../../src/notes/progress/match';
import { isLog, readProgress } from '../../src/notes/progress/read';
import { PROGRESS_SHAPES } from '../fixtures/notes/progress';
import { assertKeepsLines } from '../support/notes';
import { texts } from '../support/project';

const replaced = (text: string, note: Note, file = 'PROGRESS.md') =>
  editNotes(file, text, { ...note, replaceNext: true });

describe('replacing the next steps', () => {
  const NOTES = '## Done\n- Login\n\n## Next\n1. Cart\n2. [Refunds](r.md)\n   - whole orders\n3. Search\n4. Deploy\n';

  it('leaves the steps that are given, and names those that went', () => {
    const { text, outcomes } = replaced(NOTES, { next: ['Export', 'refunds'] });
    assert.equal(text, '## Done\n- Login\n\n## Next\n1. Export\n2. [Refunds](r.md)\n   - whole orders\n');
    assert.deepEqual(
      outcomes,
      ['Cart', 'Search', 'Deploy'].map((step) => ({ action: 'dropped', text: step })),
    );
  });

  it('reorders steps with their detail', () =>
    assert.match(
      replaced(NOTES, { next: ['Deploy', 'Refunds', 'Cart'] }).text,
      /Next\n1\. Deploy\n2\. \[Refunds\]\(r\.md\)\n {3}- whole orders\n3\. Cart\n$/,
    ));

  it('takes numbers to mean the list as it was shown, and does not call a finished step dropped', () => {
    const { outcomes, progress } = replaced(NOTES, { done: ['3'], drop: ['1'], doing: ['Deploy'], next: ['Export'] });
    assert.deepEqual(
      outcomes.map(({ action, text }) => `${action} ${text}`),
      ['dropped Cart', 'finished Search', 'dropped Refunds'],
    );
    assert.deepEqual([texts(progress.next), texts(progress.doing)], [['Export'], ['Deploy']]);
  });

  it('keeps the other cells of a row that moves', () => {
    const head = '## Next\n\n| Task | Owner | Status |\n|---|---|---|\n';
    const [cart, search] = ['| Cart | Ann | todo |\n', '| Search | Bo \\| Cy | planned |\n'];
    assert.equal(
      replaced(`${head}${cart}| Deploy | Di | todo |\n${search}`, { next: ['Search', 'Cart'] }).text,
      head + search + cart,
    );
  });

  it('keeps what is finished or wanted below a box that goes, and the boxes below one that stays', () => {
    const notes = '## Phase 2\n- [ ] Refunds\n  - [x] Schema\n  - [ ] Route\n- [ ] Cart\n  - [ ] Totals\n';
    assert.equal(
      replaced(notes, { next: ['Route', 'Cart'] }).text,
      '## Phase 2\n- [x] Schema\n- [ ] Route\n- [ ] Cart\n  - [ ] Totals\n',
    );
  });

  for (const [name, { file = 'PROGRESS.md', text, next = [] }] of Object.entries(PROGRESS_SHAPES)) {
    it(`works in ${name}`, () => {
      const before = readProgress(file, text);
      for (const steps of [[], ['N1', 'N2'], ['N1', ...next.slice(-1)], [...next.toReversed(), 'N1'], next]) {
        const edit = replaced(text, { next: steps }, file);
        assert.deepEqual(texts(edit.progress.next), steps, edit.text);
        assert.deepEqual(
          texts(edit.outcomes),
          next.filter((step) => !steps.includes(step)),
        );
        for (const { raw } of before.done) assert.ok(edit.text.includes(raw), edit.text);
        for (const list of ['doing', 'issues', 'lessons'] as const) {
          assert.deepEqual(texts(edit.progress[list]), texts(before[list]), edit.text);
        }
        if (isLog(before) && before.next.every(({ entry }) => entry)) assertKeepsLines(text, edit.text);
        if (steps === next) assert.equal(edit.text, text);
        assert.equal(replaced(edit.text, { next: steps }, file).text, edit.text);
      }
    });
  }
});

describe('a report in other words', () => {
  const STEPS = [
    'Page the orders by cursor',
    'Fix the empty-page 500',
    'Add tests for the payment flow',
    'Implement the refund endpoint',
    'Validate email addresses on sign-up',
    'Migrate shard 3',
    'Rate-limit login attempts per IP',
    'Update the README',
    'Make parseConfig accept comments',
    '订单列表改为按游标分页',
    '修复登录超时的问题',
    '為購物車補上單元測試',
    '返金の画面を作る',
  ];
  const progress = readProgress(
    'P.md',
    `## In Progress\n- Dark mode (40%)\n\n## Issues\n- Search is slow\n\n## Next\n${STEPS.map((step) => `- ${step}\n`).join('')}`,
  );
  const REPORTS = {
    'Added cursor paging to the orders endpoint': STEPS[0],
    'Cursor-based pagination for GET /orders': STEPS[0],
    'An empty page no longer returns a 500': STEPS[1],
    'Wrote 12 payment tests, all passing': STEPS[2],
    'Refunds API is working (POST /refunds, with idempotency keys)': STEPS[3],
    'Email validation in the signup form': STEPS[4],
    'Shard 3 migration ran': STEPS[5],
    'Login rate limiting, 5 a minute': STEPS[6],
    'README now covers installation': STEPS[7],
    'The config parser accepts comments': STEPS[8],
    给订单接口加了游标分页: STEPS[9],
    登录不再超时: STEPS[10],
    購物車的測試已經寫好: STEPS[11],
    返金画面を実装した: STEPS[12],
    'Shipped the dark mode toggle': 'Dark mode (40%)',
  };
  for (const [report, step] of Object.entries(REPORTS)) {
    it(`“${report}” resembles its step alone`, () => assert.deepEqual(texts(similarSteps(progress, report)), [step]));
  }

  it('resembles nothing when it is other work, a number or the step itself', () => {
    const others = [
      'Added tests for the cart',
      'Fixed the login button colour',
      'Implemented the health endpoint',
      'Sorted the orders by date',
      'Migrated shard 4',
      'Updated the changelog',
      'Sped up the slow search',
      'Fixed it',
      '修复导出乱码的问题',
      '给订单加了备注字段',
      '為結帳補上單元測試',
      '3',
      '500',
      'page the orders by cursor.',
    ];
    assert.deepEqual(
      others.filter((report) => similarSteps(progress, report).length > 0),
      [],
    );
  });

  it('gives the likeliest step first, and none from an old entry', () => {
    const log = readProgress(
      'P.md',
      '## 2026-01-01\n- Next: Export invoices as CSV\n\n## 2026-01-02\n### Next\n- Email the CSV export to admins\n- CSV export of orders\n',
    );
    assert.deepEqual(texts(similarSteps(log, 'Orders can be exported as CSV')), [
      'CSV export of orders',
      'Email the CSV export to admins',
    ]);
  });
});
