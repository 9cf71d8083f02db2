import assert from 'node:assert/strict';
import { folderWith } from '../support/project';

const entry = (number: number) =>
  `## Session ${number}\r\n- ${'Worked on it. '.repeat(60)}\r\n${number === 2 ? '- Decision: Store cents\r\n' : ''}- Next: step ${number}\r\n\r\n`;
const entries = (...numbers: number[]) => numbers.map(entry).join('');
const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

describe('archiving', () => {
  it('moves old entries word for word, and keeps the newest, the open work and the decisions', () => {
    const project = folderWith({ 'docs/progress.md': `# Log\r\n\r\n${entries(...range(1, 30))}` });
    assert.match(project.ok('status'), /baton archive/);
    assert.equal(project.json('archive').moved, 26);
    assert.equal(project.read('docs/progress-archive.md'), entries(1, ...range(3, 27)));
    assert.equal(
      project.read('docs/progress.md'),
      `# Log\r\n\r\n<!-- Older entries are in progress-archive.md. -->\r\n${entries(2, 28, 29, 30)}`,
    );
    assert.equal(project.json('archive').moved, 0);
  });

  it('moves old completed items, and does not repeat them after a kill between its two writes', () => {
    const notes = `## Completed\n${range(1, 12)
      .map((number) => `- [x] Item ${number}\n`)
      .join('')}\n## Next\n- A\n`;
    const project = folderWith({ 'PROGRESS.md': notes });
    project.ok('archive');
    project.write({ 'PROGRESS.md': notes }).ok('archive');
    assert.deepEqual(
      [project.read('PROGRESS-archive.md'), project.json('status').progress.done.length],
      ['- [x] Item 1\n- [x] Item 2\n', 10],
    );
  });
});
