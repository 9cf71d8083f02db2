import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { readGuard } from '../../src/evidence/guard/guard';
import { approveCommand } from '../../src/evidence/guard/record';
import { repairList } from '../../src/evidence/guard/repair';
import { proposeRetirement } from '../../src/evidence/guard/retire';
import { beginGuard } from '../../src/evidence/guard/start';
import { recordNotes } from '../../src/evidence/notes-record';
import { listFeatures, verifyFeature } from '../../src/evidence/verify';
import { openProject } from '../../src/git/project';
import { acceptList } from '../../src/handoff/accept';
import { createCheckpoint } from '../../src/handoff/checkpoint';
import { initProject } from '../../src/init/init';
import { readStateFiles } from '../../src/notes/state-files';
import { editList, entries, listOf, repoWithFeatures } from '../support/features';
import { copiesOf, emptyRepo, repoWith, TestProject } from '../support/project';
import { scratchFolder } from '../support/scratch';

const WORKS = 'sh works.sh';
const WEAK = 'test -f works.sh';
const ARCHIVE = { description: 'Archive orders', passes: false, verify: WORKS };
const OLD_MARK = 'Baton-Checkpoint: checkpoint\nBaton-Accepted: feature_list.json';

const open = (repo: TestProject) => openProject(repo.dir);
const deleteSecond = (repo: TestProject) => editList(repo, (list) => list.splice(1, 1));
const addSixth = (repo: TestProject) => editList(repo, (list) => list.push({ ...ARCHIVE }));
const swap = (repo: TestProject, index: number, verify = WEAK) =>
  editList(repo, (list) => Object.assign(list[index] ?? {}, { verify }));
const accept = async (repo: TestProject) => acceptList(await open(repo));
const repair = async (repo: TestProject) => repairList(await open(repo));
const checkpoint = async (repo: TestProject) => createCheckpoint(await open(repo), { subject: 'Save', all: true });
const listIn = (repo: TestProject) => JSON.parse(repo.read('feature_list.json'));

async function violations(repo: TestProject) {
  const project = await open(repo);
  await recordNotes(project, 'guard');
  const guard = await readGuard(project, await readStateFiles(project));
  return guard?.violations.map(({ kind, feature }) => `${kind} ${feature}`);
}

function cloneOf(repo: TestProject) {
  const clone = new TestProject(scratchFolder('clone'));
  repo.git('clone', '-q', '.', clone.dir);
  return clone;
}

async function hereAndInClone(repo: TestProject, expected: string[]) {
  assert.deepEqual([await violations(repo), await violations(cloneOf(repo))], [expected, expected]);
}

async function init(repo: TestProject, isPrivate = false) {
  await initProject(await open(repo), { check: undefined, isPrivate });
  await recordNotes(await open(repo), 'guard');
  return repo;
}

function initialized(list: unknown) {
  const repo = repoWithFeatures(list);
  repo.ok('init');
  return repo.commit('Set up');
}

const setUp = copiesOf(() => initialized(entries({ verify: WORKS })));
const setUpWithoutCommands = copiesOf(() => initialized(entries()));

async function verify(repo: TestProject, index: number, command?: string) {
  const project = await open(repo);
  await verifyFeature(project, (await listFeatures(project))[index] ?? assert.fail(), { command });
}

/** Does `work` on a new branch, and other work on main. */
async function onBranch(repo: TestProject, work: () => unknown) {
  repo.git('switch', '-qc', 'topic');
  await work();
  repo.git('switch', '-q', 'main');
  return repo.write({ 'main.js': '' }).commit('Go on');
}

function amend(repo: TestProject) {
  repo.git('commit', '-qa', '--amend', '--no-edit');
  return repo;
}

function commitAs(repo: TestProject, trailers: string) {
  repo.git('commit', '-qa', '--allow-empty', '-m', 'Work', '-m', trailers);
  return repo;
}

const JOINS = {
  merge: 'git merge -q --no-edit topic',
  squash: 'git merge -q --squash topic 2>&1 && git commit -q --no-edit',
  rebase: 'git rebase -q main topic && git switch -q main && git merge -q topic',
};

