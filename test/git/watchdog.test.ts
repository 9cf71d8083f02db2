import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { identityOf, runningPid } from '../../src/base/process';
import { cancellingGit } from '../../src/git/cancel';
import { ask, git } from '../../src/git/run';
import { Watchdog } from '../../src/git/watchdog';
import { eventually, repoWith } from '../support/project';

/** A repository whose clean filter runs `script`, and a reading that needs that filter. */
function filtered(script: string) {
  const repo = repoWith().write({ '.gitattributes': '*.big filter=slow\n', 'a.big': '', '../filter.sh': script });
  repo.git('config', 'filter.slow.clean', 'sh ../filter.sh');
  const read = async () => ({ id: await ask(['hash-object', 'a.big'], { cwd: repo.dir }) });
  const firstFilter = () =>
    eventually(() => identityOf(Number(/^(\d+)\n/.exec(repo.read('../pids'))?.[1] ?? assert.fail())));
  return { repo, read, firstFilter };
}

describe('a reading that waits for git', () => {
  let watchdog: Watchdog | undefined;
  afterEach(() => watchdog?.dispose());

  it('gives way when git hangs, and ends that git and its filter once another has answered', async () => {
    const { repo, read, firstFilter } = filtered('echo $$ >> ../pids; test -e ../hang && exec sleep 600; cat');
    repo.write({ '../hang': '' });
    let answers = 0;
    watchdog = new Watchdog(() => answers++, 200);
    assert.equal(await watchdog.read(read), undefined);
    const hung = await firstFilter();
    await eventually(() => assert.ok(repo.read('../pids').split('\n').length > 3));
    assert.deepEqual([await watchdog.read(read), answers, runningPid(hung) !== undefined], [undefined, 0, true]);

    rmSync(repo.path('../hang'));
    await eventually(async () => assert.match((await watchdog?.read(read))?.id ?? '', /^e69de29/));
    assert.ok(answers > 0);
    await eventually(() => {
      const pids = repo.read('../pids').trim().split('\n').map(Number);
      assert.deepEqual(
        pids.filter((pid) => runningPid(identityOf(pid))),
        [],
      );
    });
  });

  it('lets a git that is only slow finish, and then waits long enough for it', async () => {
    const { repo, read } = filtered('mkdir ../first && { sleep 1.5; touch ../finished; } || sleep 1; cat');
    await new Promise<void>((resolve, reject) => {
      watchdog = new Watchdog(resolve, 100);
      watchdog.read(read).then((result) => result && reject(new Error('It did not give way.')), reject);
    });
    assert.equal(repo.has('../finished'), true);
    assert.match((await watchdog?.read(read))?.id ?? '', /^e69de29/);
  });

  it('does not take a cancelled git for the answer no', async () => {
    const { read, firstFilter } = filtered('echo $$ >> ../pids; exec sleep 600');
    const controller = new AbortController();
    const reading = cancellingGit(controller.signal, read);
    await firstFilter();
    controller.abort();
    await assert.rejects(reading, { name: 'AbortError' });
  });

  it('never ends a commit whose hook is slow', async () => {
    const repo = repoWith();
    repo.hook('pre-commit', 'touch ../began; until test -e ../go; do sleep 0.05; done');
    const controller = new AbortController();
    const commit = cancellingGit(controller.signal, () =>
      git(['commit', '-q', '--allow-empty', '-m', 'Slow'], { cwd: repo.dir, withHooks: true }),
    );
    await eventually(() => assert.ok(repo.has('../began')));
    controller.abort();
    await assert.rejects(commit);
    repo.write({ '../go': '' });
    await eventually(() => assert.equal(repo.git('log', '-1', '--format=%s'), 'Slow'));
  });
});
