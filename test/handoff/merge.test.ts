import assert from 'node:assert/strict';
import { mergeTexts } from '../../src/handoff/merge';
import { editNotes } from '../../src/notes/progress/edit';
import { readProgress } from '../../src/notes/progress/read';
import { texts } from '../support/project';

const BASE =
  '# Progress\n\n## Known Issues\n\n- Slow search\n\n## Next Steps\n\n1. Page orders\n2. Write docs\n3. Refunds\n';
const noted = (note: Parameters<typeof editNotes>[2], text = BASE) => editNotes('PROGRESS.md', text, note).text;
const steps = (text: string) => text.slice(text.indexOf('## Next Steps\n\n')).replace('## Next Steps\n\n', '');

describe('merging an edited draft with another writer’s notes', () => {
  it('keeps a reworded step when a new one shifts its number', () => {
    const merged = mergeTexts(BASE, BASE.replace('Page orders', 'Page by cursor'), noted({ next: ['Fix login'] }));
    assert.equal(steps(merged), '1. Fix login\n2. Page by cursor\n3. Write docs\n4. Refunds\n');
  });

  it('keeps what both add to the end of one list, with a detail under its own item', () => {
    const ours = BASE.replace('search\n', 'search\n  - only by name\n- No index\n');
    assert.equal(
      mergeTexts(BASE, ours, noted({ issues: ['Flaky test'] })),
      ours.replace('- No index\n', '- No index\n- Flaky test\n'),
    );
  });

  it('removes what either removed, and counts from the start again', () =>
    assert.equal(
      steps(mergeTexts(BASE, noted({ drop: ['Page orders'] }), noted({ drop: ['Write docs'] }))),
      '1. Refunds\n',
    ));

  it('keeps both wordings of a line, and a reworded line that the other removed', () => {
    const ours = BASE.replace('Slow search', 'Slow search by name').replace('Refunds', 'Partial refunds');
    const theirs = noted({ drop: ['Refunds'] }).replace('Slow search', 'Search times out');
    assert.equal(mergeTexts(BASE, ours, theirs), ours.replace('by name\n', 'by name\n- Search times out\n'));
  });

  it('writes once what both added, such as the heading of a new section', () => {
    const merged = mergeTexts(BASE, `${BASE}\n## Lessons\n\n- Ours\n`, `${BASE}\n## Lessons\n\n- Theirs\n`);
    assert.equal(merged, `${BASE}\n## Lessons\n\n- Ours\n- Theirs\n`);
  });

  it('keeps a new item in its own section, when the other adds a section there or deletes that one', () => {
    assert.equal(
      mergeTexts(BASE, `${BASE}\n## Ideas\n\n- Gift cards\n`, `${BASE}4. Ship\n`),
      `${BASE}4. Ship\n\n## Ideas\n\n- Gift cards\n`,
    );
    assert.equal(
      mergeTexts(BASE, BASE.replace('## Known Issues\n\n- Slow search\n\n', ''), noted({ issues: ['Flaky test'] })),
      BASE.replace('Slow search', 'Flaky test'),
    );
  });

  it('does not bring back a heading that was renamed', () => {
    const ours = BASE.replace('Known Issues', 'Bugs');
    assert.equal(
      mergeTexts(BASE, ours, noted({ issues: ['Flaky test'] })),
      ours.replace('search\n', 'search\n- Flaky test\n'),
    );
  });

  it('leaves numbers that do not count up', () => {
    assert.equal(mergeTexts('1. a\n1. b\n', '1. a\n1. b\n1. c\n', '1. z\n1. a\n1. b\n'), '1. z\n1. a\n1. b\n1. c\n');
    assert.equal(mergeTexts('4. a\n9. b\n', '4. a\n9. b\n12. c\n', '2. z\n4. a\n9. b\n'), '2. z\n4. a\n9. b\n12. c\n');
  });

  it('keeps line ends, and joins no lines at the end of a file that has none', () =>
    assert.equal(
      mergeTexts('constructor\r\n- a', 'constructor\r\n- a\r\n- b', 'top\nconstructor\r\n- a\r\n- c'),
      'top\nconstructor\r\n- a\r\n- b\r\n- c',
    ));

  it('loses neither side, whichever line is typed on, above or deleted, and whatever is noted', () => {
    const lines = BASE.split('\n');
    const notes = [{ next: ['Theirs'] }, { issues: ['Theirs'] }, { doing: ['Theirs'] }, { lessons: ['Theirs'] }];
    for (const [at, line] of lines.entries()) {
      for (const typed of [[`${line} ours`], ['- ours', line], []]) {
        for (const note of notes) {
          const ours = lines.toSpliced(at, 1, ...typed).join('\n');
          const merged = mergeTexts(BASE, ours, noted(note));
          const words = (text: string) => (text.match(/[a-z]+/gi) ?? []).sort();
          const added = words(noted(note).replace(/^(?!.*(?:Theirs|In Progress|## .*Lessons)).*$/gm, ''));
          const restored = typed.length === 0 && merged.includes(line) && line.startsWith('#') ? words(line) : [];
          assert.deepEqual(words(merged), [...words(ours), ...added, ...restored].sort(), merged);
          if (line.startsWith('#')) continue;
          const kind = Object.keys(note)[0] as 'next';
          assert.match(texts(readProgress('PROGRESS.md', merged)[kind]).join(), /Theirs/, merged);
        }
      }
    }
  });
});
