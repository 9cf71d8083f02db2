import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { identityOf, runningPid } from '../../src/base/process';
import { confirmFeature, featureNamed, listFeatures } from '../../src/evidence/verify';
import { openProject } from '../../src/git/project';
import { editList, entries, listOf, repoWithFeatures } from '../support/features';
import { CLI, eventually, folderWith, repoWith, TestProject } from '../support/project';

const WORKS = { verify: 'sh works.sh' };
const feature = (repo: TestProject, index = 0) => repo.json('status').features.items[index];
const shown = (repo: TestProject, index = 0) => {
  const { passes, evidence, standing } = feature(repo, index);
  return [passes, evidence, standing];
};

describe('verify @slow', () => {
  it('sets a feature to passing by changing one value, and keeps a receipt', () => {
    const repo = repoWithFeatures(entries(WORKS));
    const before = repo.read('feature_list.json');
    const { id, receipts } = repo.json('verify', '1');
    assert.equal(repo.read('feature_list.json'), before.replace('false', 'true'));
    assert.deepEqual([receipts[0].output, shown(repo)], ['working\n', [true, 'current', 'current']]);
    const { receipt } = feature(repo);
    assert.deepEqual([receipt.id, receipt.command, receipt.exitCode], [id, 'sh works.sh', 0]);
    assert.ok(receipt.durationMs > 0);
  });

  it('holds through notes and commits, ages with the code, and regresses', () => {
    const repo = repoWithFeatures(entries(WORKS));
    repo.ok('verify', '1');
    repo.ok('note', '--done', 'Listing');
    repo.ok('decide', 'Sort by id', '--why', 'It is stable');
    assert.deepEqual(shown(repo.commit()), [true, 'current', 'current']);
    assert.deepEqual(shown(repo.write({ state: 'broken\n' })), [true, 'older', 'older']);
    for (let run = 0; run < 2; run++) {
      const { status, stdout } = repo.baton('verify', '1');
      assert.deepEqual([status, shown(repo)], [1, [false, 'failed', 'regressed']]);
      assert.match(stdout, /broken\n\nRegressed: feature 1/);
    }
    assert.match(repo.ok('brief'), /Regressed, having been verified before: 1 "List orders"/);
  });

  it('names a regression in the status', () => {
    const repo = repoWithFeatures(entries(WORKS));
    repo.ok('verify', '1');
    repo.write({ state: 'broken' }).baton('verify', '1');
    assert.match(repo.ok('status'), /Regressed.*1 "List orders"/);
  });

  it('does not call a claim that was never true a regression', () => {
    const repo = repoWithFeatures(entries({ ...WORKS, passes: true }), { state: 'broken' });
    assert.deepEqual(shown(repo), [true, 'none', 'claimed']);
    repo.baton('verify', '1');
    assert.deepEqual(shown(repo), [false, 'failed', 'failed']);
  });

  it('has the brief count the passes that are only claims', () => {
    const repo = repoWithFeatures(entries({ ...WORKS, passes: true }));
    repo.ok('verify', '1', '2');
    assert.match(repo.ok('brief'), /Features: 5 of 5 pass, 3 of them only claimed\./);
  });

  it('passes the words after -- on unchanged, and remembers them', () => {
    const repo = repoWithFeatures(entries(), { 'say.sh': 'printf "[%s]" "$@"' });
    const words = ['sh', 'say.sh', 'a b', '$HOME; *', "it's", '--json'];
    repo.ok('verify', '2', '--', ...words);
    assert.equal(repo.json('verify', '2').receipts[0].output, "[a b][$HOME; *][it's][--json]");
    assert.match(repo.baton('verify', '1').stderr, /no command yet/);
  });

  it('runs the feature’s own command rather than a given one, and trusts no receipt of another', () => {
    const repo = repoWithFeatures();
    repo.ok('verify', '1', '--', 'sh', 'works.sh');
    editList(repo, (list) => (list[0].verify = 'test -f missing'));
    assert.deepEqual(shown(repo), [true, 'none', 'claimed']);
    const { status, stdout } = repo.baton('verify', '1', '--', 'sh', 'works.sh');
    assert.deepEqual([status, stdout.includes('own "verify" command')], [1, true]);
  });

  it('refuses a command that cannot fail, and changes nothing', () => {
    const repo = repoWithFeatures([
      ...entries(),
      { description: 'Hidden', verify: 'sh works.sh || true', passes: false },
    ]);
    for (const args of [['1', '--', 'true'], ['1', '--', 'echo', 'ok'], ['1', '--', 'sh', '-c', 'exit 0'], ['6']]) {
      const { status, stderr } = repo.baton('verify', ...args);
      assert.deepEqual([status, stderr.includes('cannot fail')], [2, true]);
    }
    assert.deepEqual([repo.git('status', '--porcelain'), feature(repo).command], ['', null]);
  });

  it('counts no pass when the real runner ran no test, or failed behind an exit 0', () => {
    const repo = repoWithFeatures(entries({ passes: true }), {
      'a.test.js': "require('node:test')('breaks', () => { throw new Error('no'); });",
      'hide.sh': 'node --test; exit 0',
    });
    const reason = (...args: string[]) => JSON.parse(repo.baton('verify', '--json', ...args).stdout).receipts[0].reason;
    assert.deepEqual(
      [reason('1', '--', 'node', '--test', '--test-name-pattern=nothing'), reason('2', '--', 'sh', 'hide.sh')],
      ['no test ran', 'tests failed despite exit code 0'],
    );
    assert.equal(repo.json('status').features.passing, 3);
  });

  it('records nothing for a mistyped command', () => {
    const repo = repoWithFeatures(entries({ passes: true }));
    assert.match(repo.baton('verify', '1', '--', 'sh works.sh').stderr, /not found.*separate words/);
    assert.deepEqual([shown(repo), repo.git('status', '--porcelain')], [[true, 'none', 'claimed'], '']);
  });

  it('changes nothing where the test runner is not installed, and says so', () => {
    const manifest = { scripts: { test: 'shop-runner' }, devDependencies: { 'shop-runner': '1.0.0' } };
    const repo = repoWithFeatures(entries({ passes: true, verify: 'npm test' }).slice(0, 2), {
      'package.json': JSON.stringify(manifest),
    });
    const { status, stdout } = repo.baton('verify', '--all');
    assert.match(stdout, /Feature 1 was not run, and nothing was changed: .+\n[^]*0 of 2 verified, 2 not run/);
    assert.deepEqual([status, shown(repo), repo.git('status', '--porcelain')], [1, [true, 'none', 'claimed'], '']);
  });

  it('runs one verification at a time, across processes and worktrees', async () => {
    const verify = 'mkdir "$PORT" && sleep 0.4 && rmdir "$PORT"';
    const repo = repoWithFeatures(entries({ verify }));
    const other = new TestProject(repo.path('../other'));
    repo.git('worktree', 'add', '-q', other.dir);
    for (const { env } of [repo, other]) env.PORT = repo.path('../port');
    const ended = await Promise.all([repo.run('verify', '1', '2'), repo.run('verify', '3'), other.run('verify', '4')]);
    assert.deepEqual(
      ended.map(({ status }) => status),
      [0, 0, 0],
    );
  });

  it('lets a command verify another feature', () => {
    const repo = repoWithFeatures(entries(WORKS));
    editList(repo, (list) => (list[0].verify = `"${process.execPath}" "${CLI}" verify 2`));
    repo.ok('verify', '1', '--timeout', '20s');
    assert.equal(repo.json('status').features.verified, 2);
  });

  it('ties a receipt to the wording, not the position', () => {
    const repo = repoWithFeatures(entries(WORKS));
    repo.ok('verify', '1', '2', '3');
    editList(repo, (list) => {
      list[1].description = 'Filter orders';
      list[2].steps = ['Look at it'];
      list[0].notes = 'Fine';
      list.reverse();
    });
    assert.deepEqual(
      repo.json('status').features.items.map(({ evidence }) => evidence),
      ['none', 'none', 'none', 'none', 'current'],
    );
  });

  it('keeps features of the same wording, or the same id, apart', () => {
    const repo = repoWithFeatures(
      ['orders', 'users'].map((category) => ({ id: 'a', category, description: 'Delete', passes: false, ...WORKS })),
    );
    assert.match(repo.baton('verify', 'a').stderr, /@1[^]*@2/);
    repo.ok('verify', '@2');
    assert.deepEqual([shown(repo, 0)[2], shown(repo, 1)[2]], ['not-passing', 'current']);
  });

  it('marks no feature that was reworded while its command ran', () => {
    const repo = repoWithFeatures(entries({ verify: 'sed -i.old s/List/Show/ feature_list.json' }));
    assert.match(repo.ok('verify', '1'), /reworded or removed meanwhile/);
    assert.deepEqual(shown(repo), [false, 'none', 'not-passing']);
  });

  it('goes through all that have a command, past failures and refusals', () => {
    const commands = ['false', 'true', 'sh works.sh'];
    const repo = repoWithFeatures(entries().map((entry, index) => ({ ...entry, verify: commands[index] })));
    const { status, stdout } = repo.baton('verify', '--all', '--json');
    const { receipts, withoutCommand } = JSON.parse(stdout);
    assert.deepEqual(
      [status, receipts.map(({ outcome }) => outcome), withoutCommand],
      [1, ['failed', 'refused', 'passed'], 2],
    );
  });

  it('stores output masked, and for its owner alone', () => {
    const repo = repoWithFeatures(entries(WORKS), { state: 'working API_TOKEN=abcd1234efgh' });
    repo.ok('verify', '1');
    const [log] = readdirSync(repo.path('.git/baton/logs')).map((name) => `.git/baton/logs/${name}`);
    assert.deepEqual(
      [repo.read(log ?? ''), statSync(repo.path(log ?? '')).mode & 0o077],
      ['working API_TOKEN=(secret masked)', 0],
    );
  });

  it('keeps a receipt for another tool’s list, and leaves the file alone', () => {
    const repo = repoWith({ 'specs/001-shop/tasks.md': '- [ ] T001 List orders\n' });
    assert.match(repo.ok('verify', 'T001', '--', 'test', '-f', 'README.md'), /belongs to spec-kit/);
    assert.deepEqual([repo.git('status', '--porcelain'), feature(repo).evidence], ['', 'current']);
  });

  it('works without git, and does not say on which code', () => {
    const folder = folderWith(listOf(entries({ verify: 'test -d .' })));
    folder.ok('verify', '1');
    assert.deepEqual([feature(folder).passes, feature(folder).receipt.current], [true, null]);
  });

  it('shows a person’s confirmation as such, and takes none from an agent or a pipe', async () => {
    const repo = repoWithFeatures();
    assert.equal(repo.baton('verify', '1', '--confirm').status, 3);
    const project = await openProject(repo.dir);
    await confirmFeature(project, featureNamed(await listFeatures(project), '1'));
    assert.deepEqual(shown(repo), [true, 'confirmed', 'confirmed']);
    repo.env.CLAUDE_CODE_CHILD_SESSION = '1';
    assert.match(repo.baton('verify', '2', '--confirm').stderr, /Only a person/);
  });

  for (const args of [[], ['9'], ['1', '--all'], ['1', '2', '--', 'false'], ['1', '--'], ['1', '--timeout', 'soon']]) {
    it(`takes “${args.join(' ')}” as bad usage`, () =>
      assert.equal(repoWithFeatures(entries(WORKS)).baton('verify', ...args).status, 2));
  }

  describe('with processes that resist', () => {
    // One ignores SIGTERM, one leaves the process group, and one also outlives its parent.
    const SCRIPT = `const { spawn } = require('node:child_process');
      const stay = "process.on('SIGTERM', () => {}); require('fs').appendFileSync('../pids', process.pid + ' '); setInterval(() => {}, 1000)";
      const start = (code, detached) => spawn(process.execPath, ['-e', code], { detached, stdio: 'ignore' });
      start(stay, false); start(stay, true);
      start("require('child_process').spawn(process.execPath, ['-e', " + JSON.stringify(stay) + "], { detached: true, stdio: 'ignore' }).unref()", false);`;
    const started = async (...args: string[]) => {
      const repo = repoWithFeatures(entries({ verify: 'node tree.js', passes: true }), { 'tree.js': SCRIPT });
      const baton = repo.start('verify', '1', ...args);
      const tree = await eventually(() => {
        const pids = repo.read('../pids').trim().split(' ');
        assert.equal(pids.length, 3);
        return pids.map((pid) => identityOf(Number(pid)));
      });
      const ended = async () => {
        assert.equal(await baton.exit, 1);
        await eventually(() => assert.deepEqual(tree.map(runningPid), [undefined, undefined, undefined]));
      };
      return { repo, baton, ended };
    };

    it('ends them all on a timeout, which is a failure', async () => {
      const { repo, ended } = await started('--timeout', '3s');
      await ended();
      assert.deepEqual([feature(repo).passes, feature(repo).receipt.reason], [false, 'timed out after 3 s']);
    });

    it('ends them all on a cancel, which changes nothing', async () => {
      const { repo, baton, ended } = await started();
      process.kill(baton.pid, 'SIGINT');
      await ended();
      assert.deepEqual(shown(repo), [true, 'none', 'claimed']);
    });
  });
});