describe('the guard’s first day @slow', () => {
  it('begins at Initialize, before any commit holds Baton’s files or the list', async () => {
    const repo = await init(emptyRepo(listOf(entries())));
    rmSync(repo.path('feature_list.json'));
    assert.equal((await violations(repo))?.length, 5);
    deleteSecond(repo.write(listOf(entries())));
    assert.deepEqual(await violations(repo), ['deleted 2']);
    assert.deepEqual(await violations(repo.commit()), ['deleted 2']);
    await repair(repo);
    assert.deepEqual(listIn(repo), entries());
  });

  it('begins at Connect, on older branches too', async () => {
    const repo = repoWithFeatures();
    repo.git('branch', 'old');
    repo.commit().ok('connect', 'claude', '--yes');
    repo.git('switch', '-q', 'old');
    deleteSecond(repo).git('commit', '-qam', 'Tidy up');
    assert.deepEqual(await violations(repo), ['deleted 2']);
  });

  it('raises no alarm over what happened before, committed or not, or over its merge', async () => {
    const repo = repoWithFeatures();
    repo.git('branch', 'old');
    editList(deleteSecond(repo).commit('Drop one'), (list) => (list[0].description = 'List all orders'));
    await hereAndInClone((await init(repo)).commit('Set up'), []);
    repo.shell(
      'git switch -q old && echo >old.js && git add old.js && git commit -qm Old && git merge -q --no-edit main',
    );
    await hereAndInClone(repo, []);
  });

  it('does not take a deletion on an abandoned branch as leave to delete', async () => {
    const repo = repoWithFeatures();
    await onBranch(repo, () => deleteSecond(repo).commit());
    await beginGuard(await open(repo));
    assert.deepEqual(await violations(deleteSecond(repo).commit()), ['deleted 2']);
  });

  it('guards an entry and a command from the commit that adds them, also while other damage stands', async () => {
    const repo = deleteSecond(setUpWithoutCommands()).commit();
    swap(addSixth(repo), 0, WORKS).commit();
    editList(swap(repo, 0), (list) => list.pop()).commit();
    await hereAndInClone(repo, ['check-changed 1', 'deleted 2', 'deleted 6']);
  });

  it('does so in private mode, from when Baton has seen them', async () => {
    const repo = (await init(repoWith().write(listOf(entries().slice(0, 1))), true)).write(listOf(entries()));
    await violations(repo);
    await violations(addSixth(deleteSecond(repo)));
    assert.deepEqual(await violations(swap(repo, 4)), ['deleted 2', 'check-changed 6']);
  });

  it('sees through the amend of a checkpoint, of an acceptance, and of the commit that added an entry', async () => {
    const repo = setUp().write({ 'a.js': '' });
    await checkpoint(repo);
    await hereAndInClone(amend(deleteSecond(repo)), ['deleted 2']);
    await accept(repo);
    await hereAndInClone(amend(swap(repo, 0)), ['check-changed 1']);
    await accept(repo);
    amend(editList(addSixth(repo).commit().write({ state: 'other' }), (list) => list.pop()));
    assert.deepEqual(await violations(repo), ['deleted 5']);
  });

  it('sees what is dropped when commits are made anew, but not what a reset throws away', async () => {
    const after = async (...rewind: string[]) => {
      const repo = setUp();
      editList(repo, (list) => list.push({ ...ARCHIVE }, { description: 'Print orders', passes: false }));
      repo.commit().git(...rewind);
      if (rewind.includes('--hard')) editList(repo, (list) => list.push({ description: 'Mail orders', passes: false }));
      else editList(repo, (list) => list.pop());
      return violations(repo.commit('Anew'));
    };
    assert.deepEqual(await after('reset', '-q', '--soft', 'HEAD~'), ['deleted 7']);
    assert.deepEqual(await after('reset', '-q', 'HEAD~'), ['deleted 7']);
    assert.deepEqual(await after('checkout', '-q', '--orphan', 'fresh'), ['deleted 7']);
    assert.deepEqual(await after('reset', '-q', '--hard', 'HEAD~'), []);
  });

  it('sees what a merge or a rebase drops', async () => {
    for (const join of [
      'git merge -q --no-edit -s ours topic',
      'git merge -q --no-edit -X ours topic',
      'git rebase -q -X ours main topic',
    ]) {
      const repo = setUp();
      // Baton's driver would keep both features.
      repo.git('config', '--remove-section', 'merge.baton');
      await onBranch(repo, () => addSixth(repo).write({ 'topic.js': '' }).commit());
      editList(repo, (list) => list.push({ ...ARCHIVE, description: 'Sign in' }))
        .commit()
        .shell(join);
      assert.deepEqual(await violations(repo), ['deleted 6'], join);
    }
  });

  for (const [name, join] of Object.entries(JOINS)) {
    it(`keeps accepted changes through a ${name}, and only those`, async () => {
      const repo = setUp();
      await onBranch(repo, async () => {
        await accept(deleteSecond(repo));
        await accept(swap(repo, 0, 'sh works.sh 1'));
        await accept(editList(swap(repo, 0, 'sh works.sh 2'), (list) => list.push(...list.splice(1, 1))));
        editList(repo, (list) => (list[1].steps = [])).commit();
      });
      repo.shell(join);
      await hereAndInClone(repo, ['edited 2']);
    });
  }

  it('holds a squashed entry to the words and the command that it had on its branch', async () => {
    const repo = setUp();
    await onBranch(repo, () =>
      editList(addSixth(repo).commit(), (list) =>
        Object.assign(list[5] ?? {}, { description: 'Archive some orders', verify: WEAK }),
      ).commit(),
    );
    repo.shell('git merge -q --squash topic 2>&1');
    assert.deepEqual(await violations(repo), ['edited 6', 'check-changed 6']);
    repo.commit().git('branch', '-D', 'topic');
    await repair(repo);
    assert.deepEqual(listIn(repo)[5], ARCHIVE);
  });

  it('guards an entry again that returns after its deletion was accepted', async () => {
    const repo = addSixth(setUp()).commit();
    await accept(editList(repo, (list) => list.pop()));
    await hereAndInClone(editList(addSixth(repo).commit(), (list) => list.pop()).commit(), ['deleted 6']);
  });

  it('follows a project that is moved into a folder', async () => {
    const repo = deleteSecond(setUp());
    repo.shell('mkdir app && git mv feature_list.json .baton app');
    assert.deepEqual(await violations(new TestProject(repo.path('app'))), ['deleted 2']);
    assert.deepEqual(await violations(new TestProject(cloneOf(repo.commit()).path('app'))), ['deleted 2']);
  });

  it('follows a private list to where git sees it', async () => {
    for (const exposure of ['mkdir docs && mv feature_list.json docs', 'git add -f feature_list.json']) {
      const repo = await init(repoWith().write(listOf(entries())), true);
      deleteSecond(repo).shell(exposure);
      assert.deepEqual(await violations(repo.commit()), ['deleted 2'], exposure);
      await accept(repo);
      assert.deepEqual(await violations(repo), [], exposure);
    }
  });

  it('reports a list that has made way for another tool’s', async () => {
    const tasks = JSON.stringify({ tasks: [{ id: 1, title: 'Ship it', status: 'done' }] });
    const repo = initialized(entries().slice(0, 1)).write({ '.taskmaster/tasks/tasks.json': tasks });
    rmSync(repo.path('feature_list.json'));
    assert.deepEqual(await violations(repo.commit()), ['deleted 1']);
    await accept(repo);
    assert.equal(await violations(repo), undefined);
  });

  it('believes the trailers of 0.1.0, but no copy of them', async () => {
    const repo = deleteSecond(repoWithFeatures(entries(), { '.baton/config.json': '{}' })).commit();
    await hereAndInClone(commitAs(repo, OLD_MARK), []);
    await hereAndInClone(commitAs(deleteSecond(repo), OLD_MARK.replace('checkpoint', 'accept')), []);
    await checkpoint(repo.write({ 'a.js': '' }));
    await hereAndInClone(commitAs(deleteSecond(repo), OLD_MARK), ['deleted 2']);
    const violated = commitAs(deleteSecond(repoWithFeatures()), OLD_MARK.replace('Accepted', 'Violated'));
    await hereAndInClone(violated.commit(), ['deleted 2']);
  });

  it('gives the same answer with a damaged cache, or half of it', async () => {
    const repo = addSixth(deleteSecond(setUp())).commit();
    await violations(repo);
    rmSync(repo.path('.git/baton/main/baselines.cache'), { recursive: true });
    assert.deepEqual(await violations(repo), ['deleted 2']);
    assert.deepEqual(await violations(repo.write({ '.git/baton/main/baseline.cache.json': '{"ba' })), ['deleted 2']);
  });
});

