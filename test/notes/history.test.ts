import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { openProject } from '../../src/git/project';
import { readDeletedLines, type Depth } from '../../src/notes/history/read';
import { readStateFiles } from '../../src/notes/state-files';
import { emptyRepo, folderWith, repoWith, texts, type TestProject } from '../support/project';

const FILE = 'PROGRESS.md';
const entry = (title: string, ...sections: string[]) => `## ${title}\n${sections.join('\n')}\n\n`;
const list = (label: string, ...items: string[]) => `### ${label}\n${items.map((item) => `- ${item}`).join('\n')}`;

/** Commits each text on a day of its own, from 1 March. */
function sessions(versions: (string | Buffer)[], repo = emptyRepo(), firstDay = 1) {
  versions.forEach((text, index) => {
    repo.env.GIT_AUTHOR_DATE = new Date(Date.UTC(2026, 2, firstDay + index, 10)).toISOString();
    repo.write({ [FILE]: text }).commit();
  });
  return repo;
}
/** Each entry is appended by a session. */
const log = (...entries: string[]) =>
  sessions(entries.map((_, index) => `# Log\n\n${entries.slice(0, index + 1).join('')}`));
const read = async (repo: TestProject, depth?: Depth) => readStateFiles(await openProject(repo.dir), depth);
const current = async (repo: TestProject) => (await read(repo)).current;
const aged = (items: { text: string; age: number | null }[]) => items.map(({ text, age }) => `${text} ${age}`);

describe('the history of the notes @slow', () => {
  it('gives each item its file and when it was written, and uncommitted lines are the newest', async () => {
    const repo = sessions(['## Next\n- Cart\n', '## Next\n- Cart\n- Refunds\n']);
    repo.write({ [FILE]: '## Next\n- Search\n- Cart\n- Refunds\n' });
    assert.deepEqual(aged((await current(repo)).next), ['Search 0', 'Cart 2', 'Refunds 1']);
    const { next } = JSON.parse(repo.ok('status', '--json')).progress;
    assert.deepEqual(next[1], { text: 'Cart', line: 3, file: FILE, written: '2026-03-01T10:00:00Z' });
    assert.equal(
      JSON.parse(folderWith({ [FILE]: '## Next\n- Cart\n' }).ok('status', '--json')).progress.next[0].written,
      null,
    );
  });

  it('is not renewed by a formatter, new line ends, another encoding or a rename', async () => {
    const text = '## Next\n* 修复登录页面的问题\n\n## Done\n* Schema\n';
    const wide = Buffer.from(`\ufeff${text.replaceAll('*', '-').replaceAll('\n', '\r\n')}`, 'utf16le');
    const repo = sessions([text, `${text}* Cart\n`]);
    repo.git('mv', FILE, 'claude-progress.md');
    repo.commit().write({ 'claude-progress.md': wide }).commit();
    assert.equal((await current(repo)).next[0].written, '2026-03-01T10:00:00Z');
    assert.equal((await current(repo)).next[0].age, 1);
  });

  it('keeps the age of lines that a merge brings, and follows an amend and a switch of branch', async () => {
    const [old, filler] = ['## Plan A\nNext: cart\n', '\n## About\n- One\n- Two\n- Three\n\n'];
    const repo = sessions([filler]);
    repo.git('switch', '-qc', 'side');
    sessions([old + filler], repo, 2).git('switch', '-q', 'main');
    sessions([`${filler}## Plan B\nNext: refunds\n`], repo, 3);
    assert.deepEqual(texts((await current(repo)).next), ['refunds']);
    repo.env.GIT_AUTHOR_DATE = '2026-03-09T10:00:00Z';
    repo.git('merge', '-q', '--no-edit', 'side');
    assert.deepEqual(aged((await current(repo)).next), ['refunds 0']);
    repo.git('switch', '-q', 'side');
    assert.deepEqual(aged((await current(repo)).next), ['cart 0']);
    repo.write({ [FILE]: old.replace('cart', 'search') + filler }).git('commit', '-qa', '--amend', '--no-edit');
    assert.deepEqual(aged((await current(repo)).next), ['search 0']);
  });

  it("comes from Baton's record in private mode", async () => {
    const repo = repoWith({ 'app.js': '' });
    repo.ok('init', '--private');
    const first = entry('Session 7', list('Next', 'Cart'));
    repo.wrote(300, { [FILE]: first }).ok('handoff', '--no-check');
    repo.write({ [FILE]: repo.read(FILE) + entry('Session 2', list('Next', 'Refunds')) });
    const { next } = await current(repo);
    assert.deepEqual(texts(next), ['Refunds']);
    assert.equal((await read(repo)).progress?.history?.revisions[0].commit, null);
  });

  it('is read in part for a hook, whole on request, and again if its cache is damaged', async () => {
    const filler = `## About\n${'word '.repeat(700_000)}\n`;
    const repo = sessions([1, 2, 3, 4, 5].map((count) => `## Next\n- Cart\n${'- More\n'.repeat(count)}${filler}`));
    mkdirSync(repo.path('.git/baton'));
    const written = async (depth: Depth) => (await read(repo, depth)).current.next[0].written;
    assert.equal(await written('recent'), null);
    assert.equal(await written('whole'), '2026-03-01T10:00:00Z');
    assert.equal(await written('recent'), '2026-03-01T10:00:00Z');
    const folder = repo.path('.git/baton/main');
    for (const name of readdirSync(folder)) {
      if (name.startsWith('history-')) writeFileSync(path.join(folder, name), '{"li');
    }
    assert.equal(await written('whole'), '2026-03-01T10:00:00Z');
  });

  it('knows the lines that were deleted, but not those that were moved', async () => {
    const repo = sessions(['- Try Redis\n- Login\n', '- Login\n', '- Login\n- Search\n- Ship\n']);
    repo.write({ [FILE]: '- Ship\n- Login\n' });
    const deleted = await readDeletedLines(await openProject(repo.dir), FILE);
    assert.deepEqual(
      deleted.map(({ text, written, deleted }) => [text, written.time.slice(0, 10), deleted.commit]),
      [
        ['- Try Redis', '2026-03-01', repo.git('rev-parse', 'HEAD^')],
        ['- Search', '2026-03-03', null],
      ],
    );
  });
});

