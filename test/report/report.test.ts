import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { editList, entries, listOf, repoWithFeatures } from '../support/features';
import { commitMany } from '../support/history';
import { CHECKOUT, emptyRepo, folderWith, repoWith, type TestProject } from '../support/project';
import { writeFiles } from '../support/scratch';
import { ClaudeTranscript, CodexRollout, GeminiChat } from '../support/transcripts';

const MINUTE = 60_000;
const only = (repo: TestProject) => repo.json('report').sessions[0];
const tallies = (repo: TestProject) =>
  repo.json('report').features.map(({ total, passing, verified }: never) => [total, passing, verified]);

describe('the cost of starting again', () => {
  it('runs to the first edit of code: not of notes, not outside the project, and not one that failed', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).at(20).prompt('Add refunds');
    session.tool(20_000, 'Read', {}).edit(25_000, 'PROGRESS.md').edit(26_000, '../plan.md').edit(30_000, 'a.js', true);
    session.at(13).edit(42_000, 'a.js').at(5).edit(90_000, 'b.js');
    assert.deepEqual(only(repo).rebuild, { ms: 7 * MINUTE, tokens: 42_000, toolCalls: 4 });
    assert.match(repo.ok('report'), /“Add refunds”: 7 min, 42k tokens, 4 tool calls; without a brief/);
    const { started, context } = only(repo);
    assert.equal(started, context[0].time);
    assert.match(repo.ok('report'), /^\d{4}-\d\d-\d\d \d\d:\d\d {2}Claude Code “Add refunds”/m);
  });

  for (const [agent, cost] of Object.entries({
    claude: { ms: 157, tokens: 24_005, toolCalls: 2 },
    codex: { ms: 264, tokens: 40_300, toolCalls: 1 },
  })) {
    it(`is read from a transcript that the real ${agent} wrote`, () => {
      const repo = repoWith();
      const { file } = agent === 'claude' ? new ClaudeTranscript(repo.dir) : new CodexRollout(repo.dir);
      const recorded = readFileSync(path.join(CHECKOUT, 'test/fixtures/transcripts', agent, 'plain.jsonl'), 'utf8');
      writeFiles(path.dirname(file), { [path.basename(file)]: recorded.replaceAll('/home/dev/shop-api', repo.dir) });
      assert.deepEqual(only(repo).rebuild, cost);
    });
  }

  it('is read for Gemini CLI, and for a session that was started through a link', () => {
    const repo = repoWith();
    symlinkSync(repo.dir, repo.path('../link'));
    const chat = new GeminiChat(repo.path('../link')).at(3).prompt('Go').tool(9000, 'read_file', {});
    chat.at(1).tool(12_000, 'write_file', { file_path: 'src/a.js' });
    assert.deepEqual(only(repo).rebuild, { ms: 2 * MINUTE, tokens: 12_000, toolCalls: 1 });
  });

  it('counts what a compaction has dropped, and ends at a subagent’s edit', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).at(30).prompt('Go').tool(100_000, 'Read', {}).compact();
    session.tool(20_000, 'Agent', {}).at(10).reply(50_000);
    const helper = new ClaudeTranscript(repo.dir, { CLAUDE_CONFIG_DIR: repo.path('../helper') }).at(25).edit(5, 'a.js');
    writeFiles(session.file.replace('.jsonl', ''), { 'subagents/agent-1.jsonl': readFileSync(helper.file) });
    assert.deepEqual(only(repo).rebuild, { ms: 5 * MINUTE, tokens: 120_000, toolCalls: 2 });
  });

  it('is not ended by a plan, by the agent’s instructions or by an ignored file', () => {
    const repo = repoWith({ '.gitignore': 'tmp/\n' }).write({ 'tmp/scratch.txt': '' });
    const session = new ClaudeTranscript(repo.dir).at(50).prompt('Go');
    for (const file of ['tmp/scratch.txt', '.git/MESSAGE', '.claude/plans/a.md', 'AGENTS.md']) {
      session.edit(20_000, file);
    }
    session.at(10).edit(90_000, 'a.js');
    assert.deepEqual(only(repo).rebuild, { ms: 40 * MINUTE, tokens: 90_000, toolCalls: 4 });
  });

  it('starts with a slash command that sets the agent to work, and not with one that does not', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).at(90).prompt('<command-name>/clear</command-name>');
    session.at(30).prompt('<command-name>/next-feature</command-name>').at(29).tool(9000, 'Read', {});
    session.at(2).prompt('Yes').at(1).edit(12_000, 'a.js');
    assert.equal(only(repo).rebuild.ms, 29 * MINUTE);
  });

  it('is counted once for a session and its fork', () => {
    const repo = repoWith();
    const parent = new ClaudeTranscript(repo.dir).at(9).prompt('Go').at(8).edit(10_000, 'a.js');
    new ClaudeTranscript(repo.dir).raw(readFileSync(parent.file, 'utf8')).reply(30_000);
    const { sessions, rebuild } = repo.json('report');
    assert.deepEqual([sessions.length, rebuild.withoutBrief.sessions], [2, 1]);
    assert.match(repo.ok('report'), /its start is not measured/);
  });

  it('names a damaged list, and still gives its history', () => {
    const repo = repoWithFeatures().write({ 'feature_list.json': '[{' });
    assert.match(repo.ok('report'), /^Problem: feature_list.json:1: Invalid JSON[^]*: 0 of 5 pass/);
  });

  it('has medians with and without a brief, of the sessions that reached an edit', () => {
    const repo = repoWith();
    const brief = repo.ok('brief');
    const start = (prompt: string) => new ClaudeTranscript(repo.dir).at(9).prompt(prompt).at(8);
    start(brief).edit(10_000, 'a.js');
    start(brief).edit(20_000, 'a.js');
    start(brief).reply(300_000);
    start('Go').edit(70_000, 'a.js').prompt(brief);
    assert.deepEqual(repo.json('report').rebuild, {
      withBrief: { sessions: 2, ms: MINUTE, tokens: 15_000, toolCalls: 0 },
      withoutBrief: { sessions: 1, ms: MINUTE, tokens: 70_000, toolCalls: 0 },
    });
  });

  it('is unknown where nothing was measured', () => {
    const folder = folderWith();
    const none = { sessions: 0, ms: null, tokens: null, toolCalls: null };
    assert.deepEqual(folder.json('report'), {
      handoffAt: 60,
      problems: [],
      tasks: [],
      sessions: [],
      rebuild: { withBrief: none, withoutBrief: none },
      features: [],
    });
    folder.ok('context', 'report', '--agent', 'aider', '--session', 'a', '--tokens', '50', '--window', '100');
    const { briefed, rebuild, compactions, context } = only(folder);
    assert.deepEqual([briefed, rebuild, compactions, context[0].percent], [null, null, [], 50]);
  });
});

