import assert from 'node:assert/strict';
import { rmSync, utimesSync } from 'node:fs';
import { claimsOf, correctionsOf } from '../../src/evidence/drift/claims';
import { readProgress } from '../../src/notes/progress/read';
import { templateOf } from '../../src/notes/templates';
import { entries, repoWithFeatures } from '../support/features';
import { commitMany } from '../support/history';
import { folderWith, texts, type TestProject } from '../support/project';

const NOTES = '# Progress\n\n## Next Steps\n\n1. Page the orders\n';
const FAILING = { '.baton/config.json': '{"check": "cat report; exit 1"}', report: '# pass 41\n# fail 2\n' };
const withNotes = (notes: string, files = {}) =>
  repoWithFeatures(entries(), { 'PROGRESS.md': notes, 'src/old.js': '', ...files });
const state = (...lines: string[]) => `## Current State\n\n${lines.map((line) => `- ${line}\n`).join('')}\n`;
const kinds = (repo: TestProject) => repo.json('status').drift.map(({ kind }) => kind);

describe('drift @slow', () => {
  it('counts commits to code since the notes changed, and not those to docs', () => {
    const repo = withNotes(NOTES).write({ 'README.md': 'New', 'docs/a.png': '' }).commit();
    assert.deepEqual(kinds(repo), []);
    repo.write({ 'a.js': '' }).commit().write({ 'requirements.txt': '' }).commit();
    assert.match(
      repo.ok('brief'),
      /## Checked by Baton\n- Drift \(PROGRESS.md\): The notes are 2 commits behind the code\. Read those/,
    );
    repo.ok('note', '--done', 'Paging');
    assert.deepEqual([kinds(repo), kinds(repo.write({ 'b.js': '' }).commit())], [[], []]);
  });

  it('says so when there are more such commits than it counts', () => {
    const repo = withNotes(NOTES);
    commitMany(repo, 205, (index) => ({ 'a.js': `${index}\n` }));
    assert.match(repo.ok('status'), /The notes are 200\+ commits behind/);
  });

  it('dates notes that git does not hold by their file', () => {
    // Written again after the commit, which could otherwise fall in a later second than the notes.
    const repo = withNotes(NOTES, { '.gitignore': 'PROGRESS.md\n' }).write({ 'PROGRESS.md': NOTES });
    assert.deepEqual(kinds(repo), []);
    utimesSync(repo.path('PROGRESS.md'), 1e9, 1e9);
    assert.deepEqual(kinds(repo), ['stale-notes']);
  });

  it('finds a commit that is missing, or on another branch', () => {
    const repo = withNotes(NOTES);
    const here = repo.git('rev-parse', 'HEAD');
    const elsewhere = repo.commit('Elsewhere').git('rev-parse', 'HEAD');
    repo.git('reset', '-q', 'HEAD^');
    repo.write({
      'PROGRESS.md': state(`Latest commit: ${elsewhere}`, 'Fixed in commit `1a2b3c4`', `Base commit ${here}`),
    });
    assert.deepEqual(
      repo.json('status').drift.map(({ kind, line }) => [kind, line]),
      [
        ['foreign-commit', 3],
        ['missing-commit', 4],
      ],
    );
  });

  it('finds a path that has gone, but not one that is yet to be made', () => {
    const repo = withNotes(
      '## Next\n- Split src/old.js:12.\n- Create `src/new.js`, read README.md and/or see https://example.com/a/b\n',
    );
    assert.deepEqual(kinds(repo), []);
    rmSync(repo.path('src/old.js'));
    assert.deepEqual([kinds(repo), kinds(repo.commit())], [['missing-path'], ['stale-notes', 'missing-path']]);
  });

  it('finds a path with Chinese or a space in it', () => {
    const repo = withNotes(
      '## Next Steps\n1. 修改src/登录.js的逻辑\n2. Fix `src/my file.js`\n3. Run `node src/a.js`\n',
    );
    repo.write({ 'src/登录.js': '', 'src/my file.js': '', 'src/a.js': '' }).commit().git('rm', '-rq', 'src');
    const gone = repo.json('status').drift.filter(({ kind }) => kind === 'missing-path');
    assert.deepEqual(
      gone.map(({ subject }) => subject),
      ['src/登录.js', 'src/my file.js', 'src/a.js'],
    );
  });

  it('finds a test result that the check of this code contradicts', () => {
    const repo = withNotes(state('Tests: 43/43 passing'), FAILING);
    assert.deepEqual(kinds(repo), []);
    repo.baton('check');
    assert.match(
      repo.json('status').drift[0].message,
      /say “43\/43 passing”, but the last check failed \(red\), 41 of 43/,
    );
    assert.deepEqual(kinds(repo.write({ 'PROGRESS.md': state('Tests: 41/43 passing') })), []);
    assert.deepEqual(kinds(repo.write({ 'PROGRESS.md': state('All tests pass'), 'fix.js': '' })), []);
  });

  it('finds “all done” while features fail', () => {
    assert.deepEqual(kinds(withNotes(state('All features are complete'))), ['all-done']);
    assert.deepEqual(kinds(repoWithFeatures(entries({ passes: true }), { 'PROGRESS.md': state('All done') })), []);
  });

  for (const [language, next] of Object.entries({ English: 'Next Steps', Chinese: '下一步' })) {
    it(`has none right after a handoff, whose brief still tells what was out of date, in ${language}`, () => {
      const repo = withNotes(
        `${state('All tests pass', 'All features are done', 'Deployed commit 1a2b3c4')}## ${next}\n\n- Split src/old.js\n`,
        FAILING,
      );
      rmSync(repo.path('src/old.js'));
      repo.commit().baton('check');
      assert.deepEqual(kinds(repo), ['stale-notes', 'all-done', 'test-claim', 'missing-commit', 'missing-path']);
      for (let round = 0; round < 2; round++) {
        repo.write({ [`${round}.js`]: '' }).ok('handoff');
        assert.deepEqual(kinds(repo), []);
        assert.match(repo.ok('brief'), /`src\/old.js`, which the repository no longer has/);
      }
    });
  }

  it('has none after a handoff that replaces its own test status and commit', () => {
    const repo = withNotes(state('Latest commit: 1a2b3c4', 'Test status: all passing') + NOTES, FAILING);
    repo.ok('handoff');
    assert.deepEqual(kinds(repo), []);
  });

  for (const language of ['en', 'zh-cn', 'zh-tw'] as const) {
    it(`has none from its own test status when the tests pass and the check fails, in ${language}`, () => {
      const repo = withNotes(templateOf('progress', language), {
        '.baton/config.json': '{"check": "cat report && false"}',
        report: '# pass 3\n# fail 0\n',
      });
      repo.commit('Say that all features are done').ok('handoff');
      assert.match(repo.read('PROGRESS.md'), /all features are done[^]*(?:3 of 3|3\/3)/);
      assert.deepEqual([kinds(repo), correctionsOf(readProgress('P.md', repo.read('PROGRESS.md')))], [[], '']);
    });
  }

  const MERGES = { squash: 'git merge --squash work && git commit -m Paging', rebase: 'git cherry-pick HEAD..work' };
  for (const [manner, command] of Object.entries(MERGES)) {
    it(`has none after a ${manner} merge, or in a clone of it`, () => {
      const repo = withNotes(templateOf('progress'));
      repo.git('switch', '-qc', 'work');
      for (const name of ['a.js', 'b.js']) {
        repo
          .write({ [name]: '' })
          .commit()
          .ok('handoff', '--done', name);
      }
      repo.git('switch', '-q', '-');
      repo.write({ 'other.js': '' }).commit().shell(`(${command}) 2>&1`);
      assert.deepEqual(kinds(repo), []);
      const clone = folderWith();
      clone.git('clone', '-q', '--no-local', '--single-branch', repo.dir, '.');
      assert.deepEqual(kinds(clone), []);
    });
  }
});

