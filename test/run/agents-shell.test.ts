import assert from 'node:assert/strict';
import { RUN_VARIABLE } from '../../src/agent/agents-shell';
import { repoWith } from '../support/project';

describe('the shell of a run, with no agent’s variables', () => {
  function inRun() {
    const repo = repoWith();
    repo.env[RUN_VARIABLE] = 'a-run';
    return repo;
  }

  it('cannot drop a question in the user’s name', () => {
    const repo = inRun();
    const { id } = repo.json('ask', 'May I delete the old orders?');
    assert.deepEqual([repo.baton('resolve', id).status, repo.json('status').questions.length], [3, 1]);
  });

  it('is told to end its turn after a handoff', () => {
    assert.match(inRun().ok('handoff', '--next', 'Add refunds'), /End your turn\./);
  });
});
