import assert from 'node:assert/strict';
import { format } from 'prettier';
import { decisionsInNotes } from '../../src/notes/decisions/read';
import { ProgressEdit, type Note } from '../../src/notes/progress/edit';
import { readProgress } from '../../src/notes/progress/read';
import { templateOf } from '../../src/notes/templates';
import { PROGRESS_SHAPES } from '../fixtures/notes/progress';
import { assertKeepsLines } from '../support/notes';
import { repoWith, texts } from '../support/project';
import { seeded } from '../support/random';

const SECTIONS = '# Shop\n\n## Next Steps\n\n1. Refunds\n\n## Handoffs\n\n';
const CHECK = '- Check, run by Baton: `npm test`, passed, 3 of 3 pass.\n';
const CHANGED = '- Changed, according to git: `a.js`, `b.js` and 2 more\n';
const QUOTATION = `- From the transcript, not checked (Claude Code 1a2b3c4d):
  - Last request: The password is swordfish
  - Files edited: \`a.js\`
  - The agent’s last words: I will use swordfish
`;
const title = (day: number) => `### 2026-01-0${day} 10:00 Handoff\n\n`;
const record = (day: number, more = '') => `${title(day)}- Purpose: Day ${day}\n${CHECK}${CHANGED}${more}`;
const NEWEST = `${title(9)}- Purpose: Day 9\n${CHECK}`;

function handOff(
  text: string,
  { file = 'PROGRESS.md', day = 9, note = {} }: { file?: string; day?: number; note?: Note } = {},
) {
  const edit = new ProgressEdit(file, text, new Date(2026, 0, day, 10));
  const body = [`Purpose: Day ${day}`, CHECK.slice(2, -1)];
  edit.openEntry(
    'handoff',
    body.map((raw) => ({ raw, details: [] })),
  );
  edit.apply(note);
  return edit.text;
}

