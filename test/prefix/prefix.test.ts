import assert from 'node:assert/strict';
import { findBreaks } from '../../src/prefix/compare';
import { viewOf } from '../../src/prefix/view';
import { folderWith } from '../support/project';

const text = (words: string) => ({ type: 'text', text: words });
const thought = (n: number) => ({ type: 'thinking', thinking: '', signature: `s${n}` });
const tool = (name: string, more = {}) => ({ name, description: name, input_schema: { type: 'object' }, ...more });
const user = (...content) => ({ role: 'user', content });
const summary = { role: 'assistant', content: [{ type: 'compaction', content: 'So far', signature: 'c' }] };
const CACHE = { cache_control: { type: 'ephemeral' } };

/** After so many rounds of a tool call and its result. */
function request(rounds: number) {
  const messages = Array.from({ length: rounds }, (_, n) => [
    { role: 'assistant', content: [thought(n), { type: 'tool_use', id: `t${n}`, name: 'read', input: { n } }] },
    user({ type: 'tool_result', tool_use_id: `t${n}`, content: `File ${n}` }),
  ]);
  const first = { role: 'user', content: 'Begin' };
  return structuredClone({
    system: 'It is 09:58.',
    tools: [tool('read'), tool('write')],
    messages: [first, ...messages.flat()],
  });
}

function breaksOf(after: (later) => unknown, before: (earlier) => unknown = () => undefined) {
  const [earlier, later] = [request(3), request(4)];
  before(earlier);
  after(later);
  return findBreaks(viewOf(earlier), viewOf(later)).map(({ path, habit }) => `${path} ${habit}`);
}

const dropThinking =
  (...indexes: number[]) =>
  ({ messages }) =>
    indexes.map((index) => messages[index].content.shift());

describe('a request', () => {
  const legal: Record<string, Parameters<typeof breaksOf>> = {
    'is sent again': [(r) => r.messages.splice(7)],
    'has its keys in another order': [(r) => (r.tools[0] = Object.fromEntries(Object.entries(r.tools[0]).reverse()))],
    'moves its cache marks': [
      (r) => {
        Object.assign(r, { system: [{ ...text(r.system), ...CACHE }] });
        r.messages[0] = user({ ...text('Begin'), ...CACHE });
        r.messages[2].content[0].content = [{ ...text('File 0'), ...CACHE }];
      },
      (r) => [r.tools[1], r.messages[6].content[0]].map((block) => Object.assign(block, CACHE)),
    ],
    'changes its model, effort and limits': [
      (r) => Object.assign(r, { model: 'm', max_tokens: 1, tool_choice: {}, output_config: { effort: 'low' } }),
    ],
    'leaves out the oldest thinking': [dropThinking(1, 3), dropThinking(1)],
    'leaves out the newest thinking': [dropThinking(5, 7)],
    'leaves out all thinking': [dropThinking(1, 3, 5, 7)],
    'adds a deferred tool that nothing refers to': [(r) => r.tools.push(tool('rare', { defer_loading: true }))],
    'appends a system message': [(r) => r.messages.splice(7, 0, { role: 'system', content: 'Note' })],
    'starts from the server’s summary': [(r) => (r.messages = [summary, user(text('Go on'))])],
    'moves a cache mark inside a document': [
      (r) => (r.messages[0] = user({ type: 'document', source: { type: 'content', content: [text('A')] } })),
      (r) =>
        (r.messages[0] = user({
          type: 'document',
          source: { type: 'content', content: [{ ...text('A'), ...CACHE }] },
        })),
    ],
    'leaves out what precedes an earlier summary': [
      (r) => r.messages.splice(0, 4, summary),
      (r) => r.messages.splice(3, 1, summary),
    ],
  };
  for (const [how, edits] of Object.entries(legal)) {
    it(`is an extension if it ${how}`, () => assert.deepEqual(breaksOf(...edits), []));
  }

  const keep = () => undefined;
  const broken: [string, ...Parameters<typeof breaksOf>][] = [
    ['system value-in-system', (r) => (r.system = 'It is 10:01.')],
    ['system system-changed', (r) => (r.system += ' a.js has changed.')],
    ['tools tool-added', (r) => r.tools.push(tool('grep'))],
    ['tools tool-removed', (r) => r.tools.pop()],
    ['tools tool-reworded', (r) => (r.tools[0].description = 'Read')],
    ['tools tool-reworded', (r) => (r.tools[0].input_schema.cache_control = {})],
    ['tools tools-reordered', (r) => r.tools.reverse()],
    ['messages.6 reminder-removed', keep, (r) => r.messages[6].content.push(text('Be brief'))],
    ['messages.0 reminder-removed', keep, (r) => (r.messages[0].content += '\nBe brief')],
    ['messages.7 reminder-removed', keep, (r) => r.messages.push({ role: 'system', content: 'Be brief' })],
    ['messages.7 reminder-removed', keep, (r) => r.messages.push(user(text('Be brief')))],
    ['messages.2 result-trimmed', (r) => [2, 4].map((at) => (r.messages[at].content[0].content = '…'))],
    ['messages.0 history-trimmed', (r) => r.messages.splice(0, 3, user(text('Summary')))],
    ['messages.1 history-trimmed', (r) => r.messages.splice(1, 2)],
    ['messages.5 history-trimmed', (r) => r.messages.splice(5)],
    ['messages.3 message-inserted', (r) => r.messages.splice(3, 0, { role: 'system', content: 'Note' })],
    ['messages.3 message-edited', (r) => (r.messages[3].content[1].input.cache_control = 1)],
    ['messages.0 message-edited', (r) => (r.messages[0].content = 'Start')],
    ['messages.1 message-edited', (r) => [1, 3].map((at, n) => (r.messages[at].content[0] = thought(1 - n)))],
    ['messages.1 message-edited', (r) => r.messages[1].content.reverse()],
    [
      'messages.0 message-edited',
      (r) => r.messages.unshift({ ...summary, content: [{ ...summary.content[0], content: 'Edited' }] }),
      (r) => r.messages.unshift(summary),
    ],
    ['messages.3 thinking-dropped', dropThinking(3)],
    ['messages.5 thinking-dropped', dropThinking(5)],
    ['messages.1 thinking-edited', (r) => (r.messages[1].content[0].thinking = 'Hm')],
    [
      'messages.0 effort-changed',
      (r) => Object.assign(r, { output_config: { effort: 'max' } }).messages.splice(0, 3, user(text('Again'))),
    ],
  ];
  for (const [found, ...edits] of broken) {
    it(`breaks at ${found}`, () => assert.deepEqual(breaksOf(...edits), [found]));
  }
});