describe('what is current in the notes @slow', () => {
  const first = entry(
    'Session 1',
    list('Next', 'Build the cart', 'Add refunds'),
    list('Known issues', 'Search is slow'),
  );
  const short = (session: number) => entry(`Session ${session}`, list('Done', `Renamed variable ${session}`));

  it('is the youngest list, whatever its date or place, with no older one merged into it', async () => {
    const dated = [entry('2026-02-01', list('Next', 'Cart')), entry('2026-02-02', list('Next', 'Search'))];
    assert.deepEqual(texts((await current(log(...dated, entry('2025-06-10', list('Next', 'Refunds'))))).next), [
      'Refunds',
    ]);
    const onTop = sessions([dated.join(''), `## Update\nNext steps:\n- Refunds\n\n${dated.join('')}`]);
    const { next, stillOpen } = await current(onTop);
    assert.deepEqual([texts(next), texts(stillOpen)], [['Refunds'], []]);
  });

  it('is not changed by a correction to an old entry', async () => {
    const repo = log(first, entry('Session 2', list('Next', 'Search')));
    repo.write({ [FILE]: repo.read(FILE).replace('Add refunds', 'Add partial refunds') }).commit();
    assert.deepEqual(texts((await current(repo)).next), ['Search']);
  });

  it('goes by dates without history, and says when position disagrees', async () => {
    const days = ['2026-02-01', '2026-02-02', '2026-02-03', '2026-01-20'];
    const state = await read(
      folderWith({ [FILE]: days.map((day) => entry(day, list('Next', `Step ${day}`))).join('') }),
    );
    assert.deepEqual(texts(state.current.next), ['Step 2026-02-03']);
    assert.deepEqual(
      state.problems.map(({ line, severity }) => [line, severity]),
      [[13, 'warning']],
    );
  });

  it('outlasts short entries, with its age, until a line closes it', async () => {
    const repo = log(first, short(2), short(3), entry('Session 4', list('Done', 'Build the cart')));
    const { next, issues } = await current(repo);
    assert.deepEqual([aged(next), aged(issues)], [['Add refunds 3'], ['Search is slow 3']]);
    assert.match(
      repo.ok('brief'),
      /Next: Add refunds \(3 sessions old\)\n> Known issues: Search is slow \(3 sessions old\)/,
    );
    repo.write({ [FILE]: repo.read(FILE) + entry('Session 5', list('Known issues', 'None')) });
    assert.deepEqual((await current(repo)).issues, []);
  });

  it('keeps the steps that an aside passes over, and demotes those that the log has left behind', async () => {
    const aside = await current(log(first, entry('Session 2', list('Next', 'Fix the typo'))));
    assert.deepEqual(
      [texts(aside.next), aged(aside.stillOpen)],
      [['Fix the typo'], ['Build the cart 1', 'Add refunds 1']],
    );
    const left = await current(log(first, ...[2, 3, 4, 5, 6, 7, 8, 9].map(short)));
    assert.deepEqual([left.next, aged(left.stillOpen)], [[], ['Build the cart 8', 'Add refunds 8']]);
  });

  it('has an issue that 30 sessions have passed by only among the leftovers of the brief', () => {
    const old = 'Known Issues:\n- Puppeteer cannot click\n\nStatus: 3 passing\n';
    const updates = (count: number) =>
      Array.from({ length: count }, (_, at) => `Checked part ${count - at}\n\n`).join('');
    const repo = sessions(Array.from({ length: 32 }, (_, count) => updates(count) + old));
    assert.match(repo.ok('brief'), /Checked part 31[^]*Never closed.*Puppeteer cannot click.*31 sessions old/);
  });

  it("keeps its age through Baton's entries, and is closed by them without a change to an old entry", async () => {
    const repo = log(first, short(2));
    const before = repo.read(FILE).trimEnd();
    repo.ok('handoff', '--done', '1');
    repo.ok('handoff', '--lesson', 'Sort by id');
    const { next, issues } = await current(repo);
    assert.deepEqual(
      [next, issues].flat().map(({ text, written }) => `${text} ${written}`),
      ['Add refunds 2026-03-01T10:00:00Z', 'Search is slow 2026-03-01T10:00:00Z'],
    );
    assert.match(repo.ok('brief'), /Renamed variable 2/);
    repo.ok('note', '--drop', 'refunds', '--drop', 'Search is slow');
    repo.ok('handoff');
    const after = await current(repo);
    assert.deepEqual([after.next, after.stillOpen, after.issues], [[], [], []]);
    assert.ok(repo.read(FILE).startsWith(before));
  });

  it('takes a new step into the youngest list, and not into an old section', async () => {
    const section = '# Notes\n\n## Next Steps\n- Schema\n\n';
    const repo = sessions([
      section + short(1),
      section + short(1) + entry('Session 2', list('Next', 'Cart', 'Search')),
    ]);
    repo.ok('note', '--next', 'Refunds');
    assert.deepEqual(texts((await current(repo)).next), ['Refunds', 'Cart', 'Search']);
  });

  it('keeps an issue that a later line only mentions, and closes one that it fixes', async () => {
    const isOpenAfter = async (issue: string, report: string) => {
      const text = entry('Session 1', list('Issues', issue)) + entry('Session 2', list('Done', report));
      return (await current(folderWith({ [FILE]: text }))).issues.length > 0;
    };
    for (const report of [
      'Confirmed that login still fails on Safari',
      'Fixed: login fails on Firefox',
      'Logged why login fails on Safari',
    ]) {
      assert.ok(await isOpenAfter('Login fails on Safari', report), report);
    }
    assert.ok(await isOpenAfter('导出文件乱码', '尝试修复导出文件乱码'));
    assert.ok(!(await isOpenAfter('Login fails on Safari', 'Fixed the login that failed on Safari')));
    assert.ok(!(await isOpenAfter('导出文件乱码', '修复了导出文件乱码')));
  });

  it('keeps work in progress, unfinished items and a longer list through several short entries', async () => {
    const start = entry(
      'Session 1',
      list('Done', '支付回调（未完了）'),
      list('In progress', 'Migration'),
      list('Next', 'Cart', 'Refunds'),
    );
    const asides = [2, 3].map((session) => entry(`Session ${session}`, list('Next', `Check build ${session}`)));
    const { doing, stillOpen } = await current(log(start, ...asides));
    assert.deepEqual([texts(doing), texts(stillOpen)], [['Migration'], ['Cart', 'Refunds', '支付回调（未完了）']]);
  });

  it('has a step that is half done', async () => {
    const steps = [
      'Done: the schema. Remaining: the old column',
      '已完成：接口；待办：页面',
      '✅ API, UI still pending',
    ];
    const { next } = await current(
      folderWith({ [FILE]: list('Top-priority next actions, in order', ...steps, 'Done: login') }),
    );
    assert.deepEqual(texts(next), steps);
  });

  it("keeps both branches' steps after a merge", async () => {
    const repo = log(entry('Session 1', list('Next', 'Cart')));
    const start = repo.read(FILE);
    repo.git('switch', '-qc', 'side');
    sessions([start + entry('Session 2', list('Next', 'PDF export'))], repo, 2).git('switch', '-q', 'main');
    sessions([start + entry('Session 3', list('Next', 'Search', 'Coupons'))], repo, 3);
    assert.throws(() => repo.git('merge', 'side'));
    repo.ok('keep-both');
    const { next, stillOpen } = await current(repo.commit());
    assert.deepEqual([texts(next), texts(stillOpen)], [['PDF export', 'Search', 'Coupons'], []]);
  });

  it('loses a lesson of an old entry that is dropped, and refuses a number that no step has', async () => {
    const repo = log(entry('Session 1', list('Lessons', 'Sort by time', 'Page by cursor')), short(2));
    repo.ok('note', '--drop', 'by time');
    assert.deepEqual(texts((await current(repo)).lessons), ['Page by cursor']);
    assert.doesNotMatch(repo.ok('brief'), /- Sort by time/);
    assert.match(repo.baton('note', '--done', '4').stderr, /no step has the number 4/);
  });

  it('keeps the steps of another file through any number of notes, until they are replaced', async () => {
    const repo = emptyRepo({ 'HANDOFF.md': list('Next', 'Cart', 'Refunds') });
    repo.git('add', '-A');
    repo.git('commit', '-qm', 'Start', '--date=2026-03-01');
    repo.ok('note', '--next', 'Urgent');
    for (let chore = 0; chore < 31; chore++) {
      repo.write({ [FILE]: repo.read(FILE).replace('## Completed\n', `$&- Chore ${chore}\n`) }).commit();
    }
    assert.deepEqual(texts((await current(repo)).stillOpen), ['Cart', 'Refunds']);
    repo.ok('note', '--done', 'Urgent');
    repo.ok('note', '--replace-next', '--next', 'Ship');
    const { next, stillOpen } = await current(repo);
    assert.deepEqual([texts(next), stillOpen], [['Ship'], []]);
  });

  it('is the part of a checklist where work goes on', async () => {
    const one = '## Phase 1\n- [x] Schema\n- [ ] Optional seed data\n\n';
    const two = '## Phase 2\n- [ ] Cart\n- [ ] Refunds\n';
    const { next, stillOpen } = await current(sessions([one, one + two, one + two.replace('[ ]', '[x]')]));
    assert.deepEqual([texts(next), texts(stillOpen)], [['Refunds'], ['Optional seed data']]);
  });

  it('is the open part of a checklist below several finished ones, where history cannot tell', async () => {
    const phases = (...boxes: string[]) =>
      folderWith({ [FILE]: boxes.map((box, at) => `## Part ${at + 1}\n- [${box}] Task ${at + 1}\n\n`).join('') });
    const { next, stillOpen } = await current(phases('x', ' ', 'x', 'x', 'x', ' ', ' '));
    assert.deepEqual([texts(next), texts(stillOpen)], [['Task 6', 'Task 7'], ['Task 2']]);
    assert.deepEqual(texts((await current(phases('x', ' ', 'x', ' '))).next), ['Task 2', 'Task 4']);
    assert.deepEqual(texts((await current(phases(' ', 'x', 'x', 'x', ' '))).next), ['Task 1', 'Task 5']);
  });

  it('begins with the section of next steps, and not with a label in an earlier section', async () => {
    const text = '## Feature status\n**Next feature:** Refunds\n\n## Next steps\n1. Verify the cart\n';
    assert.deepEqual(texts((await current(folderWith({ [FILE]: text }))).next), ['Verify the cart', 'Refunds']);
  });

  it('has no finished feature as next, but keeps other work on one', async () => {
    const features = [
      { id: 'US-1', title: 'A customer can log in', passes: true },
      { id: 'US-2', title: 'A customer can search', passes: true },
      { id: 'US-3', title: 'Refunds', passes: false },
    ];
    const steps = ['Implement US-1', 'Feature #7: A customer can search', 'Fix the typo in US-1', 'US-3: Refunds'];
    const project = folderWith({ [FILE]: list('Next', ...steps), 'feature_list.json': JSON.stringify(features) });
    assert.deepEqual(texts((await current(project)).next), steps.slice(2));
    assert.match(project.ok('note', '--done', '1'), /Finished: Fix the typo/);
  });

  it('is the same after archiving, and the brief keeps the lessons and rules', async () => {
    const lessons = entry('Session 2', list('Lessons', 'Offsets repeat rows'), list('How to run', 'Start Redis first'));
    const repo = log(first, lessons, entry('Session 3', list('Done', 'Build the cart')), ...[4, 5, 6, 7].map(short));
    const open = async () => Object.values((({ next, issues }) => ({ next, issues }))(await current(repo))).map(aged);
    const before = await open();
    repo.ok('archive');
    assert.deepEqual(await open(), before);
    assert.match(repo.read('PROGRESS-archive.md'), /Offsets repeat rows/);
    assert.match(repo.ok('brief'), /From PROGRESS-archive\.md[^]*Offsets repeat rows[^]*Start Redis first/);
  });
});
