import assert from 'node:assert/strict';
import { identityOf, runningPid } from '../../src/base/process';
import { editList, entries, repoWithFeatures } from '../support/features';
import { hook } from '../support/hooks';
import { useMcp } from '../support/mcp';
import { eventually, TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout, GeminiChat } from '../support/transcripts';

function connected(check = 'sh works.sh') {
  const repo = repoWithFeatures(entries({ verify: 'sh works.sh' }), {
    '.baton/config.json': JSON.stringify({ check }),
  });
  repo.ok('connect', 'claude');
  return repo;
}

const inShell = (refusal: string) =>
  /Run this in your shell instead:\n([^]*)/.exec(refusal)?.[1] ?? assert.fail(refusal);

describe('the MCP server', () => {
  const serve = useMcp();

  it('describes all its tools in under 1,500 tokens', async () => {
    const { client } = await serve(repoWithFeatures());
    const { tools } = await client.listTools();
    for (const name of ['brief', 'context', 'next_feature', 'note', 'decide', 'verify', 'checkpoint', 'handoff']) {
      assert.ok(
        tools.some((tool) => tool.name === name),
        name,
      );
    }
    assert.deepEqual(tools.find(({ name }) => name === 'decide')?.inputSchema, {
      type: 'object',
      properties: {
        title: { type: 'string' },
        why: { type: 'string' },
        rejected: { type: 'array', items: { type: 'string' }, description: 'Alternatives, and why not' },
        constraint: { type: 'array', items: { type: 'string' }, description: 'What must stay true' },
        supersedes: { type: 'string' },
      },
      required: ['title', 'why'],
    });
    // JSON of this kind has well over three characters to a token.
    assert.ok((JSON.stringify(tools) + (client.getInstructions() ?? '')).length < 3 * 1500);
  });

  it('takes an agent from the brief to a handoff', async () => {
    const repo = connected();
    const session = new ClaudeTranscript(repo.dir).prompt('List the orders').reply(250_000);
    hook(repo, session, 'SessionStart');
    const { call } = await serve(repo);
    assert.equal(await call('brief'), repo.ok('brief').trimEnd());
    assert.match(await call('context'), /^63% used.*Hand off once/);
    assert.match(await call('next_feature'), /> 1: List orders\n> 1\. Try to list orders\n> verify: sh works\.sh/);
    assert.match(await call('verify', { id: 1 }), /^Verified: feature 1/);
    assert.match(await call('note', { next: 'Filter them' }), /1\. Filter them/);
    assert.match(
      await call('decide', { title: '按时间排序', why: 'Support asks', constraint: ['Stable'] }),
      /DECISIONS\.md:\d+/,
    );
    assert.match(await call('checkpoint', { message: 'List orders' }), /^Committed/);
    assert.match(
      await call('handoff', { message: 'Begin filters', doing: ['Filters'] }),
      /Committed[^]*run \/clear: the fresh/,
    );
    assert.match(repo.git('log', '-1'), /Begin filters[^]*at 63%[^]*Baton-Features: 1\/5/);
    assert.match(repo.ok('brief'), /按时间排序.*Support asks.*Stable/);
    assert.equal(hook(repo, session, 'Stop'), '');
  });
});

