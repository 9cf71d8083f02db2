import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { entries, repoWithFeatures } from '../support/features';
import { eventually, type TestProject } from '../support/project';
import { seeded } from '../support/random';
import { contentsOf } from '../support/work-tree';

const files = (version: string, count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`src/${index % 7}/${index}.js`, `${version} ${index}`]),
  );

/** Times one whole run, then kills others at seeded shares of that time, with all their processes or alone. */
async function withKills(prepare: (round: number) => { repo: TestProject; args: string[]; check: () => void }) {
  const trial = prepare(0);
  const started = Date.now();
  assert.equal(await trial.repo.start(...trial.args).exit, 0);
  const whole = Date.now() - started;
  trial.check();
  let killed = 0;
  for (const [index, percent] of fc.sample(fc.noBias(fc.integer({ min: 15, max: 100 })), seeded(8, 8)).entries()) {
    const { repo, args, check } = prepare(index + 1);
    const { pid, exit } = repo.start(...args);
    if ((await Promise.race([exit, sleep((whole * percent) / 100, 'running')])) === 'running') {
      process.kill(index % 2 === 0 ? -pid : pid, 'SIGKILL');
      if ((await exit) === null) killed++;
    }
    check();
    assert.equal(repo.git('fsck', '--no-dangling', '--connectivity-only'), '');
  }
  assert.ok(killed > 0, 'no run was caught');
}

describe('a kill at a random point', function () {
  this.timeout(0);

  it('of a handoff loses nothing, and the next handoff works', async () => {
    const repo = repoWithFeatures(entries(), {
      '.baton/config.json': '{"check": "sh works.sh"}',
      'PROGRESS.md': '## Next\n- Keep me\n',
    });
    await withKills((round) => {
      const work = files(`round ${round}`, 20);
      repo.write(work);
      const args = ['handoff', '--next', `Step ${round}`];
      const check = () => {
        assert.deepEqual(repo.json('status').problems, []);
        repo.ok(...args);
        assert.equal(repo.git('status', '--porcelain'), '');
        for (const [name, text] of Object.entries(work)) assert.equal(repo.read(name), text);
        assert.equal(repo.json('status').progress.next.length, round + 2);
      };
      return { repo, args, check };
    });
  });

  it('between writing a file and renaming it leaves nothing behind after the next write', () => {
    const repo = repoWithFeatures(entries(), { 'docs/PROGRESS.md': '## Next\n- Keep me\n' });
    const killer = repo.path('.git/killer.cjs');
    repo.write({
      '.git/killer.cjs': `const fs = require('node:fs/promises'), { rename } = fs;
        fs.rename = (from, to) => to.endsWith('.md') ? process.kill(process.pid, 'SIGKILL') : rename(from, to);`,
    });
    const { env } = repo;
    repo.env = { ...env, NODE_OPTIONS: `--require "${killer}"` };
    assert.equal(repo.baton('note', '--next', 'Lost').status, null);
    repo.env = env;
    assert.match(repo.git('status', '--porcelain'), /^\?\? docs\/PROGRESS.md.baton-.*tmp$/);
    repo.ok('decide', 'Another file', '--why', 'Any writer tidies up');
    assert.equal(repo.git('status', '--porcelain'), '?? DECISIONS.md');
  });

  it('of verify leaves no pass without its receipt, and the next verify works', async () => {
    await withKills(() => {
      const repo = repoWithFeatures(entries({ verify: 'sh works.sh' }));
      const check = () => {
        const { features, problems } = repo.json('status');
        assert.deepEqual([features.total, features.claimed, problems], [5, 0, []]);
        assert.match(repo.ok('verify', '--all'), /5 of 5 verified/);
        assert.equal(repo.json('status').features.verified, 5);
      };
      return { repo, args: ['verify', '--all'], check };
    });
  });

  const diverged = () => {
    const repo = repoWithFeatures(entries(), files('old', 300));
    const old = contentsOf(repo.dir);
    const { id } = repo.json('snapshot');
    return { repo, id, old, fresh: contentsOf(repo.write(files('new', 400)).dir) };
  };

  it('of a restore leaves each file old or new, and it can be finished and then undone', async () => {
    const { repo, id, old, fresh } = diverged();
    await withKills(() => {
      const check = () => {
        const now = contentsOf(repo.dir);
        for (const name of Object.keys({ ...now, ...fresh })) {
          assert.ok([old[name], fresh[name]].includes(now[name]), name);
        }
        repo.ok('restore', id);
        assert.deepEqual(contentsOf(repo.dir), old);
        repo.ok('restore', '--undo');
        assert.deepEqual(contentsOf(repo.dir), fresh);
      };
      return { repo, args: ['restore', id], check };
    });
  });

  it('of a restore is reported, with the way on', async () => {
    const { repo, id, old } = diverged();
    const { pid, exit } = repo.start('restore', id);
    await eventually(() => assert.match(repo.read('.git/baton/journal.jsonl'), /"restore"/), 15_000, 1);
    process.kill(-pid, 'SIGKILL');
    await exit;
    assert.match(repo.ok('brief'), /A restore was interrupted.*baton restore --continue/);
    repo.ok('restore', '--continue');
    assert.deepEqual([contentsOf(repo.dir), repo.ok('status').includes('interrupted')], [old, false]);
  });
});
