import assert from 'node:assert/strict';
import { folderWith, repoWith, TestProject, texts } from '../support/project';

describe('Keep Both @slow', () => {
  function conflicted(
    files: Record<string, string>,
    change: (repo: TestProject, side: string) => unknown,
    style = 'merge',
  ) {
    const repo = repoWith(files);
    repo.ok('init');
    repo.git('config', '--remove-section', 'merge.baton');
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
        /State\n\n- Latest commit: \w+ Theirs.*\n\n## Next Steps\n\n1\. Ours\n2\. Theirs\n3\. Old\n4\. Older\n[^]*For Theirs\n.*\n\n### .*\n\n.*For Ours\n.*\n$/,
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

    it(`leaves an item that both sides reworded, and exits 1, in the ${style} style`, () => {
      const reworded = (side: TestProject, name: string) => side.write({ 'PROGRESS.md': `## Next\n- ${name}\n` });
      const repo = conflicted({ 'PROGRESS.md': '## Next\n- Old\n' }, reworded, style);
      const before = repo.read('PROGRESS.md');
      assert.doesNotMatch(repo.ok('status'), /baton keep-both/);
      assert.deepEqual([repo.baton('keep-both').status, repo.read('PROGRESS.md')], [1, before]);
    });

    it(`does not bring back a step that one side has finished, in the ${style} style`, () => {
      const repo = conflicted(
        { 'PROGRESS.md': '## Completed\n- Login\n\n## Next\n- Cart\n- Search\n' },
        (side, name) => side.ok('handoff', '--done', name === 'Ours' ? 'Cart' : 'Search', '--next', name),
        style,
      );
      repo.ok('keep-both');
      const { next, done } = repo.json('status').progress;
      assert.deepEqual(
        [texts(next), texts(done)],
        [
          ['Ours', 'Theirs'],
          ['Login', 'Cart', 'Search'],
        ],
      );
    });
  }

  it('resolves what it can, keeps the user’s edits since, and exits 1 with the name of the file that is left', () => {
    const repo = conflicted({ 'PROGRESS.md': '## Next\n- Add refunds\n\n## Lessons\n- Old\n' }, (side, name) => {
      side.write({ 'PROGRESS.md': `## Next\n- Add refunds for ${name}\n\n## Lessons\n- Old\n- From ${name}\n` });
      side.ok('decide', name, '--why', 'It fits');
    });
    repo.write({ 'PROGRESS.md': `# Typed since\n\n${repo.read('PROGRESS.md')}` });
    const { status, stdout, stderr } = repo.baton('keep-both');
    assert.deepEqual([status, stderr], [1, 'baton: A conflict is left in PROGRESS.md. Resolve it manually.\n']);
    assert.match(stdout, /^Kept both sides in DECISIONS\.md/);
    assert.equal(
      repo.read('PROGRESS.md'),
      '# Typed since\n\n## Next\n<<<<<<< HEAD\n- Add refunds for Ours\n=======\n- Add refunds for Theirs\n>>>>>>> other\n\n## Lessons\n- Old\n- From Ours\n- From Theirs\n',
    );
  });

  it('works on markers that were committed', () => {
    const project = folderWith({ 'PROGRESS.md': '## Next\n<<<<<<< HEAD\n- A\n=======\n- B\n>>>>>>> other\n- C\n' });
    project.ok('keep-both');
    assert.deepEqual(texts(project.json('status').progress.next), ['A', 'B', 'C']);
  });
});
