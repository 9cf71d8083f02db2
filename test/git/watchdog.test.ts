import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { identityOf, runningPid } from '../../src/base/process';
import { cancellingGit, git, tryGit } from '../../src/git/exec';
import { Watchdog } from '../../src/git/watchdog';
import { eventually, repoWith } from '../support/project';

/** A repository whose clean filter runs `script`, and a reading that needs that filter. `$ATTEMPT` counts the readings. */
function filtered(script: string) {
  const repo = repoWith().write({ '.gitattributes': '*.big filter=slow\n', 'a.big': '', '../filter.sh': script });
  repo.git('config', 'filter.slow.clean', 'sh ../filter.sh');
  let attempts = 0;
  const read = async () => ({
    id: await tryGit(['hash-object', 'a.big'], { cwd: repo.dir, env: { ATTEMPT: String(++attempts) } }),
  });
  const firstFilter = () =>
    eventually(() => identityOf(Number(/^(\d+)\n/.exec(repo.read('../pid-1'))?.[1] ?? assert.fail())));
  return { repo, read, firstFilter, attempts: () => attempts };
}

describe('a reading that waits for git @slow', () => {
  let watchdog: Watchdog | undefined;
  afterEach(() => watchdog?.dispose());

  it('gives way when git hangs, and ends that git and its filter once another has answered', async () => {
    const { repo, read, firstFilter } = filtered(
      'echo $$ | tee ../pid-$ATTEMPT >> ../pids; test -e ../hang && exec sleep 600; cat',
    );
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
    // The first git waits for the test, and its retries hang. A later one takes three times the watchdog's patience.
    const { repo, read, attempts } = filtered(`
      if test $ATTEMPT = 1; then until test -e ../go; do sleep 0.05; done; touch ../finished
      elif test -e ../answered; then sleep 0.3
      else exec sleep 600; fi; cat`);
    watchdog = new Watchdog(() => repo.write({ '../answered': '' }), 100);
    assert.equal(await watchdog.read(read), undefined);
    await eventually(() => assert.ok(attempts() > 5));
    repo.write({ '../go': '' });
    await eventually(() => assert.ok(repo.has('../answered')));
    assert.equal(repo.has('../finished'), true);
    assert.match((await watchdog.read(read))?.id ?? '', /^e69de29/);
  });

  it('does not take a cancelled git for the answer no', async () => {
    const { read, firstFilter } = filtered('echo $$ > ../pid-$ATTEMPT; exec sleep 600');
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
