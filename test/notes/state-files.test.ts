import assert from 'node:assert/strict';
import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { openProject } from '../../src/git/project';
import { markFeature, recordFeature, saveSetting } from '../../src/notes/write';
import { folderWith, repoWith, texts } from '../support/project';

const NOTES = '## Next\n- A\n';
const LIST = '[{"description": "A", "passes": false}]';

describe('finding state files', () => {
  it('prefers one with content, names the others, and follows a choice', async () => {
    const project = folderWith({
      'PROGRESS.md': '# Progress\n\n## Next Steps\n',
      'docs/Progress.md': NOTES,
      'memory-bank/progress.md': '## Next\n- B\n',
    });
    const { file, others } = project.json('status').progress;
    assert.deepEqual([file, others], ['docs/Progress.md', ['PROGRESS.md', 'memory-bank/progress.md']]);
    await saveSetting(await openProject(project.dir), ['files', 'progress'], 'memory-bank/progress.md');
    assert.deepEqual(texts(project.json('note', '--next', 'C').next), ['C', 'B']);
  });

  const MANUAL = '# Widget\n\n## Installation\nnpm i\n\n## Usage\nCall it.\n\n## Styling\nUse CSS.\n';
  const UNRELATED: [string, string][] = [
    [
      'features.json',
      '{"type": "FeatureCollection", "features": [{"type": "Feature", "properties": {"name": "Oslo", "state": "done"}}]}',
    ],
    ['features.json', '[{"title": "Fast", "description": "Very", "icon": "bolt"}]'],
    ['features.json', '{"features": [{"name": "dark-mode", "status": "beta"}]}'],
    ['features.json', '{"broken": '],
    ['docs/progress.md', MANUAL],
    ['docs/decisions.md', MANUAL],
    ['progress.txt', '0 0.931\n1 0.874\n2 0.802\n'],
  ];
  for (const [name, text] of UNRELATED) {
    it(`passes over ${name} holding ${text.slice(0, 30).replaceAll('\n', ' ')}`, () => {
      const { progress, decisions, features, problems } = folderWith({ [name]: text }).json('status');
      assert.deepEqual([progress, decisions, features, problems], [null, null, null, []]);
    });
  }
});

describe("other tools' files", () => {
  async function assertFeatures(files: Record<string, string>, expected: unknown[], owner: RegExp) {
    const project = folderWith(files);
    const { items, next } = project.json('status').features;
    assert.deepEqual([...items.map(({ id, title, passes }) => [id, title, passes]), next], expected);
    await assert.rejects(markFeature(await openProject(project.dir), items[0], false), owner);
    await assert.rejects(recordFeature(await openProject(project.dir), { title: 'X', steps: [] }), owner);
  }

  it("are read from Taskmaster's active tag, and never written", () => {
    const tasks = [
      { id: 1, title: 'Login', status: 'done', subtasks: [{ id: 1, title: 'Form', status: 'done' }] },
      { id: 2, title: 'Refunds', status: 'pending', dependencies: [3] },
      { id: 3, title: 'Cart', status: 'pending' },
    ];
    const files = {
      '.taskmaster/tasks/tasks.json': JSON.stringify({ master: { tasks: [] }, shop: { tasks } }),
      '.taskmaster/state.json': '{"currentTag": "shop"}',
    };
    return assertFeatures(
      files,
      [['1', 'Login', true], ['2', 'Refunds', false], ['3', 'Cart', false], '3'],
      /belongs to Taskmaster/,
    );
  });

  it("are read from spec-kit's active feature, and never written", () => {
    const files = {
      'specs/001-shop/tasks.md':
        '## Phase 1\n- [X] T001 Login\n- [ ] T002 [P] [US1] Cart in `a.js`\n- [ ] A reminder\n',
      'specs/002-blog/tasks.md': '- [ ] T001 Posts\n',
      '.specify/feature.json': '{"feature_directory": "specs/001-shop"}',
    };
    return assertFeatures(
      files,
      [['T001', 'Login', true], ['T002', 'Cart in a.js', false], 'T002'],
      /belongs to spec-kit/,
    );
  });

  it('are read from a folder of decision records, and never written', () => {
    const project = folderWith({
      '.adr-dir': 'design/records\n',
      'design/records/0001-files.md':
        '# 1. Use files\n\nDate: 2026-01-02\n\n## Status\n\nSuperseded by [2](0002.md)\n\n## Context\n\nIt is simple.\n',
      'design/records/0002-sqlite.md':
        '---\nstatus: accepted\ndate: 2026-02-03\n---\n# Use SQLite\n\n## Considered Options\n\n* SQLite\n* Postgres\n\n## Decision Outcome\n\nChosen option: "SQLite", because it is small.\n',
      'design/records/0000-template.md': '# Title\n',
    });
    const items = project
      .json('status')
      .decisions.items.map(({ title, date, reason, rejected, superseded }) => [
        title,
        date,
        reason,
        rejected,
        superseded,
      ]);
    assert.deepEqual(items, [
      ['Use files', '2026-01-02', 'It is simple.', [], true],
      ['Use SQLite', '2026-02-03', 'it is small.', ['Postgres'], false],
    ]);
    assert.match(project.baton('decide', 'X', '--why', 'Y').stderr, /only reads/);
  });
});

