import assert from 'node:assert/strict';
import path from 'node:path';
import { check } from 'prettier';
import { installStableCli } from '../../src/base/stable-cli';
import { hook } from '../support/hooks';
import { CLI, folderWith, texts, type TestProject } from '../support/project';
import { OWN_SETTINGS, releasedProject } from '../support/release';
import { ClaudeTranscript } from '../support/transcripts';

const CREATED = ['.mcp.json', '.codex/hooks.json'];
const SETTINGS = '.claude/settings.local.json';

const oldRefs = (repo: TestProject) => repo.git('for-each-ref', '--format=%(objectname)', 'refs/baton');

/** As the extension does when it starts. */
async function installCommand({ env }: TestProject) {
  const home = process.env.BATON_HOME;
  process.env.BATON_HOME = env.BATON_HOME;
  await installStableCli(path.dirname(CLI)).finally(() => (process.env.BATON_HOME = home));
}

describe('a project that release 0.1.0 was used with @slow', () => {
  it('shows its notes, decision, check, receipt and question, with nothing amiss', () => {
    const repo = releasedProject();
    const journal = repo.read('.git/baton/journal.jsonl');
    const { progress, decisions, features, check, questions, problems, drift, violations } = repo.json('status');
    assert.deepEqual([texts(progress.done), texts(progress.next)], [['Paging'], ['Refund an order']]);
    assert.equal(decisions.items[0].title, 'Page by cursor');
    assert.deepEqual([features.verified, features.items[0].evidence], [1, 'current']);
    assert.deepEqual([check.summary, check.current], ['passed, 2 of 2 pass.', true]);
    assert.deepEqual(texts(questions), ['Should deleted users be listed?']);
    assert.deepEqual([problems, drift, violations], [[], [], []]);
    assert.match(repo.ok('brief'), /up to its handoff, changed .*orders\.js[^]*1 of 2 pass, all verified/);
    assert.ok(repo.read('.git/baton/journal.jsonl').startsWith(journal));
    assert.equal(repo.git('status', '--porcelain'), '');
  });

  it('takes the answer to its question, and sees its receipt go stale', () => {
    const repo = releasedProject();
    repo.ok('answer', repo.json('status').questions[0].id, '2');
    const { questions, closed, features } = repo.write({ 'orders.js': '' }).json('status');
    assert.deepEqual([questions, closed[0].answer, features.items[0].receipt.current], [[], 'No', false]);
  });

  it('does not repeat its action', () => {
    const repo = releasedProject();
    const again = repo.baton('action', 'run', '--key', 'deploy-1', '--', 'sh', '-c', 'echo deployed >> ../deploys');
    assert.match(again.stderr, /deploy-1 is done, so nothing was run/);
    assert.deepEqual([again.status, repo.has('../deploys')], [0, false]);
  });

  it('keeps its snapshots, out of reach of a mirror and of the project’s gc', () => {
    const repo = releasedProject();
    const ids = oldRefs(repo).split('\n').toReversed();
    const draft = repo.git('rev-parse', `${ids[0]}:draft.txt`);
    repo.ok('status');
    assert.equal(oldRefs(repo), '');

    const remote = folderWith();
    remote.git('init', '-q', '--bare');
    repo.git('push', '-q', '--mirror', remote.dir);
    repo.git('gc', '-q', '--prune=now');
    for (const project of [remote, repo]) assert.throws(() => project.git('cat-file', '-e', draft));

    assert.deepEqual(
      repo.json('snapshots').snapshots.map(({ id, label, check }) => [id, label, check]),
      [
        [ids[0], 'With the draft', null],
        [ids[1], 'Before a handoff', 'passed 2/2'],
      ],
    );
    repo.ok('restore', ids[0] ?? '');
    assert.deepEqual(
      [repo.read('draft.txt'), repo.git('status', '--porcelain')],
      ['Never committed\n', '?? draft.txt'],
    );
  });

  it('goes back to its last green code', () => {
    const repo = releasedProject();
    const green = repo.read('orders.js');
    repo.write({ 'orders.js': 'broken' }).ok('restore', '--last-green');
    assert.equal(repo.read('orders.js'), green);
  });

  it('still guards its feature list', () => {
    const repo = releasedProject();
    repo.write({ 'feature_list.json': repo.read('feature_list.json').replace('Refund an order', 'Refund') });
    assert.equal(repo.baton('guard').status, 1);
  });

  it('hands off again, and carries the old record’s quotation no further', () => {
    const repo = releasedProject();
    assert.match(repo.read('PROGRESS.md'), /swordfish/);
    repo.write({ 'refunds.js': '' }).ok('handoff', '-m', 'Refund', '--done', 'Refund an order');
    assert.doesNotMatch(repo.read('PROGRESS.md') + repo.git('log', '-1', '--format=%B'), /swordfish|transcript/);
    assert.equal(repo.read('PROGRESS.md').match(/^### /gm)?.length, 1);
    assert.deepEqual([repo.json('status').drift, repo.git('status', '--porcelain')], [[], '']);
  });

  it('has both agents connected, with their commands allowed', async () => {
    const repo = releasedProject();
    await installCommand(repo);
    const { agents } = repo.json('doctor');
    assert.deepEqual(
      agents.map(({ agent, connected, fired }) => [agent, connected, fired]),
      [
        ['claude-code', true, true],
        ['codex', true, false],
      ],
    );
    assert.match(repo.ok('doctor'), /may run 1 command: all that the project names/);
    assert.match(hook(repo, new ClaudeTranscript(repo.dir, repo.env), 'SessionStart'), /Next: Refund an order/);
  });

  for (const reconnects of [false, true]) {
    it(`gets the user’s settings back from Disconnect${reconnects ? ', after Connect has mended their layout' : ''}`, async () => {
      const repo = releasedProject();
      for (const agent of reconnects ? ['claude', 'codex'] : []) repo.ok('connect', agent);
      for (const file of ['.mcp.json', SETTINGS]) {
        assert.equal(await check(repo.read(file), { parser: 'json' }), reconnects, file);
      }
      for (const agent of ['claude', 'codex']) repo.ok('disconnect', agent);
      for (const [file, text] of Object.entries(OWN_SETTINGS)) assert.equal(repo.read(file), text);
      assert.equal(repo.read('.baton/config.json'), `${repo.git('show', 'HEAD~:.baton/config.json')}\n`);
      assert.deepEqual(
        CREATED.filter((file) => repo.has(file)),
        [],
      );
      assert.doesNotMatch(repo.read('.git/info/exclude'), /Baton|json/);
    });
  }
});
