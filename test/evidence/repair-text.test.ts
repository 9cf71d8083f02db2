import assert from 'node:assert/strict';
import fc from 'fast-check';
import { compareLists } from '../../src/evidence/guard/compare';
import { repairListText } from '../../src/evidence/guard/repair-text';
import { parseVersion } from '../../src/evidence/guard/version';
import { FEATURE_SHAPES } from '../fixtures/notes/features';
import { seeded } from '../support/random';

const parse = (text: string) => parseVersion('feature_list.json', text);
const mend = (old: string, now: string) => repairListText(parse(old), parse(now));

interface Entry {
  id: string;
  group: number;
  description: string;
  steps: string[];
  passes: boolean;
  verify?: string;
}
const bare = ({ description, steps, passes, verify }: Entry) => ({ description, steps, passes, verify });
const groupsOf = (list: Entry[]) =>
  [...new Set(list.map(({ group }) => group))].map(
    (group) => [`group ${group}`, list.filter((entry) => entry.group === group).map(bare)] as const,
  );
const SHAPES = [
  (list: Entry[]) => list.map(bare),
  (list: Entry[]) => ({
    project: 'Shop',
    features: list.map((entry) => ({ id: entry.id, ...bare(entry) })),
    updated: 1,
  }),
  (list: Entry[]) => ({ features: Object.fromEntries(list.map((entry) => [entry.id, bare(entry)])) }),
  (list: Entry[]) => ({ phases: groupsOf(list).map(([name, features]) => ({ name, features })) }),
  (list: Entry[]) => ({ project: 'Shop', ...Object.fromEntries(groupsOf(list)) }),
];
const DAMAGE: ((list: Entry[], entry: Entry, to: number) => unknown)[] = [
  (list, entry) => list.splice(list.indexOf(entry), 1),
  (list, entry, to) => list.splice(to, 0, ...list.splice(list.indexOf(entry), 1)),
  (_, entry) => (entry.description += ', roughly'),
  (_, entry) => (entry.steps = []),
  (_, entry) => delete entry.verify,
  (_, entry, to) => (entry.group = to % 4),
  (_, entry) => (entry.passes = true),
];

describe('repairing a feature list', () => {
  it('undoes any damage in any shape, and keeps passes and added entries', () => {
    const step = fc.tuple(fc.constantFrom(...DAMAGE), fc.nat(8), fc.nat(8));
    const property = fc.property(
      fc.constantFrom(...SHAPES),
      fc.array(step, { maxLength: 10 }),
      fc.constantFrom(0, 2),
      (shape, steps, indent) => {
        const original = Array.from({ length: 9 }, (_, index) => ({
          id: `f${index}`,
          group: Math.floor(index / 3),
          description: `Feature ${'abcdefghi'.charAt(index).repeat(8)}`,
          steps: [`Step ${index}`],
          passes: false,
          verify: `test ${index}`,
        }));
        const list: Entry[] = structuredClone(original);
        for (const [damage, from, to] of steps) if (list[from]) damage(list, list[from], to);
        list.push({ id: 'new', group: 2, description: '新的功能', steps: [], passes: false });
        const [old, now] = [original, list].map((entries) => JSON.stringify(shape(entries), null, indent)) as [
          string,
          string,
        ];
        const { items } = parse(mend(old, now));
        assert.deepEqual(compareLists(parse(old).items, items), []);
        assert.equal(items.filter(({ title }) => title === '新的功能').length, 1);
        assert.equal(items.filter(({ passes }) => passes).length, list.filter(({ passes }) => passes).length);
      },
    );
    fc.assert(property, seeded(100, 500));
  });

  it('changes no byte of an undamaged list, in any shape', () => {
    for (const { text } of Object.values<{ text: string }>(FEATURE_SHAPES)) assert.equal(mend(text, text), text);
  });

  it('keeps comments, trailing commas and line ends', () => {
    const entry = (title: string) => `  {\r\n    "description": "${title}",\r\n    "passes": false\r\n  },\r\n`;
    const text = (...titles: string[]) => `// Ours\r\n[\r\n${titles.map(entry).join('')}  // More to come\r\n]`;
    assert.equal(mend(text('A', 'B', 'C').replaceAll('\r', ''), text('C', 'A')), text('A', 'B', 'C'));
  });

  it('tells a rewording in Chinese from a deletion and an addition', () => {
    const list = (...titles: string[]) =>
      parse(JSON.stringify(titles.map((description) => ({ description, passes: false })))).items;
    const kinds = (last: string) =>
      compareLists(list('登录', '用户可以导出全部订单'), list('登录', last)).map(({ kind }) => kind);
    assert.deepEqual([kinds('用户可以导出部分订单'), kinds('管理员重置密码')], [['edited'], ['deleted']]);
  });
});
