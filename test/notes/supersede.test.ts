import assert from 'node:assert/strict';
import { readDecisions } from '../../src/notes/decisions/read';
import { markSuperseded } from '../../src/notes/decisions/supersede';
import { DECISION_SHAPES } from '../fixtures/notes/decisions';
import { folderWith, repoWith } from '../support/project';

describe('replacing a decision', () => {
  const read = (text: string) => readDecisions('D.md', text);
  const mark = (text: string, index: number) => markSuperseded(text, read, read(text).items[index]?.line ?? 0, 'D9');

  for (const [name, { text }] of Object.entries(DECISION_SHAPES)) {
    it(`marks each decision, and no other, in ${name}`, () => {
      for (const index of [0, 1]) {
        const { items } = read(mark(text, index));
        assert.deepEqual(
          items.map(({ title, superseded }) => [title.split(' it is')[0]?.split(' floats')[0], superseded]),
          [
            ['Use SQLite', index === 0],
            ['Store cents', index === 1],
          ],
        );
      }
    });
  }

  for (const [manner, before, after] of [
    ['a status field', '## D1: A\n**Status:** Accepted\n', '## D1: A\n**Status:** Superseded by D9\n'],
    [
      'a status that says more',
      '## D1: A\n**Status:** Accepted by Ops | **Date:** 2026-01-02\n',
      '## D1: A\n**Status:** Superseded by D9 (~~Accepted by Ops~~) | **Date:** 2026-01-02\n',
    ],
    [
      'a status section',
      '## D1: A\n### Status\nAccepted\n### Context\nX\n',
      '## D1: A\n### Status\nSuperseded by D9\n### Context\nX\n',
    ],
    [
      'a status column',
      '| ID | Decision | Status |\n|-|-|-|\n| D1 | Use A | Accepted |\n',
      '| ID | Decision | Status |\n|-|-|-|\n| D1 | Use A | Superseded by D9 |\n',
    ],
    ['a struck title', '## D1: Use A\n\n## D2: ~~Use B~~\n', '## D1: ~~Use A~~\n\n## D2: ~~Use B~~\n'],
    [
      'a tagged title',
      '## D1: A\n\n## D2: B (superseded by D3)\n',
      '## D1: A (Superseded by D9)\n\n## D2: B (superseded by D3)\n',
    ],
    [
      'Chinese labels',
      '## D1：用甲\n- **原因：** 简单\n',
      '## D1：用甲\n- **状态：** 已取代，见 D9\n- **原因：** 简单\n',
    ],
  ] as const) {
    it(`follows ${manner}`, () => assert.equal(mark(before, 0), after));
  }

  it('takes an id or a title, and the brief keeps only the new decision', () => {
    const repo = repoWith({
      'DECISIONS.md': '## ADR-002: Store cents\n- Reason: exact\n\n## ADR-001: Use SQLite\n- Reason: small\n',
    });
    assert.equal(
      repo.json('decide', 'Use Postgres', '--why', 'scale', '--supersedes', 'adr-1').supersedes,
      'Use SQLite',
    );
    assert.equal(repo.json('decide', 'Store decimals', '--why', 'yen', '--supersedes', 'store CENTS').line, 1);
    assert.match(
      repo.read('DECISIONS.md'),
      /Store cents\n- Status: Superseded by ADR-004\n[^]*Use SQLite\n- Status: Superseded by ADR-003\n/,
    );
    assert.deepEqual(repo.ok('brief').match(/Use \w+|Store \w+/g), ['Store decimals', 'Use Postgres']);
  });

  it('takes a whole heading, or the number that the log gives it', () => {
    for (const [log, name] of [
      ['## ADR-001: Use SQLite\n\n## ADR-002: Use Vite\n', 'ADR-001: Use SQLite'],
      ['## 2026-01-01: Use SQLite\n\n## 2026-01-02: Use Vite\n', '2026-01-01: Use SQLite'],
      ['## 2. Use Vite\n- Reason: fast\n\n## 1. Use SQLite\n- Reason: small\n', '1'],
      ['| # | Decision | Why |\n|-|-|-|\n| 5 | Use Vite | a |\n| 7 | Use SQLite | b |\n', '7'],
    ] as const) {
      const project = folderWith({ 'DECISIONS.md': log });
      assert.equal(project.json('decide', 'New', '--why', 'Because', '--supersedes', name).supersedes, 'Use SQLite');
    }
  });

  it('marks one in the notes, whether or not there is a log', () => {
    const notes = { 'PROGRESS.md': '## Next\n- Cart\n\n## Decisions\n- Use SQLite\n- Store cents\n' };
    for (const files of [notes, { ...notes, 'DECISIONS.md': '# Decisions\n' }]) {
      const repo = repoWith(files);
      repo.ok('decide', 'Use Postgres', '--why', 'scale', '--supersedes', 'SQLite');
      assert.deepEqual(
        repo
          .ok('brief')
          .match(/Use \w+|Store \w+/g)
          ?.sort(),
        ['Store cents', 'Use Postgres'],
      );
    }
  });

  it('changes nothing for an unknown, ambiguous or superseded decision', () => {
    const text = '## D1: Cache pages as in D7\n\n## D2: Cache images\n\n## D3: ~~Use FTP~~\n';
    const project = folderWith({ 'DECISIONS.md': text });
    for (const [name, cause] of [
      ['Redis', /no decision has the id or title “Redis”.\n {2}D2 {2}Cache images/],
      ['ages', /no decision has/],
      ['D7', /no decision has/],
      ['cache', /matches several/],
      ['D3', /superseded already/],
    ] as const) {
      const { status, stderr } = project.baton('decide', 'New', '--why', 'Because', '--supersedes', name);
      assert.deepEqual([status, project.read('DECISIONS.md')], [2, text]);
      assert.match(stderr, cause);
    }
  });
});
