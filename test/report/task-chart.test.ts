import assert from 'node:assert/strict';
import { taskChart } from '../../src/editor/report/task-chart';
import type { ProjectReport } from '../../src/report/report';
import { PastJournal } from '../support/past-journal';
import { repoWith, type TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

function drawn(repo: TestProject) {
  const { tasks, sessions, handoffAt }: ProjectReport = repo.json('report');
  const { chart, undrawn } = taskChart(tasks[0] ?? assert.fail('No task'), sessions, handoffAt);
  return {
    lines: chart?.lines.map(({ points }) => points.map(({ x, value }) => `${x}: ${value}`)),
    marks: chart?.marks.map(({ x, kind }) => `${x}: ${kind}`),
    ticks: chart?.ticks.map(({ label }) => label),
    undrawn,
  };
}

/** A Codex session whose one count does not state the window. */
function withoutWindow(repo: TestProject, minutesAgo: number) {
  const info = { last_token_usage: { input_tokens: 49_000, total_tokens: 50_000 } };
  new CodexRollout(repo.dir).at(minutesAgo).prompt('Go').record('event_msg', { type: 'token_count', info });
}

describe('the chart of a task', () => {
  it('is one line that falls at a relay, with a long pause cut to five minutes', async () => {
    const repo = repoWith();
    const first = new ClaudeTranscript(repo.dir).at(600).prompt('Go').reply(40_000).at(10).reply(240_000);
    const second = new ClaudeTranscript(repo.dir).at(8).prompt('Baton: go on.').reply(20_000).at(5).reply(80_000);
    await (await PastJournal.of(repo)).relay(9, first.id, second.id);
    assert.deepEqual(drawn(repo), {
      lines: [['0: 10', '0.5: 60', '0.6: 60', '0.7: 5', '1: 20']],
      marks: ['0.6: relay'],
      ticks: ['0%', '60%', '100%'],
      undrawn: 0,
    });
  });

  it('is in tokens if no window is known, and otherwise has a gap where one is unknown', () => {
    const repo = repoWith();
    withoutWindow(repo, 20);
    assert.deepEqual(drawn(repo), { lines: [['0: 50000']], marks: [], ticks: ['0', '50k'], undrawn: 0 });
    for (const ago of [30, 10]) new ClaudeTranscript(repo.dir).at(ago).prompt('Go').reply(40_000);
    assert.deepEqual(drawn(repo), {
      lines: [['0: 10'], ['1: 10']],
      marks: [],
      ticks: ['0%', '60%', '100%'],
      undrawn: 1,
    });
  });

  it('is absent if no reply has a count', () => {
    const repo = repoWith();
    new ClaudeTranscript(repo.dir).prompt('Go');
    assert.equal(drawn(repo).lines, undefined);
  });
});
