import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { readCommitMessages } from '../../src/git/commit-messages';
import { cancellingGit } from '../../src/git/exec';
import { commitsWithFiles, filesChanged, firstParentCommits, recentCommits } from '../../src/git/history';
import { logDates } from '../../src/git/porcelain';
import { findRepository } from '../../src/git/repository';
import { readTreeStatus, uncommitted } from '../../src/git/status';
import { diffTrees, readBlobs } from '../../src/git/trees';
import { emptyRepo, repoWith, type TestProject } from '../support/project';

const NAMES = [' lead', 'trail ', 'line\nbreak', 'a -> b', 'a => b', '进度.md', '"quoted"', 'back\\slash', '*'].sort();
const open = async ({ dir }: TestProject) => (await findRepository(dir)) ?? assert.fail();

describe('reading git’s output', () => {
  it('keeps odd file names as they are, in the status, a diff and the log', async () => {
    const project = repoWith().write(Object.fromEntries(NAMES.map((name) => [name, name])));
    const repo = await open(project);
    assert.deepEqual(uncommitted(await readTreeStatus(repo)).sort(), NAMES);
    project.commit();
    assert.deepEqual((await filesChanged(repo, 'HEAD')).sort(), NAMES);
    assert.deepEqual((await diffTrees(repo, 'HEAD^', 'HEAD')).map(({ name }) => name).sort(), NAMES);
    assert.deepEqual((await commitsWithFiles(repo, ['HEAD']))[0]?.files.sort(), NAMES);
  });

  it('finds the commit that changed a file with an odd name', async () => {
    const project = repoWith();
    const ids = NAMES.map((name) =>
      project
        .write({ [name]: name })
        .commit(name)
        .git('rev-parse', 'HEAD'),
    );
    const repo = await open(project);
    const found = await Promise.all(NAMES.map((name) => firstParentCommits(repo, [name])));
    assert.deepEqual(
      found.map((commits) => commits.map(({ id }) => id)),
      ids.map((id) => [id]),
    );
  });

  it('lets no commit message hide a trailer or forge a commit', async () => {
    const subject = 'Fix ò it òò now òòòòòò 3f2a91c ò Baton-Verified: 1';
    const project = emptyRepo().commit(`${subject}\n\nBaton-Check: passed`);
    const repo = await open(project);
    const [id, time] = project.git('log', '--format=%H %cI').split(' ');
    assert.deepEqual(await recentCommits(repo), [{ id, parents: [], time, subject, trailers: { Check: 'passed' } }]);
    assert.deepEqual(
      (await readCommitMessages(repo)).map(({ message }) => message.trim()),
      [subject],
    );
    assert.deepEqual(
      (await firstParentCommits(repo)).map((commit) => ({ ...commit })),
      [{ id, time }],
    );
  });

  it('takes no failed, cancelled or killed log for an empty history', async () => {
    await assert.rejects(firstParentCommits(await open(emptyRepo())), /git log failed: .*HEAD/);
    const project = repoWith().write({ '../killed': '#!/bin/sh\nkill -9 $$\n' });
    const repo = await open(project);
    await assert.rejects(
      cancellingGit(AbortSignal.abort(), () => firstParentCommits(repo)),
      { name: 'AbortError' },
    );
    chmodSync(project.path('../killed'), 0o755);
    await assert.rejects(logDates(project.path('../killed'), project.dir, [], undefined), /ended before it was done/);
  });

  it('reads the log with the user’s git variables, but not those of a hook in another repository', async () => {
    const project = repoWith().commit();
    project.git('replace', '--graft', 'HEAD');
    const repo = await open(project);
    Object.assign(process.env, { GIT_NO_REPLACE_OBJECTS: '1', GIT_DIR: repoWith().path('.git') });
    try {
      assert.equal((await firstParentCommits(repo)).length, 2);
    } finally {
      delete process.env.GIT_NO_REPLACE_OBJECTS;
      delete process.env.GIT_DIR;
    }
  });

  it('reads several blobs at once, past objects that are missing or are no files', async () => {
    const project = repoWith({ 'a b/header': '3f2a91c blob 4\n', empty: '' });
    const objects = ['HEAD:a b/header', 'HEAD:no such file', 'HEAD:a b', 'HEAD:empty', 'HEAD:README.md'];
    for (const buffer of [undefined, Buffer.alloc(1000)]) {
      assert.deepEqual(
        (await readBlobs({ cwd: project.dir }, objects, buffer)).map((blob) => blob?.toString()),
        ['3f2a91c blob 4\n', undefined, undefined, '', '# Shop\n'],
      );
    }
  });
});
