import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { mock } from 'node:test';
import { sessionsBelow, type SharedStore } from '../../src/adapters/common/session-index';
import { CLI, folderWith, repoWith, type TestProject } from '../support/project';
import { scratchEnvironment, scratchFolder } from '../support/scratch';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const LONG = 'x'.repeat(20_000);
const cachesOf = ({ env }: TestProject) =>
  readdirSync(path.join(env.BATON_HOME ?? '', 'sessions')).map((name) => name.split('-')[0]);

function ownHome() {
  const repo = repoWith();
  repo.env = scratchEnvironment();
  return { repo, now: () => JSON.parse(repo.batonInNewProcess('context', '--json').stdout).sessions };
}

describe('the caches of `baton context`', () => {
  it('follow new replies, a new config and a transcript that was rewritten in place', () => {
    const { repo, now } = ownHome();
    const session = new ClaudeTranscript(repo.dir, repo.env)
      .prompt('Use the key sk-ant-api03-0123456789ABCDEFGH')
      .reply(40_000, LONG);
    const shown = () => now().map(({ percent, title }) => [percent, title]);
    const title = 'Use the key (secret masked)';
    assert.deepEqual([shown(), cachesOf(repo)], [[[10, title]], ['meter']]);
    assert.doesNotMatch(repo.shell('cat "$BATON_HOME"/sessions/*'), /sk-ant/);
    session.reply(80_000, LONG);
    assert.deepEqual(shown(), [[20, title]]);
    repo.write({ '.baton/config.json': '{"contextWindow": 100000}' });
    assert.deepEqual(shown(), [[80, title]]);
    writeFileSync(
      session.file,
      `${readFileSync(session.file, 'utf8').replaceAll(LONG, 'y'.repeat(30_000)).split('\n').slice(0, -2).join('\n')}\n${' '.repeat(40_000)}\n`,
    );
    assert.deepEqual(shown(), [[40, title]]);
  });

  it('find an old session that is resumed or restored among many, and are deleted with the project’s data', () => {
    const { repo, now } = ownHome();
    const old = (cwd: string) => new CodexRollout(cwd, repo.env, new Date(2025, 0, 2)).reply(9000).age(9000);
    for (let index = 0; index < 30; index++) old('/elsewhere');
    const [resumed, archived] = [old(repo.dir), old(repo.dir)];
    renameSync(archived.file, repo.path('../archived'));
    assert.deepEqual([now().length, cachesOf(repo)], [1, ['index']]);
    resumed.reply(50_000);
    renameSync(repo.path('../archived'), archived.file);
    assert.deepEqual(
      now().map(({ tokens }) => tokens),
      [50_000, 9000],
    );
    repo.ok('prune', '--all');
    assert.deepEqual(cachesOf(repo), []);
  });

  it('carry what an early compaction has shown to the next session', () => {
    const { repo, now } = ownHome();
    const compactMetadata = { trigger: 'auto', preTokens: 120_000 };
    new ClaudeTranscript(repo.dir, repo.env)
      .reply(118_000)
      .record({ type: 'system', subtype: 'compact_boundary', compactMetadata })
      .reply(9000);
    now();
    new ClaudeTranscript(repo.dir, repo.env).reply(60_000);
    assert.deepEqual(
      now().map(({ window }) => window),
      [120_000, 120_000],
    );
  });

  it('open a session of another project only once, and one without a header until it has one', async () => {
    const [root, home] = [folderWith().dir, scratchFolder()];
    const opened: string[] = [];
    const store: SharedStore = {
      home,
      folders: [home],
      transcriptOf: (entry) => path.join(entry, 'cwd'),
      cwdOf: (file) => Promise.resolve(opened.push(file) && existsSync(file) ? readFileSync(file, 'utf8') : undefined),
    };
    for (const name of ['theirs', 'ours']) mkdirSync(path.join(home, name));
    writeFileSync(path.join(home, 'theirs', 'cwd'), '/elsewhere');
    // The index trusts a folder's time once it is some seconds old.
    const later = mock.method(Date, 'now', () => performance.timeOrigin + performance.now() + 5000);
    try {
      assert.deepEqual(await sessionsBelow(root, store), []);
      writeFileSync(path.join(home, 'ours', 'cwd'), root);
      for (let look = 0; look < 2; look++) {
        assert.deepEqual(await sessionsBelow(root, store), [path.join(home, 'ours', 'cwd')]);
      }
    } finally {
      later.mock.restore();
    }
    assert.deepEqual(opened.map((file) => path.basename(path.dirname(file))).sort(), ['ours', 'ours', 'theirs']);
  });

  it('never run the compiled code of an earlier bundle of the same length', () => {
    const dist = folderWith();
    copyFileSync(CLI, dist.path('cli.js'));
    const show = () => execFileSync(process.execPath, [dist.path('cli.js'), 'context'], { encoding: 'utf8' });
    for (const word of ['old', 'new']) {
      dist.write({ 'context.js': `module.exports = { cachedContextText: async () => '${word}' };` });
      assert.deepEqual([show(), show()], [word, word]);
      assert.equal(readdirSync(dist.dir).filter((name) => name.endsWith('.cache')).length, 1);
    }
  });
});
