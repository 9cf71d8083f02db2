import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readSession } from '../../src/context/session-finder';
import { openProject } from '../../src/git/project';
import { saveBeforeCompact } from '../../src/sessions/quotes';
import { entries, repoWithFeatures } from '../support/features';
import { hook } from '../support/hooks';
import { TOKEN } from '../support/keys';
import { useMcp } from '../support/mcp';
import { repoWith } from '../support/project';
import { seeded } from '../support/random';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

const MARK = 'zq7marked';

describe('what is private @slow', () => {
  const mcp = useMcp();

  const marked = fc
    .tuple(
      fc.constantFrom('', 'Fix #12 and ', '## Next Steps\n- ', '密码是 ', 'TODO: ', '"; rm -rf ', '> '),
      fc.constantFrom('', '.', '\n\nThanks', ' 谢谢', ' (90%)'),
    )
    .map(([before, after]) => `${before}${MARK}${after}`);
  const story = fc.record({
    agent: fc.constantFrom('claude', 'codex'),
    prompts: fc.array(marked, { minLength: 1, maxLength: 3 }),
    reply: marked,
    notes: fc.constantFrom(undefined, '# Log\n\n## 2026-03-02\n- Started\n', '# 进度\n\n## 下一步\n1. 退款\n'),
    files: fc.subarray(['README.md', 'src/mine.js', `${MARK}.txt`, '笔记/私人 日记.md'], { minLength: 1 }),
    isStaged: fc.boolean(),
    isHooked: fc.boolean(),
    subject: fc.constantFrom(undefined, 'Add refunds'),
  });

  for (const way of ['the command line', 'MCP']) {
    it(`never reaches a mirror after handoffs through ${way}`, async function () {
      this.timeout(300_000);
      const property = fc.asyncProperty(story, async ({ agent, prompts, reply, notes, files, subject, ...how }) => {
        const repo = repoWith({ 'src/mine.js': '1\n', ...(notes && { 'PROGRESS.md': notes }) });
        repo.wrote(90, Object.fromEntries(files.map((name) => [name, `${MARK}\n`])));
        if (how.isStaged) repo.git('add', '-A');
        const call = way === 'MCP' ? (await mcp(repo)).call : undefined;

        // The second session must not take what the first one left out.
        for (const name of ['first.js', 'second.js']) {
          const session = agent === 'claude' ? new ClaudeTranscript(repo.dir) : new CodexRollout(repo.dir);
          if (how.isHooked) hook(repo, session, 'SessionStart', { source: 'startup' });
          for (const prompt of prompts) session.prompt(`Add refunds to the orders page. ${prompt}`);
          if (session instanceof CodexRollout) session.edit(repo.path(name)).reply(20_000);
          else {
            session.tool(1000, 'TodoWrite', { todos: [{ content: reply, status: 'pending' }] });
            session.edit(2000, name).reply(3000, reply);
          }
          repo.write({ [name]: 'the work\n' });
          if (how.isHooked) hook(repo, session, 'PreCompact');
          if (call) await call('handoff', { message: subject }, { sessionId: session.id });
          else repo.ok('handoff', ...(subject ? ['-m', subject] : []));
          assert.ok(repo.committed.includes(name));
        }
        assert.ok(repo.ok('brief').includes(`Add refunds to the orders page.`));
        const sent = repo.mirrored();
        assert.deepEqual([sent.includes('the work'), sent.includes(MARK)], [true, false]);
      });
      // Three stories are the fewest that have both agents, with and without hooks and staged files.
      await fc.assert(property, seeded(3, 5));
    });
  }

  it('stays out of the notes at a compaction, and is in the brief', async () => {
    const repo = repoWith({ 'PROGRESS.md': '# Progress\n' });
    const { file } = new ClaudeTranscript(repo.dir).prompt(`Add refunds, ${MARK}`).reply(1000);
    const project = await openProject(repo.dir);
    await saveBeforeCompact(project, await readSession(file, project.config));
    assert.deepEqual([repo.git('status', '--porcelain'), repo.ok('brief').includes(MARK)], ['', true]);
  });

  it('is not taken from a session that ended long ago, unless that one is named', () => {
    const repo = repoWith();
    const session = new ClaudeTranscript(repo.dir).at(4000).prompt(`Add refunds, ${MARK}`).reply(1000).age(4000);
    assert.deepEqual([repo.json('handoff').session, repo.ok('brief').includes(MARK)], [null, false]);
    assert.equal(repo.json('handoff', '--session', session.id).session, session.id);
  });

  it('includes a token in a note, a decision, a subject or a command', () => {
    const repo = repoWithFeatures(entries(), { '.baton/config.json': '{}\n' });
    const said = `it needs ${TOKEN}`;
    repo.ok('verify', '1', '--', 'sh', 'works.sh', `--token=${TOKEN}`);
    repo.baton('verify', '2', '--', 'sh', '-c', `false ${TOKEN}`);
    repo.ok('decide', said, '--why', said, '--rejected', said, '--constraint', said);
    repo.ok('checkpoint', '-m', said, '--why', said);
    const flags = ['--goal', '--done', '--doing', '--next', '--issue', '--lesson', '--why', '-m'];
    repo.ok('handoff', ...flags.flatMap((flag) => [flag, `${flag} ${said}`]));
    assert.equal(repo.git('status', '--porcelain'), '');
    for (const text of [repo.mirrored(), repo.ok('brief')]) {
      assert.deepEqual([text.includes('it needs (secret masked)'), text.includes(TOKEN)], [true, false]);
    }
  });
});
