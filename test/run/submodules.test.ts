import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { fetchSubmodules } from '../../src/git/submodules';
import { ADD, ApiRun, following } from '../support/api-run';
import { Service } from '../support/model/service';
import { repoWith, TestProject } from '../support/project';

function addSubmodule(repo: TestProject, from: TestProject, name: string) {
  for (const command of [
    ['add', from.dir, name],
    ['update', '--init', '--recursive'],
  ]) {
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '-q', ...command);
  }
  return repo.commit(`Add ${name}`);
}

describe('the submodules of a run’s worktree @slow', () => {
  let service: Service;
  beforeEach(async () => (service = await new Service().start()));
  afterEach(() => service.stop());

  it('are filled from the user’s checkout, which can take back what is committed in them', async () => {
    service.model = following(function* () {
      yield ADD;
    });
    const inner = repoWith({ 'inner.js': 'deep' }, 'inner');
    const library = addSubmodule(repoWith({ 'lib.js': 'v1' }, 'library'), inner, 'inner');
    const run = new ApiRun(service);
    addSubmodule(addSubmodule(run.repo, inner, 'unused'), library, 'the lib').git(
      'submodule',
      '-q',
      'deinit',
      'unused',
    );
    for (const { dir } of [inner, library]) rmSync(dir, { recursive: true });

    const { branch, worktree, log } = await run.play();
    const copy = new TestProject(worktree);
    assert.deepEqual([copy.read('the lib/lib.js'), copy.read('the lib/inner/inner.js')], ['v1', 'deep']);
    assert.equal(copy.git('-C', 'the lib', 'remote', 'get-url', 'origin'), library.dir);
    assert.match(readFileSync(log, 'utf8'), /The submodule unused is empty/);
    assert.deepEqual([run.repo.git('status', '--porcelain'), copy.git('status', '--porcelain')], ['', '']);

    const commit = new TestProject(copy.path('the lib')).write({ 'lib.js': 'v2' }).commit().git('rev-parse', 'HEAD');
    copy.commit();
    await fetchSubmodules(worktree, run.repo.dir, branch);
    assert.equal(run.repo.git('-C', 'the lib', 'rev-parse', branch), commit);
  });
});
