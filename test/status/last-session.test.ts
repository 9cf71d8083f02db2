import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { hook } from '../support/hooks';
import { useMcp } from '../support/mcp';
import { repoWith, type TestProject } from '../support/project';
import { writeFiles } from '../support/scratch';
import { ClaudeTranscript, CodexRollout, GeminiChat } from '../support/transcripts';

const NOTES = '# Progress\n\n## Next Steps\n1. Add paging\n';
const NO_HANDOFF = /no handoff/;
const KEY = 'sk-ant-api03-a1B2c3D4e5F6g7H8i9';
const createShop = () => repoWith({ 'PROGRESS.md': NOTES, 'list.js': '' });

/** It is cut off in mid-turn. */
function work(shop: TestProject, minutesAgo: number, request = 'Page the orders by cursor') {
  shop.wrote(minutesAgo, { 'list.js': request });
  return new ClaudeTranscript(shop.dir).at(minutesAgo).prompt(request).edit(1000, 'list.js').age(minutesAgo);
}

describe('a session that did not hand off @slow', () => {
  const connect = useMcp();

  it('is recovered by the command, the hook and MCP, with its secrets masked and nothing in git', async () => {
    const shop = createShop();
    const passed = 'ok - an order\n'.repeat(300);
    work(shop, 120)
      .queued(`Do not change the response shape. The key is ${KEY}`)
      .tool(1000, 'TodoWrite', { todos: [{ content: 'Handle the empty page', status: 'pending' }] })
      .bash(`KEY=${KEY} npm test`, `${passed}TypeError: rows is undefined\n    at page (list.js:41:3)\n${passed}`, 1)
      .reply(2000, 'An offset will not do.')
      .prompt('Keep the old route too')
      .apiError('rate_limit', 'You’ve hit your limit · resets 3pm')
      .age(120);
    const fresh = new ClaudeTranscript(shop.dir);
    const briefs = [shop.ok('brief'), hook(shop, fresh, 'SessionStart', { source: 'startup' })];
    for (const brief of [...briefs, await (await connect(shop)).call('brief')]) {
      assert.match(brief, /^- The last session \(Claude Code, 2 hours ago\) ended with no handoff\. A usage limit/m);
      assert.match(brief, /First request: Page the orders.*\n.*Then: Do not change.*\n.*Last request: Keep the old/);
      assert.match(
        brief,
        /Files edited: `list\.js`\n.*failing command: .*npm test.*TypeError: rows is undefined.*list\.js:41/,
      );
      assert.match(brief, /last words: An offset will not do\.\n.*Open task: Handle the empty page/);
      assert.doesNotMatch(brief, /a1B2c3|resets 3pm/);
    }
    assert.equal(shop.git('status', '--porcelain'), ' M list.js');
    assert.doesNotMatch(shop.mirrored(), /response shape/);
  });

  it('is recovered whichever agent it was', () => {
    const shop = createShop();
    new GeminiChat(shop.dir).at(90).prompt('Add refunds').tool(1000, 'replace', { file_path: 'list.js' }).age(90);
    assert.match(shop.ok('brief'), /\(Gemini CLI, .*ended with no handoff\. It stopped in mid-turn[^]*Add refunds/);
    new CodexRollout(shop.dir)
      .at(45)
      .prompt('Add invoices')
      .edit(shop.path('list.js'))
      .item({ type: 'CommandExecution', command: ['bash', '-lc', 'make'], exit_code: 2, aggregated_output: 'No rule' })
      .age(45);
    const brief = shop.ok('brief');
    assert.match(brief, /\(Codex, 4\d minutes ago\) ended with no handoff[^]*Add invoices[^]*`make`.*No rule/);
    assert.doesNotMatch(brief, /refunds/);
  });

  it('is said to have ended only if that is known', () => {
    const shop = createShop();
    const session = work(shop, 1);
    const runsAs = (pid: number) =>
      writeFiles(shop.env.CLAUDE_CONFIG_DIR ?? '', {
        'sessions/1.json': JSON.stringify({ pid, sessionId: session.id }),
      });
    assert.match(shop.ok('brief'), /has made no handoff\. It may still be running\.[^]*Page the orders/);
    runsAs(spawnSync('true').pid);
    assert.match(shop.ok('brief'), /ended with no handoff/);
    runsAs(process.pid);
    assert.match(shop.ok('brief'), /Still working in this folder: another session \(Claude Code\)/);
    assert.doesNotMatch(shop.ok('brief'), /no handoff|Page the orders/);
    session.reply(1000);
    assert.match(shop.ok('brief'), /no handoff\. It is still open/);
    session.apiError('server_error', 'API Error: 529 Overloaded');
    assert.match(shop.ok('brief'), /ended with no handoff\. An error from its model/);
  });

  it('is not the one that asks, which gets its own words back only after a compaction', async () => {
    const shop = createShop();
    const own = work(shop, 0);
    assert.doesNotMatch(hook(shop, own, 'SessionStart', { source: 'resume' }), /no handoff|Page the orders/);
    assert.doesNotMatch(await (await connect(shop)).call('brief', {}, { sessionId: own.id }), NO_HANDOFF);
    const compacted = hook(shop, own.compact(), 'SessionStart', { source: 'compact' });
    assert.match(compacted, /Last request: Page the orders/);
    assert.doesNotMatch(compacted, /last session/);
    shop.env.CLAUDE_CODE_SESSION_ID = own.id;
    assert.doesNotMatch(shop.ok('brief'), NO_HANDOFF);
  });

  it('gets every request and correction back after a compaction, however full the notes are', () => {
    const many = (count: number, make: (index: number) => string) => Array.from({ length: count }, (_, at) => make(at));
    const list = (title: string) =>
      `## ${title}\n\n${many(60, (at) => `- ${title} ${at}: ${'some words '.repeat(12)}\n`).join('')}`;
    const shop = createShop().write({ 'PROGRESS.md': ['Next', 'Known issues', 'Lessons'].map(list).join('\n') });
    const spec = `Add refunds. ${many(60, (at) => `Rule ${at} must hold for every refunded order.`).join(' ')}`;
    const corrections = many(20, (at) => `No, correction ${at}: keep the old field, and do not rename anything in it.`);
    const own = new ClaudeTranscript(shop.dir).prompt(spec);
    for (const correction of corrections) own.edit(1000, 'list.js').prompt(correction);
    const brief = hook(shop, own.compact(), 'SessionStart', { source: 'compact' });
    assert.deepEqual(
      [spec, ...corrections].filter((words) => !brief.includes(words)),
      [],
    );
    assert.match(brief, /Next 0: /);
  });

  it('is neither one that only read and talked, nor hidden by one, nor by an old one that was opened again', () => {
    const shop = createShop().wrote(200, { 'list.js': 'By hand' });
    const chat = () => new ClaudeTranscript(shop.dir).prompt('What is this?').bash('cat list.js | head');
    chat().tool(1000, 'Read', { file_path: 'list.js' }).bash('npm test', '', 1).reply(1000);
    chat().edit(1000, '../plan.md').edit(1000, 'list.js', true).apiError('rate_limit', 'Limit');
    assert.doesNotMatch(shop.ok('brief'), /no handoff|What is this/);
    work(shop, 100, 'An old task').age(0);
    work(shop, 60);
    new ClaudeTranscript(shop.dir).prompt('continue').bash('npm test').apiError('rate_limit', 'Limit');
    assert.match(shop.ok('brief'), /no handoff[^]*Last request: Page the orders/);
  });

  it('has worked if its shell changed a file, or if it was cut off with open tasks', () => {
    const shop = createShop().wrote(119, { 'list.js': 'Formatted' });
    new ClaudeTranscript(shop.dir).at(120).prompt('Format it all').at(118).bash('npm run format').reply(1000).age(118);
    assert.match(shop.ok('brief'), /no handoff[^]*Format it all/);
    new ClaudeTranscript(shop.dir)
      .prompt('Add refunds')
      .tool(1000, 'TaskCreate', { subject: 'Read the ledger' })
      .apiError('rate_limit', 'Limit');
    assert.match(shop.ok('brief'), /no handoff[^]*Add refunds[^]*Open task: Read the ledger/);
  });

  it('passes its task on through a session that was only told to go on, and through that one’s handoff', () => {
    const shop = createShop();
    work(shop, 120);
    const { id } = work(shop, 60, 'Pick up where you left off');
    assert.match(shop.ok('brief'), /no handoff[^]*earlier session: Page the orders/);
    shop.ok('handoff', '--no-check', '--session', id);
    assert.match(shop.ok('brief'), /earlier session: Page the orders/);
  });

  it('keeps its task in the brief while its work lies uncommitted, whatever the next session was told', () => {
    const shop = createShop().write({ 'export.js': '' });
    new ClaudeTranscript(shop.dir).at(120).prompt('Add CSV export').edit(500, 'export.js').age(120);
    work(shop, 60);
    assert.match(shop.ok('brief'), /Page the orders[^]*earlier session: Add CSV export/);
  });

  it('keeps a correction that was given to a later session, which a limit stopped before it changed anything', () => {
    const shop = createShop();
    work(shop, 60);
    const next = new ClaudeTranscript(shop.dir);
    hook(shop, next, 'SessionStart');
    next.prompt('Carry on, but keep the response shape').apiError('rate_limit', 'Usage limit reached');
    assert.match(shop.ok('brief'), /by cursor[^]*later session, which was cut off: .*keep the response shape/);
  });

  it('has handed off only what it did before its handoff', () => {
    const shop = createShop();
    const session = work(shop, 0);
    shop.ok('handoff', '--no-check');
    session.bash('baton handoff --include list.js').edit(1000, 'PROGRESS.md').reply(1000, 'Handed off.');
    assert.doesNotMatch(shop.ok('brief'), NO_HANDOFF);
    session.prompt('Now add refunds').edit(1000, 'refund.js').apiError('rate_limit', 'Limit');
    assert.match(
      shop.ok('brief'),
      /continued after its handoff, and ended with no handoff[^]*Now add refunds[^]*`refund\.js`/,
    );
  });

  it('has handed off by hand if it updated the notes and committed', () => {
    const shop = createShop();
    work(shop, 0).edit(1000, 'PROGRESS.md').bash('git commit -am Paging').reply(1000);
    assert.match(shop.ok('brief'), NO_HANDOFF);
    assert.doesNotMatch(shop.commit().ok('brief'), NO_HANDOFF);
  });

  it('is overtaken by a later handoff or by later work, but not by a commit that saves its own', () => {
    const shop = createShop();
    work(shop, 120);
    shop.git('commit', '-qam', 'Save it');
    assert.match(shop.ok('brief'), NO_HANDOFF);
    shop.write({ 'a.js': '' }).commit().write({ 'b.js': '' }).commit();
    assert.doesNotMatch(shop.ok('brief'), /no handoff|Page the orders/);

    const other = createShop();
    work(other, 120);
    other.write({ 'a.js': '' }).git('add', 'a.js');
    other.git('commit', '-qm', 'Something else');
    assert.match(other.ok('brief'), NO_HANDOFF);
    other.ok('handoff', '--no-check', '--session', work(other, 0, 'Add refunds').id);
    assert.doesNotMatch(other.ok('brief'), /no handoff|Page the orders/);
  });

  it('keeps its first request and latest corrections when there are too many, and follows a transcript that grows', () => {
    const shop = createShop();
    const session = work(shop, 0);
    for (let count = 1; count <= 100; count++) {
      session.prompt(`Correction ${count}: ${'and so on '.repeat(40)}`).bash('cat list.js', 'x'.repeat(4000));
    }
    session.reply(1000, 'Nearly there.');
    const brief = shop.ok('brief');
    assert.ok(Buffer.byteLength(brief) <= 8000);
    assert.match(brief, /Page the orders[^]*Correction 99:[^]*Correction 100:[^]*Nearly there[^]*Left out: .*requests/);
    assert.match(brief, /Add paging/);
    assert.equal(shop.ok('brief'), brief);
    session.queued('Stop at ten');
    assert.match(shop.ok('brief'), /Last request: Stop at ten/);
  });
});

describe('a handoff @slow', () => {
  it('quotes a correction that was typed in mid-turn, and nothing that was rewound', () => {
    const shop = createShop();
    const session = new ClaudeTranscript(shop.dir).prompt('Move the sessions to Redis').bash('npm test');
    const before = session.queued('No Redis, keep them in Postgres').reply(1000).head;
    session
      .prompt('Rewrite it in Rust')
      .tool(1000, 'TodoWrite', { todos: [{ content: 'Delete Node', status: 'pending' }] });
    session.head = before;
    session.prompt('yes, go ahead').reply(1000);
    shop.ok('handoff', '--no-check');
    const brief = shop.ok('brief');
    assert.match(brief, /Last request: No Redis, keep them in Postgres/);
    assert.doesNotMatch(brief, /Rust|Delete Node|no handoff/);
  });
});
