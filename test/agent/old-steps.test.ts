import assert from 'node:assert/strict';
import { requestHandoff } from '../../src/agent/hook/notices';
import { readSession } from '../../src/context/session-finder';
import { openProject } from '../../src/git/project';
import { askHandoffPrompt } from '../../src/handoff/prompts';
import { readStateFiles } from '../../src/notes/state-files';
import { hook } from '../support/hooks';
import { useMcp } from '../support/mcp';
import { repoWith, texts, type TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const STEPS = ['Add cursor pagination to the orders endpoint', 'Document the query parameters'];
const PARAPHRASE = 'Orders endpoint now has cursor pagination';
const PAST = 250_000;
const NOTICE = /good point to hand this session off/;

function withSteps() {
  const repo = repoWith();
  repo.ok('note', ...STEPS.flatMap((step) => ['--next', step]), '--doing', '退款接口');
  return repo.commit();
}

const open = (repo: TestProject) => {
  const { next, doing } = repo.json('status').progress;
  return texts([...next, ...doing]);
};

describe('old steps @slow', () => {
  const mcp = useMcp();

  it('are listed by number in the notice and the prompt, and settled by those numbers', async () => {
    const repo = withSteps();
    const session = new ClaudeTranscript(repo.dir).prompt('Go on').reply(PAST);
    const project = await openProject(repo.dir);
    const [state, metered] = [await readStateFiles(project), await readSession(session.file, project.config)];
    for (const text of [hook(repo, session), askHandoffPrompt(project, state, metered, 'baton')]) {
      assert.match(text, /--replace-next.*\n\[1\] Add cursor.*\n\[2\] Document.*\n\[3\] 退款接口/);
    }
    repo.ok('handoff', '--done', '1', '--done', '3', '--next', 'Release');
    assert.deepEqual(open(repo), ['Release', STEPS[1]]);
  });

  it('are replaced on request', async () => {
    const repo = withSteps();
    repo.ok('handoff', '--replace-next', '--next', 'Release');
    assert.deepEqual(open(repo), ['Release', '退款接口']);
    await (await mcp(repo)).call('handoff', { replace_next: true, next: ['Announce it'] });
    assert.deepEqual(open(repo), ['Announce it', '退款接口']);
  });

  for (const tool of ['handoff', 'note']) {
    it(`are asked about once by ${tool}, before it writes`, async () => {
      const repo = withSteps();
      const { call } = await mcp(repo);
      assert.match(
        await call(tool, { done: [PARAPHRASE] }),
        /resembles open step 1: Add cursor[^]*Nothing was written/,
      );
      assert.deepEqual([repo.git('status', '--porcelain'), repo.git('rev-list', '--count', 'HEAD')], ['', '2']);
      assert.match(await call(tool, { done: [PARAPHRASE] }), /Added as done/);
      assert.ok(open(repo).includes(STEPS[0] ?? ''));
    });
  }

  it('are not asked about where the same call settles them, or nothing is alike', async () => {
    for (const given of [
      { done: [PARAPHRASE, '1'] },
      { done: [PARAPHRASE], drop: ['1'] },
      { done: [PARAPHRASE], replace_next: true, next: ['Release'] },
      { done: ['Upgrade the linter'] },
    ]) {
      assert.match(await (await mcp(withSteps())).call('handoff', given), /Committed 1 file/);
    }
  });
});

describe('a request to hand off @slow', () => {
  it('waits while Claude Code is in plan mode', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).prompt('Plan it').edit(1000, 'a.js').reply(PAST);
    for (const event of ['UserPromptSubmit', 'PostToolUse', 'Stop']) {
      assert.equal(hook(repo, session, event, { permission_mode: 'plan' }), '');
    }
    assert.match(hook(repo, session, 'PostToolUse', { permission_mode: 'acceptEdits' }), NOTICE);
  });

  it('waits while Codex is in plan mode', () => {
    const repo = repoWith();
    const session = new CodexRollout(repo.dir);
    const inMode = (mode: string) =>
      session
        .record('turn_context', { model: 'gpt-6.3-astra', collaboration_mode: { mode } })
        .prompt('Go')
        .reply(200_000);
    assert.equal(hook(repo, inMode('plan')), '');
    assert.match(hook(repo, inMode('default')), NOTICE);
  });

  it('waits too if it is the user’s', async () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).prompt('Plan it').reply(1000);
    const project = await openProject(repo.dir);
    await requestHandoff(project, await readSession(session.file, project.config));
    assert.equal(hook(repo, session, 'PostToolUse', { permission_mode: 'plan' }), '');
    assert.match(hook(repo, session, 'PostToolUse', { permission_mode: 'default' }), /the user asks you/);
  });

  it('does not send back a session that changed no file, until it has', () => {
    const repo = repoWith().wrote(60, { 'mine.js': 'the user’s\n' });
    const session = new ClaudeTranscript(repo.dir).at(5).prompt('Explain it').tool(1000, 'Read', {}).reply(PAST);
    assert.equal(hook(repo, session, 'Stop'), '');
    session.at(0).prompt('Now fix it').tool(PAST, 'Bash', { command: 'sh fix.sh' }).reply(PAST);
    assert.match(hook(repo.write({ 'fixed.js': '1\n' }), session, 'Stop'), /before you stop/);
  });
});
