import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, cpSync } from 'node:fs';
import path from 'node:path';
import { CLI, folderWith, repoWith, texts } from '../support/project';
import { ClaudeTranscript } from '../support/transcripts';

describe('the command line', () => {
  it('has help for every command', () => {
    const project = folderWith();
    for (const name of 'init status context brief note decide check checkpoint handoff snapshot'.split(' ')) {
      assert.match(project.ok(name, '--help'), /--json/);
    }
  });

  it('shows the context without loading the commands, as they would show it', () => {
    const repo = repoWith();
    const { file } = new ClaudeTranscript(repo.dir).prompt('Go').reply(100_000);
    const alone = folderWith();
    cpSync(path.dirname(CLI), alone.dir, { recursive: true, filter: (file) => !file.endsWith('commands.js') });
    for (const flags of [[], ['--json'], ['--json', '--transcript', file], ['--transcript', file, '--json']]) {
      const quick = execFileSync(process.execPath, [alone.path('cli.js'), '-C', repo.dir, 'context', ...flags]);
      assert.match(quick.toString(), /25%|"percent": 25/);
      assert.equal(quick.toString(), repo.ok('-C.', 'context', ...flags));
    }
    for (const flags of [['--transcript'], ['--transcript', 'absent'], ['--transcript', '--json', file], ['--nope']]) {
      assert.equal(repo.batonInNewProcess('context', ...flags).status, 2, flags.join(' '));
    }
  });

  it('answers a brief or a recall from its entry file as the commands would', () => {
    const repo = repoWith({ 'PROGRESS.md': '## Next\n- Page the orders\n- Refund the orders\n' });
    for (const args of [
      ['brief'],
      ['brief', '--json'],
      ['recall', 'orders', '--limit', '1'],
      ['recall', '--json', 'orders'],
      ['recall'],
      ['recall', 'orders', '--limit', '0'],
    ]) {
      assert.deepEqual(repo.batonInNewProcess(...args), repo.baton(...args), args.join(' '));
    }
  });

  it('exits 2 on bad usage, names the cause and changes nothing', () => {
    const repo = repoWith();
    for (const args of [
      ['nope'],
      ['note'],
      ['decide', 'X'],
      ['decide', ' ', '--why', 'Y'],
      ['checkpoint'],
      ['init', '--lang', 'fr'],
      ['-C', 'nowhere', 'status'],
      ['context', '--transcript', 'README.md'],
      ['context', '--transcript', 'none'],
    ]) {
      const { status, stdout, stderr } = repo.baton(...args);
      assert.deepEqual([status, stdout, stderr.length > 20], [2, '', true], args.join(' '));
    }
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('says where -C goes when it follows the command', () => {
    const project = folderWith();
    for (const command of [['status'], ['context'], ['run', 'status']]) {
      const { status, stderr } = project.baton(...command, '-C', '.');
      assert.equal(status, 2);
      assert.match(stderr, /before the command: baton -C DIR COMMAND/);
    }
    assert.doesNotMatch(project.baton('status', '-D').stderr, /before the command/);
  });

  it('reports on an empty folder without creating anything', () => {
    const project = folderWith();
    const { progress, decisions, features, problems } = project.json('status');
    assert.deepEqual(
      [progress, decisions, features, problems, project.json('context')],
      [null, null, null, [], { sessions: [] }],
    );
    assert.match(project.ok('brief'), /no progress notes/);
    assert.equal(execFileSync('ls', ['-A'], { cwd: project.dir, encoding: 'utf8' }), '');
  });

  it('finds the project from a subfolder', () => {
    const repo = repoWith({ 'docs/PROGRESS.md': '## Next\n- A\n', 'src/deep/a.js': '' });
    for (const folder of ['docs', 'src/deep']) {
      assert.equal(repo.json('-C', folder, 'status').progress.file, 'docs/PROGRESS.md');
    }
  });

  it('reports a bad config with its line, goes on reading, and refuses to write', () => {
    const repo = repoWith({ '.baton/config.json': '{\n"handoffAt": "soon"\n}', 'PROGRESS.md': '## Next\n- A\n' });
    const { progress, problems } = repo.json('status');
    assert.deepEqual([texts(progress.next), problems[0].line, repo.baton('note', '--next', 'B').status], [['A'], 2, 2]);
  });

  it('never follows a configured path out of the project', () => {
    for (const name of ['../outside.md', '.git/config']) {
      const repo = repoWith({ '.baton/config.json': JSON.stringify({ files: { progress: name } }) }).write({
        '../outside.md': '## Next\n- Private\n',
      });
      const before = repo.read(name);
      assert.doesNotMatch(repo.ok('brief'), /Private/);
      assert.deepEqual([repo.baton('note', '--next', 'B').status, repo.read(name)], [2, before]);
    }
  });

  it('takes no empty .git above a folder for its repository', () => {
    const folder = folderWith();
    folder.shell('mkdir ../.git');
    assert.equal(folder.json('status').root, folder.dir);
  });

  it("still reads, notes and decides where git's directory is read-only, and stops other writers first @slow", () => {
    const repo = repoWith({ '.baton/config.json': '{"check": "touch ran"}' });
    // Root may write anything, so it runs as nobody.
    const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
    cpSync(path.dirname(CLI), repo.path('../dist'), { recursive: true });
    copyFileSync(process.execPath, repo.path('../node'));
    execFileSync('sh', ['-c', ' chmod -R a+rwX .. && chmod -R a-w .git'], { cwd: repo.dir });
    const env = { PATH: process.env.PATH, HOME: path.dirname(repo.dir) };
    repo.write({ '../.gitconfig': '[safe]\ndirectory = *\n' });
    const run = (...args: string[]) =>
      spawnSync(repo.path('../node'), ['../dist/cli.js', ...args], { cwd: repo.dir, env, encoding: 'utf8', ...user });
    try {
      for (const args of [['note', '--next', 'A'], ['decide', 'B', '--why', 'C'], ['status']]) {
        assert.equal(run(...args).stderr, '');
      }
      assert.match(run('brief').stdout, /branch main[^]*Next: A/);
      for (const args of [['check'], ['handoff'], ['snapshot'], ['checkpoint', '-m', 'x']]) {
        assert.match(run(...args).stderr, /read-only.*--add-dir/);
      }
      assert.deepEqual([repo.has('ran'), repo.read('PROGRESS.md').includes('Handoff')], [false, false]);
    } finally {
      execFileSync('chmod', ['-R', 'u+w', repo.dir]);
    }
  });
});