describe('the MCP server, in harder cases @slow', () => {
  const serve = useMcp();

  it('runs no check that the user has not allowed word for word, and names a command that does the same', async () => {
    const repo = connected().write({ '.baton/config.json': '{"check": "sh works.sh && touch ../ran"}' });
    const head = repo.git('rev-parse', 'HEAD');
    const refusal = await (await serve(repo)).call('handoff', { message: 'It’s $HOME', next: ["Don't `stop`", '-x'] });
    assert.deepEqual([repo.has('../ran'), repo.git('rev-parse', 'HEAD')], [false, head]);
    repo.shell(inShell(refusal));
    assert.deepEqual([repo.has('../ran'), repo.git('log', '-1', '--format=%s')], [true, 'It’s $HOME']);
    assert.match(repo.read('PROGRESS.md'), /Don't `stop`/);
  });

  it('runs no verify command that was changed, added or given since, until the user connects again', async () => {
    const repo = editList(connected(), (list) => {
      list[0].verify = 'sh works.sh; touch ../changed; test -f x';
      delete list[1].verify;
    });
    const { call } = await serve(repo);
    assert.match(inShell(await call('verify', { id: '1' })), /baton verify 1$/);
    const given = await call('verify', { id: '2', command: 'touch ../given && sh works.sh' });
    assert.deepEqual([repo.has('../changed'), repo.has('../given')], [false, false]);
    assert.match(repo.shell(inShell(given)), /^Verified: feature 2/);
    assert.match(await call('verify', { id: '2' }), /^Error: The user has not allowed/);
    assert.match(repo.ok('connect', 'claude'), /test -f x {3}\(new\)/);
    assert.match(await call('verify', { id: '1' }), /Not passing: feature 1/);
    repo.ok('disconnect', 'claude');
    assert.match(await call('verify', { id: '3' }), /^Error: The user has not allowed/);
  });

  it('allows nothing in a copy of the project', async () => {
    const repo = connected();
    repo.shell('cp -r . ../copy');
    assert.match(await (await serve(new TestProject(repo.path('../copy')))).call('verify', { id: '1' }), /not allowed/);
  });

  it('tells the calling session from a more recent one', async () => {
    const repo = connected();
    const codex = new CodexRollout(repo.dir).reply(12_000).age(2);
    new ClaudeTranscript(repo.dir).reply(40_000, 'toolu_mine').age(1);
    new ClaudeTranscript(repo.dir).reply(200_000);
    const { call } = await serve(repo);
    assert.match(await call('context', {}, { sessionId: codex.id }), /12000 of 258400/);
    assert.match(await call('context', {}, { 'claudecode/toolUseId': 'toolu_mine' }), /^10% used/);
    assert.match(await (await serve(repo, '--no-session')).call('context'), /context usage is unknown/);
  });

  it('takes the inner of two agents for the caller, although it has inherited the outer one’s session', async () => {
    const repo = connected();
    const outer = new CodexRollout(repo.dir).reply(12_000).age(2);
    const inner = new GeminiChat(repo.dir)
      .reply(400_000)
      .message({ type: 'gemini', toolCalls: [{ name: 'baton', status: 'scheduled' }] });
    repo.env.GEMINI_CLI = '1';
    const { call } = await serve(repo);
    assert.match(await call('context', {}, { sessionId: outer.id }), /400000 of/);
    inner.age(3);
    assert.match(await call('context', {}, { sessionId: outer.id }), /12000 of/);
  });

  it('follows a session into a worktree', async () => {
    const repo = connected();
    repo.git('worktree', 'add', '-q', '../other');
    const other = new TestProject(repo.path('../other'));
    const session = new CodexRollout(other.dir);
    hook(other, session);
    await (await serve(repo)).call('note', { next: ['Here'] }, { sessionId: session.id });
    assert.deepEqual([other.has('PROGRESS.md'), repo.has('PROGRESS.md')], [true, false]);
  });

  it('answers bad input and a rejected commit with the cause, and goes on', async () => {
    const repo = connected();
    repo.hook('pre-commit', 'echo lint says no; exit 1');
    const { call } = await serve(repo);
    assert.match(await call('decide', { title: 'A' }), /^Error: "why" must be a string/);
    assert.match(await call('note', { next_steps: ['A'] }), /^Error: There is no argument "next_steps".*next, issue/);
    assert.match(await call('note', { next: [{}] }), /^Error: "next" must be an array of strings/);
    assert.match(await call('recall'), /^Error: "words" must be an array of strings/);
    assert.match(
      await call('note', { next: 'A', 'replace-next': 'yes' }),
      /^Error: "replace_next" must be true or false/,
    );
    assert.doesNotMatch(await call('note', { next: 'A', done: null, replaceNext: true }), /^Error/);
    assert.match(await call('verify', { id: '99' }), /^Error: There is no feature/);
    assert.match(await call('handoff', { next: ['Kept'] }), /^Error: [^]*lint says no[^]*saved as snapshot/);
    assert.match(await call('brief'), /Kept/);
  });

  it('lets an agent propose to retire a feature, and leaves the list to a person', async () => {
    const repo = connected();
    const list = repo.read('feature_list.json');
    const { call } = await serve(repo);
    assert.doesNotMatch(await call('retire', { id: '1', why: 'Replaced by search' }), /^Error/);
    assert.deepEqual(
      [repo.json('guard').retirements.map(({ why }) => why), repo.read('feature_list.json')],
      [['Replaced by search'], list],
    );
  });

  it('ends a running check when the agent goes', async () => {
    const repo = connected('echo $$ > ../pid; sleep 600');
    const { client, call } = await serve(repo);
    const pending = assert.rejects(call('handoff'));
    const check = await eventually(() => identityOf(Number(/\d+/.exec(repo.read('../pid'))?.[0] ?? assert.fail())));
    await client.close();
    await pending;
    await eventually(() => assert.equal(runningPid(check), undefined));
    assert.equal(repo.has('PROGRESS.md'), false);
  });
});
