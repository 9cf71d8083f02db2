import assert from 'node:assert/strict';
import { readProgress } from '../../src/notes/progress/read';
import { applyNote } from '../support/notes';
import { texts } from '../support/project';

const table = (...rows: string[]) => `| Task | Status | Owner |\n|---|---|---|\n${rows.join('')}`;
const row = (task: string, status: string) => `| ${task} | ${status} | Ann |\n`;

describe('finishing a row of a table', () => {
  const CASES: [others: string[], own: string, expected: string][] = [
    [['✅ Done 2026-03-02 ([#41](https://example.com/pull/41))'], '⬜ Todo', '✅ Done'],
    [['Done (PR #12, Bo)'], 'Todo', 'Done'],
    [['completed on Monday'], 'pending', 'completed'],
    [['**Done** 2026-03-02'], 'Todo', '**Done**'],
    [['**✅ Shipped in v1.2**'], 'Todo', '**✅ Shipped**'],
    [['✅ **DONE** – #7'], 'Todo', '✅ **DONE**'],
    [['**✅** done, mostly'], 'Todo', '**✅** done'],
    [['✔️ 2026-03-02'], '⬜', '✔️'],
    [['✅ Merged in #41'], '⬜', '✅'],
    [['[x] by Bo'], '[ ]', '[x]'],
    [['✅ 已完成（3月2日，#41）'], '⬜ 未开始', '✅ 已完成'],
    [['完成 2026/03/02'], '進行中', '完成'],
    [['完了（山田）'], '未着手', '完了'],
    [['Shipped', 'Done 03-01', 'Done 03-02'], 'Todo', 'Done'],
    [[], 'Not started', 'Done'],
    [[], 'todo', 'done'],
    [[], '**TODO**', '**DONE**'],
    [[], '🔄 In progress (60%)', '✅ Done'],
    [[], '⏳', '✅'],
    [[], '[ ]', '[x]'],
    [[], '待办', '已完成'],
    [[], '未着手', '完了'],
  ];
  for (const [others, own, expected] of CASES) {
    it(`turns “${own}” into “${expected}” beside ${others.join(' and ') || 'no finished row'}`, () => {
      const above = others.map((status, index) => row(`Part ${index}`, status));
      const text = applyNote('P.md', table(...above, row('Refunds', own)), { done: ['Refunds'] });
      assert.equal(text, table(...above, row('Refunds', expected)));
      assert.equal(texts(readProgress('P.md', text).done).at(-1), 'Refunds');
    });
  }

  it('takes no status from a row that was struck out', () =>
    assert.match(
      applyNote('P.md', table(row('~~Fax~~', 'Dropped'), row('Refunds', 'Todo')), { done: ['Refunds'] }),
      /Refunds \| Done \|/,
    ));

  it('takes the word from another table with the same columns', () =>
    assert.match(
      applyNote('P.md', `${table(row('Login', 'Shipped 03-01'))}\n${table(row('Refunds', 'Todo'))}`, { done: ['1'] }),
      /Refunds \| Shipped \|/,
    ));

  it('keeps columns lined up', () => {
    const head = '| Task    | Status        |\n| ------- | ------------- |\n| Login   | ✅ Done (#41) |\n';
    assert.equal(
      applyNote('P.md', `${head}| Refunds | ⬜ Todo       |\n`, { done: ['Refunds'] }),
      `${head}| Refunds | ✅ Done       |\n`,
    );
  });
});
