import assert from 'node:assert/strict';
import { replay } from '../../scripts/replay/history';
import { findWritten, isOneOf, shareHeld } from '../../scripts/replay/measures';
import { CLI, repoWith } from '../support/project';

const OLD = ['# Progress', '## Next', '- Page the orders by cursor'];
const ADDED = ['- Refund a part of an order', '- Mail a receipt after a refund', '- List the refunds of a customer'];
const NEW = ['# Progress', '## Next', ...ADDED];

describe('the replay', () => {
  it('takes for written only the lines and the step that are new', () => {
    assert.deepEqual(findWritten(OLD, [...NEW, '* **Page the orders by cursor**']), {
      lines: ADDED,
      steps: [ADDED[0]],
    });
    assert.deepEqual(findWritten(NEW, [...NEW, 'Next: nothing is left to do']), { lines: [], steps: [] });
  });

  it('finds a line by its start or its end', () => {
    const lines = ['1. Page the orders by cursor, as offsets drift', 'Lesson: never migrate the shared database'];
    assert.equal(shareHeld(lines, '> Page the orders by cursor, as o…'), 0.5);
    assert.equal(shareHeld(lines, '> Page the orders by cursor, as o…\n> Never migrate the shared database.'), 1);
  });

  it('counts Chinese as letters, and not as marks', () => {
    const step = '给订单列表加上游标分页功能';
    assert.deepEqual(findWritten([], [`下一步：${step}`]).steps, [step]);
    assert.deepEqual(findWritten([], [`- 下一步的工作：${step}`]).steps, [step]);
    assert.equal(isOneOf([step], ''), false);
    assert.equal(shareHeld([`- ${step}`], 'Something else'), 0);
    assert.equal(shareHeld([`- ${step}`], `> ${step}`), 1);
  });

  it('measures the brief beside the baseline, and says if the notes were found', () => {
    const files = (lines: string[]) => ({ 'PROGRESS.md': lines.join('\n'), 'src/words.dat': lines.join('\n') });
    const project = repoWith(files(OLD)).write(files(NEW)).commit();
    const commit = project.git('rev-parse', '--short', 'HEAD');
    const step = { written: ADDED[0], shown: 'Refund a part of an order', isFirst: true };
    assert.deepEqual(replay(CLI, { gitDir: project.dir, notes: 'PROGRESS.md' }, 8), [
      { commit, isFound: true, step, held: { brief: 1, baseline: 1 } },
    ]);
    assert.deepEqual(replay(CLI, { gitDir: project.dir, notes: 'src/words.dat' }, 8), [
      { commit, isFound: false, step: { ...step, shown: '', isFirst: false }, held: { brief: 0, baseline: 1 } },
    ]);
    assert.throws(() => replay(CLI, { gitDir: project.dir, notes: 'NOTES.md' }, 8), /No commit .* changes NOTES\.md/);
  });
});
