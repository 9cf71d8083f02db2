import assert from 'node:assert/strict';
import { folderWith, repoWith, texts, type TestProject } from '../support/project';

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

describe('Keep Both @slow', () => {
  function conflicted(
    files: Record<string, string>,
    change: (repo: TestProject, side: string) => unknown,
    style = 'merge',
  ) {
    const repo = repoWith(files);
    repo.ok('init');
    repo.commit().git('branch', 'other');
    change(repo, 'Ours');
    repo.commit().git('switch', '-q', 'other');
    change(repo, 'Theirs');
    repo.commit().git('switch', '-q', 'main');
    assert.throws(() => repo.git('-c', `merge.conflictStyle=${style}`, 'merge', 'other'));
    return repo;
  }

  for (const style of ['merge', 'diff3']) {
    it(`keeps two decisions whole though they end alike, in the ${style} style`, () => {
      const repo = conflicted(
        {},
        (side, name) => side.ok('decide', name, '--why', `Because ${name}`, '--constraint', 'No downtime'),
        style,
      );
      assert.match(repo.ok('status'), /baton keep-both/);
      repo.ok('keep-both');
      assert.match(
        repo.read('DECISIONS.md'),
        /Ours\n\n- Reason: Because Ours\n- Constraint: No downtime\n\n## [\d-]+: Theirs\n\n- Reason: Because Theirs\n- Constraint: No downtime\n$/,
      );
    });

    it(`keeps two handoffs and their steps, in the ${style} style`, () => {
      const notes = '# P\n\n## Current State\n\n- Latest commit: not recorded\n\n## Next Steps\n\n1. Old\n2. Older\n';
      const repo = conflicted(
        { 'PROGRESS.md': notes },
        (side, name) => side.commit(name).ok('handoff', '--next', name, '--why', `For ${name}`),
        style,
      );
      repo.ok('keep-both');
      assert.match(
        repo.read('PROGRESS.md'),
        /State\n\n- Latest commit: \w+ Ours.*\n\n## Next Steps\n\n1\. Ours\n2\. Theirs\n3\. Old\n4\. Older\n[^]*For Ours\n.*\n\n### .*\n\n.*For Theirs\n.*\n$/,
      );
    });

    it(`keeps two features, in the ${style} style`, () => {
      const list = (...names: string[]) =>
        `${JSON.stringify(
          names.map((description) => ({ category: 'shop', description, passes: false })),
          null,
          2,
        )}\n`;
      const repo = conflicted(
        { 'feature_list.json': list('Old') },
        (side, name) => side.write({ 'feature_list.json': list('Old', name) }),
        style,
      );
      repo.ok('keep-both');
      assert.equal(repo.read('feature_list.json'), list('Old', 'Ours', 'Theirs'));
    });

    it(`is not offered where a side reworded or removed something, in the ${style} style`, () => {
      const reworded = (side: TestProject, name: string) => side.write({ 'PROGRESS.md': `## Next\n- ${name}\n` });
      const removed = (side: TestProject, name: string) =>
        side.write({ 'PROGRESS.md': name === 'Ours' ? '## Next\n- Ours\n' : '## Next\n- Theirs\n- Old\n' });
      for (const change of [reworded, removed]) {
        const repo = conflicted({ 'PROGRESS.md': '## Next\n- Old\n' }, change, style);
        const before = repo.read('PROGRESS.md');
        assert.deepEqual([repo.baton('keep-both').status, repo.read('PROGRESS.md')], [1, before]);
      }
    });
  }

  it('works on markers that were committed', () => {
    const project = folderWith({ 'PROGRESS.md': '## Next\n<<<<<<< HEAD\n- A\n=======\n- B\n>>>>>>> other\n- C\n' });
    project.ok('keep-both');
    assert.deepEqual(texts(project.json('status').progress.next), ['A', 'B', 'C']);
  });
});
