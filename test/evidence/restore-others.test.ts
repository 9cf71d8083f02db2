import assert from 'node:assert/strict';
import { chmodSync, rmSync, statSync } from 'node:fs';
import { copiesOf, repoWith, TestProject } from '../support/project';
import { releasedProject } from '../support/release';
import { ClaudeTranscript } from '../support/transcripts';

const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n${last}\n`;
const reasonsOf = (result: { skipped: { path: string; reason: string }[] }) =>
  Object.fromEntries(result.skipped.map(({ path, reason }) => [path, reason]));
const modeOf = (repo: TestProject, name: string) => statSync(repo.path(name)).mode & 0o777;

const snapshotted = copiesOf(() => {
  const repo = repoWith({ 'app.js': 'good', 'both.js': lines('1', '6'), 'old.js': 'old' });
  repo.ok('snapshot');
  return repo;
});

/** The teammate has the user's own identity, so that only the reflog tells their commits apart. */
function team() {
  const repo = snapshotted();
  repo.git('clone', '-q', '.', '../mate');
  const mate = new TestProject(repo.path('../mate'));
  rmSync(mate.path('old.js'));
  mate.write({ 'billing.js': 'pay', 'both.js': lines('1', 'theirs') }).commit('Add billing');
  const id: string = repo.json('snapshots').snapshots[0].id;
  const breakIt = () => repo.write({ 'app.js': 'broken', 'both.js': repo.read('both.js').replace('1', 'broken') });
  const pull = (...flags: string[]) => repo.git('pull', '-q', '--no-edit', ...flags, '../mate', 'main');
  const state = () => [repo.read('app.js'), repo.read('both.js'), repo.has('billing.js'), repo.has('old.js')];
  return { repo, mate, id, breakIt, pull, state };
}

const RESTORED = ['good', lines('1', 'theirs'), true, false];

describe('a restore after other people’s work came in @slow', () => {
  const stories: Record<string, (scene: ReturnType<typeof team>) => void> = {
    'a fast-forward': ({ breakIt, pull }) => {
      pull('--ff-only');
      breakIt().commit();
    },
    'a pull that merges': ({ breakIt, pull }) => {
      breakIt().commit();
      pull('--no-rebase');
    },
    'two pulls that rebase': ({ mate, breakIt, pull }) => {
      breakIt().commit();
      pull('--rebase');
      mate.write({ 'billing.js': 'pay twice' }).commit();
      pull('--rebase');
    },
    'a pull of the upstream merge of the agent’s commits': ({ mate, breakIt, pull }) => {
      breakIt().commit();
      mate.git('pull', '-q', '--no-edit', '--no-rebase', 'origin', 'main');
      pull('--ff-only');
    },
    'the merge of the user’s own branch': ({ repo, breakIt }) => {
      repo.git('switch', '-qc', 'topic');
      repo.git('rm', '-q', 'old.js');
      repo.write({ 'billing.js': 'pay', 'both.js': lines('1', 'theirs') }).commit();
      repo.git('switch', '-q', 'main');
      repo.git('merge', '-q', 'topic');
      breakIt();
    },
    'a squash merge': ({ repo, breakIt, pull }) => {
      breakIt().commit();
      pull('--no-rebase', '--squash');
      repo.git('commit', '-q', '--no-edit');
    },
    'a merge that is not committed yet': ({ breakIt, pull }) => {
      breakIt().commit();
      pull('--no-rebase', '--no-commit');
    },
    'a squash merge that is not committed yet': ({ breakIt, pull }) => {
      breakIt().commit();
      pull('--no-rebase', '--squash');
    },
    'two amends of a pulled commit': ({ repo, breakIt, pull }) => {
      pull('--ff-only');
      breakIt().git('commit', '-qa', '--amend', '--no-edit');
      repo.git('commit', '-q', '--amend', '-m', 'Add billing, and more');
    },
    'a reset to the user’s commits from another machine': ({ repo, mate, breakIt }) => {
      mate.git('commit', '-q', '--allow-empty', '-m', 'Release');
      repo.git('fetch', '-q', '../mate', 'main');
      repo.git('reset', '-q', '--hard', 'FETCH_HEAD');
      breakIt().commit();
      repo.git('commit', '-q', '--allow-empty', '-m', 'Try');
      repo.git('reset', '-q', '--hard', 'HEAD~');
    },
    'a reset to another author’s commit': ({ repo, mate, breakIt }) => {
      mate.git('commit', '-q', '--amend', '--no-edit', '--author=Mate <mate@example.invalid>');
      repo.git('fetch', '-q', '../mate', 'main');
      repo.git('reset', '-q', '--hard', 'FETCH_HEAD');
      breakIt().commit();
    },
  };
  for (const [name, story] of Object.entries(stories)) {
    it(`undoes only the agent’s changes, after ${name}`, () => {
      const scene = team();
      story(scene);
      const result = scene.repo.json('restore', scene.id);
      assert.deepEqual(scene.state(), RESTORED);
      assert.deepEqual([Object.keys(reasonsOf(result)), result.merged], [['billing.js', 'old.js'], ['both.js']]);
    });
  }

  it('says what it left, and restores a file that is named but not all of a folder', () => {
    const { repo, breakIt, pull, state } = team();
    pull();
    breakIt();
    assert.match(
      repo.ok('restore', 'HEAD~', '.'),
      /Left as it is: billing\.js \(a pull or merge.*Kept in both\.js: .*name it in the command/s,
    );
    assert.deepEqual(state(), RESTORED);
    repo.ok('restore', 'HEAD~', 'billing.js', 'both.js');
    assert.deepEqual(state(), ['good', lines('1', '6'), false, false]);
  });

  it('leaves a file whole where the pull changed the very lines to undo', () => {
    const { repo, mate, id, pull } = team();
    repo.write({ 'app.js': 'broken' }).commit();
    mate.git('pull', '-q', '--rebase', 'origin', 'main');
    mate.write({ 'app.js': 'broken, and built on' }).commit();
    pull();
    assert.match(reasonsOf(repo.json('restore', id))['app.js'] ?? '', /same lines/);
    assert.equal(repo.read('app.js'), 'broken, and built on');
  });

  it('merges files whose line ends git converts, and brings back a pulled file that the agent deleted', () => {
    const { repo, pull } = team();
    repo.git('config', 'core.autocrlf', 'true');
    repo.shell('rm both.js && git checkout -q both.js');
    const { id } = repo.json('snapshot');
    pull();
    rmSync(repo.write({ 'both.js': 'gone' }).path('billing.js'));
    repo.ok('restore', id);
    assert.deepEqual(
      [repo.read('both.js'), repo.read('billing.js')],
      [lines('1', 'theirs').replaceAll('\n', '\r\n'), 'pay'],
    );
  });

  it('still undoes the agent’s commits when they were rewritten, or merged elsewhere', () => {
    const { repo, id, breakIt } = team();
    breakIt().commit();
    repo.git('rebase', '-q', '--exec', 'echo more > extra.js && git add . && git commit -q --amend --no-edit', 'HEAD~');
    repo.write({ 'last.js': '' }).commit();
    repo.shell('git switch -qc release HEAD~2 && git merge -q main && git switch -q main');
    assert.deepEqual(repo.json('restore', id).skipped, []);
    assert.deepEqual([repo.read('app.js'), repo.has('extra.js'), repo.has('last.js')], ['good', false, false]);
  });

  it('still undoes the user’s own commits in a fresh clone that was reset to one of them', () => {
    const repo = repoWith({ 'app.js': 'good' });
    repo.write({ 'app.js': 'broken' }).commit();
    repo.write({ 'app.js': 'worse' }).commit();
    repo.git('clone', '-q', '.', '../fresh');
    const fresh = new TestProject(repo.path('../fresh'));
    fresh.git('reset', '-q', '--hard', 'HEAD~');
    fresh.ok('restore', 'HEAD~');
    assert.equal(fresh.read('app.js'), 'good');
  });

  it('follows the agent’s work from a branch through its merge into main', () => {
    const { repo, breakIt, pull, state } = team();
    repo.git('switch', '-qc', 'topic');
    const green = repo.write({ 'feature.js': 'works' }).commit().git('rev-parse', 'HEAD');
    breakIt().commit().git('switch', '-q', 'main');
    pull();
    repo.git('merge', '-q', '--no-edit', 'topic');
    repo.ok('restore', green);
    assert.deepEqual([...state(), repo.has('feature.js')], [...RESTORED, true]);
  });

  it('keeps a later pull when it is undone', () => {
    const { repo, id, breakIt, pull } = team();
    breakIt().ok('restore', id);
    pull();
    repo.ok('restore', '--undo');
    assert.deepEqual([repo.read('app.js'), repo.read('both.js')], ['broken', lines('broken', 'theirs')]);
  });
});

describe('what a restore spares @slow', () => {
  it('is Baton’s settings and hooks, unless they are named', () => {
    const repo = repoWith({ 'a.js': '1' }).write({ 'a.js': '2', '.baton/config.json': '{"check": "ls"}' });
    repo.ok('connect', 'claude', '--yes');
    repo.write({ '.git/info/exclude': '' }).commit();
    const hooks = '.claude/settings.local.json';
    const reasons = reasonsOf(repo.json('restore', 'HEAD~'));
    assert.deepEqual([reasons['.baton/config.json'], reasons[hooks]], Array(2).fill('Baton’s own settings'));
    assert.deepEqual([repo.read('a.js'), repo.has('.baton/config.json'), repo.has(hooks)], ['1', true, true]);
    repo.ok('restore', 'HEAD~', '.baton/config.json');
    assert.equal(repo.has('.baton/config.json'), false);
  });

  it('is, for an agent, each untracked file that no session wrote', () => {
    const repo = repoWith().write({ 'diary.txt': 'Monday' });
    const { id } = repo.json('snapshot');
    const session = new ClaudeTranscript(repo.dir).prompt('Page the orders').edit(1000, 'edited.js');
    repo.write({ 'edited.js': '', 'made.js': '', 'saved-meanwhile.md': '', 'diary.txt': 'Tuesday' });
    session.tool(2000, 'Bash', { command: 'touch made.js' }).reply(3000);
    repo.env.CLAUDE_CODE_CHILD_SESSION = '1';
    assert.deepEqual(Object.keys(reasonsOf(repo.json('restore', id))), ['diary.txt', 'saved-meanwhile.md']);
    assert.deepEqual(
      [repo.has('edited.js'), repo.has('made.js'), repo.has('saved-meanwhile.md'), repo.read('diary.txt')],
      [false, false, true, 'Tuesday'],
    );
    repo.ok('restore', id, 'diary.txt');
    assert.equal(repo.read('diary.txt'), 'Monday');
  });

  it('is such a file also once `git add -A` has staged it', () => {
    const repo = repoWith();
    const { id } = repo.json('snapshot');
    const session = new ClaudeTranscript(repo.dir).prompt('Page the orders').edit(1000, 'edited.js');
    repo.write({ 'edited.js': '', 'diary.txt': 'Monday', 'README.md': 'Changed' }).git('add', '-A');
    session.tool(2000, 'Bash', { command: 'git add -A' }).reply(3000);
    repo.env.CLAUDE_CODE_CHILD_SESSION = '1';
    assert.deepEqual(Object.keys(reasonsOf(repo.json('restore', id))), ['diary.txt']);
    assert.deepEqual(
      [repo.has('edited.js'), repo.read('diary.txt'), repo.read('README.md')],
      [false, 'Monday', '# Shop\n'],
    );
  });
});

describe('the undo of a restore @slow', () => {
  it('is refused on another branch', () => {
    const repo = repoWith({ a: '1' }).write({ a: '2' });
    repo.ok('restore', 'HEAD');
    repo.git('switch', '-qc', 'other');
    const { status, stderr } = repo.baton('restore', '--undo');
    assert.deepEqual([status, /Switch to main/.test(stderr), repo.read('a')], [1, true, '1']);
    repo.git('switch', '-q', 'main');
    repo.ok('restore', '--undo');
    assert.equal(repo.read('a'), '2');
  });

  it('keeps the permissions of files and folders, as does any snapshot of private ones', () => {
    const modes = { 'vpn/office.conf': 0o600, vpn: 0o700, 'shared.txt': 0o664, 'run.sh': 0o750 };
    const repo = repoWith().write({ 'vpn/office.conf': '', 'shared.txt': '', 'run.sh': '' });
    for (const [name, mode] of Object.entries(modes)) chmodSync(repo.path(name), mode);
    const { id } = repo.json('snapshot');
    repo.ok('restore', 'HEAD');
    assert.equal(repo.has('vpn'), false);
    repo.ok('restore', '--undo');
    assert.deepEqual(Object.fromEntries(Object.keys(modes).map((name) => [name, modeOf(repo, name)])), modes);
    rmSync(repo.path('vpn'), { recursive: true });
    repo.ok('restore', id);
    assert.equal(modeOf(repo, 'vpn/office.conf'), 0o600);
  });

  it('goes on with the rest after a part', () => {
    const repo = repoWith({ a: '1', b: '1', c: '1' }).write({ a: '2', b: '2', c: '2' });
    const all = () => ['a', 'b', 'c'].map((name) => repo.read(name)).join('');
    repo.ok('restore', 'HEAD');
    assert.match(repo.ok('restore', '--undo', 'a'), /undoes the rest: b, c\./);
    assert.deepEqual([repo.json('restore', '--undo', 'b').rest, all()], [['c'], '221']);
    assert.deepEqual([repo.json('restore', '--undo').rest, all()], [[], '222']);
  });

  it('takes a record of release 0.1.0, which names no branch', () => {
    const repo = repoWith({ a: '1' }).write({ a: '2' });
    repo.ok('restore', 'HEAD');
    const journal = repo.read('.git/baton/journal.jsonl');
    const released = journal.replaceAll(/,"branch":"main","head":"\w+","merged":\[\]/g, '');
    assert.notEqual(released, journal);
    repo.write({ '.git/baton/journal.jsonl': released }).ok('restore', '--undo');
    assert.equal(repo.read('a'), '2');
  });
});

describe('a kept snapshot @slow', () => {
  it('outlasts count and age, until a person’s command lists and removes it', () => {
    const repo = repoWith({ '.baton/config.json': '{"keepSnapshots": 1}', a: '1' }).write({ 'thesis.md': 'only copy' });
    repo.ok('snapshot');
    const named = repo.json('snapshot', '-m', 'Before the refactor').id;
    const onlyCopy = repo.json('restore', 'HEAD').id;
    // These two remove nothing that git lacks.
    for (const a of ['2', '3']) repo.write({ a }).commit().ok('restore', 'HEAD~');
    repo.write({ a: '4' }).ok('snapshot');
    assert.match(
      repo.ok('prune', '--older-than', '0.001s'),
      /These stay.*\n.*Before a restore.*\n.*Before the refactor/,
    );
    assert.deepEqual(
      repo.json('snapshots').snapshots.map(({ kept }) => kept),
      [null, 'only-copy', 'named'],
    );
    repo.ok('restore', onlyCopy, 'thesis.md');
    assert.equal(repo.read('thesis.md'), 'only copy');

    assert.equal(repo.baton('prune', '--kept', 'nosuch').status, 2);
    repo.env.CLAUDE_CODE_CHILD_SESSION = '1';
    assert.match(repo.baton('prune', '--kept', named).stderr, /Only a person/);
    delete repo.env.CLAUDE_CODE_CHILD_SESSION;
    assert.match(repo.ok('prune', '--kept', named), /Before the refactor.*\nRemoved 1 snapshot/);
    const ids = repo.json('snapshots').snapshots.map(({ id }) => id);
    assert.deepEqual([ids.includes(named), ids.includes(onlyCopy)], [false, true]);
  });

  it('is also one that was named with release 0.1.0', () => {
    assert.deepEqual(
      releasedProject()
        .json('snapshots')
        .snapshots.map(({ label, kept }) => [label, kept]),
      [
        ['With the draft', 'named'],
        ['Before a handoff', null],
      ],
    );
  });
});
