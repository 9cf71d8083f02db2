import assert from 'node:assert/strict';
import { draftNotes } from '../../src/handoff/draft';
import { readProgress } from '../../src/notes/progress/read';
import { topicsOf } from '../../src/notes/progress/topics';
import { PROGRESS_SHAPES } from '../fixtures/notes/progress';
import { applyNote, assertKeepsLines } from '../support/notes';
import { texts } from '../support/project';

const LISTS = ['done', 'doing', 'next', 'issues', 'lessons'] as const;
const NOTE = { done: ['D'], doing: ['W'], next: ['N1', 'N2'], issues: ['I'], lessons: ['L'] };
const handOff = (file: string, text: string, note = {}) =>
  draftNotes(file, text, {
    note,
    why: 'Because',
    check: undefined,
    outdated: [],
    head: undefined,
    changed: ['a.js'],
    session: undefined,
  });
const shape = (name: string) => PROGRESS_SHAPES[name] ?? assert.fail(name);

describe('progress notes', () => {
  for (const [name, { file = 'PROGRESS.md', text, ...expected }] of Object.entries(PROGRESS_SHAPES)) {
    describe(`as ${name}`, () => {
      it('are read', () => {
        const progress = readProgress(file, text);
        assert.deepEqual(
          LISTS.map((list) => texts(progress[list])),
          LISTS.map((list) => expected[list] ?? []),
        );
        assert.ok(
          LISTS.some((list) => progress[list].length > 0) || topicsOf(progress).length > 0,
          'the view is empty',
        );
      });

      for (const [action, edit] of Object.entries({ note: applyNote, handoff: handOff })) {
        it(`keep every line and item through a ${action}, and through the next handoff`, () => {
          const once = edit(file, text, { ...NOTE, goal: 'G' });
          const twice = handOff(file, once);
          assertKeepsLines(text, once);
          assertKeepsLines(once, twice);
          for (const progress of [readProgress(file, once), readProgress(file, twice)]) {
            assert.deepEqual(
              [texts(progress.goal), texts(progress.next)],
              [['G'], ['N1', 'N2', ...(expected.next ?? [])]],
              twice,
            );
            for (const list of ['done', 'doing', 'issues', 'lessons'] as const) {
              assert.deepEqual(texts(progress[list]).sort(), [...(expected[list] ?? []), ...NOTE[list]].sort(), twice);
            }
          }
        });
      }

      const [first, ...rest] = expected.next ?? [];
      if (first === undefined) return;
      it('let a step be finished or dropped', () => {
        const finished = readProgress(file, applyNote(file, text, { done: [first] }));
        assert.deepEqual([texts(finished.next), texts(finished.done).includes(first)], [rest, true]);
        assert.deepEqual(texts(readProgress(file, applyNote(file, text, { drop: [first] })).next), rest);
      });
    });
  }

  it('get an entry at the newest end of a log, written like the others', () => {
    assert.match(
      handOff('P.md', shape('a log that runs newest first').text, { next: ['N'] }),
      /^# Log\n\n## \d{4}-\d\d-\d\d — Handoff\n[^]*### Next\n- N\n- Refunds\n\n## 2026-01-03/,
    );
    assert.match(
      handOff('p.txt', shape('a log of fields').text),
      /\*\*\*\n--- Session 3: Handoff ---\n[^]*\nNext session should: add refunds, starting with whole orders\.\n\*\*\*\n$/,
    );
    assert.match(
      handOff('P.md', shape('Japanese').text),
      /## \d{4}年\d+月\d+日 引き継ぎ\n[^]*### 次にやること\n・返金を作る\n$/,
    );
  });

  it('keep the padding of session numbers', () =>
    assert.match(handOff('P.md', shape('a form for each session').text), /### Session 003 /));

  it('keep an old entry whole when one of its steps is finished', () => {
    const { text } = shape('a log under banners');
    assertKeepsLines(text, applyNote('p.txt', text, { done: ['Refunds'] }));
  });

  it('get new sections in the language and manner of their headings', () => {
    assert.match(applyNote('P.md', shape('Traditional Chinese').text, { lessons: ['L'] }), /## 經驗教訓\n- L\n$/);
    assert.match(
      applyNote('p.txt', shape('capitals in plain text, with comments').text, { issues: ['I'] }),
      /\nKNOWN ISSUES:\n- I\n$/,
    );
    assert.match(applyNote('P.md', '## Done\n+ 完成了登录页面\n', { issues: ['I'] }), /## Known Issues\n\+ I\n$/);
  });

  it('count task-list items outside code, and outline what fits no section', () => {
    const progress = readProgress(
      'P.md',
      `${shape('a checklist by phase').text}\n\`\`\`\n- [ ] no\n\`\`\`\n## Design\n### Storage\n`,
    );
    assert.deepEqual([progress.checked, progress.unchecked], [2, 1]);
    assert.deepEqual(topicsOf(progress).at(-1), {
      text: 'Design',
      line: 13,
      children: [{ text: 'Storage', line: 14, children: [] }],
    });
  });
});
