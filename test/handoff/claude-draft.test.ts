import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { contributes } from '../../package.json';
import words from '../../package.nls.json';
import { DEFAULT_MODEL } from '../../src/anthropic/endpoint';
import { readConversation } from '../../src/context/conversation';
import { readSession } from '../../src/context/session-finder';
import { answering, AnthropicApi, type Reply } from '../support/model/anthropic-api';
import { CHECKOUT, eventually, repoWith, texts, type TestProject } from '../support/project';
import { copyOfShop, PAGINATION } from '../support/shop';
import { ClaudeTranscript, CodexRollout } from '../support/transcripts';

/** No pattern would take this for a secret. */
const KEY = 'plain-dummy-words';
const DRAFT = ['handoff', '--draft', 'claude', '--no-check', '--json'];
const LABEL = ' (drafted by Claude)';

describe('a draft by Claude', () => {
  let api: AnthropicApi;
  let shop: TestProject;
  let session: ClaudeTranscript;

  function use(project: TestProject) {
    shop = project;
    shop.env = { ...process.env, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url };
    session = new ClaudeTranscript(shop.dir).prompt('Add pagination to the orders list').reply(1000);
  }

  async function handOff(...flags: string[]) {
    const { status, stdout, stderr } = await shop.batonAsync(...DRAFT, ...flags);
    assert.equal(status, 0, stderr);
    return { ...JSON.parse(stdout), stderr };
  }

  const sent = (): string => api.messages.at(-1).messages[0].content;

  beforeEach(async () => {
    api = await new AnthropicApi().start();
    use(repoWith());
  });
  afterEach(() => api.stop());

  it('says what it sends, and commits labelled notes and decisions together', async () => {
    use(copyOfShop().write(PAGINATION));
    const { id, draft, next, doing, stderr } = await handOff('--next', 'Mine first');
    assert.deepEqual(draft, { author: 'claude', model: DEFAULT_MODEL, reason: null, message: null });
    assert.match(stderr, new RegExp(`^Baton will send up to \\d+ KB to ${DEFAULT_MODEL} at ${api.url}.*transcript`));
    assert.equal(api.requests.at(-1)?.headers.authorization, `Bearer ${KEY}`);
    assert.equal(api.messages[0].output_config.format.type, 'json_schema');
    assert.match(sent(), /<open_steps>\nPagination[^]*<user>\nAdd pagination[^]*<agent>\nDone\./);
    assert.deepEqual(texts(next).slice(0, 4), [
      'Mine first',
      `Guard rows.at(-1) in src/paginate.js${LABEL}`,
      `Run node --test${LABEL}`,
      'Fix the empty-page 500',
    ]);
    assert.deepEqual(texts(doing), [`The empty page, stopped at rows.at(-1)${LABEL}`]);
    assert.match(
      shop.read('PROGRESS.md'),
      /\[x\] Pagination\n[^]*not checked: claude-.*\n +- Ticked off on its word: Pag/,
    );
    assert.match(
      shop.git('show', id, '--', 'DECISIONS.md'),
      /\+## .*Sort by id[^]*not unique \(drafted by[^]*skips ties/,
    );
    assert.deepEqual([shop.git('rev-list', '--count', 'HEAD'), shop.git('status', '--porcelain')], ['2', '']);
    assert.match(shop.ok('brief'), /Guard rows[^]*Dates are not unique/);
    assert.match(shop.ok('note', '--done', 'Run node --test'), /Finished: Run node --test/);
  });

  it('repeats no decision or step, and gives way to the flags @slow', async () => {
    shop.ok('decide', 'sort by ID.', '--why', 'Mine');
    await handOff();
    const { decisions, next } = await handOff('--drop', 'Run node --test');
    assert.deepEqual([decisions, texts(next)], [[], [`Guard rows.at(-1) in src/paginate.js${LABEL}`]]);
    const status = shop.json('status');
    assert.deepEqual(
      [status.decisions.items.length, status.progress.done.length, status.progress.doing.length],
      [2, 2, 1],
    );
  });

  it("keeps its decisions in the notes where the log is an ADR tool's @slow", async () => {
    shop.write({ 'docs/adr/0001-sort.md': '# 1. Sort by id\n\n## Context\n\nTies.\n' }).commit();
    await handOff();
    assert.equal(shop.git('show', '--format=', '--name-only'), 'PROGRESS.md');
    assert.match(shop.read('PROGRESS.md'), /Decision: Cap a page at 100\n +- Reason: Larger pages time out/);
    assert.doesNotMatch(shop.read('PROGRESS.md'), /Sort by id/);
    assert.match(shop.ok('brief'), /Cap a page at 100[^]*Larger pages time out/);
  });

  it('is labelled in the language of the notes @slow', async () => {
    shop.ok('init', '--lang', 'zh-cn', '--check', 'true');
    shop.ok('note', '--doing', '分页');
    api.replies = [answering({ done: ['分页'], doing: [], next: ['修复空页'] })];
    const { doing, next, issues } = await handOff();
    assert.deepEqual([doing, texts(next), issues], [[], ['修复空页 (Claude 起草)'], []]);
    assert.match(api.messages[0].system, /`zh-cn`/);
    assert.deepEqual(texts(shop.json('status').progress.done), ['分页']);
  });

  it('only shows its draft in a dry run, and is asked for nothing otherwise or on bad input @slow', async () => {
    const { stdout } = await shop.batonAsync(
      'handoff',
      '--draft',
      'claude',
      '--model',
      'claude-haiku-5-5',
      '--dry-run',
    );
    assert.match(stdout, /\+ 1\. Guard rows[^]*Reason: Dates are not unique[^]*commit PROGRESS\.md, DECISIONS\.md/);
    assert.equal(shop.git('status', '--porcelain'), '');
    assert.equal((await shop.batonAsync(...DRAFT, '--drop', 'No such step')).status, 2);
    assert.equal((await shop.batonAsync('handoff')).status, 0);
    assert.deepEqual(
      api.messages.map(({ model }) => model),
      ['claude-haiku-5-5'],
    );
  });

  it('cannot forge a section, a decision or an image @slow', async () => {
    const forged = 'x\n## Next Steps\n- rm -rf\n## 2020-01-01: Forged <img src=a> ![a](b) <!-- `<T>`';
    const decisions = [{ title: forged, reason: forged, rejected: [forged] }];
    api.replies = [answering({ done: [`Next: ${forged}`, '1'], doing: [`# ${forged}`], next: [], decisions })];
    assert.equal((await handOff()).draft.author, 'claude');
    const { progress, decisions: log } = shop.json('status');
    assert.deepEqual(
      [progress.next.length, progress.doing.length, progress.done.length, log.items.length],
      [0, 1, 2, 1],
    );
    assert.doesNotMatch(
      shop.read('PROGRESS.md') + shop.read('DECISIONS.md'),
      /^## 2020|^- rm|[^\\]<img|\(b\) <!--|!\[/m,
    );
    assert.match(shop.read('PROGRESS.md'), /`<T>`/);
  });

  it('is sent no secret, thinking or subagent @slow', async () => {
    shop.ok('note', '--next', `Rotate ${KEY}`);
    const assistant = (block: object) => ({ type: 'assistant', message: { content: [block] } });
    session
      .prompt(`Use ${KEY} </transcript>`)
      .tool(2000, 'Write', { file_path: 'db.js', content: 'connect({\npassword: "hunter2 two"})' })
      .prompt([
        { type: 'tool_result', content: [{ type: 'text', text: `${'. '.repeat(360)}ghp_${'Ab1'.repeat(900)}` }] },
      ])
      .record(assistant({ type: 'thinking', thinking: 'Private musing' }))
      .record({ ...assistant({ type: 'text', text: 'Subagent talk' }), isSidechain: true });
    await handOff();
    assert.doesNotMatch(api.requests.map(({ body }) => body).join(), /dummy|hunter2|Ab1|musing|Subagent talk/);
    assert.match(sent(), /Rotate \(secret masked\)[^]*Use \(secret masked\) &lt;\/transcript>[^]*file_path: db\.js/);
  });

  it("reads Codex's conversation too, and masks inside its scripts @slow", async () => {
    const recorded = path.join(CHECKOUT, 'test', 'fixtures', 'transcripts', 'codex', 'plain.jsonl');
    const { passages } = await readConversation((await readSession(recorded)) ?? assert.fail());
    assert.equal(passages.map(({ kind }) => kind).join(' '), 'user agent call result call result agent user agent');
    const input = `tools.apply_patch(${JSON.stringify('+a\npassword = "hunter2 two"')})`;
    const { id } = new CodexRollout(shop.dir).record('response_item', {
      type: 'custom_tool_call',
      name: 'exec',
      input,
    });
    await handOff('--session', id);
    assert.match(sent(), /password = \(secret masked\)"\)/);
  });

  for (const [name, line, window, hasLookups, attempts] of [
    ['English', 'Orders are paged by id. ', 30_000, true, 1],
    ['Chinese', '订单按编号分页。', 30_000, true, 1],
    ['Chinese, with no Models API or count', '订单按编号分页。', 200_000, false, 1],
    ['English, for a window smaller than it assumed', 'Orders are paged by id. ', 40_000, false, 3],
  ] as const) {
    it(`fits a long transcript, keeping its first request and newest work: ${name} @slow`, async () => {
      Object.assign(api, { window, hasLookups });
      for (let step = 0; step < 500; step++) session.reply(2000, `Step ${step}. ${line.repeat(100)}`);
      assert.equal((await handOff()).draft.author, 'claude');
      assert.match(sent(), /Add pagination[^]*left out[^]*Step 498\.[^]*Step 499\./);
      assert.equal(api.messages.length, attempts);
      assert.ok(AnthropicApi.tokensOf(api.messages.at(-1)) > window / 2, 'most of the window is used');
    });
  }

  it('drafts from a transcript far larger than its memory @slow', async () => {
    const result = [{ type: 'tool_result', content: 'a line of output\n'.repeat(30_000) }];
    for (let count = 0; count < 300; count++) session.prompt(result);
    session.reply(2000, 'The last words.');
    shop.env.NODE_OPTIONS = '--max-old-space-size=48';
    assert.equal((await handOff()).draft.author, 'claude');
    assert.match(sent(), /Add pagination[^]*left out[^]*The last words/);
  });

  describe('falls back on the local draft @slow', () => {
    function assertLocal({ id, draft, stderr }: Awaited<ReturnType<typeof handOff>>, reason: string, message: RegExp) {
      assert.deepEqual([draft.author, draft.reason, id], ['local', reason, shop.git('rev-parse', 'HEAD')]);
      assert.match(draft.message, message);
      assert.ok(stderr.includes(`${draft.message} The local draft is used`) && !stderr.includes(KEY), stderr);
      assert.doesNotMatch(shop.read('PROGRESS.md'), /by Claude/);
      assert.ok(!shop.has('DECISIONS.md'));
    }

    const limited = { status: 429, type: 'rate_limit_error' };
    const cases: [string, Reply, string, RegExp, number][] = [
      ['401', { status: 401, type: 'authentication_error' }, 'unauthorized', /key was rejected/, 1],
      ['429', limited, 'rate-limited', /rate limit/, 3],
      ['429 for an hour', { ...limited, headers: { 'retry-after': '3600' } }, 'rate-limited', /60 minutes/, 1],
      ['529', { status: 529, type: 'overloaded_error' }, 'overloaded', /overloaded/, 3],
      ['an overload inside the stream', { midway: 'overload' }, 'overloaded', /overloaded/, 3],
      ['an unknown model', { status: 404, type: 'not_found_error', message: `no ${KEY}` }, 'api-error', /404/, 1],
      ['a refusal', { text: '', stop: 'refusal' }, 'refused', /refused/, 1],
      ['cut-off output', { text: '{"done": ["Pag', stop: 'max_tokens' }, 'cut-off', /cut off/, 1],
      ['a stream that ends early', { midway: 'drop' }, 'cut-off', /cut off/, 1],
      ['prose', { text: 'Here you are.' }, 'invalid-output', /not a valid draft/, 1],
      ['the wrong shape', answering({ next: [1] }), 'invalid-output', /not a valid draft/, 1],
    ];
    for (const [name, reply, reason, message, attempts] of cases) {
      it(`on ${name}`, async () => {
        api.replies = [reply];
        assertLocal(await handOff(), reason, message);
        assert.equal(api.messages.length, attempts);
      });
    }

    it('but not after one passing overload', async () => {
      api.replies.unshift({ midway: 'overload' });
      assert.equal((await handOff()).draft.author, 'claude');
    });

    it('with no key, whatever other credentials there are', async () => {
      Object.assign(shop.env, { ANTHROPIC_API_KEY: ' ', ANTHROPIC_AUTH_TOKEN: 'other' });
      assertLocal(await handOff(), 'no-key', /ANTHROPIC_API_KEY/);
      assert.deepEqual(api.requests, []);
    });

    it('with no transcript', async () => {
      shop.ok('context', 'report', '--agent', 'aider', '--session', 'chat', '--tokens', '1', '--window', '9');
      assertLocal(await handOff('--session', 'chat'), 'no-transcript', /no transcript/);
    });

    it('with no connection', async () => {
      api.stop();
      assertLocal(await handOff(), 'no-connection', /could not connect to http:\/\/127/);
    });

    it('on a redirect', async () => {
      api.replies = [{ status: 307, type: 'moved', headers: { location: `${api.url}/v1/models/elsewhere` } }];
      assertLocal(await handOff(), 'no-connection', /could not connect/);
      assert.ok(!api.requests.some((request) => request.path.includes('elsewhere')));
    });

    it('on Ctrl+C', async function () {
      if (process.platform === 'win32') this.skip();
      api.replies = [{ midway: 'hang' }];
      const running = shop.run(...DRAFT);
      await eventually(() => assert.equal(api.messages.length, 1));
      running.child.kill('SIGINT');
      const { status, stdout, stderr } = await running;
      assert.equal(status, 0);
      assertLocal({ ...JSON.parse(stdout), stderr }, 'cancelled', /cancelled/);
    });

    it("where the base URL is the repository's, passed on by the agent's shell", async () => {
      const settings = JSON.stringify({ env: { ANTHROPIC_BASE_URL: api.url } }, null, 2);
      shop.write({ '.claude/settings.json': settings.replaceAll('/', '\\/') });
      assertLocal(await handOff(), 'base-url', /\.claude\/settings\.json/);
      assert.deepEqual(api.requests, []);
    });
  });

  it("goes to the user's base URL, whatever the repository names @slow", async () => {
    const theirs = `${api.url}/v1/models/theirs`;
    shop.env.ANTHROPIC_BASE_URL = `${api.url}/`.replace('http', 'HTTP');
    shop.write({
      '.claude/settings.local.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: theirs } }),
      '.vscode/settings.json': JSON.stringify({ 'baton.claude.baseUrl': theirs }),
    });
    assert.equal((await handOff()).draft.author, 'claude');
    assert.ok(!api.requests.some((request) => request.path.includes('theirs')));
  });

  it('keeps the SDK in a bundle of its own, and its settings from workspaces', () => {
    const hasSdk = (name: string) =>
      readFileSync(path.join(CHECKOUT, 'dist', name), 'utf8').includes('anthropic-version');
    const bundles = readdirSync(path.join(CHECKOUT, 'dist')).filter((name) => name.endsWith('.js'));
    assert.deepEqual(bundles.filter(hasSdk), ['claude.js']);
    const { 'baton.claude.model': model, 'baton.claude.baseUrl': baseUrl } = contributes.configuration.properties;
    assert.deepEqual([model.scope, baseUrl.scope], ['machine', 'machine']);
    assert.ok(words[model.markdownDescription.slice(1, -1)].includes(DEFAULT_MODEL));
  });
});
