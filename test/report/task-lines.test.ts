import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { localMinute } from '../../src/base/text';
import type { ProjectReport } from '../../src/report/report';
import type { TaskContext } from '../../src/report/task-lines';
import { chatRequest, CopilotChat, ended } from '../support/copilot-chat';
import { addLongTask } from '../support/past';
import { PastJournal } from '../support/past-journal';
import { repoWith, type TestProject } from '../support/project';
import { ClaudeTranscript, CodexRollout, GeminiChat, timeAt } from '../support/transcripts';

const MINUTE = 60_000;
const report = (repo: TestProject): ProjectReport => repo.json('report');
const onlyTask = (repo: TestProject) => {
  const [task, ...others] = report(repo).tasks;
  assert.deepEqual(others, []);
  return task ?? assert.fail('No task');
};
const figures = ({ began, tokensProcessed, firstEditMs }: TaskContext) => [began, tokensProcessed, firstEditMs];
const byTask = (repo: TestProject) => report(repo).tasks.map(({ name, contexts }) => [name, contexts.map(figures)]);

async function start() {
  const repo = repoWith();
  return { repo, journal: await PastJournal.of(repo), claude: () => new ClaudeTranscript(repo.dir) };
}

describe('a task in the report', () => {
  it('has the figures of its one session', async () => {
    const { repo, claude } = await start();
    const session = claude().at(20).prompt('Add refunds').at(19).tool(20_000, 'Read', {}).tool(20_000, 'Read', {});
    session.at(16).edit(40_000, 'a.js').at(15).reply(80_000);
    assert.deepEqual(onlyTask(repo), {
      name: 'default',
      contexts: [
        {
          number: 1,
          session: { agent: 'claude-code', agentName: 'Claude Code', id: session.id, title: 'Add refunds' },
          began: 'session',
          started: timeAt(20),
          ended: timeAt(15),
          peak: { time: timeAt(15), tokens: 80_000, percent: 20, window: 400_000, windowSource: 'model' },
          tokensProcessed: 160_000,
          edited: true,
          firstEditMs: 4 * MINUTE,
          relayedFrom: null,
          alongside: false,
        },
      ],
      omitted: 0,
      tokensProcessed: 160_000,
      relays: [],
      handoffs: [],
      compactions: [],
    });
  });

  it('goes on through a relay to a new session, with the same figures in text', async () => {
    const { repo, journal, claude } = await start();
    const first = claude().at(60).prompt('Add refunds').at(52).edit(100_000, 'a.js').at(41).reply(240_000);
    const second = claude().at(39.9).prompt('Baton: go on.').at(39).edit(20_000, 'PROGRESS.md');
    second.at(38).edit(30_000, 'a.js').at(30).compact().at(29).reply(10_000);
    await journal.relay(40, first.id, second.id, { task: 'refunds' });
    await journal.handoff(28, second.id, 'refunds');
    const { relays, handoffs, compactions } = onlyTask(repo);
    assert.deepEqual([relays, handoffs, compactions], [[timeAt(40)], [timeAt(28)], [timeAt(30)]]);
    assert.equal(report(repo).sessions.find(({ id }) => id === second.id)?.rebuild?.ms, 2 * MINUTE);
    const minute = (ago: number) => localMinute(new Date(timeAt(ago)));
    assert.deepEqual(repo.ok('report').split('\n').slice(0, 5), [
      'Task refunds',
      '  2 contexts, 1 relay, 1 handoff without a relay, 1 compaction, 400k tokens processed',
      `  1. ${minute(60)}  Claude Code “Add refunds”: 340k tokens processed; first edit after 8 min`,
      `  2. ${minute(40)}  Claude Code ${second.id.slice(0, 8)}: after a relay; 60k tokens processed; first edit after 2 min`,
      '',
    ]);
    repo.env.BATON_LANG = 'zh-cn';
    assert.match(repo.ok('report'), /^任务 refunds\n {2}2 个上下文.1 次接力/);
  });

  for (const state of ['due', 'started', 'declined'] as const) {
    it(`has a plain handoff where the relay is only ${state}`, async () => {
      const { repo, journal, claude } = await start();
      const first = claude().at(60).prompt('Go').reply(240_000);
      const second = claude().at(30).prompt('Go on').reply(20_000);
      await journal.relay(40, first.id, second.id, { state });
      const { relays, handoffs, contexts } = onlyTask(repo);
      assert.deepEqual([relays, handoffs, contexts[1]?.began], [[], [timeAt(40.5)], 'session']);
    });
  }

  for (const [order, recordedAt] of Object.entries({ before: 40.1, after: 39.9 })) {
    it(`takes the compaction that Codex records just ${order} a relay for that relay, and keeps a real one`, async () => {
      const { repo, journal } = await start();
      const codex = new CodexRollout(repo.dir).at(70).prompt('Go').reply(200_100).at(65).record('compacted', {});
      codex.at(64).edit('a.js').reply(50_100).at(41).reply(160_100).at(recordedAt).newContext(160_000);
      codex.at(39).reply(20_100).at(37).edit('a.js').reply(30_100);
      await journal.relay(40, codex.id, codex.id);
      const { relays, handoffs, compactions, contexts } = onlyTask(repo);
      assert.deepEqual([relays, handoffs, compactions], [[timeAt(40)], [], [timeAt(65)]]);
      assert.deepEqual(report(repo).sessions[0]?.compactions, [timeAt(65)]);
      assert.deepEqual(contexts.map(figures), [
        ['session', 410_000, 6 * MINUTE],
        ['relay', 50_000, 3 * MINUTE],
      ]);
      assert.deepEqual(
        contexts.map(({ peak }) => [peak?.percent, peak?.window]),
        [
          [76, 258_400],
          [7, 258_400],
        ],
      );
    });
  }

  it('divides a Gemini CLI chat at a relay, which leaves no record there', async () => {
    const { repo, journal } = await start();
    const chat = new GeminiChat(repo.dir).at(60).prompt('Go').reply(700_000).at(40.4).compress().at(40.2).reply(90_000);
    chat.at(39.9).prompt('Baton: go on.').at(39).reply(12_000).at(35).tool(15_000, 'write_file', { file_path: 'a.js' });
    await journal.relay(40, chat.id, chat.id);
    const { contexts, compactions } = onlyTask(repo);
    assert.deepEqual(contexts.map(figures), [
      ['session', 790_000, null],
      ['relay', 27_000, 5 * MINUTE],
    ]);
    const [session] = report(repo).sessions;
    assert.deepEqual(
      [compactions, session?.context.map(({ tokens }) => tokens), session?.rebuild?.tokens],
      [[timeAt(40.4)], [700_000, 90_000, 12_000, 15_000], 805_000],
    );
  });

  it('keeps a chain of relays on the main line when another session overlaps it', async () => {
    const { repo, journal, claude } = await start();
    const session = (from: number, to: number) => claude().at(from).prompt('Go').reply(10_000).at(to).reply(20_000);
    const [first, beside, second, later] = [session(60, 50), session(49, 45), session(40, 30), session(20, 10)];
    await journal.relay(40, first.id, second.id);
    assert.deepEqual(
      onlyTask(repo).contexts.map((context) => [context.session.id, context.relayedFrom, context.alongside]),
      [
        [first.id, null, false],
        [beside.id, null, true],
        [second.id, 1, false],
        [later.id, null, false],
      ],
    );
  });

  it('keeps its main line when an old session is resumed', async () => {
    const { repo, claude } = await start();
    claude().at(900).prompt('Go').reply(10_000).reply(20_000).at(1).prompt('One more thing').reply(30_000);
    for (const ago of [60, 40]) {
      claude()
        .at(ago)
        .prompt('Go')
        .reply(10_000)
        .at(ago - 5)
        .reply(20_000);
    }
    assert.deepEqual(
      onlyTask(repo).contexts.map(({ alongside }) => alongside),
      [true, false, false],
    );
  });

  it('has 50 sessions on one line @slow', async () => {
    const repo = repoWith();
    await addLongTask(repo, 'search', 52);
    const { contexts, relays, handoffs } = onlyTask(repo);
    assert.deepEqual([contexts.length, relays.length, handoffs], [50, 50, []]);
    assert.deepEqual(
      contexts.map(({ relayedFrom, alongside, firstEditMs }) => [relayedFrom, alongside, firstEditMs]),
      contexts.map((_, index) => [index || null, false, (2 + ((index + 2) % 4)) * MINUTE]),
    );
  });

  it('lists only the newest 200 contexts @slow', async () => {
    const { repo, journal } = await start();
    const codex = new CodexRollout(repo.dir).at(500).prompt('Go').reply(1100);
    for (let ago = 410; ago > 0; ago -= 2) {
      await journal.relay(ago, codex.id, codex.id);
      codex
        .at(ago)
        .record('compacted', {})
        .at(ago - 1)
        .reply(1100);
    }
    const { contexts, omitted, relays, compactions, tokensProcessed } = onlyTask(repo);
    assert.deepEqual(
      [contexts.length, omitted, relays.length, compactions, tokensProcessed],
      [200, 6, 200, [], 200_000],
    );
    assert.match(repo.ok('report'), /^ {2}the newest 200 of 206 contexts, 200 relays, 200k tokens processed$/m);
  });
});