describe('a damaged state file @slow', () => {
  const CONFLICT = '# Log\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\n';
  const CASES: [string, string, string, number | null, RegExp][] = [
    ['a missing comma', 'feature_list.json', '[\n{"description": "A"\n"passes": true}]', 3, /comma/],
    ['no content', 'feature_list.json', '', 1, /empty/],
    ['deep JSON', 'feature_list.json', '['.repeat(100_000), 1, /100 levels/],
    ['a conflict in JSON', 'feature_list.json', CONFLICT, 2, /conflict/],
    ['a conflict', 'DECISIONS.md', CONFLICT, 2, /conflict/],
    [
      'deep lists',
      'PROGRESS.md',
      Array.from({ length: 200 }, (_, depth) => `${'  '.repeat(depth)}- a`).join('\n'),
      101,
      /100 levels/,
    ],
    ['over 20 MB', 'PROGRESS.md', 'a'.repeat(20 * 2 ** 20 + 1), null, /20 MB/],
    [
      'UTF-16 appended to UTF-8',
      'PROGRESS.md',
      `${'# Notes on the shop and its cart\n'.repeat(9)}a\0\n\0`,
      10,
      /UTF-16/,
    ],
  ];
  for (const [damage, name, text, line, cause] of CASES) {
    it(`with ${damage} is a problem, is never written, and stops no other file`, async () => {
      const project = folderWith({
        'PROGRESS.md': NOTES,
        'DECISIONS.md': '## D1: A\n',
        'feature_list.json': LIST,
        [name]: text,
      });
      const status = project.json('status');
      assert.deepEqual(
        status.problems.map((problem) => [problem.file, problem.line, cause.test(problem.message)]),
        [[name, line, true]],
      );
      assert.deepEqual(
        [status.progress, status.decisions, status.features].map((part) => part === null),
        ['PROGRESS.md', 'DECISIONS.md', 'feature_list.json'].map((file) => file === name),
      );
      const codes = [
        project.baton('note', '--next', 'B').status,
        project.baton('decide', 'B', '--why', 'C').status,
        await recordFeature(await openProject(project.dir), { title: 'B', steps: [] }).then(
          () => 0,
          () => 2,
        ),
      ];
      assert.deepEqual([codes.toSorted(), project.read(name) === text], [[0, 0, 2], true]);
    });
  }

  it('is not one whose code block only shows conflict markers', () =>
    assert.deepEqual(folderWith({ 'PROGRESS.md': `\`\`\`\n${CONFLICT}\`\`\`\n` }).json('status').problems, []));
});

describe('an edit', () => {
  it('keeps a link and the mode of its target, and a handoff commits the target', () => {
    const repo = repoWith({ 'notes/now.md': NOTES });
    chmodSync(repo.path('notes/now.md'), 0o640);
    symlinkSync('notes/now.md', repo.path('PROGRESS.md'));
    repo.commit().ok('handoff', '--next', 'B');
    assert.deepEqual(
      [
        lstatSync(repo.path('PROGRESS.md')).isSymbolicLink(),
        statSync(repo.path('notes/now.md')).mode & 0o777,
        repo.git('status', '--porcelain'),
      ],
      [true, 0o640, ''],
    );
    assert.match(repo.read('notes/now.md'), /- B\n- A/);
  });
});
