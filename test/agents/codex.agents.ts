import assert from 'node:assert/strict';
import { eventually, repoWith, type TestProject } from '../support/project';
import { inTerminal, trustAndReview } from './support/codex';
import { DRIVERS, untilTranscribed } from './support/drivers';
import { agentInPrivateMode } from './support/private-story';
import { agentEnvironment, runAgent } from './support/rig';
import { connectedAgent, countIn, NEXT_STEP, NOTICE, type User } from './support/story';

const READY = /OpenAI Codex[^]*› (?!\d\.)/;

const prompt = (project: TestProject, text: string, ...flags: string[]) =>
  runAgent(project, ['codex', 'exec', '-s', 'workspace-write', ...flags, text]);

const USER: User = {
  connect(project) {
    project.ok('connect', 'codex');
    return trustAndReview(project);
  },
  prompt,
};

describe('the real Codex, in private mode', () => agentInPrivateMode(DRIVERS.codex, USER));

describe('the real Codex, connected and reviewed in its own terminal', () => {
  const { model, shop } = connectedAgent(DRIVERS.codex, USER);

  it('gets the brief after /compact, which takes a snapshot, and after /clear', async () => {
    shop().ok('handoff', '--next', NEXT_STEP);
    shop().write({ 'draft.js': '' });
    model.play(...['First.', 'A summary.', 'Second.', 'Third.'].map((text) => ({ tokens: 20_000, text })));
    await inTerminal(shop(), async (terminal) => {
      await terminal.shows(READY);
      await terminal.press('An old topic', 'Enter');
      await terminal.shows(/First\./);
      await terminal.press('/compact', 'Enter');
      await terminal.shows(/compacted/i);
      await terminal.press('Carry on', 'Enter');
      await terminal.shows(/Second\./);
      await terminal.shows(/^(?![^]*(?:failed|error))/i);
      await terminal.press('/clear', 'Enter', 'Go on', 'Enter');
      await terminal.shows(/Third\./);
    });
    assert.deepEqual(
      model.requests.slice(2).map((request) => countIn(request, NEXT_STEP)),
      [1, 1],
    );
    assert.equal(countIn(model.requests[3], 'An old topic'), 0);
    // As the manual says, Codex does not pass the hook's words on to its summary.
    assert.equal(countIn(model.requests[1], 'Keep every decision with its reason'), 0);
    assert.equal(shop().json('snapshots').snapshots[0].label, 'Before a compaction');
  });

  it('keeps its feature across /clear, and lets it go when it is killed', async () => {
    const features = () => model.requests.map((request) => /Next feature: (\w+)/.exec(request)?.[1]);
    const { next } = shop().json('status').features;
    model.play(...['First.', 'Second.', 'Third.'].map((text) => ({ tokens: 20_000, text })));
    await inTerminal(shop(), async (terminal) => {
      await terminal.shows(READY);
      await terminal.press('Begin', 'Enter');
      await terminal.shows(/First\./);
      await eventually(() => assert.equal(shop().json('context').sessions[0].busy, false));
      await terminal.press('/clear', 'Enter', 'Go on', 'Enter');
      await terminal.shows(/Second\./);
    });
    await prompt(shop(), 'Carry on');
    assert.deepEqual(features(), [next, next, next]);
  });

  it('is told before its second compaction, where a flag has made the first come early', async () => {
    const work = (tokens: number) => ({ tokens, call: DRIVERS.codex.shell(untilTranscribed(tokens)) });
    const summary = { tokens: 141_500, text: 'A summary.' };
    model.play(work(141_000), summary, work(20_000), work(95_000), { tokens: 96_000, text: 'Done.' });
    await prompt(shop(), 'Work', '-c', 'model_auto_compact_token_limit=140000');
    assert.deepEqual(
      model.requests.map((request) => countIn(request, NOTICE)),
      [0, 0, 0, 0, 1],
    );
  });

  it('has the edits of its subagents and of theirs in the next brief', async () => {
    const repo = repoWith();
    repo.env = agentEnvironment(model);
    const collaborate = (name: string, input: object) => ({
      tokens: 20_000,
      call: { type: 'function_call', namespace: 'collaboration', name, arguments: JSON.stringify(input), input: '' },
    });
    const delegate = (task: string) => [
      collaborate('spawn_agent', { task_name: task, message: 'Do your part', fork_turns: 'all' }),
      collaborate('wait_agent', { timeout_ms: 60_000 }),
    ];
    const create = (file: string) => {
      const patch = `*** Begin Patch\n*** Add File: ${file}\n+1\n*** End Patch`;
      return { tokens: 20_000, call: { name: 'exec', input: `await tools.apply_patch(${JSON.stringify(patch)})` } };
    };
    const [root, child, grandchild] = [
      delegate('child'),
      [create('child.js'), ...delegate('leaf')],
      [create('leaf.js')],
    ];
    model.direct((request) => {
      const isFor = (agent: string) => request.includes(`NEW_TASK\\nTask name: ${agent}\\n`);
      return (isFor('/root/child/leaf') ? grandchild : isFor('/root/child') ? child : root).shift();
    });
    await prompt(repo, 'Split the work');
    assert.equal(repo.json('context').sessions.length, 1);
    assert.match(repo.ok('brief'), /Files edited: (?=.*`child\.js`)(?=.*`leaf\.js`)/);
  });

  it('skips hooks that are not reviewed, as the doctor then says', async () => {
    const repo = repoWith();
    repo.env = agentEnvironment(model);
    repo.ok('connect', 'codex');
    model.play({ tokens: 20_000, text: 'Hello.' });
    await prompt(repo, 'Hello', '--trust');
    assert.deepEqual(
      model.requests.map((request) => countIn(request, '# Brief')),
      [0],
    );
    assert.match(repo.ok('doctor'), /hooks have not fired yet.*until you have reviewed them/);
  });

  it('works through settings that are committed', async () => {
    const repo = repoWith({ '.codex/hooks.json': '{}\n', '.codex/config.toml': '# Ours\n' });
    repo.env = agentEnvironment(model);
    repo.ok('connect', 'codex');
    await trustAndReview(repo);
    model.play(
      { tokens: 20_000, call: DRIVERS.codex.tool('note', { next: [NEXT_STEP] }) },
      { tokens: 21_000, text: 'Noted.' },
    );
    await prompt(repo, 'Note it');
    assert.equal(countIn(model.requests[0], '# Brief'), 1);
    assert.match(repo.read('PROGRESS.md'), new RegExp(NEXT_STEP));
  });
});
