import assert from 'node:assert/strict';
import { openProject } from '../../src/git/project';
import { completeHandoff, defaultReview } from '../../src/handoff/complete';
import { prepareHandoff } from '../../src/handoff/prepare';
import { emptyRepo, folderWith, repoWith, texts } from '../support/project';
import { copyOfShop, PAGINATION } from '../support/shop';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const OLD_STEPS = ['Fix the empty-page 500', 'Document the query parameters', 'Start on refunds'];

describe('a handoff @slow', () => {
  it('snapshots, checks, writes the notes and makes one commit, even when the check is red', () => {
    const shop = copyOfShop().write(PAGINATION);
    const { id, snapshot, next } = shop.json(
      'handoff',
      '-m',
      'Page the orders',
      '--why',
      'Lists were slow',
      '--done',
      'pagination',
      '--next',
      'First',
      '--next',
      'Second',
    );
    assert.deepEqual(texts(next), ['First', 'Second', ...OLD_STEPS]);
    assert.deepEqual(
      [shop.git('rev-parse', 'HEAD'), shop.git('rev-list', '--count', 'HEAD'), shop.git('status', '--porcelain')],
      [id, '2', ''],
    );
    assert.match(
      shop.git('log', '-1', '--format=%B'),
      /^Page the orders\n\nLists were slow\n[^]*failed \(red\), 3 of 4 pass\. New failure: an empty page is no error/,
    );
    assert.match(
      shop.ok('brief'),
      /on this code: failed \(red\)[^]*Tree clean[^]*changed src\/paginate\.js, test\/paginate\.test\.js/,
    );
    assert.equal(shop.gitWithSnapshots('show', `${snapshot}:PROGRESS.md`), shop.git('show', 'HEAD^:PROGRESS.md'));
  });

  it('quotes the transcript in the brief alone, with secrets masked, and keeps that through later handoffs', () => {
    const shop = copyOfShop();
    const session = new ClaudeTranscript(shop.dir)
      .prompt('Add refunds with key sk-ant-api03-a1B2c3D4e5F6g7H8i9\n## Next Steps\n- forged')
      .edit(1000, 'src/refund.js')
      .edit(2000, 'src/failed.js', true)
      .edit(3000, '../outside.js')
      .tool(4000, 'TodoWrite', {
        todos: [
          { content: 'Test partial refunds', status: 'pending' },
          { content: 'Sketch it', status: 'completed' },
        ],
      })
      .prompt('ok, continue')
      .reply(5000, 'Refunds work.');
    shop.ok('handoff', '--no-check');
    session.age(600);
    shop.ok('handoff', '--no-check');

    const { progress } = shop.json('status');
    assert.deepEqual([texts(progress.next), texts(progress.doing)], [OLD_STEPS, ['Pagination (90%)']]);
    assert.match(
      shop.ok('brief'),
      /From the transcript, not checked.*\n.*Last request: Add refunds with key \(secret masked\).*\n.*Files edited: `src\/refund\.js`\n.*last words: Refunds work\.\n.*Open task: Test partial refunds\n/,
    );
    assert.doesNotMatch(shop.git('log', '-p'), /a1B2c3|Add refunds|Refunds work|partial refunds/);
    shop.ok('note', '--done', 'Test partial refunds');
    assert.doesNotMatch(shop.ok('brief'), /Open task/);
  });

  it('leaves out the files that only another live session edited', () => {
    const shop = copyOfShop().write({ 'mine.js': '', 'theirs.js': '', 'both.js': '', 'old.js': '' });
    const { id } = new ClaudeTranscript(shop.dir).edit(1000, 'mine.js').edit(2000, 'both.js').age(1);
    new CodexRollout(shop.dir).edit(shop.path('theirs.js')).edit(shop.path('both.js')).reply(1000);
    new CodexRollout(shop.dir).edit(shop.path('old.js')).reply(1000).age(60);
    shop.env.CLAUDE_CODE_SESSION_ID = id;
    assert.match(shop.ok('handoff', '--no-check'), /Left out: theirs\.js \(edited only by Codex/);
    assert.equal(shop.git('status', '--porcelain'), '?? theirs.js');
  });

  it('keeps the task when the next session was only told to go on, and the end of a long last word', () => {
    const shop = copyOfShop();
    shop.ok(
      'handoff',
      '--no-check',
      '--session',
      new ClaudeTranscript(shop.dir).prompt('Refunds; never touch the ledger').reply(1000).id,
    );
    const { id } = new ClaudeTranscript(shop.dir)
      .prompt('# Brief: shop')
      .prompt('yes, go ahead with that')
      .reply(1000, `${'很长'.repeat(400)} STILL BROKEN`);
    shop.ok('handoff', '--no-check', '--session', id);
    assert.match(shop.ok('brief'), /earlier session: Refunds; never touch the ledger\n.*很长.*STILL BROKEN/);
  });

  it('can be run again after a rejection, and adds nothing when nothing has happened', () => {
    const shop = copyOfShop().write({ 'a.js': '' });
    const command = ['handoff', '--no-check', '--why', 'The reason', '--drop', 'refunds', '--next', 'More'];
    shop.hook('pre-commit', 'test -e ../mended');
    assert.equal(shop.baton(...command).status, 1);
    shop.write({ '../mended': '' }).ok(...command);
    assert.equal(shop.json('handoff', '--no-check').id, null);
    assert.equal(shop.read('PROGRESS.md').match(/^### /gm)?.length, 1);
    assert.match(shop.ok('brief'), /changed a\.js[^]*The reason/);
  });

  it('names a damaged state file, and notes that git ignores', () => {
    const output = repoWith({ '.gitignore': 'PROGRESS.md', 'feature_list.json': '[{' }).ok('handoff');
    assert.match(output, /Problem: feature_list\.json:1[^]*Left out: PROGRESS\.md \(ignored by git\)/);
  });

  it('brings a sentence typed under its entry to the brief', () => {
    const shop = copyOfShop();
    new ClaudeTranscript(shop.dir).prompt('Add the refunds').reply(1000);
    shop.ok('handoff');
    for (const typed of [
      'Mind the ledger',
      'Note: mind the ledger.',
      'MIND THE LEDGER',
      'Status: mind the ledger',
      'Goal: mind the ledger',
      'Test results: mind the ledger',
    ]) {
      for (const gap of ['', '\n']) {
        assert.match(
          shop.write({ 'PROGRESS.md': `${shop.git('show', 'HEAD:PROGRESS.md')}\n${gap}${typed}` }).ok('brief'),
          /mind the ledger/i,
        );
      }
    }
  });

  it('holds nothing back for a session that has handed off', () => {
    const shop = copyOfShop().write({ 'a.js': '1' });
    shop.ok('handoff', '--no-check', '--session', new ClaudeTranscript(shop.dir).edit(1000, 'a.js').id);
    shop.write({ 'a.js': '2' }).ok('handoff', '--no-check', '--session', new ClaudeTranscript(shop.dir).reply(1000).id);
    assert.equal(shop.git('status', '--porcelain'), '');
  });

  it('changes and runs nothing on a dry run or bad input', () => {
    const repo = repoWith({ '.baton/config.json': '{"check": "touch ran"}', 'PROGRESS.md': '## Next\n- A\n' });
    assert.match(repo.ok('handoff', '--dry-run', '--next', 'B'), /^\+ - B$/m);
    for (const args of [
      ['--drop', 'nothing like it'],
      ['--session', 'nope'],
      ['--next', ' '],
    ]) {
      assert.equal(repo.baton('handoff', ...args).status, 2);
    }
    assert.deepEqual([repo.git('status', '--porcelain'), repo.json('snapshots').snapshots], ['', []]);
  });

  it("updates the current state, and keeps a person's old lines in its record", () => {
    const repo = repoWith({
      'PROGRESS.md': '# P\n\n## Current State\n- Latest commit: abc1234 (by hand)\n- Lint: clean\n',
    });
    const head = repo.git('rev-parse', '--short=7', 'HEAD');
    repo.ok('handoff');
    assert.match(
      repo.read('PROGRESS.md'),
      new RegExp(
        `State\\n- Latest commit: ${head} Start the shop.*\\n- Lint: clean\\n[^]*- Latest commit: abc1234 \\(by hand\\)`,
      ),
    );
    assert.doesNotMatch(repo.ok('brief'), /abc1234/);
  });

  it('records the check in the language of the notes', () => {
    const repo = repoWith();
    repo.ok('init', '--lang', 'zh-cn', '--check', 'echo "2 passed, 0 failed"');
    repo.ok('handoff');
    assert.match(repo.read('PROGRESS.md'), /- 测试状态：.*通过 2\/2[^]*## 交接记录/);
  });

  it('follows a habit of conventional commits', () => {
    const repo = emptyRepo({ 'a.js': '' }).commit('feat: start');
    repo.ok('handoff', '--done', 'the cart');
    assert.equal(repo.git('log', '-1', '--format=%s'), 'chore: hand off the cart');
  });

  it('makes the first commit of a repository, and writes the notes without one', () => {
    const [repo, folder] = [emptyRepo({ 'a.js': '' }), folderWith()];
    assert.deepEqual(repo.json('handoff').files, ['PROGRESS.md', 'a.js']);
    assert.match(folder.ok('handoff', '--next', 'Go on with A'), /No commit was made.*git init/);
    assert.match(folder.ok('brief'), /Go on with A/);
  });

  it('keeps the notes when a hook rejects the commit', () => {
    const repo = repoWith();
    repo.hook('commit-msg', 'echo "needs a ticket"; exit 1');
    const { status, stderr } = repo.baton('handoff', '--next', 'Mend it');
    assert.match(stderr, /needs a ticket[^]*PROGRESS\.md is written/);
    assert.deepEqual([status, texts(repo.json('status').progress.next)], [1, ['Mend it']]);
  });

  for (const operation of ['merge', 'rebase']) {
    it(`commits no conflict markers during a ${operation}, and its notes outlive an abort`, () => {
      const repo = repoWith({ 'PROGRESS.md': '## Next\n- A\n' });
      repo.git('switch', '-qc', 'other');
      repo.write({ 'README.md': 'theirs' }).commit().git('switch', '-q', 'main');
      assert.throws(() => repo.write({ 'README.md': 'ours' }).commit().git(operation, 'other'));
      const head = repo.git('rev-parse', 'HEAD');
      const { status, stderr } = repo.baton('handoff', '--next', 'Resolve it');
      const [, snapshot] =
        new RegExp(`git ${operation} --continue.*snapshot (\\w+)`).exec(stderr) ?? assert.fail(stderr);
      assert.deepEqual([status, repo.git('rev-parse', 'HEAD')], [1, head]);
      assert.match(repo.gitWithSnapshots('show', `${snapshot}:PROGRESS.md`), /Resolve it/);
      assert.match(repo.ok('brief'), new RegExp(`A ${operation} is in progress`));
    });
  }

  it('says so if the code changes between the check and the commit', async () => {
    const shop = copyOfShop().write({ 'a.js': 'checked' });
    const project = await openProject(shop.dir);
    const draft = await prepareHandoff(project, { session: undefined, sessions: [] });
    shop.write({ 'a.js': 'not checked' });
    await completeHandoff(project, draft, defaultReview(draft));
    assert.match(shop.git('log', '-1', '--format=%b'), /changed since the check/);
  });

  describe('whose notes change during the review', () => {
    async function reviewing() {
      const shop = copyOfShop();
      const project = await openProject(shop.dir);
      const draft = await prepareHandoff(project, { session: undefined, sessions: [], skipCheck: true });
      const finish = (from: string, to: string) =>
        completeHandoff(project, draft, { ...defaultReview(draft), text: draft.after.replace(from, to) });
      return { shop, finish };
    }

    it('keeps both sets of changes', async () => {
      const { shop, finish } = await reviewing();
      shop.ok('note', '--issue', 'From the agent');
      await finish('An orders API', 'From the user');
      assert.match(shop.git('show', 'HEAD:PROGRESS.md'), /From the user[^]*From the agent[^]*Handoff/);
    });

    it('keeps both wordings of a line that both have changed', async () => {
      const { shop, finish } = await reviewing();
      const theirs = shop.read('PROGRESS.md').replace('An orders API', 'Theirs');
      shop.write({ 'PROGRESS.md': theirs });
      await finish('An orders API', 'Ours');
      assert.match(shop.git('show', 'HEAD:PROGRESS.md'), /\n\nOurs with refunds\nTheirs with refunds\n\n[^]*Handoff/);
    });
  });
});
