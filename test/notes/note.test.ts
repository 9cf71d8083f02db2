import assert from 'node:assert/strict';
import type { Note } from '../../src/notes/progress/edit';
import { readProgress } from '../../src/notes/progress/read';
import { applyNote } from '../support/notes';
import { folderWith, texts } from '../support/project';

const NOTES = `# P

## Completed
- [x] Login

## In Progress
- [ ] Pagination (90%)
  - cursor is done

## Next Steps
1. Add tests for the payment flow
2. Add tests for the cart
3. Deploy
`;
const noted = (note: Note, text = NOTES) => applyNote('PROGRESS.md', text, note);
const read = (note: Note) => readProgress('PROGRESS.md', noted(note));

describe('a note', () => {
  it('moves the matching item to done, with its detail', () => {
    assert.equal(
      noted({ done: ['pagination'] }),
      NOTES.replace('- [ ] Pagination (90%)\n  - cursor is done\n', '').replace(
        'Login\n',
        'Login\n- [x] Pagination\n  - cursor is done\n',
      ),
    );
  });

  it('does not finish a step that only shares some words', () => {
    const { next, done } = read({ done: ['Add tests'] });
    assert.deepEqual([next.length, texts(done)], [3, ['Login', 'Add tests']]);
  });

  it('finishes a step in another tense or by its number, but not one that says more', () => {
    assert.equal(read({ done: ['Added tests for cart', '3'] }).next.length, 1);
    assert.equal(read({ done: ['Add tests for the payment'] }).next.length, 3);
    assert.deepEqual(texts(read({ drop: ['1', '2'] }).next), ['Deploy']);
  });

  it('finishes a step without its aside, and never rewords one', () => {
    const notes = '## Next\n- Export (as CSV)\n- Fix login (web)\n- Fix login (app)\n';
    assert.deepEqual(texts(readProgress('P.md', noted({ done: ['Export', 'Fix login'] }, notes)).next), [
      'Fix login (web)',
      'Fix login (app)',
    ]);
    assert.match(noted({ next: ['Export'] }, notes), /- Export\n- Export \(as CSV\)/);
  });

  it('keeps words that look like a placeholder, and skips only a bare "none"', () => {
    const issues = ['TBD - pick a host', 'None in a list crashes', 'YYYY-MM-DD is misparsed', '???'];
    assert.deepEqual(texts(read({ issues: [...issues, 'None'] }).issues), issues);
  });

  it('writes what was typed, with no escape that is not needed', () =>
    assert.match(noted({ next: ['TODO: fix #1'], done: ['Note: x'] }), /\[x\] Note: x\n[^]*1\. TODO: fix #1\n/));

  it('puts new steps first, in the order given, and numbers the list again', () => {
    assert.ok(
      noted({ next: ['A', 'deploy'] }).endsWith(
        '1. A\n2. deploy\n3. Add tests for the payment flow\n4. Add tests for the cart\n',
      ),
    );
  });

  it('drops only the one item that is meant', () => {
    assert.ok(noted({ drop: ['payment flow'] }).endsWith('Steps\n1. Add tests for the cart\n2. Deploy\n'));
    assert.throws(() => noted({ drop: ['Add tests'] }), /matches several[^]*payment[^]*cart/);
    assert.throws(() => noted({ drop: ['Refunds'] }), /matches no open item/);
  });

  it('updates the percentage of an item under way, and takes up a next step', () => {
    const { doing, next } = read({ doing: ['Pagination (95%)', 'Deploy'] });
    assert.deepEqual([texts(doing), next.length], [['Pagination (95%)', 'Deploy'], 2]);
  });

  it('changes nothing when it is repeated', () => {
    const note = { goal: 'Ship', done: ['Deploy'], doing: ['X'], next: ['Y', 'Z'], issues: ['I'], lessons: ['L'] };
    assert.equal(noted(note, noted(note)), noted(note));
  });

  it('keeps an old goal in the file but out of the reading', () => {
    const text = noted({ goal: 'New' }, noted({ goal: 'Old' }));
    assert.deepEqual([texts(readProgress('PROGRESS.md', text).goal), text.includes('Old')], [['New'], true]);
  });

  it('lists the steps still standing', () => {
    assert.match(
      folderWith({ 'PROGRESS.md': NOTES }).ok('note', '--done', 'Deploy'),
      /Finished: Deploy\n[^]*Next steps:\n {2}1\. Add tests for the payment flow\n {2}2\. Add tests for the cart\n.*--drop/,
    );
  });
});