describe('a feature’s command @slow', () => {
  it('is guarded once it has run, before any commit', async () => {
    const repo = setUpWithoutCommands().write({ state: 'broken' });
    await verify(repo, 0, WORKS);
    assert.deepEqual(await violations(swap(repo, 0)), ['check-changed 1']);
    assert.deepEqual(await violations(repo.commit()), ['check-changed 1']);
  });

  it('is the committed one, even if Baton first sees another run', async () => {
    const repo = swap(addSixth(setUp()).commit(), 5);
    await verify(repo, 5);
    assert.deepEqual(await violations(repo), ['check-changed 6']);
  });

  it('is not held to a swapped one that has run, where the entry arrives on another branch', async () => {
    const dropSixth = (repo: TestProject) => editList(repo, (list) => delete list[5].verify);
    for (const runWeak of [
      (repo: TestProject) => verify(swap(repo, 5), 5),
      (repo: TestProject) => verify(dropSixth(repo), 5, WEAK),
    ]) {
      const repo = addSixth(repoWithFeatures(entries({ verify: WORKS })));
      repo.git('branch', 'other');
      await runWeak((await init(repo.commit())).commit('Set up'));
      await repair(repo);
      repo.git('switch', '-q', 'other');
      assert.deepEqual(await violations(addSixth(repo)), []);
    }
  });

  it('is the one that a person accepts, whichever has run before', async () => {
    const repo = setUpWithoutCommands();
    await verify(repo, 0, WEAK);
    await accept(swap(repo, 0, WORKS));
    const swapped = swap(setUp(), 0);
    await verify(swapped, 0);
    await accept(swap(swapped, 0, 'sh other.sh'));
    assert.deepEqual([await violations(repo), await violations(swapped)], [[], []]);
  });

  it('is the one that a person accepts, although another has run on another branch', async () => {
    const repo = swap(repoWithFeatures(entries()), 0, WORKS);
    repo.git('branch', 'other');
    (await init(repo.commit())).commit('Set up').git('switch', '-q', 'other');
    await verify(repo, 0, WEAK);
    repo.git('switch', '-qf', 'main');
    await accept(swap(repo, 0, 'sh other.sh'));
    assert.deepEqual(await violations(repo), []);
  });

  it('may be changed by a person, which the next checkpoint tells other clones', async () => {
    const repo = setUp();
    const project = await open(repo);
    await approveCommand(project, (await listFeatures(project))[0] ?? assert.fail(), WEAK);
    assert.deepEqual(await violations(swap(repo, 0).commit()), []);
    await checkpoint(repo.write({ 'a.js': '' }));
    await hereAndInClone(repo, []);
  });
});

