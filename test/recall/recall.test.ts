import assert from 'node:assert/strict';
import { openProject } from '../../src/git/project';
import { recall } from '../../src/recall/recall';
import { commitOn, shopWithPast } from '../support/history';
import { useMcp } from '../support/mcp';
import { emptyRepo, folderWith, repoWith, TestProject, texts } from '../support/project';

const hits = async (repo: TestProject, query: string) => (await recall(await openProject(repo.dir), query)).hits;
/** Date and place of each hit. */
const places = async (repo: TestProject, query: string) =>
  (await hits(repo, query)).map(({ date, source, line }) => `${date} ${source}:${line}`);
const lessons = (...lines: string[]) => ({ 'PROGRESS.md': `# Progress\n\n## Lessons\n\n${lines.join('\n')}\n` });
const entry = (day: string, ...lines: string[]) => `## ${day}\n\n${lines.map((line) => `- ${line}\n`).join('')}\n`;

describe('baton recall @slow', () => {
  const serve = useMcp();
  let past: ReturnType<typeof shopWithPast>;
  before(() => (past = shopWithPast()));

  it('gives a deleted item whole, with the commit that wrote it', () => {
    assert.deepEqual(past.repo.json('recall', 'memcached').hits, [
      {
        text: 'Tried Memcached for the cache, and gave it up because a value may hold only 1 MB',
        source: 'PROGRESS.md',
        line: null,
        commit: past.first,
        date: '2026-03-02',
        heading: 'Lessons',
        status: null,
        deleted: '2026-03-09',
      },
    ]);
  });

  it('gives a detail with its item, and a superseded decision with its reason', async () => {
    const [[detail], [decision]] = [await hits(past.repo, 'postgres'), await hits(past.repo, 'varnish')];
    assert.deepEqual(
      [detail.text, detail.line, detail.commit, detail.date],
      ['Redis loses the cache at a restart\nSo sessions stay in Postgres', 10, past.second, '2026-03-05'],
    );
    assert.match(decision.text, /Cache lists in the process.*\nReason: one server is enough.\nRejected: Varnish/);
    assert.deepEqual([decision.line, decision.date, decision.status], [6, '2026-03-04', 'superseded']);
  });

  it('searches commit messages without their trailers', async () => {
    const [{ text, source, line, commit }] = await hits(past.repo, 'brokers');
    assert.deepEqual(
      [text, source, line, commit],
      ['Drop the queue\nKafka needs a broker, and the cache does not.', 'commit', null, past.third],
    );
    assert.deepEqual(await hits(past.repo, 'handoff'), []);
  });

  it('prints date and source, keeps to a limit, and answers an agent alike', async () => {
    const printed = past.repo.ok('recall', 'did we try caching?', '--limit', '3');
    assert.match(printed, /^2026-03-04 {2}DECISIONS\.md:3, superseded\n> .*Cache lists/);
    assert.equal(printed.match(/^2026/gm)?.length, 3);
    assert.match(printed, /There are more/);
    const { client, call } = await serve(past.repo);
    assert.equal(await call('recall', { words: 'caching', limit: 3 }), printed.trimEnd());
    const { tools } = await client.listTools();
    assert.equal(tools.find(({ name }) => name === 'recall')?.annotations?.readOnlyHint, true);
  });

  it('says what is wrong with no words, no hits or a bad limit', () => {
    const answer = (...args: string[]) => {
      const { status, stdout, stderr } = past.repo.baton('recall', ...args);
      return `${status} ${stdout}${stderr}`;
    };
    assert.match(answer(), /^2 baton: Give the words to search for/);
    assert.match(answer('redis', '--limit', '0'), /^2 baton: The limit must be a whole number of 1 or more, not "0"/);
    assert.match(answer('zebra'), /^0 Nothing in the notes, decisions or history matches "zebra"/);
    assert.match(answer('zebra', 'kafka'), /^0 Nothing matches "zebra"[^]*commit \w{7}\n> Drop the queue/);
  });

  it('ranks all the words first, then the rarer one, and a whole word before a longer one', async () => {
    const common = Array.from('abcd', (name) => `- The orders of shop ${name} are slow`);
    const repo = folderWith(
      lessons(...common, '- Cursors are opaque', '- Page orders by cursor', '- Authors may edit', '- Skip auth here'),
    );
    assert.deepEqual(texts(await hits(repo, 'orders cursor')).slice(0, 2), [
      'Page orders by cursor',
      'Cursors are opaque',
    ]);
    assert.deepEqual(texts(await hits(repo, 'auth')), ['Skip auth here', 'Authors may edit']);
  });

  it('says a repeated, archived and quoted line once, dated when it was first written', async () => {
    const repo = emptyRepo();
    const line = 'Never run migrate against the shared database';
    const entries = [1, 2, 3, 4, 5].map((day) => entry(`2026-04-0${day}`, line, `Finished part ${day}`));
    const [first] = entries.map((_, index) =>
      commitOn(repo, `2026-04-0${index + 1}`, `Work\n\n- ${line}`, {
        'PROGRESS.md': `# Progress\n\n${entries.slice(0, index + 1).join('')}`,
      }),
    );
    assert.deepEqual(await places(repo, 'migrations'), ['2026-04-01 PROGRESS.md:5']);
    commitOn(repo, '2026-05-01', 'Tidy', {
      'PROGRESS.md': `# Progress\n\n${entry('2026-05-01', 'Began anew')}`,
      'PROGRESS-archive.md': entries.join(''),
    });
    assert.deepEqual(await places(repo, 'migrations'), ['2026-04-01 PROGRESS-archive.md:3']);
    assert.equal((await hits(repo, 'migrations'))[0].commit, first);
    commitOn(repo, '2026-05-02', 'Go on', { 'PROGRESS.md': `# Progress\n\n${entry('2026-05-02', line)}` });
    assert.deepEqual(await places(repo, 'migrations'), ['2026-04-01 PROGRESS.md:5']);
  });

  it('dates by the first writing also where a word is in very many lines', async () => {
    const repo = emptyRepo();
    const others = Array.from(
      { length: 300 },
      (_, index) => `- Part ${index} of the list of orders is finished and tested`,
    );
    commitOn(repo, '2026-04-01', 'Begin', { 'TODO.md': '# To do\n\n- [ ] Archive the orders\n' });
    commitOn(repo, '2026-04-09', 'Go on', {
      'TODO.md': '# To do\n\n- [ ] Rest\n',
      ...lessons('- **Archive** the orders', ...others),
    });
    assert.deepEqual((await places(repo, 'orders')).slice(0, 2), [
      '2026-04-01 PROGRESS.md:5',
      '2026-04-09 PROGRESS.md:6',
    ]);
  });

  it('gives the right line and heading far into long notes', async () => {
    const entries = Array.from({ length: 2000 }, (_, index) =>
      entry(`Session ${index}`, `Finished part ${index} of the export of all the orders of the last year`),
    );
    const repo = folderWith({ 'PROGRESS.md': entries.join('').replaceAll('\n', '\r\n') });
    const [{ line, heading }] = await hits(repo, 'part-1234');
    assert.deepEqual([line, heading], [1234 * 4 + 3, 'Session 1234']);
  });

  it('keeps apart equal details of different items, and a deleted line that a new one denies', async () => {
    const repo = repoWith(lessons('- Use Redis'));
    repo.write(lessons('- Do not use Redis', '- SQLite', '  - too slow', '- Mongo', '  - too slow'));
    assert.deepEqual(texts(await hits(repo, 'slow')).sort(), ['Mongo\ntoo slow', 'SQLite\ntoo slow']);
    assert.deepEqual(texts(await hits(repo, 'redis')).sort(), ['Do not use Redis', 'Use Redis']);
  });

  it('gives a heading its text, a row its columns, a line its reason, and a long line its word', async () => {
    const repo = folderWith(
      lessons(
        '| Option | Verdict |\n|---|---|\n| Sqids | too long |\n',
        '- Tried: Bun\n- Why not: no debugger',
        `- ${'Much was done. '.repeat(100)}Deno failed.`,
        '\n### Turbopack\n\nIt could not load our plugin.',
      ),
    );
    const found = async (query: string) => texts(await hits(repo, query)).join();
    assert.equal(await found('sqids'), 'Option: Sqids · Verdict: too long');
    assert.equal(await found('bun'), 'Tried: Bun\nWhy not: no debugger');
    assert.match(await found('deno'), /^….{40,90}Deno failed\.$/);
    assert.equal(await found('turbopack'), 'Turbopack\nIt could not load our plugin.');
  });

  it('reads decision records beside a log, and what was deleted from the log', async () => {
    const repo = emptyRepo();
    const log = (title: string) =>
      `# Decisions\n\n## 2026-02-01: ${title}\n\n- Reason: ${title === 'REST' ? 'simple' : 'fewer calls'}.\n`;
    commitOn(repo, '2026-02-01', 'Decide', {
      'DECISIONS.md': log('GraphQL'),
      'docs/adr/0001-ids.md':
        '# 1. Number the orders\n\nDate: 2026-01-10\n\n## Status\n\nSuperseded\n\n## Context\n\nA UUID is hard to read out.\n',
    });
    commitOn(repo, '2026-02-03', 'Think again', { 'DECISIONS.md': log('REST') });
    assert.deepEqual(await places(repo, 'uuid'), ['2026-01-10 docs/adr/0001-ids.md:11']);
    assert.deepEqual(await places(repo, 'graphql'), ['2026-02-01 DECISIONS.md:null']);
    assert.match((await hits(repo, 'calls'))[0].text, /GraphQL\nReason: fewer calls/);
  });

  it('searches further notes, and why a tracker’s issue was closed', async () => {
    const issue = { id: 'shop-1', title: 'Add dark mode', status: 'closed', close_reason: 'Nobody wants themes' };
    const repo = repoWith({
      ...lessons('- Keep the bundle small'),
      'TODO.md': '# To do\n\n- [ ] Remove the old theme\n',
      '.beads/issues.jsonl': `${JSON.stringify(issue)}\n`,
    });
    assert.deepEqual((await hits(repo, 'theme')).map(({ source, status, text }) => [source, status, text]).sort(), [
      ['.beads/issues.jsonl', 'done', 'Add dark mode (shop-1)\nNobody wants themes'],
      ['TODO.md', 'open', 'Remove the old theme'],
    ]);
  });

  it('searches Chinese', async () => {
    const [dropped, other] = ['试过用Redis做分布式锁，因为延迟太高而放弃', '库存数据每天同步'];
    const repo = repoWith(lessons(`- ${dropped}`, `- ${other}`))
      .write(lessons(`- ${other}`))
      .commit('改用数据库');
    for (const query of ['锁', '延迟', '为什么不用分布式锁', 'redis延迟']) {
      assert.deepEqual(texts(await hits(repo, query)), [dropped], query);
    }
    assert.deepEqual(texts(await hits(repo, '数据库')), ['改用数据库']);
  });

  it('masks secrets', async () => {
    const key = `ghp_${'a1B2'.repeat(9)}`;
    const repo = repoWith(lessons(`- Deploy with ${key}`)).write(lessons('- To deploy, **password**: hunter22'));
    repo.commit(`Deploy by ${key}`);
    assert.deepEqual(texts(await hits(repo, 'deploy')).sort(), [
      'Deploy by (secret masked)',
      'Deploy with (secret masked)',
      'To deploy, password: (secret masked)',
    ]);
    assert.doesNotMatch(repo.ok('recall', 'deploy', '--json'), /ghp_|hunter/);
  });

  it('searches only its own commits in a monorepo', async () => {
    const repo = emptyRepo();
    commitOn(repo, '2026-01-01', 'Bundle the shop with Vite', { 'shop/PROGRESS.md': entry('2026-01-01', 'Began') });
    commitOn(repo, '2026-01-02', 'Bundle the blog with Vite', { 'blog/index.js': '' });
    assert.deepEqual(texts(await hits(new TestProject(repo.path('shop')), 'vite')), ['Bundle the shop with Vite']);
  });

  it('finds what was deleted from private notes', () => {
    const repo = repoWith();
    repo.ok('init', '--private');
    repo.wrote(-1, lessons('- Svelte was dropped', '  - It has no date picker')).ok('status');
    repo.wrote(-2, lessons('- Keep the bundle small'));
    const [{ text, line, commit, heading }] = repo.json('recall', 'svelte').hits;
    assert.deepEqual(
      [text, line, commit, heading],
      ['Svelte was dropped\nIt has no date picker', null, null, 'Lessons'],
    );
  });

  it('dates by the entry without git, and searches notes with a merge conflict or no commit', async () => {
    const log = entry('2026-06-02', 'Prisma is too slow') + entry('2026-06-01', 'Prisma is too slow');
    assert.deepEqual(await places(folderWith({ 'PROGRESS.md': log }), 'prisma'), ['2026-06-01 PROGRESS.md:7']);
    assert.deepEqual(await places(folderWith(lessons('- Prisma')), 'prisma'), ['null PROGRESS.md:5']);
    const conflicted = emptyRepo(lessons('<<<<<<< ours', '- Prisma\n', '=======', '- Knex', '>>>>>>> theirs'));
    assert.deepEqual(texts(await hits(conflicted, 'prisma')), ['Prisma']);
  });
});
