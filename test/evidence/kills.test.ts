import assert from 'node:assert/strict';
import { entries, repoWithFeatures } from '../support/features';
import { ANY_CHANGE, killedAt, killPoints } from '../support/kill';
import type { TestProject } from '../support/project';
import { seeded } from '../support/random';
import { contentsOf } from '../support/work-tree';

const files = (version: string, count: number) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`src/${index % 7}/${index}.js`, `${version} ${index}`]),
  );

/** Counts the steps of one whole run, then kills others, each in its own part of them, with their group or alone. */
async function withKills(prepare: (round: number) => { repo: TestProject; args: string[]; check: () => void }) {
  const trial = prepare(0);
  const counting = killedAt(trial.repo, { step: Infinity });
  counting.ok(...trial.args);
  trial.check();
  const { numRuns: parts } = seeded(3, 8);
  const endOf = (part: number) => Math.ceil((counting.steps().length * part) / parts);
  const points = killPoints(
    Array.from({ length: parts }, (_, part) => [
      ANY_CHANGE,
      Math.min(endOf(part) + 1, endOf(part + 1)),
      endOf(part + 1),
    ]),
  );
  let killed = 0;
  for (const [index, point] of points.entries()) {
    const { repo, args, check } = prepare(index + 1);
    if ((await killedAt(repo, point).start(...args).exit) === null) killed++;
    check();
    assert.equal(repo.git('fsck', '--no-dangling', '--connectivity-only'), '');
  }
  // A later run finds caches, and may end before the last steps.
  assert.ok(killed >= parts / 2, `only ${killed} kills`);
}

describe('a kill at a seeded point @slow', function () {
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
    assert.equal(killedAt(repo, { matching: /^rename .*\.md$/ }).baton('note', '--next', 'Lost').status, null);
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
    const repo = repoWithFeatures(entries(), files('old', 9));
    const old = contentsOf(repo.dir);
    const { id } = repo.json('snapshot');
    return { repo, id, old, fresh: contentsOf(repo.write(files('new', 12)).dir) };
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
    const halfway = killedAt(repo, { matching: /^rename .*\/src\//, step: 5, group: true });
    assert.equal(await halfway.start('restore', id).exit, null);
    assert.match(repo.ok('brief'), /A restore was interrupted.*baton restore --continue/);
    repo.ok('restore', '--continue');
    assert.deepEqual([contentsOf(repo.dir), repo.ok('status').includes('interrupted')], [old, false]);
  });
});
