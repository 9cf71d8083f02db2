import assert from 'node:assert/strict';
import { repoWith, TestProject, texts } from '../support/project';
import { ClaudeTranscript } from '../support/transcripts';
import { inShellOf } from '../support/worktrees';

function monorepo(files: Record<string, string> = {}) {
  const packages = ['api', 'web'].flatMap((name) => [
    [`packages/${name}/package.json`, '{"scripts": {"test": "node ."}}'],
    [`packages/${name}/index.js`, ''],
    [`packages/${name}/user.js`, ''],
  ]);
  const root = repoWith({
    'package.json': '{"workspaces": ["packages/*"]}',
    ...Object.fromEntries(packages),
    ...files,
  });
  return { root, api: new TestProject(root.path('packages/api')) };
}

describe('a package in a monorepo', () => {
  it('names the changes in its siblings, and commits those that its session made @slow', () => {
    const { root, api } = monorepo({ 'packages/api/PROGRESS.md': '## Next\n- Rename the field\n' });
    const session = new ClaudeTranscript(api.dir).at(10).prompt('Rename the field');
    root.wrote(5, { 'packages/web/user.js': 'the user’s', 'packages/web/other.js': 'another agent’s' });
    assert.match(api.ok('brief'), /Uncommitted outside this folder \(2\): \.\.\/web\/user\.js, \.\.\/web\/other\.js\./);
    assert.doesNotMatch(api.ok('brief') + api.ok('status'), /tree clean/i);

    root.wrote(5, {
      'packages/api/index.js': 'renamed',
      'packages/web/index.js': 'renamed',
      'packages/web/types.d.ts': '',
      'package-lock.json': '{}',
      'packages/web/.env': 'TOKEN=abc',
    });
    new ClaudeTranscript(root.path('packages/web')).at(6).prompt('Other work').edit(1000, 'other.js').reply(1000);
    session.at(6).edit(1000, 'index.js').edit(1000, '../web/index.js').edit(1000, '../web/.env');
    session.at(4).bash('npm install; tsc > ../web/types.d.ts; cat ../web/other.js').reply(2000);
    const printed = inShellOf(api, session).ok('handoff', '--done', 'Rename the field');
    assert.deepEqual(root.committed, [
      'package-lock.json',
      'packages/api/PROGRESS.md',
      'packages/api/index.js',
      'packages/web/index.js',
      'packages/web/types.d.ts',
    ]);
    assert.match(printed, /Left out: \.\.\/web\/user\.js \(outside this folder, and not this session’s work\)/);
    assert.equal(
      root.git('status', '--porcelain'),
      ' M packages/web/user.js\n?? packages/web/.env\n?? packages/web/other.js',
    );

    assert.equal(api.json('checkpoint', '-m', 'All', '--all', '--include', '.').id, null);
    assert.deepEqual(api.json('checkpoint', '-m', 'Theirs too', '--include', '../web/user.js').files, [
      '../web/user.js',
    ]);
    assert.equal(api.baton('checkpoint', '-m', 'Beyond', '--include', '../../..').status, 2);
  });

  it('commits both halves of a move, and nothing that a person saves meanwhile @slow', () => {
    const { root, api } = monorepo({ 'packages/api/PROGRESS.md': '## Next\n- Move\n', 'packages/web/old.js': 'text' });
    const session = new ClaudeTranscript(api.dir).at(10).prompt('Move the file');
    root.wrote(20, { 'packages/web/old.js': 'text' }).git('mv', 'packages/web/old.js', 'packages/web/new.js');
    root.write({ 'packages/web/package.json': '{}', 'TODO-mine.txt': 'x' });
    session.at(-0.1).bash('cat package.json && npm test && git mv ../web/old.js ../web/new.js').reply(1000);
    inShellOf(api, session).ok('handoff', '--done', 'Move');
    assert.equal(root.git('status', '--porcelain'), ' M packages/web/package.json\n?? TODO-mine.txt');
  });

  it('has its notes found from the root, whether they are committed, new or private', () => {
    const { root, api } = monorepo({
      'PROGRESS.md': '## Next\n- Release\n',
      'packages/web/docs/PROGRESS.md': '## Next\n- Dark mode\n',
      'packages/web/fixtures/PROGRESS.md': '',
    });
    api.ok('init');
    api.ok('note', '--next', 'Page the orders');
    const expected = [
      { folder: 'packages/api', file: 'packages/api/PROGRESS.md', next: 'Page the orders' },
      { folder: 'packages/web', file: 'packages/web/docs/PROGRESS.md', next: 'Dark mode' },
    ];
    assert.deepEqual([root.json('status').packages, texts(root.json('status').progress.next)], [expected, ['Release']]);
    assert.match(root.ok('brief'), /> packages\/api\/PROGRESS\.md: Page the orders/);
    api.ok('init', '--private');
    assert.deepEqual(root.json('status').packages, expected);
    api.ok('task', 'start', 'refunds', '--goal', 'Build refunds');
    api.ok('note', '--next', 'Refund API');
    assert.equal(root.json('status').packages[0].next, 'Refund API');
  });

  for (const [files, install, check] of [
    [{ 'pnpm-workspace.yaml': '', 'package.json': '{}' }, 'pnpm install', 'pnpm test'],
    [{ 'yarn.lock': '' }, 'yarn install', 'yarn test'],
    [
      { 'package.json': '{"workspaces": ["packages/*"], "packageManager": "bun@1.2.0"}' },
      'bun install',
      'bun run test',
    ],
    [{ 'yarn.lock': '', 'packages/api/package-lock.json': '' }, 'npm install', 'npm test'],
    [{ 'yarn.lock': '', 'package.json': '{}' }, 'npm install', 'npm test'],
  ] as const) {
    it(`is set up with ${install}, given ${Object.keys(files).join(' and ')}`, () => {
      const { api } = monorepo(files);
      assert.deepEqual([api.json('init').check, api.read('init.sh').trimEnd().split('\n').at(-1)], [check, install]);
    });
  }
});
