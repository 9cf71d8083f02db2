import assert from 'node:assert/strict';
import fc from 'fast-check';
import { matchLines, NEW } from '../../src/notes/history/blame';

const newIn = (before: string, after: string) => {
  const lines = after.split('\n');
  const sources = matchLines(before.split('\n'), lines);
  return lines.filter((line, index) => sources[index] === NEW && /\p{L}/u.test(line));
};

describe('a line of the notes', () => {
  const same = {
    'its bullet, emphasis and indent change': ['* Fix the *login*', '  - Fix the __login__  '],
    'it is numbered anew': ['1. Cart\n2. Refunds', '1. Refunds'],
    'it becomes a box': ['- Refunds', '- [ ] Refunds'],
    'its table is lined up': ['|Cart|open|', '| Cart   | open |'],
    'it moves': ['# A\n- One\n- Two\n# B\n- Three', '# B\n- Three\n- One\n# A\n- Two'],
    'it is wrapped anew': [
      'Orders arrive while a client is paging,\nso an offset would repeat some\nof the rows.',
      'Orders arrive while a client\nis paging, so an offset would repeat some of the\nrows.',
    ],
    'Chinese is wrapped anew': [
      '客户端翻页时还会有新的订单到达，所以不能使用偏移量，\n要用游标。',
      '客户端翻页时还会有新的订单到达，所以不能\n使用偏移量，要用游标。',
    ],
  };
  for (const [change, [before, after]] of Object.entries(same)) {
    it(`is not new when ${change}`, () => assert.deepEqual(newIn(before, after), []));
  }

  it('is new when it is ticked, reworded, or cut short', () => {
    assert.deepEqual(newIn('- [ ] Cart\n- 41 tests pass', '- [x] Cart\n- 42 tests pass'), [
      '- [x] Cart',
      '- 42 tests pass',
    ]);
    assert.deepEqual(newIn('- Page the orders by cursor, and the refunds', '- Page the orders by cursor'), [
      '- Page the orders by cursor',
    ]);
  });

  it('is new in the entry that repeats it, at either end of a log, whatever else changes', () => {
    const entry = (session: number) => `## Session ${session}\n### Next\n- Refunds`;
    const old = `Updated: 1\n${entry(2)}\n${entry(1)}\nTotal: 1`.split('\n');
    const sources = (text: string) =>
      [...matchLines(old, text.split('\n'))].map((source) => Number(source === NEW)).join('');
    assert.equal(sources(`Updated: 2\n${entry(3)}\n${entry(2)}\n${entry(1)}\nTotal: 2`), '11110000001');
    assert.equal(sources(`Updated: 2\n${entry(2)}\n${entry(1)}\n${entry(0)}\nTotal: 2`), '10000001111');
  });

  it('keeps its place in a long text whose two ends have changed', () => {
    const log = Array.from({ length: 3000 }, (_, at) => (at % 3 === 0 ? `## Session ${at}` : '- Ran the tests'));
    const after = ['Updated: 2', ...log.toSpliced(1500, 0, '- Found a leak'), 'Total: 2'];
    assert.deepEqual(
      [...matchLines(['Updated: 1', ...log, 'Total: 1'], after)],
      [NEW, ...log.map((_, at) => at + 1).toSpliced(1500, 0, NEW), NEW],
    );
  });

  it('is new, among any lines in any order, only as often as it was added', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', 'c', 'd', 'e'), { maxLength: 30 });
    fc.assert(
      fc.property(lines, lines, (before, after) => {
        const sources = matchLines(before, after);
        const count = (all: string[], line: string) => all.filter((other) => other === line).length;
        after.forEach((line, at) => {
          if (sources[at] !== NEW) assert.equal(before[sources[at]], line);
          const added = after.filter((other, index) => other === line && sources[index] === NEW).length;
          assert.equal(added, Math.max(0, count(after, line) - count(before, line)));
        });
      }),
    );
  });
});
