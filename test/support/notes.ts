import assert from 'node:assert/strict';
import { editNotes, type Note } from '../../src/notes/progress/edit';

export function applyNote(file: string, text: string, note: Note) {
  return editNotes(file, text, note).text;
}

/** Every old line is still there, in order, byte for byte but for its number in a list. */
export function assertKeepsLines(before: string, after: string) {
  const linesOf = (text: string) =>
    text.split(/\n|\r(?!\n)/).map((line) => line.replace(/^(\s*)\d+(?=[.)、．）])/, '$1#'));
  const [old, fresh] = [linesOf(before), linesOf(after)];
  let position = 0;
  old.forEach((line, index) => {
    // A last line without a line end gets one when something is added below it.
    const isSame = (other: string) => other === line || (index === old.length - 1 && other === `${line}\r`);
    while (position < fresh.length && !isSame(fresh[position] ?? '')) position++;
    assert.ok(position++ < fresh.length, `Line ${index + 1} is lost: ${line}\n${after.slice(0, 3000)}`);
  });
}