describe('context over time @slow', () => {
  const shares = (repo: TestProject) => only(repo).context.map(({ percent, window }: never) => [percent, window]);

  it('measures each reply against the window of its own model', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).prompt('Go').reply(220_000).compact();
    session.reply(40_000).reply(60_000, 'Done.', 'claude-haiku-4-5');
    assert.deepEqual(shares(repo), [
      [55, 400_000],
      [10, 400_000],
      [30, 200_000],
    ]);
  });

  it('and against the window that was stated at its time', () => {
    const repo = repoWith();
    for (const [tokens, window] of [
      ['100000', '400000'],
      ['110000', '200000'],
    ] as const) {
      repo.ok('context', 'report', '--agent', 'aider', '--session', '1', '--tokens', tokens, '--window', window);
    }
    assert.deepEqual(shares(repo), [
      [25, 400_000],
      [55, 200_000],
    ]);
  });

  it('keeps the larger window that a session had before a compaction', () => {
    const repo = repoWith();
    const [session, model] = [new ClaudeTranscript(repo.dir).prompt('Go'), 'claude-sonnet-4-5'];
    session.reply(100_000, 'Done.', model).reply(300_000, 'Done.', model).compact().reply(20_000, 'Done.', model);
    assert.deepEqual(shares(repo).slice(0, 2), [
      [10, 1_000_000],
      [30, 1_000_000],
    ]);
  });

  it('has each reply, compaction and handoff, and no estimate', () => {
    const repo = repoWith({ 'PROGRESS.md': '# Progress\n' });
    const session = new ClaudeTranscript(repo.dir).prompt('Go').reply(40_000).reply(240_000);
    for (const step of ['One', 'Two']) repo.ok('handoff', '--session', session.id, '--next', step);
    session.compact().raw('{"torn\n').reply(20_000);
    const { context, compactions, handoffs } = only(repo);
    assert.deepEqual(
      context.map(({ percent }: never) => percent),
      [10, 60, 5],
    );
    assert.equal(compactions.length, 1);
    assert.deepEqual(
      handoffs.map(({ percent, commit }: never) => [percent, commit]),
      ['HEAD^', 'HEAD'].map((name) => [60, repo.git('rev-parse', name)]),
    );
  });
});