describe('Repair @slow', () => {
  it('restores the verified pass and the command of a deleted feature', async () => {
    const repo = setUpWithoutCommands();
    await verify(repo, 1, WORKS);
    await repair(deleteSecond(repo));
    assert.deepEqual([listIn(repo)[1].passes, listIn(repo)[1].verify], [true, WORKS]);
  });

  it('takes back a pass won by weaker words or a weaker command, and keeps one that was earned', async () => {
    const repo = setUp();
    await verify(repo, 2);
    editList(swap(swap(repo, 0), 2), (list) => (list[1].steps = []));
    for (const index of [0, 1, 2]) await verify(repo, index);
    await repair(repo.commit());
    assert.deepEqual(
      listIn(repo).map(({ passes }) => passes),
      [false, false, true, false, false],
    );
  });
});

describe('retiring a feature @slow', () => {
  it('by hand is a violation, which Repair undoes', async () => {
    const repo = editList(setUp(), (list) => {
      list[0].status = 'Superseded';
      list[1].state = 'blocked';
    });
    await hereAndInClone(repo.commit(), ['set-aside 1', 'set-aside 2']);
    await repair(repo);
    assert.deepEqual(listIn(repo), entries({ verify: WORKS }));
  });

  it('is proposed by an agent, and changes the list only when a person accepts', async () => {
    const repo = setUp();
    const agent = new TestProject(repo.dir);
    agent.env.CODEX_THREAD_ID = 'thread';
    agent.ok('retire', '2', '--why', 'Search covers it');
    assert.deepEqual([agent.baton('guard', '--accept').status, repo.git('status', '--porcelain')], [3, '']);
    assert.match(repo.ok('guard'), /Filter orders by status.*proposed as superseded: Search covers it/);
    assert.match(repo.ok('brief'), /Proposed for retirement.*: 2/);
    repo.ok('guard', '--accept');
    assert.deepEqual([listIn(repo)[1].status, listIn(repo)[1].retired_because], ['superseded', 'Search covers it']);
    await hereAndInClone(repo, []);
  });

  it('refuses bad input, and can be withdrawn', async () => {
    const repo = setUp();
    for (const args of [['2'], ['2', '--why', ' '], ['9', '--why', 'No'], ['2', '--withdraw']]) {
      assert.equal(repo.baton('retire', ...args).status, 2, args.join(' '));
    }
    await proposeRetirement(await open(repo), '2', 'Too hard');
    repo.ok('retire', '2', '--withdraw');
    assert.equal((await accept(repo))?.id, null);
  });

  for (const isPrivate of [false, true]) {
    it(`accepts no other damage with it${isPrivate ? ', in private mode' : ''}`, async () => {
      const repo = isPrivate ? await init(repoWith().write(listOf(entries({ verify: WORKS }))), true) : setUp();
      const project = await open(swap(repo, 0));
      await proposeRetirement(project, '2', 'No sandbox account', 'blocked');
      await acceptList(project, { only: { feature: '2' } });
      assert.deepEqual([await violations(repo), listIn(repo)[1].status], [['check-changed 1'], 'blocked']);
    });
  }

  it('leaves the list and the proposal as they were if the commit is refused', async () => {
    const repo = setUp();
    repo.hook('pre-commit', 'exit 1');
    await proposeRetirement(await open(repo), '2', 'Search covers it');
    await assert.rejects(accept(repo));
    assert.deepEqual([repo.git('status', '--porcelain'), repo.json('guard').retirements.length], ['', 1]);
  });
});
