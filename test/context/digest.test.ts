import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { readConversation } from '../../src/context/conversation';
import { readDigest } from '../../src/context/digest';
import { readSession, SessionFinder } from '../../src/context/session-finder';
import { CHECKOUT } from '../support/project';
import { scratchFolder } from '../support/scratch';
import { ClaudeTranscript, CodexRollout, GeminiChat } from '../support/transcripts';

describe('a conversation, as its user saw it', () => {
  let root: string;
  beforeEach(() => (root = scratchFolder('shop')));
  const sessionIn = async (file: string) => (await readSession(file)) ?? assert.fail();
  const digestOf = async ({ file }: { file: string }) => readDigest(await sessionIn(file), root);
  const todo = (content: string) => ({ todos: [{ content, status: 'in_progress' }] });

  describe('in Claude Code', () => {
    it('has what was typed in mid-turn, in a slash command, in a refusal and in an answer', async () => {
      const refusal =
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
      const chat = new ClaudeTranscript(root)
        .prompt(
          '<command-name>/model</command-name>\n<command-message>model</command-message>\n<command-args>opus</command-args>',
        )
        .prompt(
          '<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the cart</command-args>',
        )
        .record({ type: 'user', isMeta: true, message: { content: 'The text of the command' } })
        .queued('No Redis')
        .queued('A background task has ended', 'task-notification')
        .tool(1000, 'Bash', { command: 'npm publish' }, true, `${refusal}Never publish`)
        .prompt('<command-name>/review</command-name><command-args>the totals</command-args>')
        .record({
          type: 'assistant',
          message: { content: [{ type: 'tool_use', id: 'q', name: 'AskUserQuestion', input: {} }] },
        })
        .record({
          type: 'user',
          message: { content: [{ type: 'tool_result', tool_use_id: 'q' }] },
          toolUseResult: { answers: { 'Which currency?': 'Euro' } },
        })
        .prompt('ok, go on');
      const { requests, failure } = await digestOf(chat);
      assert.deepEqual(requests, [
        '/fix the cart',
        'No Redis',
        'Never publish',
        '/review the totals',
        'Euro (asked: Which currency?)',
      ]);
      assert.equal(failure, null);
    });

    it('has a message that still waited to be sent, and none that was taken back', async () => {
      const chat = new ClaudeTranscript(root).prompt('Export as CSV');
      const queue = (operation: string, content?: string) =>
        chat.raw(`${JSON.stringify({ type: 'queue-operation', operation, content })}\n`);
      queue('enqueue', 'Or as XML');
      queue('popAll');
      queue('enqueue', 'Use semicolons');
      assert.deepEqual((await digestOf(chat)).requests, ['Export as CSV', 'Use semicolons']);
    });

    it('has nothing of a rewound turn, before or after a compaction', async () => {
      const chat = new ClaudeTranscript(root).prompt('Export as CSV').tool(1000, 'TodoWrite', todo('Quote commas'));
      chat.reply(1000).compact().prompt('Use semicolons').edit(1000, 'csv.js').reply(1000, 'Half written.');
      const before = chat.head;
      chat.prompt('Rewrite it in Rust').tool(1000, 'TodoWrite', todo('Delete Node')).edit(1000, 'main.rs');
      chat.bash('cargo build', 'error: no', 1).reply(1000, 'Rusting.').head = before;
      const { requests, openTasks, edits, withdrawnEdits, lastWords, failure } = await digestOf(chat.prompt('go on'));
      assert.deepEqual(
        [requests, openTasks, edits.map(({ file }) => file), withdrawnEdits, lastWords, failure],
        [['Export as CSV', 'Use semicolons'], ['Quote commas'], ['csv.js'], ['main.rs'], 'Half written.', null],
      );
      assert.doesNotMatch(JSON.stringify(await readConversation(await sessionIn(chat.file))), /Rust/);
      chat.head = null;
      assert.deepEqual((await digestOf(chat.prompt('Start over'))).requests, ['Start over']);
    });

    it('keeps the results of calls that were made together, which hang beside the chain', async () => {
      const chat = new ClaudeTranscript(root).prompt('Edit both');
      const calls = ['a.js', 'b.js'].map((id) => {
        const content = [{ type: 'tool_use', id, name: 'Write', input: { file_path: id } }];
        return { id, parentUuid: chat.record({ type: 'assistant', message: { content } }).head };
      });
      for (const { id, parentUuid } of calls) {
        chat.record({ type: 'user', parentUuid, message: { content: [{ type: 'tool_result', tool_use_id: id }] } });
      }
      assert.equal((await digestOf(chat.reply(1000))).edits.length, 2);
    });
  });

  describe('in Codex', () => {
    it('goes through a revert and into a fork, as recorded from the real one', async () => {
      const home = scratchFolder('codex');
      const day = path.join(home, 'sessions', '2026', '12', '31');
      cpSync(path.join(CHECKOUT, 'test', 'fixtures', 'transcripts', 'codex-fork'), day, { recursive: true });
      const [, reverted = '', fork = ''] = readdirSync(day)
        .sort()
        .map((name) => path.join(day, name));
      assert.deepEqual((await digestOf({ file: reverted })).requests, [
        'FIRST request',
        'THIRD request',
        'BASE after fork',
      ]);
      const { requests, failure, lastWords, ending } = await digestOf({ file: fork });
      assert.deepEqual(
        [requests, failure, lastWords, ending],
        [
          ['FIRST request', 'THIRD request', 'FOURTH in fork'],
          { command: 'echo boom; exit 3', output: 'boom\n' },
          'three',
          'limit',
        ],
      );
      const sessions = await new SessionFinder('/home/dev/shop-api').sessions({ homes: { codex: home } });
      assert.deepEqual(sessions.map(({ transcript }) => transcript).sort(), [reverted, fork]);
    });

    it('leaves out what an older rollout rolled back, and reads its commands and patches', async () => {
      const rollout = new CodexRollout(root);
      const say = (message: string) => rollout.record('event_msg', { type: 'user_message', message });
      const call = (name: string, given: object, output: string) =>
        rollout
          .record('response_item', { type: 'function_call', name, call_id: 'c', arguments: JSON.stringify(given) })
          .record('response_item', { type: 'function_call_output', call_id: 'c', output });
      say('Page the orders');
      call('apply_patch', {}, JSON.stringify({ output: 'Success. Updated the following files:\nM list.js\n' }));
      call('exec_command', { cmd: 'npm test' }, 'Wall time: 1 s\nProcess exited with code 1\nOutput:\n1 failing');
      say('Drop the table');
      say('And the backups').record('event_msg', { type: 'thread_rolled_back', num_turns: 2 });
      const { requests, edits, failure } = await digestOf(say('By cursor'));
      assert.deepEqual(
        [requests, edits[0]?.file, failure],
        [['Page the orders', 'By cursor'], 'list.js', { command: 'npm test', output: '1 failing' }],
      );
    });
  });

  it('in Gemini CLI, leaves out what was rewound, also to a message that a compression wrote again', async () => {
    const typed = (id: string, text: string) => ({ id, type: 'user', content: [{ text }] });
    const chat = new GeminiChat(root)
      .prompt('Page the orders')
      .tool(1000, 'run_shell_command', { command: 'npm test' }, 'success', 'Output: 1 failing\nExit Code: 1')
      .message(typed('a', 'Drop the table'))
      .tool(1000, 'write_file', { file_path: 'drop.sql' })
      .record({ $rewindTo: 'a' })
      .prompt('Use an offset')
      .prompt('<state_snapshot>So far.</state_snapshot>')
      .record({ id: 'b', type: 'gemini', content: 'Got it. Thanks for the additional context!' })
      .message(typed('c', 'Use an offset'))
      .record({ $rewindTo: 'c' })
      .prompt('By cursor')
      .message({ type: 'error', content: '[API Error: You have exhausted your daily quota on this model.]' });
    const { requests, edits, failure, ending } = await digestOf(chat);
    assert.deepEqual(
      [requests, edits, failure?.output, ending],
      [['Page the orders', 'By cursor'], [], '1 failing\nExit Code: 1', 'limit'],
    );
  });

  const failing: [string, [string, string, number][], string | undefined][] = [
    [
      'one that has passed since',
      [
        ['npm test', '', 1],
        ['cd api && npm test 2>&1 | tail', '3 passed', 0],
      ],
      undefined,
    ],
    [
      'one that a wider run has passed',
      [
        ['npm test -- cart', '', 1],
        ['npm test', '', 0],
      ],
      undefined,
    ],
    [
      'one of which only a part has passed',
      [
        ['npm test', '', 1],
        ['npm test -- cart', '', 0],
      ],
      'npm test',
    ],
    [
      'the one before one that has passed',
      [
        ['tsc', '', 2],
        ['npm test', '', 1],
        ['npm test', '', 0],
      ],
      'tsc',
    ],
    [
      'a search that found nothing',
      [
        ['npm test', '', 1],
        ['grep -r "a|b" src 2>/dev/null', '', 1],
      ],
      'npm test',
    ],
    ['one whose exit code a pipe hides', [['pytest | tail -5', '2 failed, 3 passed', 0]], 'pytest | tail -5'],
  ];
  for (const [name, commands, expected] of failing) {
    it(`has the right failing command after ${name}`, async () => {
      const chat = new ClaudeTranscript(root);
      for (const command of commands) chat.bash(...command);
      assert.equal((await digestOf(chat)).failure?.command, expected);
    });
  }
});
