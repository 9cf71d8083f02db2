import assert from 'node:assert/strict';
import { repoWith, type TestProject } from '../support/project';
import { DRIVERS, untilTranscribed } from './support/drivers';
import { agentInPrivateMode } from './support/private-story';
import { agentEnvironment, runAgent } from './support/rig';
import { connectedAgent, countIn, NEXT_STEP, NOTICE, type User } from './support/story';

const CLAUDE = ['claude', '-p', '--allowedTools', 'Bash'];

/** Several prompts in one process, as in an interactive session. */
function converse(shop: TestProject, ...prompts: string[]) {
  const input = prompts.map((content) => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`);
  const flags = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'];
  return runAgent(shop, [...CLAUDE, ...flags], input.join(''));
}

const USER: User = {
  connect: (project) => void project.ok('connect', 'claude'),
  prompt: (project, text) => runAgent(project, CLAUDE, text),
};

describe('the real Claude Code, in private mode', () => agentInPrivateMode(DRIVERS.claude, USER));

describe('the real Claude Code, connected', () => {
  const { model, shop } = connectedAgent(DRIVERS.claude, USER);

  it('gets the brief after /clear, and its tools then know the new session', async () => {
    shop().ok('handoff', '--next', NEXT_STEP);
    model.play(
      { tokens: 200_000, text: 'First.' },
      { tokens: 40_000, call: { name: 'mcp__baton__context', input: {} } },
      { tokens: 41_000, text: 'Second.' },
    );
    await converse(shop(), 'An old topic', '/clear', 'Carry on');
    assert.deepEqual([countIn(model.requests[1], 'An old topic'), countIn(model.requests[1], NEXT_STEP)], [0, 1]);
    assert.match(model.requests[2] ?? '', /10% used: 40000 of 400000/);
  });

  it('is asked to keep the reasons in a compaction, after a snapshot, and gets the brief again', async () => {
    shop().write({ 'draft.js': '' });
    model.play(
      { tokens: 50_000, text: 'First.' },
      { tokens: 51_000, text: '<summary>Refunds.</summary>' },
      { tokens: 9000, text: 'Second.' },
    );
    await converse(shop(), 'Work', '/compact', 'Carry on');
    assert.deepEqual(
      model.requests.map((request) => countIn(request, 'Keep every decision with its reason') > 0).slice(0, 2),
      [false, true],
    );
    assert.match(model.requests[2] ?? '', /# Brief: my shop/);
    assert.equal(shop().json('snapshots').snapshots[0].label, 'Before a compaction');
  });

  it('is told before its second compaction, where a flag has made the first come early', async () => {
    const work = (tokens: number) => ({ tokens, call: DRIVERS.claude.shell(untilTranscribed(tokens)) });
    const summary = { tokens: 118_500, text: '<summary>Refunds.</summary>' };
    model.play(work(50_000), work(118_000), summary, work(20_000), work(75_000), { tokens: 76_000, text: 'Done.' });
    await runAgent(shop(), [...CLAUDE, '--autocompact', '150k'], 'Work');
    assert.deepEqual(
      model.requests.map((request) => countIn(request, NOTICE)),
      [0, 0, 0, 0, 0, 1],
    );
  });

  it('has the same window as Baton after /autocompact', async () => {
    model.play({ tokens: 110_000, text: 'Done.' });
    await converse(shop(), 'Work', '/context', '/autocompact 150k');
    const [{ id, percent, windowSource }] = shop().json('context').sessions;
    const own = await runAgent(shop(), [...CLAUDE, '--resume', id], '/context');
    assert.deepEqual([percent, windowSource], [73, 'setting']);
    assert.match(own, /\/ 150k \(/);
  });

  it('finds the server through a committed .mcp.json, with no BATON_HOME in its environment', async () => {
    const repo = repoWith({ '.mcp.json': '{"mcpServers": {}}\n' });
    repo.env = { ...agentEnvironment(model), BATON_HOME: repo.path('../own home') };
    repo.ok('connect', 'claude');
    delete repo.env.BATON_HOME;
    model.play(
      { tokens: 20_000, call: { name: 'mcp__baton__note', input: { next: [NEXT_STEP] } } },
      { tokens: 21_000, text: 'Noted.' },
    );
    await runAgent(repo, CLAUDE, 'Note it');
    assert.match(repo.read('PROGRESS.md'), new RegExp(NEXT_STEP));
    assert.doesNotMatch(repo.read('.mcp.json'), /own home/);
  });
});
