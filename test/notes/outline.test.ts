import assert from 'node:assert/strict';
import { descendants, type Outline } from '../../src/notes/outline/node';
import { parseOutline } from '../../src/notes/outline/parse';
import { readOutline } from '../../src/notes/regroup';
import { PROGRESS_SHAPES } from '../fixtures/notes/progress';

const shapeOf = ({ root }: Outline) => descendants(root).map(({ type, rank, first, end }) => [type, rank, first, end]);

describe('the syntax tree of notes', () => {
  it('is the same whatever the words are', () => {
    const shifted = (word: string) =>
      word.replace(/[b-y]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + 1));
    for (const { file = 'PROGRESS.md', text } of Object.values(PROGRESS_SHAPES)) {
      const gibberish = text.replace(/[a-z]{4,}/gi, shifted);
      assert.deepEqual(shapeOf(parseOutline(file, gibberish)), shapeOf(parseOutline(file, text)), gibberish);
    }
  });

  it('is regrouped where only the words show a heading', () => {
    const text = 'To do\n  Add refunds\n';
    const tops = ({ root }: Outline) => root.children.map(({ type, raw }) => `${type}: ${raw}`);
    assert.deepEqual(tops(parseOutline('p.txt', text)), ['text: To do Add refunds']);
    assert.deepEqual(tops(readOutline('p.txt', text)), ['heading: To do']);
  });
});
