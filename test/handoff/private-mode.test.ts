import assert from 'node:assert/strict';
import { appendFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { editList, entries, listOf, repoWithFeatures } from '../support/features';
import { hook } from '../support/hooks';
import { useMcp } from '../support/mcp';
import { copiesOf, folderWith, repoWith, TestProject, texts } from '../support/project';
import { seeded } from '../support/random';
import { scratchFolder } from '../support/scratch';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const STEP = 'Ask about the zq7marked contract';
const TEAMS = {
  'AGENTS.md': '# Team rules\n',
  'CLAUDE.md': '# Team rules\n',
  '.mcp.json': '{ "mcpServers": {} }\n',
  '.codex/config.toml': 'model = "x"\n',
};

function inPrivate(repo = repoWith()) {
  repo.ok('init', '--private', '--check', 'true');
  return repo;
}

/** In a copy, the spare copies of private files are not hard links, so tests of `git clean` use `inPrivate`. */
const privateRepo = copiesOf(inPrivate);

const status = (repo: TestProject) => repo.git('status', '--porcelain', '--untracked-files=all');
const steps = (repo: TestProject) => texts(repo.json('status').progress.next);
const drift = (repo: TestProject) => repo.json('status').drift.map(({ message }) => message);

describe('private mode @slow', () => {
  const mcp = useMcp();

  const PROJECTS = {
    'a repository with the team’s instructions and settings': TEAMS,
    'one that tracks its own notes and config': {
      'PROGRESS.md': '# Progress\n\n## Next Steps\n\n1. The team’s step\n',
      'DECISIONS.md': '# Decisions\n',
      '.baton/config.json': '{ "handoffAt": 50 }\n',
      ...listOf(entries()),
    },
    'a plain repository': {},
    'one whose .gitignore asks for Markdown and JSON': { '.gitignore': '*.log\n!*.md\n!/*.json\n' },
    'one whose .gitignore lists what is allowed': { '.gitignore': '*\n!*/\n!*.md\n!*.json\n' },
    'one with a folder of decision records': { 'docs/adr/0001-use-go.md': '# 1. Use Go\n\n## Status\n\nAccepted\n' },
  };
  const CREATING = [
    ['connect', 'claude', '--yes'],
    ['connect', 'codex', '--yes'],
    ['note', '--next', STEP],
    ['decide', 'Use zq7marked', '--why', 'It is cheap'],
  ];
  const UPDATING = [
    ['verify', '1', '--', 'test', '-f', 'README.md'],
    ['handoff', '--lesson', 'zq7marked is slow'],
    ['archive'],
    ['doctor'],
    ['init'],
    ['disconnect', 'codex'],
  ];
  for (const [index, [name, files]] of Object.entries(PROJECTS).entries()) {
    // The first two have tracked files that an update could change. The others get every command in the soak.
    const getsAll = index < seeded(2, Infinity).numRuns;
    it(`leaves no trace in ${name}`, async () => {
      const repo = inPrivate(repoWith(files));
      const head = repo.git('rev-parse', 'HEAD');
      const { file: list } = repo.json('guard');
      repo.write({ [list]: JSON.stringify(entries()) });
      for (const command of getsAll ? [...CREATING, ...UPDATING] : CREATING) {
        repo.ok(...command);
        assert.equal(status(repo), '', command.join(' '));
      }
      if (getsAll) {
        const { call } = await mcp(repo);
        assert.match(await call('handoff', { done: ['Something else'] }), /No commit was made.*private mode/);
      }
      assert.deepEqual([status(repo), repo.git('rev-parse', 'HEAD'), steps(repo)[0]], ['', head, STEP]);
      assert.equal(repo.mirrored().includes('zq7marked'), false);
    });
  }

  it('also hides what a plain Initialize wrote before it', () => {
    const repo = repoWith();
    repo.ok('init');
    assert.equal(status(inPrivate(repo)), '');
  });

  it('goes on from a copy of tracked notes, under the team’s settings', () => {
    const repo = inPrivate(repoWith(PROJECTS['one that tracks its own notes and config']));
    assert.deepEqual(steps(repo), ['The team’s step']);
    const session = new ClaudeTranscript(repo.dir).prompt('Go on').reply(210_000);
    assert.match(hook(repo, session), /updates \.baton\/private\/PROGRESS\.md and makes no commit/);
  });

  it('gives each agent the routine and the brief', () => {
    const repo = inPrivate(repoWith(TEAMS));
    repo.ok('note', '--next', STEP);
    assert.match(repo.read('.claude/rules/baton.md'), /Read the brief first[^]*never commit them/);
    const told = hook(repo, new CodexRollout(repo.dir), 'SessionStart', { source: 'startup' });
    assert.match(told, /zq7marked contract[^]*Read the brief first/);
    assert.match(repo.ok('connect', 'claude', '--yes'), /leaves \.mcp\.json alone.*claude mcp add baton/);
  });

  it('commits a checkpoint with nothing but the words given for it', () => {
    const repo = privateRepo().write({ 'a.js': '1\n' });
    repo.ok('handoff', '--done', STEP, '--why', STEP);
    repo.ok('checkpoint', '-m', 'Add refunds');
    assert.deepEqual([repo.git('log', '-1', '--format=%B'), repo.committed], ['Add refunds', ['a.js']]);
  });

  it('survives git clean, with edits by hand and the connection', () => {
    const repo = inPrivate();
    repo.ok('connect', 'claude', '--yes');
    repo.ok('note', '--next', STEP);
    appendFileSync(repo.path('PROGRESS.md'), '\nTyped by hand.\n');
    const names = ['PROGRESS.md', 'DECISIONS.md', 'feature_list.json', '.baton/config.json', '.mcp.json', 'init.sh'];
    const before = names.map((name) => repo.read(name));
    repo.git('clean', '-ffdxq');
    repo.git('gc', '-q', '--prune=now');
    assert.match(repo.ok('brief'), /zq7marked/);
    assert.deepEqual([names.map((name) => repo.read(name)), status(repo)], [before, '']);
    for (const name of ['init.sh', 'AGENTS.md', 'DECISIONS.md', 'feature_list.json', '.claude/rules/baton.md']) {
      rmSync(repo.path(name));
      repo.ok('status');
      assert.equal(repo.has(name), false);
    }
  });

  it('survives a clean that spares folders', () => {
    const repo = inPrivate(repoWith({ 'PROGRESS.md': '# Theirs\n', ...listOf(entries()) }));
    repo.ok('decide', 'Use zq7marked', '--why', 'It is cheap');
    repo.git('clean', '-fxq');
    assert.match(repo.ok('brief'), /Use zq7marked/);
  });

  it('holds for every project of a monorepo', () => {
    const repo = repoWith({ 'a/package.json': '{}\n', 'b/PROGRESS.md': '# Theirs\n' });
    inPrivate(new TestProject(repo.path('a')));
    assert.equal(repo.json('handoff', '--next', STEP).id, null);
    assert.match(new TestProject(repo.path('b')).baton('note', '--next', STEP).stderr, /init --private/);
    assert.equal(status(repo), '');
  });

  it('keeps an agent’s last edit of the notes from a clean', () => {
    const repo = inPrivate();
    const session = new ClaudeTranscript(repo.dir).prompt('Go on').reply(1000);
    hook(repo, session);
    repo.write({ 'edit.tmp': `# Progress\n\n## Next Steps\n\n- ${STEP}\n` });
    renameSync(repo.path('edit.tmp'), repo.path('PROGRESS.md'));
    hook(repo, session);
    repo.git('clean', '-fdxq');
    assert.deepEqual(steps(repo), [STEP]);
  });

  it('finds a package of a monorepo again after a clean', () => {
    const repo = repoWith({ 'web/package.json': '{}\n', 'web/src/a.js': '1\n' });
    inPrivate(new TestProject(repo.path('web'))).ok('note', '--next', STEP);
    repo.git('clean', '-fdxq');
    assert.deepEqual([steps(new TestProject(repo.path('web/src'))), status(repo)], [[STEP], '']);
  });

  it('holds in a worktree that is made later', () => {
    const other = new TestProject(scratchFolder('other'));
    privateRepo().git('worktree', 'add', '-q', '-b', 'other', other.dir);
    assert.deepEqual([other.json('handoff', '--next', STEP).id, status(other)], [null, '']);
  });

  it('loses nothing, and changes nothing tracked, when a branch has notes of the same name', () => {
    const repo = repoWith();
    repo.git('switch', '-q', '-c', 'theirs');
    repo.write({ 'PROGRESS.md': '# Theirs\n' }).commit().git('switch', '-q', '-');
    inPrivate(repo).ok('note', '--next', STEP);
    repo.git('switch', '-q', 'theirs');
    assert.match(repo.ok('brief'), /these are not your private notes/);
    assert.match(repo.baton('note', '--next', 'More').stderr, /git would see a change to PROGRESS\.md.*init --private/);
    repo.git('switch', '-q', '-');
    assert.deepEqual(steps(repo), [STEP]);
    repo.git('switch', '-q', 'theirs');
    assert.deepEqual([steps(inPrivate(repo)), status(repo)], [[STEP], '']);
  });

  it('needs git, and refuses a run, which would commit the notes', () => {
    const folder = folderWith();
    assert.match(folder.baton('init', '--private').stderr, /not in a git repository/);
    assert.equal(folder.has('PROGRESS.md'), false);
    assert.match(
      privateRepo().baton('run', 'start', '--engine', 'claude', '--goal', 'Refunds', '--yes').stderr,
      /cannot start in private mode/,
    );
  });
});

const IGNORED = {
  'in private mode': () => privateRepo().write(listOf(entries())),
  'that .gitignore names': () => repoWithFeatures(entries(), { '.gitignore': 'PROGRESS.md\nfeature_list.json\n' }),
};
for (const [where, create] of Object.entries(IGNORED)) {
  describe(`state files ${where} @slow`, () => {
    const recorded = copiesOf(() => {
      const repo = create();
      repo.ok('handoff', '--next', STEP);
      return repo;
    });

    it('are guarded, repaired and accepted', () => {
      const repo = recorded();
      const [list, commits] = [repo.read('feature_list.json'), repo.git('rev-list', '--all')];
      editList(repo, (all) => all.splice(1, 1)).ok('handoff');
      assert.match(repo.baton('guard').stdout, /Filter orders by status.*deleted/);
      repo.ok('guard', '--repair');
      assert.equal(repo.read('feature_list.json'), list);

      editList(repo, (all) => all.pop());
      assert.equal(repo.baton('guard').status, 1);
      assert.match(repo.ok('guard', '--accept'), /Baton’s own record/);
      assert.deepEqual([repo.baton('guard').status, repo.git('rev-list', '--all')], [0, commits]);
      const { violations } = JSON.parse(repo.baton('guard', '--history', '--json').stdout);
      assert.deepEqual(
        violations.map(({ title }) => title),
        ['Filter orders by status'],
      );
    });

    it('are guarded against deletion and broken JSON', () => {
      const repo = recorded();
      const list = repo.read('feature_list.json');
      rmSync(repo.path('feature_list.json'));
      assert.equal(repo.baton('guard').status, 1);
      repo.ok('guard', '--repair');
      const { stderr } = repo.write({ 'feature_list.json': '[{' }).baton('guard');
      repo.ok('restore', /baton restore (\w+)/.exec(stderr)?.[1] ?? assert.fail(stderr), 'feature_list.json', '--yes');
      assert.equal(repo.read('feature_list.json'), list);
    });

    it('are in snapshots', () => {
      const repo = recorded();
      const { id } = repo.json('snapshot');
      repo.write({ 'PROGRESS.md': 'Overwritten\n' }).ok('restore', id, 'PROGRESS.md', '--yes');
      assert.deepEqual(steps(repo), [STEP]);
    });

    it('have earlier versions that can be restored without a snapshot', () => {
      const repo = create();
      repo.ok('note', '--next', STEP);
      const { versions } = repo.write({ 'PROGRESS.md': 'Overwritten\n' }).json('snapshots');
      repo.ok('restore', versions[1].id, 'PROGRESS.md', '--yes');
      rmSync(repo.path('PROGRESS.md'));
      repo.ok('restore', /missing\. Run `baton restore (\w+)`/.exec(repo.ok('status'))?.[1] ?? assert.fail(), '--yes');
      assert.deepEqual(steps(repo), [STEP]);
    });

    it('age with the commits since they last changed, whatever their file’s time says', () => {
      const repo = create().write({ 'a.js': 'handed off\n' });
      repo.ok('handoff', '--next', STEP);
      assert.deepEqual(drift(repo.commit('Commit the work that was handed off')), []);
      for (const text of ['1', '2', '3']) repo.write({ 'b.js': text }).commit();
      utimesSync(repo.path('PROGRESS.md'), new Date(), new Date(Date.now() + 5000));
      assert.match(drift(repo).join(), /3 commits/);
      repo.ok('note', '--next', 'Something new');
      assert.deepEqual(drift(repo), []);
    });
  });
}

it('commits the code where only the state files are ignored @slow', () => {
  const repo = IGNORED['that .gitignore names']().write({ 'a.js': '1\n' });
  repo.ok('handoff', '--next', STEP);
  assert.deepEqual([repo.committed, repo.mirrored().includes('zq7marked')], [['a.js'], false]);
});
