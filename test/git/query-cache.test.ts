import assert from 'node:assert/strict';
import { openProject } from '../../src/git/project';
import { currentBranch, headCommit, mayHaveRefs, refStamp } from '../../src/git/refs';
import { findRepository } from '../../src/git/repository';
import { ignoredAmong, isIgnored } from '../../src/git/status';
import { readHistory } from '../../src/notes/history/read';
import { emptyRepo, repoWith, TestProject } from '../support/project';
import { scratchFolder } from '../support/scratch';

const open = async ({ dir }: TestProject) => (await findRepository(dir)) ?? assert.fail();

describe('HEAD', () => {
  const read = async (project: TestProject) => {
    const repo = await open(project);
    return [await currentBranch(repo), await headCommit(repo)];
  };

  it('is read as git reads it: unborn, loose, packed, behind a second name, detached and in a worktree', async () => {
    const project = emptyRepo();
    assert.deepEqual(await read(project), ['main', undefined]);
    const id = project.commit().git('rev-parse', 'HEAD');
    for (const [command, branch] of [
      ['switch -q -c 功能/a', '功能/a'],
      ['tag 功能/a', '功能/a'],
      ['pack-refs --all', '功能/a'],
      ['switch -q -c b', 'b'],
      ['symbolic-ref refs/heads/alias refs/heads/b', 'b'],
      ['symbolic-ref HEAD refs/heads/alias', 'b'],
      ['switch -q --detach', undefined],
    ] as const) {
      project.git(...command.split(' '));
      assert.deepEqual(await read(project), [branch, id], command);
    }
    const other = new TestProject(scratchFolder('other'));
    project.git('worktree', 'add', '-q', '-b', 'other', other.dir);
    assert.deepEqual(await read(other.commit()), ['other', other.git('rev-parse', 'HEAD')]);
  });

  it('gets a new stamp when it moves, even if it is packed before and after', async () => {
    const project = repoWith();
    const repo = await open(project);
    const stamps = ['One', 'Two'].map((subject) => {
      project.commit(subject).git('pack-refs', '--all');
      return refStamp(repo, 'HEAD');
    });
    assert.notEqual(stamps[0], stamps[1]);
  });
});

describe('a folder of refs', () => {
  it('is noticed whether they are loose or packed', async () => {
    const project = repoWith();
    const repo = await open(project);
    assert.equal(mayHaveRefs(repo, 'refs/baton'), false);
    project.git('update-ref', 'refs/baton/a', 'HEAD');
    assert.equal(mayHaveRefs(repo, 'refs/baton'), true);
    project.shell('git pack-refs --all && rm -rf .git/refs/baton');
    assert.equal(mayHaveRefs(repo, 'refs/baton'), true);
  });
});

describe('a project that stays open', () => {
  it('sees each change to what git ignores', async () => {
    const project = repoWith().write({ 'docs/a.md': '' });
    const repo = await open(project);
    for (const [command, expected] of [
      ['true', false],
      ['echo a.md > .git/info/exclude', true],
      ['echo "!a.md" > .gitignore', false],
      ['echo a.md > docs/.gitignore', true],
      ['git add -f docs/a.md', false],
    ] as const) {
      project.shell(command);
      assert.equal(await isIgnored(repo, 'docs/a.md'), expected, command);
    }
  });

  it('does not remember an answer from a question that git refused', async () => {
    const repo = await open(repoWith({ '.gitignore': 'a.md\n' }));
    await ignoredAmong(repo, ['a.md', '../outside.md']);
    assert.equal(await isIgnored(repo, 'a.md'), true);
  });

  it('sees a new version of the notes', async () => {
    const repo = repoWith({ 'PROGRESS.md': 'One\n' });
    const project = await openProject(repo.dir);
    const versions = async () => (await readHistory(project, 'PROGRESS.md', 'whole'))?.revisions.length;
    assert.equal(await versions(), 1);
    repo.write({ 'PROGRESS.md': 'One\nTwo\n' }).commit();
    assert.equal(await versions(), 2);
  });
});
