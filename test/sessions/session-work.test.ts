import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { hook } from '../support/hooks';
import { API_KEY, AWS_KEY, PRIVATE_KEY, RANDOM, TOKEN } from '../support/keys';
import { useMcp } from '../support/mcp';
import { repoWith, TestProject } from '../support/project';
import { ClaudeTranscript } from '../support/transcripts';

const NOTES = 'PROGRESS.md';
const reasons = ({ skipped }: { skipped: { path: string; reason: string }[] }) =>
  Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]));

/** The user changed two files an hour ago. A session has since edited one, and generated another in its shell. */
function afterSession() {
  const repo = repoWith({ 'src/mine.js': '1\n', 'src/agent.js': '1\n' });
  repo.wrote(60, { 'src/mine.js': 'half done\n', '工资 表.csv': 'salaries\n' });
  const session = new ClaudeTranscript(repo.dir).at(10).prompt('Add refunds').edit(1000, 'src/agent.js');
  session.tool(2000, 'Bash', { command: 'node generate.js' }).at(0).reply(3000);
  return { repo: repo.wrote(5, { 'src/agent.js': '2\n', 'src/generated.js': '1\n' }), session };
}

describe('what a handoff commits @slow', () => {
  const mcp = useMcp();

  it('is the session’s edits and its shell’s, and the rest is named and stays as it was', () => {
    const { repo } = afterSession();
    repo.git('add', 'src/mine.js');
    const output = repo.ok('handoff');
    assert.deepEqual(repo.committed, [NOTES, 'src/agent.js', 'src/generated.js']);
    assert.equal(repo.git('status', '--porcelain', '-z'), 'M  src/mine.js\0?? 工资 表.csv\0');
    assert.match(output, /Committed 3 files.*\n {2}PROGRESS\.md\n {2}src\/agent\.js\n {2}src\/generated\.js\n/);
    assert.match(output, /Left out: src\/mine\.js \(changed outside this session\)\nLeft out: 工资 表\.csv/);
    assert.doesNotMatch(repo.read(NOTES), /mine|工资/);
  });

  it('is every change where there is no session', () => {
    const { repo, session } = afterSession();
    rmSync(session.file);
    repo.ok('handoff');
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('includes what an earlier session left, and not what the user changed between the two', () => {
    const repo = repoWith();
    new ClaudeTranscript(repo.dir).at(300).prompt('Start').edit(500, 'left.js').at(280).reply(1000).age(280);
    new ClaudeTranscript(repo.dir).at(110).prompt('Only a question').at(90).reply(1000).age(90);
    repo.wrote(290, { 'left.js': '1\n', 'left-by-shell.js': '1\n' }).wrote(100, { 'diary.txt': 'private\n' });
    new ClaudeTranscript(repo.dir).at(10).prompt('Go on').at(0).reply(1000);
    assert.deepEqual(Object.keys(reasons(repo.json('handoff'))), ['diary.txt']);
    assert.deepEqual(repo.committed, [NOTES, 'left-by-shell.js', 'left.js']);
  });

  it('includes what a session left that has just ended, and not what one left that is still open', () => {
    const repo = repoWith();
    const [ended] = ['ended.js', 'open.js'].map((name) =>
      new ClaudeTranscript(repo.dir).at(9).prompt('Start').edit(1000, name).reply(2000),
    );
    hook(repo.wrote(9, { 'ended.js': '1\n', 'open.js': '1\n' }), ended ?? assert.fail(), 'SessionEnd');
    const { id } = new ClaudeTranscript(repo.dir).at(1).prompt('Go on').reply(1000);
    assert.match(reasons(repo.json('handoff', '--session', id))['open.js'] ?? '', /which is live/);
    assert.deepEqual(repo.committed, [NOTES, 'ended.js']);
  });

  it('includes what Initialize wrote, but no file that also holds the user’s uncommitted words', () => {
    const repo = repoWith({ 'AGENTS.md': '# Ours\n' }).write({ 'CLAUDE.md': 'My own thoughts\n' });
    repo.ok('init');
    repo.shell('touch -t 202001010000 AGENTS.md CLAUDE.md init.sh .baton/config.json');
    new ClaudeTranscript(repo.dir).prompt('Start').reply(1000);
    repo.ok('handoff');
    assert.equal(repo.git('status', '--porcelain'), '?? CLAUDE.md');
  });

  it('excludes what the user changed while a resumed session was not live', () => {
    const repo = repoWith();
    new ClaudeTranscript(repo.dir).at(600).prompt('Start').reply(1000).at(10).prompt('Go on').at(0).reply(2000);
    repo.wrote(300, { 'diary.txt': 'private\n' }).wrote(5, { 'work.js': '1\n' }).ok('handoff');
    assert.deepEqual(repo.committed, [NOTES, 'work.js']);
  });

  it('takes a file that the session moved, although its time is old', () => {
    const repo = repoWith().wrote(600, { 'old.js': 'code\n' }).commit();
    new ClaudeTranscript(repo.dir).at(1).prompt('Rename it').tool(1000, 'Bash', { command: 'mv old.js new.js' });
    repo.shell('mv old.js new.js');
    repo.ok('handoff');
    assert.deepEqual(repo.committed, [NOTES, 'new.js', 'old.js']);
  });

  it('goes by what a hook saw at the start, where times cannot tell', () => {
    const repo = repoWith({ 'users.js': '1\n', 'agents.js': '1\n' });
    rmSync(repo.path('users.js'));
    const session = new ClaudeTranscript(repo.dir);
    hook(repo, session, 'SessionStart', { source: 'startup' });
    session.prompt('Tidy up').tool(1000, 'Bash', { command: 'sh tidy.sh' });
    rmSync(repo.path('agents.js'));
    repo.wrote(9000, { 'unpacked.js': 'from an archive\n' }).ok('handoff');
    assert.deepEqual(repo.committed, [NOTES, 'agents.js', 'unpacked.js']);
  });

  it('leaves the user’s files that the agent only stashed and brought back', () => {
    const repo = repoWith().wrote(600, { 'README.md': 'half done\n', 'diary.txt': 'private\n' });
    const session = new ClaudeTranscript(repo.dir);
    hook(repo, session, 'SessionStart', { source: 'startup' });
    session.prompt('Try it clean').tool(1000, 'Bash', { command: 'git stash -u; git stash pop' });
    repo.shell('git stash -uq; git stash pop -q');
    repo.ok('handoff');
    assert.deepEqual(repo.committed, [NOTES]);
  });

  it('takes deletions and moves that a pattern or a loop made', () => {
    const repo = repoWith().wrote(600, { 'src/a.snap': '1\n', 'src/b.js': 'code\n' }).commit();
    const command = 'rm src/*.snap; for f in $(find src -type f); do mv $f $f.old; done';
    new ClaudeTranscript(repo.dir).at(1).prompt('Tidy up').tool(1000, 'Bash', { command });
    repo.shell(command);
    assert.deepEqual(repo.json('handoff').skipped, []);
  });

  it('commits both halves of a move, whatever the new name or the old content', () => {
    const repo = repoWith({ 'keys.js': `'${TOKEN}'\n`, '.env.test': 'A=1\n', 'lib/dep.js': '1\n', 'src/a.js': '2\n' });
    repo.shell('git mv keys.js .env.test src; git mv lib vendor; echo more >> src/keys.js');
    assert.deepEqual([repo.json('handoff').skipped, repo.git('status', '--porcelain')], [[], '']);
  });

  it('leaves what another session’s shell changed while both were at work', () => {
    const { repo, session } = afterSession();
    new ClaudeTranscript(repo.dir).at(8).prompt('Other').tool(1000, 'Bash', { command: 'date > src/generated.js' });
    assert.match(reasons(repo.json('handoff', '--session', session.id))['src/generated.js'] ?? '', /which is live/);
  });

  it('leaves out again what the last handoff left out', () => {
    const { repo, session } = afterSession();
    session.age(50);
    repo.ok('handoff', '--exclude', 'src/agent.js');
    assert.ok('src/mine.js' in reasons(repo.json('handoff', '--exclude', 'src/agent.js', '--next', 'Forgot this')));
    new ClaudeTranscript(repo.dir).prompt('Go on').reply(1000);
    assert.ok('src/agent.js' in reasons(repo.json('handoff')));
  });

  it('knows a session that was started above the project, from its shell and through MCP', async () => {
    const repo = repoWith({ 'api/PROGRESS.md': '# Progress\n' }).wrote(600, { 'api/diary.txt': 'private\n' });
    const { id } = new ClaudeTranscript(repo.dir).prompt('Go on').reply(1000);
    const api = new TestProject(repo.path('api'));
    assert.match(await (await mcp(api)).call('handoff', {}, { sessionId: id }), /Left out: diary\.txt/);
    api.env.CLAUDE_CODE_SESSION_ID = id;
    assert.match(api.ok('handoff'), /Left out: diary\.txt/);
  });

  for (const command of [['handoff'], ['checkpoint', '-m', 'Refunds']]) {
    const code = (repo: TestProject) => repo.committed.filter((name) => name !== NOTES);

    it(`follows --include, --exclude and --all in ${command[0]}, from a folder below the top`, () => {
      const { repo } = afterSession();
      const below = new TestProject(repo.path('src'));
      const result = below.json(...command, '--include', './mine.js', '--exclude', repo.path('src/generated.js'));
      assert.deepEqual(code(repo), ['src/agent.js', 'src/mine.js']);
      assert.equal(reasons(result)['src/generated.js'], 'excluded');
      repo.ok(...command, '--all', '--exclude', 'src/');
      assert.deepEqual(code(repo), ['工资 表.csv']);
    });

    it(`stops ${command[0]} at a mistyped path, before anything is written`, () => {
      const { repo } = afterSession();
      const before = repo.git('status', '--porcelain', '--branch');
      for (const path of ['src/generate.js', '../elsewhere', '']) {
        assert.equal(repo.baton(...command, '--exclude', path).status, 2, path);
      }
      assert.equal(repo.git('status', '--porcelain', '--branch'), before);
    });
  }

  it('is the same through MCP', async () => {
    const { repo, session } = afterSession();
    const { call } = await mcp(repo);
    const meta = { sessionId: session.id };
    assert.match(
      await call('checkpoint', { message: 'Refunds', exclude: ['src/generated.js'] }, meta),
      /Left out: src\/mine/,
    );
    assert.deepEqual(repo.committed, ['src/agent.js']);
    await call('handoff', { include: 'src/mine.js' }, meta);
    assert.deepEqual(repo.committed, [NOTES, 'src/generated.js', 'src/mine.js']);
    await call('checkpoint', { message: 'The rest', all: true }, meta);
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  describe('never holds', () => {
    const KEYS = {
      'a token': `const token = '${TOKEN}';\n`,
      'an API key': `client = Anthropic(api_key="${API_KEY}")\n`,
      'a cloud key': `aws_access_key_id = ${AWS_KEY}\n`,
      'a private key': PRIVATE_KEY,
      'a random secret': `{ "clientSecret": "${RANDOM}" }\n`,
      'a key in UTF-16': Buffer.from(`\ufeff$token = '${TOKEN}'\r\n`, 'utf16le'),
    };
    for (const [name, content] of Object.entries(KEYS)) {
      it(`${name}, in a tracked file or a new one, even if asked`, () => {
        const repo = repoWith({ 'tracked.txt': 'clean\n' }).write({ 'tracked.txt': content, 'new.txt': content });
        const result = repo.json('handoff', '--all', '--include', 'tracked.txt');
        assert.deepEqual([Object.keys(reasons(result)).sort(), repo.committed], [['new.txt', 'tracked.txt'], [NOTES]]);
      });
    }

    it('a file back for a hash, a placeholder, or a key that was committed before', () => {
      const repo = repoWith({ 'old.js': `const key = '${TOKEN}';\n` }).write({
        'old.js': `const key = '${TOKEN}';\nuse(key);\n`,
        'lock.json': `{ "integrity": "sha512-${RANDOM}${RANDOM}==", "commit": "${'3f9a'.repeat(10)}" }\n`,
        'usage.md': 'Set `API_KEY=sk-your-key-goes-here-0000000000000000000000`.\n',
        'login.js': 'const password = request.body.password;\nconst token = createAccessTokenForUser2(user);\n',
      });
      assert.deepEqual(repo.json('handoff').skipped, []);
    });

    it('a dependency or build folder that .gitignore forgot, however small', () => {
      const repo = repoWith({ 'web/package.json': '{}\n', 'vendor/kept.js': '1\n' }).write({
        'web/node_modules/left-pad/index.js': '1\n',
        'web/dist/app.js': '1\n',
        'my env/pyvenv.cfg': 'home = /usr\n',
        'my env/lib/six.py': '1\n',
        'app/__pycache__/app.pyc': '1\n',
        'src/build/plan.js': 'source\n',
        'vendor/added.js': '1\n',
      });
      const left = Object.keys(reasons(repo.json('handoff', '--all'))).sort();
      assert.deepEqual(left, ['app/__pycache__', 'my env', 'web/dist', 'web/node_modules']);
      assert.deepEqual(repo.committed, [NOTES, 'src/build/plan.js', 'vendor/added.js']);
    });
  });

  describe('with a submodule', () => {
    function withSubmodule() {
      const library = repoWith({ 'lib.js': '1\n', 'DECISIONS.md': '# Decisions\n' }, 'library');
      const repo = repoWith();
      repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.dir, 'vendor/lib');
      repo.ok('init');
      return repo.commit();
    }

    it('names the changes inside it, and does not call the tree clean', () => {
      const repo = withSubmodule().write({ 'vendor/lib/lib.js': '2\n' });
      assert.match(repo.ok('handoff'), /Left out: vendor\/lib\/lib\.js \(.*submodule/);
      assert.doesNotMatch(repo.ok('brief') + repo.ok('status'), /tree clean/i);
      assert.deepEqual(repo.json('status').git.uncommitted, ['vendor/lib/lib.js']);
    });

    it('takes a note from inside it to the project, until it is a project of its own', () => {
      const repo = withSubmodule();
      const inside = new TestProject(repo.path('vendor/lib'));
      inside.ok('note', '--next', 'Patch the library');
      assert.deepEqual(
        [repo.read(NOTES).includes('Patch the library'), inside.git('status', '--porcelain')],
        [true, ''],
      );
      inside.ok('init');
      inside.ok('note', '--next', 'Its own step');
      assert.deepEqual(
        [repo, inside].map((project) => project.read(NOTES).includes('Its own step')),
        [false, true],
      );
    });
  });
});
