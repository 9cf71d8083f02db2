import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { openProject } from '../../src/git/project';
import { notesInUse, readStateFiles } from '../../src/notes/state-files';
import { recordFeature } from '../../src/notes/write';
import { emptyRepo, folderWith, repoWith, texts, type TestProject } from '../support/project';

const notes = (step: string) => `# Notes\n\n## Done\n- The cart\n\n## Next steps\n- ${step}\n`;
const NOTES = notes('Add refunds');
const stateOf = async ({ dir }: TestProject) => readStateFiles(await openProject(dir));
const inUse = async (project: TestProject) => notesInUse(await stateOf(project)).map(({ file }) => file);

function commitAgo(repo: TestProject, days: number, files: Record<string, string>) {
  const { env } = repo;
  const date = new Date(Date.now() - days * 86_400_000).toISOString();
  repo.env = { ...env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  repo.write(files).commit();
  repo.env = env;
  return repo;
}

describe('notes under another name @slow', () => {
  it('are found by each name, in any case and in any folder that git tracks', async () => {
    const repo = repoWith({ 'a.js': '' });
    for (const file of [
      ...['HANDOFF.md', 'SESSION_HANDOFF.md', 'Status.md', 'PROJECT_STATUS.md', 'todo.md', 'task_plan.md'],
      ...['projects/v1/IMPLEMENTATION_PLAN.md', '.planning/STATE.md', 'memory-bank/activeContext.md'],
      ...['scripts/ralph/progress.txt', 'dev/log/project_progress.md', '.tool/progress.txt', '文档/Handover.MD'],
    ]) {
      repo.write({ [file]: NOTES }).git('add', file);
      assert.deepEqual(await inUse(repo), [file]);
      repo.git('rm', '-qf', file);
    }
  });

  it('are found at the usual places if git ignores them, and without git', async () => {
    const ignoring = repoWith({ '.gitignore': '.claude/\n', '.claude/HANDOFF.md': NOTES });
    assert.deepEqual(await inUse(ignoring), ['.claude/HANDOFF.md']);
    assert.equal(folderWith({ 'docs/STATUS.md': NOTES }).json('status').progress.file, 'docs/STATUS.md');
  });

  it('are found in a sparse, detached checkout that lacks the likelier file', async () => {
    const repo = repoWith({ 'HANDOFF.md': NOTES, 'a/b/TODO.md': NOTES });
    repo.git('sparse-checkout', 'set', '--no-cone', '/a/');
    repo.git('checkout', '-q', '--detach');
    assert.deepEqual(await inUse(repo), ['a/b/TODO.md']);
  });

  it('are not vendored code, fixtures, templates, examples, archives, pages or another project’s', async () => {
    const repo = repoWith({
      ...Object.fromEntries(
        ['vendor/x', 'test/fixtures', '.tool/templates', 'examples/shop', 'archive/2026-01-02', 'packages/a'].map(
          (folder) => [`${folder}/HANDOFF.md`, NOTES],
        ),
      ),
      'packages/a/.baton/config.json': '{}',
      'HANDOFF.template.md': NOTES,
      'docs/STATUS.md': `---\nsidebar_position: 2\n---\n${NOTES}`,
      'docs/cli/status.md':
        '# status\n\nShows the tree.\n\nIt changes nothing.\n\n## Next steps\n- Read about commit\n',
      'STATUS.txt': '0 0.931\n1 0.874\n',
      'TODO.md': '# To do\n',
    });
    symlinkSync(folderWith({ 'a.md': NOTES }).path('a.md'), repo.path('HANDOFF.md'));
    const { sources, problems } = await stateOf(repo);
    assert.deepEqual([sources.progress.file, sources.progress.others, problems], [undefined, [], []]);
  });

  it('are a package’s only while the root has none of its own', async () => {
    const repo = repoWith({ 'api/package.json': '{}', 'api/HANDOFF.md': NOTES });
    assert.deepEqual(await inUse(repo), ['api/HANDOFF.md']);
    assert.deepEqual(await inUse(repo.write({ 'STATUS.md': NOTES })), ['STATUS.md']);
  });

  it('are a package’s once the work has left the root’s behind', async () => {
    const repo = commitAgo(emptyRepo(), 7, { 'PROGRESS.md': NOTES, 'api/package.json': '{}' });
    for (let step = 0; step < 10; step++) repo.write({ 'api/PROGRESS.md': notes(`Step ${step}`) }).commit();
    assert.deepEqual(await inUse(repo), ['api/PROGRESS.md']);
  });

  it('are read once if one name is a link to another', async () => {
    const repo = repoWith({ 'STATUS.md': NOTES });
    symlinkSync('STATUS.md', repo.path('PROGRESS.md'));
    assert.deepEqual(await inUse(repo.commit()), ['PROGRESS.md']);
  });
});

describe('of several notes @slow', () => {
  it('those that the instructions name come first, under any name that holds notes', async () => {
    const repo = repoWith({
      'HANDOFF.md': NOTES,
      'ops/STATUS.md': NOTES,
      'ops/where-we-are.md': NOTES,
      'ops/setup.md': '# Setup\n\nInstall it.\n\nThen start it.\n\n## Next steps\n- Read the guide\n',
    });
    assert.deepEqual(await inUse(repo), ['HANDOFF.md', 'ops/STATUS.md']);
    assert.deepEqual(await inUse(repo.write({ 'CLAUDE.md': '先读STATUS.md。' })), ['ops/STATUS.md', 'HANDOFF.md']);
    repo.write({ 'CLAUDE.md': 'Read [this](./ops/where-we-are.md), `ops/setup.md` and ../../TODO.md.' });
    assert.deepEqual(await inUse(repo), ['ops/where-we-are.md', 'HANDOFF.md', 'ops/STATUS.md']);
  });

  it('those that changed last come first, committed or not', async () => {
    const repo = commitAgo(emptyRepo(), 9, { 'HANDOFF.md': NOTES, 'STATUS.md': NOTES });
    commitAgo(repo, 8, { 'STATUS.md': notes('B') });
    const { file, alsoRead, writesTo } = repo.json('status').progress;
    assert.deepEqual([file, alsoRead, writesTo], ['STATUS.md', ['HANDOFF.md'], 'PROGRESS.md']);
    assert.deepEqual(await inUse(repo.write({ 'HANDOFF.md': notes('C') })), ['HANDOFF.md', 'STATUS.md']);
  });

  it('abandoned ones are only listed, whatever their name', async () => {
    const repo = commitAgo(emptyRepo(), 400, { 'PROGRESS.md': NOTES, 'AGENTS.md': 'Read PROGRESS.md.' });
    commitAgo(repo, 1, { 'TODO.md': '- [ ] Ship it\n' });
    const { progress, otherNotes, sources, ownNotes } = await stateOf(repo);
    assert.deepEqual(
      [progress?.file, otherNotes, sources.progress.others, ownNotes.file],
      ['TODO.md', [], ['PROGRESS.md'], 'PROGRESS.md'],
    );
  });

  it('none falls out of use because Baton wrote its own after a long break', async () => {
    const repo = commitAgo(emptyRepo(), 400, { 'api/package.json': '{}', 'api/HANDOFF.md': NOTES });
    repo.ok('note', '--next', 'Ship it');
    assert.deepEqual(await inUse(repo.commit()), ['PROGRESS.md', 'api/HANDOFF.md']);
    const both = commitAgo(emptyRepo(), 400, { 'PROGRESS.md': NOTES, 'TODO.md': NOTES });
    both.ok('handoff', '--next', 'Ship it');
    assert.deepEqual(await inUse(both), ['PROGRESS.md', 'TODO.md']);
  });

  it('an edit to any is no change to the code', () => {
    const repo = repoWith({ 'HANDOFF.md': NOTES, 'TODO.md': NOTES, '.baton/config.json': '{"check": "true"}' });
    repo.ok('check');
    repo.write({ 'HANDOFF.md': notes('B'), 'TODO.md': notes('C') }).ok('note', '--next', 'D');
    assert.equal(repo.json('status').check.current, true);
  });
});

describe('notes that Baton guessed at @slow', () => {
  const LONG = `${NOTES}\n## Decisions\n- Use SQLite, because it is small\n`;

  it('are never written, and each writer says how to choose them', () => {
    for (const command of [['note', '--next', 'B'], ['handoff', '--next', 'B'], ['init']]) {
      const repo = repoWith({ 'HANDOFF.md': LONG });
      assert.match(repo.ok(...command), /set "files.progress" to "HANDOFF.md"/);
      repo.ok('decide', 'Use files', '--why', 'They are simple');
      repo.ok('archive');
      assert.equal(repo.read('HANDOFF.md'), LONG);
      assert.match(repo.read('PROGRESS.md'), /More notes are in `HANDOFF.md`/);
      assert.match(repo.read('DECISIONS.md'), /Use files/);
    }
  });

  it('keep the numbers that status gives their steps, which a line in Baton’s own notes closes', () => {
    const repo = repoWith({
      'task_plan.md': '## Next\n1. Add refunds\n2. Page the orders\n3. Send mail\n',
      'progress.md': notes('Ship it'),
    });
    const next = () => texts(repo.json('status').progress.next);
    assert.deepEqual(next(), ['Add refunds', 'Page the orders', 'Send mail', 'Ship it']);
    const noted = repo.json('note', '--done', '2');
    assert.deepEqual(noted.outcomes, [{ action: 'finished', text: 'Page the orders' }]);
    const left = next();
    assert.deepEqual([texts(noted.next), left.toSorted()], [left, ['Add refunds', 'Send mail', 'Ship it']]);
    const handed = repo.json('handoff', '--drop', String(left.indexOf('Send mail') + 1));
    assert.deepEqual([texts(handed.next), next().toSorted()], [next(), ['Add refunds', 'Ship it']]);
    assert.equal(repo.git('log', '--format=%s', '--', 'task_plan.md').split('\n').length, 1);
  });

  it('are left alone by a restore if git ignores them', () => {
    const repo = repoWith({ '.gitignore': 'HANDOFF.md\n', 'HANDOFF.md': NOTES, 'a.js': '1' });
    const { snapshot } = repo.json('handoff');
    repo.write({ 'HANDOFF.md': notes('B'), 'a.js': '2' }).ok('restore', snapshot, '--yes');
    assert.deepEqual([repo.read('HANDOFF.md'), repo.read('a.js')], [notes('B'), '1']);
  });

  it('are written once the config names them', () => {
    const repo = repoWith({ 'HANDOFF.md': NOTES, '.baton/config.json': '{"files": {"progress": "HANDOFF.md"}}' });
    assert.doesNotMatch(repo.ok('note', '--next', 'B'), /only reads/);
    assert.deepEqual([repo.read('HANDOFF.md').includes('- B'), repo.has('PROGRESS.md')], [true, false]);
  });

  it('stay the main ones while Baton’s own are empty, also in private mode', () => {
    const repo = repoWith({ 'HANDOFF.md': NOTES });
    repo.ok('init', '--private');
    const { progress, problems } = repo.json('status');
    assert.deepEqual([progress.file, problems], ['HANDOFF.md', []]);
    repo.ok('handoff', '--next', 'B');
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('are reported if they have a conflict, which stops no note and which Keep Both leaves alone', () => {
    const conflict = '## Next\n<<<<<<< HEAD\n- A\n=======\n- B\n>>>>>>> other\n';
    const repo = repoWith({ 'HANDOFF.md': conflict });
    assert.match(repo.ok('status'), /HANDOFF.md:2: .*conflict/);
    repo.ok('note', '--next', 'C');
    assert.deepEqual([repo.baton('keep-both').status, repo.read('HANDOFF.md')], [1, conflict]);
  });
});

describe('another tool’s notes @slow', () => {
  const issue = (id: string, status: string, more: object = {}) =>
    JSON.stringify({ id, title: `Do ${id}`, status, priority: 2, issue_type: 'task', ...more });
  const on = (type: string, id: string) => ({ dependencies: [{ depends_on_id: id, type }] });
  const BEADS = [
    issue('a', 'closed', { closed_at: '2026-01-01T10:00:00Z' }),
    issue('b', 'open', on('blocks', 'a')),
    issue('c', 'open', { priority: 0, ...on('blocks', 'e') }),
    '',
    issue('d', 'open', { priority: 1 }),
    issue('e', 'in_progress'),
    issue('f', 'closed', { closed_at: '2026-01-02T10:00:00Z' }),
    issue('g', 'open', on('parent-child', 'c')),
    issue('h', 'tombstone'),
    issue('i', 'blocked'),
    issue('j', 'open', { issue_type: 'merge-request' }),
    '{"id": "k", "tit',
  ].join('\n');

  it('are the issues of Beads, each on its own line', async () => {
    const { progress, problems } = await stateOf(repoWith({ '.beads/issues.jsonl': BEADS }));
    assert.deepEqual(
      [progress?.doing, progress?.next, progress?.issues, progress?.unsorted, progress?.latestDone].map((items) =>
        items?.map(({ line, text }) => `${line} ${text}`),
      ),
      [
        ['6 Do e (e)'],
        ['5 Do d (d)', '2 Do b (b)'],
        ['10 Blocked: Do i (i)'],
        ['3 Blocked: Do c (c)', '8 Blocked: Do g (g)'],
        ['7 Do f (f)', '1 Do a (a)'],
      ],
    );
    assert.deepEqual(
      problems.map(({ line, severity }) => [line, severity]),
      [[12, 'warning']],
    );
  });

  it('are never written, while init, a note and a handoff work', () => {
    const files = {
      '.beads/issues.jsonl': BEADS,
      '.planning/STATE.md': NOTES,
      'scripts/ralph/progress.txt': NOTES,
      'scripts/ralph/prd.json': '{"userStories": [{"id": "US-1", "title": "Cart", "passes": false}]}',
    };
    const repo = repoWith(files);
    assert.match(repo.ok('init'), /belongs to \w+, so Baton only reads it, and writes to PROGRESS.md/);
    repo.ok('-C', 'scripts/ralph', 'status');
    repo.ok('note', '--next', 'B');
    repo.ok('verify', 'US-1', '--', 'test', '-d', 'scripts');
    repo.ok('handoff', '--done', 'A');
    assert.equal(repo.json('status').features.file, 'scripts/ralph/prd.json');
    for (const [name, text] of Object.entries(files)) assert.equal(repo.read(name), text);
  });
});

describe('valid JSON of another schema under a feature list’s name @slow', () => {
  for (const text of ['["age", "income"]', '{"numeric": ["age"], "version": 2}']) {
    it(`is not called unreadable, and is never written: ${text}`, async () => {
      const repo = repoWith({ 'feature_list.json': text, 'PROGRESS.md': NOTES });
      const { features, problems, progress } = repo.json('status');
      assert.deepEqual(
        [features, problems.map(({ severity }) => severity), texts(progress.next)],
        [null, ['warning'], ['Add refunds']],
      );
      assert.doesNotMatch(repo.ok('brief'), /\bmend|unreadable|(?:cannot|could not) be read/i);
      repo.ok('init');
      await assert.rejects(
        recordFeature(await openProject(repo.dir), { title: 'B', steps: [] }),
        /No list of features/,
      );
      assert.equal(repo.read('feature_list.json'), text);
    });
  }
});
