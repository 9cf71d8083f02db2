// A connected agent in a repository that is not the user's own.
import assert from 'node:assert/strict';
import { repoWith, type TestProject } from '../../support/project';
import type { Driver } from './drivers';
import { ScriptedModel } from './model';
import { agentEnvironment } from './rig';
import { countIn, NEXT_STEP, NOTICE, REASON, type User } from './story';

const ROUTINE = 'Read the brief first';
const TEAM_RULE = 'Use tabs in this repository';

/** Call it inside `describe`. */
export function agentInPrivateMode(driver: Driver, user: User) {
  const model = new ScriptedModel();
  let repo: TestProject;
  // The agent itself looks, between its steps.
  const look = driver.shell('sleep 1; echo "status=[$(git status --porcelain)]"');
  const assertNoTrace = () =>
    assert.deepEqual([repo.git('status', '--porcelain'), repo.git('rev-list', '--count', '--all')], ['', '1']);

  before(async () => {
    repo = repoWith({ 'AGENTS.md': `${TEAM_RULE}.\n`, 'CLAUDE.md': `${TEAM_RULE}.\n` });
    repo.env = agentEnvironment(await model.start());
    repo.ok('init', '--private', '--check', 'true');
    await user.connect(repo);
    assertNoTrace();
  });
  after(() => model.stop());

  it('gets the team’s instructions, the routine and the brief, and hands off without a trace', async () => {
    model.play(
      { tokens: driver.past, call: look },
      { tokens: driver.past + 1000, call: driver.tool('decide', { title: 'Refund to the same card', why: REASON }) },
      { tokens: driver.past + 2000, call: driver.tool('handoff', { next: [NEXT_STEP] }) },
      { tokens: driver.past + 3000, call: look },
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
  });

  it('resumes with the next step, the reason and the last request, even after git clean', async () => {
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