describe('features over git history @slow', () => {
  it('counts as verified only what had a receipt at the time, across a rename and a broken version', () => {
    const repo = emptyRepo({ ...listOf(entries()), 'works.sh': 'test -f works.sh\n' });
    // Git keeps whole seconds, so a commit of this second would count as made after the receipt.
    repo.env.GIT_COMMITTER_DATE = new Date(Date.now() - MINUTE).toISOString();
    repo.commit();
    editList(repo, (list) => (list[0].passes = list[1].passes = true)).commit();
    const good = repo.read('feature_list.json');
    repo.write({ 'feature_list.json': '[{' }).commit().write({ 'feature_list.json': good }).commit();
    repo.git('mv', 'feature_list.json', 'features.json');
    repo.commit().commit('Nothing to do with features');
    delete repo.env.GIT_COMMITTER_DATE;
    repo.ok('verify', '1', '--', 'sh', 'works.sh');
    repo.commit();
    const claimed = [5, 2, null];
    assert.deepEqual(tallies(repo), [[5, 0, null], claimed, claimed, claimed, [5, 2, 1], [5, 2, 1]]);
  });

  it('follows a list through odd names, whatever the commit messages say', () => {
    const repo = repoWith({ ' a -> b => 功能 .json': '[{"description": "One", "passes": false}]' });
    const commits = [repo.git('rev-parse', 'HEAD')];
    const name = 'list "2" ò 功能.json';
    repo.git('mv', ' a -> b => 功能 .json', name);
    repo.write({ '.baton/config.json': JSON.stringify({ files: { features: name } }) }).commit('Move ò it òò');
    commits.push(repo.git('rev-parse', 'HEAD'));
    repo.write({ [name]: '[{"description": "One", "passes": true}]' }).commit('Pass òòòòòò HEAD ò 2020-01-01');
    commits.push(repo.git('rev-parse', 'HEAD'));
    assert.deepEqual(
      repo.json('report').features.map(({ commit, passing }: never) => [commit, passing]),
      [...commits, null].map((commit, index) => [commit, Number(index > 1)]),
    );
  });

  it('keeps the first and the last of a long history, and needs no commit', () => {
    const repo = emptyRepo({ 'feature_list.json': '[{"description": "One", "passes": true}]' });
    assert.deepEqual(tallies(repo), [[1, 1, null]]);
    const list = repo.commit().read('feature_list.json');
    commitMany(repo, 119, (index) => ({ 'feature_list.json': list + '\n'.repeat(index + 1) }));
    const commits = repo.json('report').features.map(({ commit }: never) => commit);
    assert.deepEqual(
      [commits.length, commits[0], commits.at(-2)],
      [101, repo.git('rev-parse', 'HEAD~119'), repo.git('rev-parse', 'HEAD')],
    );
  });
});
