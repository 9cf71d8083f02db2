// A connected agent in a repository that is not the user's own.
import assert from 'node:assert/strict';
import { repoWith } from '../../support/project';
import { untilTranscribed, type Driver } from './drivers';
import { ScriptedModel } from './model';
import { agentEnvironment } from './rig';
import { countIn, NEXT_STEP, NOTICE, REASON, type User } from './story';

const ROUTINE = 'Read the brief first';
const TEAM_RULE = 'Use tabs in this repository';

/** Call it inside `describe`. */
export function agentInPrivateMode(driver: Driver, user: User) {
  const model = new ScriptedModel();
  // The agent itself looks, between its steps.
  const look = (tokens: number) => ({
    tokens,
    call: driver.shell(`${untilTranscribed(tokens)}; echo "status=[$(git status --porcelain)]"`),
  });

  before(() => model.start());
  after(() => model.stop());

  it('gets the team’s instructions, the routine and the brief, and hands off and resumes without a trace', async () => {
    const repo = repoWith({ 'AGENTS.md': `${TEAM_RULE}.\n`, 'CLAUDE.md': `${TEAM_RULE}.\n` });
    const assertNoTrace = () =>
      assert.deepEqual([repo.git('status', '--porcelain'), repo.git('rev-list', '--count', '--all')], ['', '1']);
    repo.env = agentEnvironment(model);
    repo.ok('init', '--private', '--check', 'true');
    await user.connect(repo);
    assertNoTrace();

    model.play(
      look(driver.past),
      { tokens: driver.past + 1000, call: driver.tool('decide', { title: 'Refund to the same card', why: REASON }) },
      { tokens: driver.past + 2000, call: driver.tool('handoff', { next: [NEXT_STEP] }) },
      look(driver.past + 3000),
      { tokens: driver.past + 4000, text: 'Please run /clear.' },
    );
    await user.prompt(repo, 'Find out how refunds should work');
    const [first, , , , last, ...others] = model.requests;
    assert.deepEqual(
      [TEAM_RULE, ROUTINE, '# Brief'].map((words) => countIn(first, words)),
      [1, 1, 1],
    );
    assert.deepEqual(
      [NOTICE, 'No commit was made', 'status=[]'].map((words) => countIn(last, words)),
      [1, 1, 2],
    );
    assert.deepEqual(others, []);
    assertNoTrace();

    // The next session knows the next step, the reason and the last request, even after git clean.
    repo.git('clean', '-fdxq');
    repo.ok('status');
    model.play({ tokens: 20_000, text: 'On it.' });
    await user.prompt(repo, 'Carry on');
    assert.deepEqual(
      [NEXT_STEP, REASON, 'Find out how refunds should work'].map((words) => countIn(model.requests[0], words)),
      [1, 1, 1],
    );
    assertNoTrace();
  });
}