describe('a claim in the notes', () => {
  const claims = (text: string) => claimsOf(readProgress('PROGRESS.md', text));
  const TESTS = {
    'All 43 tests pass': 0,
    'Test status: passing': 0,
    'Tests: ✅ green': 0,
    'pytest: 40 passed, 3 failed': 3,
    '42 of 43 tests pass': 1,
    '测试状态：42/43 通过': 1,
    所有测试均已通过: 0,
    テストはすべて成功: 0,
    'Make sure all tests pass': undefined,
    'Not all tests pass yet': undefined,
    测试未通过: undefined,
    'Features: 3/10 passing': undefined,
  };
  for (const [text, failing] of Object.entries(TESTS)) {
    it(`“${text}” says that ${failing ?? 'an unknown number'} fail`, () =>
      assert.equal(claims(state(text)).tests[0]?.failing, failing));
  }

  it('says that all is done only when it is about the whole task', () => {
    const done = ['All done!', 'All 12 features implemented', 'Status: project complete', '所有功能已完成', '全部完成'];
    const notDone = [
      'Phase 1 complete',
      'All done with the header',
      'Stop when all features pass',
      '登录模块全部完成',
      '尚未全部完成',
    ];
    assert.deepEqual(
      [...done, ...notDone].filter((text) => claims(state(text)).allDone.length > 0),
      done,
    );
    assert.equal(claims('## Next Steps\n\nNone. All features are complete.\n').allDone.length, 1);
  });

  it('is never a line of Baton’s, even in a record whose title was changed', () => {
    const notes = `${state('Latest commit: 1a2b3c4 Work (at handoff)', 'Test status: passed, 3 of 3 pass. (at handoff)')}## Handoffs

### 2026-01-02 10:00 Handoff to Bo

- Check, run by Baton: \`npm test\`, failed (red), 3 of 3 pass, exit 1.
- Out of date, according to Baton: The notes name commit \`2b3c4d5\`, which this repository lacks.
- Earlier state:
  - Latest commit: 3c4d5e6
- Deployed commit 4d5e6f7
`;
    assert.deepEqual([texts(claims(notes).commits), claims(notes).tests], [['4d5e6f7'], []]);
  });

  it('is taken from the newest entry of a log alone', () => {
    const log =
      '## 2026-01-01\n- All tests pass at commit 1a2b3c4\n\n## 2026-01-02\n- Committed as 5d6e7f8, colour #1a2b3c4d\n';
    assert.deepEqual([texts(claims(log).commits), claims(log).tests], [['5d6e7f8'], []]);
  });
});