describe('the task of a session', () => {
  it('is the one that it started and finished, with nothing left over for the default task', async () => {
    const { repo, journal, claude } = await start();
    const session = claude()
      .at(30)
      .prompt('Start a task')
      .reply(10_000)
      .at(25)
      .edit(20_000, 'a.js')
      .at(9)
      .reply(30_000);
    await journal.bind(29, session.id, 'refunds');
    await journal.bind(10, session.id, 'default');
    assert.deepEqual(byTask(repo), [['refunds', [['session', 60_000, 5 * MINUTE]]]]);
  });

  it('changes at a binding, so that each task has only its own tokens', async () => {
    const { repo, journal, claude } = await start();
    const session = claude().at(30).prompt('Go').at(28).edit(10_000, 'a.js').at(17).edit(20_000, 'b.js');
    await journal.bind(20, session.id, 'search');
    assert.deepEqual(byTask(repo), [
      ['search', [['switch', 20_000, 3 * MINUTE]]],
      ['default', [['session', 10_000, 2 * MINUTE]]],
    ]);
  });

  it('is named by each handoff where there is no binding', async () => {
    const { repo, journal, claude } = await start();
    const session = claude().at(30).prompt('Go').reply(10_000).at(15).reply(20_000);
    await journal.handoff(20, session.id, 'refunds');
    await journal.handoff(10, session.id, 'search');
    await journal.handoff(5, null, 'search');
    assert.deepEqual(
      report(repo).tasks.map(({ name, tokensProcessed, handoffs }) => [name, tokensProcessed, handoffs]),
      [
        ['search', 20_000, [timeAt(10), timeAt(5)]],
        ['refunds', 10_000, [timeAt(20)]],
      ],
    );
  });
});