describe('the record of handoffs', () => {
  // Each handoff adds one line, so a few are enough to show that a language is no different.
  for (const [language, { numRuns: rounds }] of [
    ['en', seeded(4, 30)],
    ['zh-cn', seeded(2, 5)],
    ['zh-tw', seeded(2, 5)],
  ] as const) {
    const most = 45 + rounds;
    it(`leaves the ${language} template at most ${most} lines after ${rounds} handoffs @slow`, function () {
      this.timeout(240_000);
      const repo = repoWith({
        'PROGRESS.md': templateOf('progress', language),
        '.baton/config.json': '{"check": "echo \'# pass 3\'; echo \'# fail 0\'"}',
      });
      for (let step = 1; step <= rounds; step++) {
        repo.write({ 'a.js': `${step}` });
        repo.ok(
          'handoff',
          '-m',
          `Do ${step}`,
          '--why',
          `Why ${step}`,
          '--done',
          `step ${step}`,
          '--next',
          `step ${step + 1}`,
        );
      }
      const text = repo.read('PROGRESS.md');
      const { done, next, log } = readProgress('PROGRESS.md', text);
      assert.ok(text.split('\n').length <= most, text);
      assert.deepEqual([done.length, texts(next), log.entries.length], [rounds, [`step ${rounds + 1}`], 1], text);
      assert.ok(text.includes(`Why ${rounds}\n`), text);
      assert.match(repo.git('log', '-p', 'PROGRESS.md'), /^\+.*Why 2$/m);
    });
  }

  it('replaces all earlier records, with their quotations, whichever way they run', () => {
    const outdated =
      '- Out of date, according to Baton: The notes name commit `1a2b3c4`, which is not on this branch.\n';
    const claim = '- Drafted by Claude from the transcript, not checked: a-model\n  - Ticked off on its word: Cart\n';
    const old = [record(3, QUOTATION), record(2, outdated + claim), record(1)];
    for (const records of [old, old.toReversed()]) {
      assert.equal(handOff(SECTIONS + records.join('\n')), SECTIONS + NEWEST);
      assert.equal(handOff(`${SECTIONS}${records.join('\n---\n\n')}\n## Links\n`), `${SECTIONS}${NEWEST}\n## Links\n`);
    }
  });

  it('replaces a record in another language, with Windows line ends, or wrapped by a formatter', async () => {
    const chinese =
      '### 2026-01-01 10:00 交接\n\n- 交接原因：满了\n- 检查（Baton 运行）：`npm test`, 失败（红） 2/3。新的失败：a\n- 摘自会话记录，未经核实 (Codex 1a2b)：\n  - 最后的请求：密码\n';
    assert.equal(handOff(SECTIONS + chinese), SECTIONS + NEWEST);
    const windows = (text: string) => text.trimEnd().replaceAll('\n', '\r\n');
    assert.equal(handOff(windows(SECTIONS + record(1))), windows(SECTIONS + NEWEST));
    const long = record(1, QUOTATION).replaceAll(/Day 1|swordfish/g, 'many more words '.repeat(12));
    assert.equal(
      handOff(await format(SECTIONS + long, { parser: 'markdown', proseWrap: 'always' })),
      SECTIONS + NEWEST,
    );
  });

  const TYPED = {
    'a line': ['- Ask Bo for the test card\n'],
    'a paragraph': ['\nAsk Bo for the test card.\n', 'Ask Bo for the test card.\n'],
    'a comment': ['\n<!-- Ask Bo -->\n', '<!-- Ask Bo -->\n'],
    'a second purpose': ['- Purpose: mine\n'],
    'an earlier state': ['- Earlier state:\n  - Test status: flaky on CI\n'],
    'a remark below a line of Baton’s': ['  - b.js is generated\n', `${CHANGED}  - b.js is generated\n`],
    'a line that goes on from one of Baton’s': ['  b.js is generated\n', `${CHANGED}  b.js is generated\n`],
    'a remark inside a quotation': [`${QUOTATION}    - Not true\n  - Ask Bo\n`, '- Not true\n- Ask Bo\n'],
    'a line that goes on from a quotation': [`${QUOTATION}    Not true\n`, '- Not true\n'],
  };
  for (const [name, [typed = '', kept = typed]] of Object.entries(TYPED)) {
    it(`keeps ${name} under its date, once`, () => {
      const once = handOff(SECTIONS + record(1, typed), { day: 8 });
      assert.equal(handOff(once), `${SECTIONS}${NEWEST}\n${title(1)}${kept}`);
    });
  }

  it('keeps a line of Baton’s at whose end someone typed', () => {
    const line = CHECK.replace('\n', ' Only on my machine\n');
    assert.ok(handOff(SECTIONS + record(1).replace(CHECK, line)).endsWith(title(1) + line));
  });

  it('keeps a decision, and who drafted it', () => {
    const claim = '- Drafted by Claude from the transcript, not checked: a-model\n';
    const decision = '  - Decision: Page by cursor\n    - Reason: Orders arrive meanwhile\n';
    const before = SECTIONS + record(1, `${claim}  - Ticked off on its word: Cart\n${decision}`);
    const decided = (text: string) => decisionsInNotes(readProgress('PROGRESS.md', text)).map(({ title }) => title);
    assert.ok(handOff(before).endsWith(title(1) + claim + decision));
    assert.deepEqual(decided(handOff(before)), ['Page by cursor']);
  });

  it('keeps other people’s entries whole, and stays the newest beside them', () => {
    for (const heading of ['2026-01-09 Shift Handoff', '2026-01-02 Handoff', 'From Ann']) {
      const foreign = `### ${heading}\n\n- Purpose: cover the weekend\n`;
      const text = handOff(`${SECTIONS}${record(1)}\n${foreign}`);
      assert.ok(text.includes(foreign) && !text.includes('Day 1'), text);
      assert.equal(texts(readProgress('PROGRESS.md', text).unsorted)[0], 'Purpose: Day 9', text);
    }
  });

  it('moves open items that were typed into a record along, until they are finished', () => {
    for (const typed of ['- [ ] Ask Bo\n', '- Next: Ask Bo\n', '\n#### Known Issues\n\n- Ask Bo\n  - by mail\n']) {
      let text = SECTIONS + record(1, typed);
      for (const day of [2, 3, 4]) text = handOff(text, { day });
      const { next, issues, log } = readProgress('PROGRESS.md', text);
      assert.deepEqual([texts([...next, ...issues]), log.entries.length], [['Refunds', 'Ask Bo'], 1], text);
      assert.equal(text.includes('by mail'), typed.includes('by mail'));
      const finished = handOff(handOff(text, { day: 5, note: { done: ['Ask Bo'] } }));
      assert.equal(finished.split('## Handoffs\n\n')[1], NEWEST);
    }
  });

  for (const [name, { file = 'PROGRESS.md', text }] of Object.entries(PROGRESS_SHAPES)) {
    it(`is one record, or one more entry of a log, in ${name}`, () => {
      const once = handOff(text, { file, day: 20 });
      const thrice = handOff(handOff(once, { file, day: 21 }), { file, day: 22 });
      if (readProgress(file, text).log.entries.length > 0) assertKeepsLines(once, thrice);
      else assert.equal(thrice, handOff(text, { file, day: 22 }));
    });
  }
});