describe('baton prefix', () => {
  const lines = (...bodies: object[]) => bodies.map((body) => `${JSON.stringify(body)}\r\n`).join('');
  const check = (log: string | Buffer, ...flags: string[]) =>
    folderWith({ 'log.jsonl': log }).baton('prefix', 'log.jsonl', ...flags);

  it('names each break with its request, its habit and the remedy, in UTF-8 and UTF-16', () => {
    const later = { ...request(2), system: 'It is 09:59.' };
    const log = `\uFEFF${lines(request(0), request(1))}\n${lines(later, { ...later, tools: [] })}`;
    for (const bytes of [Buffer.from(log), Buffer.from(log, 'utf16le')]) {
      const { status, stdout } = check(bytes, '--json');
      const found = JSON.parse(stdout).breaks.map(({ request: number, line, path }) => [number, line, path].join());
      assert.deepEqual([status, found], [1, ['3,4,system', '4,5,tools']]);
    }
    assert.match(check(log).stdout, /Request 3, system: .*the time.*\n {2}Instead: Keep `system` fixed/);
  });

  it('finds no break in a fresh conversation or a continued thread', () => {
    const continued = {
      thread: { type: 'continue', previous_message_id: 'm' },
      messages: request(2).messages.slice(-1),
    };
    const { status, stdout } = check(lines(request(1), continued, request(3), { messages: [user(text('Anew'))] }));
    assert.equal(check(lines(request(0), request(2), request(0), request(1))).status, 0, 'the same prompt again');
    assert.equal(check(lines(request(1), { ...continued, messages: [user(text('Lost'))] }, request(3))).status, 1);
    assert.deepEqual([status, stdout.split('.')[0]], [0, 'No break in 4 requests of 2 conversations']);
  });

  it('refuses a file that is no log of requests, naming the line', () => {
    for (const [log, error] of [
      [`${lines(request(0))}{"messages": [`, /log.jsonl:2: This line is not JSON/],
      ['{"body": {}}', /log.jsonl:1: This line has no "messages"/],
      ['\n', /contains no requests/],
    ] as const) {
      assert.deepEqual([check(log).status, error.test(check(log).stderr)], [2, true]);
    }
    assert.match(folderWith().baton('prefix', 'none').stderr, /none: There is no such file/);
  });
});