describe('tokens processed', () => {
  it('leave out what a fork has copied', async () => {
    const { repo, claude } = await start();
    const parent = claude().at(9).prompt('Go').at(8).edit(10_000, 'a.js').age(8);
    claude().raw(readFileSync(parent.file, 'utf8')).at(5).reply(30_000);
    assert.deepEqual(onlyTask(repo).contexts.map(figures), [
      ['session', 10_000, MINUTE],
      ['session', 30_000, null],
    ]);
  });

  it('are unknown for Copilot Chat, which stores only the last request of a turn', async () => {
    const repo = repoWith();
    const response = [{ kind: 'textEditGroup', uri: { path: path.join(repo.dir, 'a.js') } }];
    await new CopilotChat()
      .save(chatRequest('Go', { response, ...ended({ promptTokens: 40_000 }) }))
      .shownIn([repo.dir]);
    const { contexts, tokensProcessed } = onlyTask(repo);
    assert.deepEqual([contexts[0]?.peak?.tokens, contexts[0]?.tokensProcessed, tokensProcessed], [40_000, null, null]);
    assert.deepEqual([contexts[0]?.edited, contexts[0]?.firstEditMs], [true, null]);
    assert.equal(report(repo).sessions[0]?.rebuild?.ms, null);
  });

  it('are unknown for a harness that reports its use, and so is the total of its task', async () => {
    const { repo, claude } = await start();
    claude().at(9).prompt('Go').reply(10_000);
    repo.ok('context', 'report', '--agent', 'aider', '--session', 'a', '--tokens', '50', '--window', '100');
    const { contexts, tokensProcessed } = onlyTask(repo);
    assert.deepEqual([tokensProcessed, ...contexts.map(({ edited }) => edited)], [null, false, null]);
    assert.match(repo.ok('report'), /aider a: tokens processed unknown; time to the first edit unknown$/m);
  });
});
