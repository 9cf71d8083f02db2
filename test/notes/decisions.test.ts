import assert from 'node:assert/strict';
import { appendDecision } from '../../src/notes/decisions/append';
import { readDecisions } from '../../src/notes/decisions/read';
import { DECISION_SHAPES } from '../fixtures/notes/decisions';
import { assertKeepsLines } from '../support/notes';
import { folderWith } from '../support/project';
import { seeded } from '../support/random';

const read = (text: string) => readDecisions('DECISIONS.md', text);
const decide = (text: string, title = 'New') =>
  appendDecision(text, read, { title, why: 'Because', rejected: ['Old'], constraints: ['Small'] }).text;

describe('decisions', () => {
  for (const [name, { text, date = null, added }] of Object.entries(DECISION_SHAPES)) {
    it(`are read as ${name}`, () => {
      const { items } = read(text);
      assert.deepEqual(
        [items.map(({ title }) => title), items[0]?.reason, items[0]?.date],
        [['Use SQLite', 'Store cents'], 'it is small', date],
      );
    });

    it(`are added as ${name}`, () => {
      const result = decide(decide(text), 'Newer');
      assertKeepsLines(text, result);
      assert.match(decide(text), added);
      assert.deepEqual(
        read(result)
          .items.slice(2)
          .map(({ title, reason, rejected, constraints }) => [title, reason, rejected, constraints]),
        ['New', 'Newer'].map((title) => [title, 'Because', ['Old'], ['Small']]),
      );
    });
  }

  it('are not invented from an untouched template, and take their title from the text where a heading has only an id', () => {
    assert.deepEqual(
      read('# Log\n2026-01-01 09:00:00 - File created\n\n## Decision\n\n*\n\n## Rationale\n\n*\n').items,
      [],
    );
    assert.equal(read('#### D01\nUse SQLite.\n').items[0]?.title, 'Use SQLite.');
  });

  it('are added at the top of a log that runs newest first', () => {
    assert.match(
      decide('# Log\n\n## D-010: B\n\n---\n\n## D-009: A\n'),
      /^# Log\n\n## D-011: New\n[^]*\n---\n\n## D-010/,
    );
  });

  it('get the number after the highest, in a log that has gaps', () => {
    const logs = {
      '## 8. New': (numbers: number[]) => numbers.map((n) => `## ${n}. Use tool ${n}\n\nReason: it fits\n`).join('\n'),
      '| 8 | New': (numbers: number[]) =>
        `| # | Decision | Reason |\n|---|---|---|\n${numbers.map((n) => `| ${n} | Use tool ${n} | it fits |\n`).join('')}`,
      '8. New': (numbers: number[]) => numbers.map((n) => `${n}. Use tool ${n}. Reason: it fits\n`).join(''),
    };
    for (const [added, logOf] of Object.entries(logs)) {
      const after = (...numbers: number[]) => decide(`# Decisions\n\n${logOf(numbers)}`);
      const numbersIn = (text: string) => read(text).items.map(({ number }) => number);
      assert.ok(after(5, 7).includes(`\n${added}`), added);
      assert.deepEqual([after(5, 7), after(7, 5)].map(numbersIn), [
        [5, 7, 8],
        [8, 7, 5],
      ]);
    }
  });

  it('count a number that is struck out or bold, and keep its zeros', () => {
    assert.match(decide('## 01. Use SQLite\n\n## ~~03. Use Redis~~\n'), /\n## 04\. New/);
    assert.match(
      decide('| # | Decision | Reason |\n|---|---|---|\n| **5** | Use SQLite | it is small |\n'),
      /\| \*\*6\*\* \| New/,
    );
  });

  it('are marked when superseded, and then leave the brief', () => {
    const text =
      '## D1: Alpha\nStatus: Superseded by D5\n\n## D2: ~~Beta~~\n\n## D3: Gamma (deprecated)\n\n## D4: Delta\n- 状态：已废弃\n\n## D5: Replace deprecated calls\nStatus: Accepted, supersedes D1\n';
    assert.deepEqual(
      read(text).items.map(({ superseded }) => superseded),
      [true, true, true, true, false],
    );
    assert.doesNotMatch(folderWith({ 'DECISIONS.md': text }).ok('brief'), /Alpha|Beta/);
  });

  it('count under a heading of the progress notes, and are added there', () => {
    const project = folderWith({
      'PROGRESS.md': '# P\n\n## Key Decisions\n- Use SQLite\n\n## Session 1 - 2026-01-02\n- Decision: Store cents\n',
    });
    project.ok('decide', 'New', '--why', 'Because');
    const { file, items } = project.json('status').decisions;
    assert.deepEqual(
      [file, items.map(({ title }) => title), items[2].date, project.has('DECISIONS.md')],
      ['PROGRESS.md', ['Use SQLite', 'New', 'Store cents'], '2026-01-02', false],
    );
  });

  it('say so when no date in the file shows whether the day or the month comes first', () => {
    const status = (text: string) => folderWith({ 'DECISIONS.md': text }).json('status');
    assert.match(status('## 03/04/2026: A\n').problems[0].message, /day or the month/);
    const { decisions, problems } = status('## 03/04/2026: A\n## 25/04/2026: B\n');
    assert.deepEqual([decisions.items[0].date, problems], ['2026-04-03', []]);
  });

  it('from many processes at once are all kept @slow', async () => {
    const { numRuns: length } = seeded(8, 20);
    const project = folderWith();
    project.git('init', '-q');
    const codes = await Promise.all(
      Array.from({ length }, (_, index) => project.start('decide', `Choice ${index}`, '--why', 'Because').exit),
    );
    assert.deepEqual(
      [new Set(codes), new Set(project.json('status').decisions.items.map(({ title }) => title)).size],
      [new Set([0]), length],
    );
    assert.equal(project.git('status', '--porcelain'), '?? DECISIONS.md');
  });
});
