import assert from 'node:assert/strict';
import { readProgress } from '../../src/notes/progress/read';
import { sectionKindOf } from '../../src/notes/vocabulary';
import { applyNote } from '../support/notes';
import { texts } from '../support/project';

const read = (text: string) => readProgress('PROGRESS.md', text);
const list = (heading: string, lines: string[]) => `## ${heading}\n${lines.map((line) => `- ${line}\n`).join('')}`;

describe('the words of notes', () => {
  it('name standing rules and how to run things', () => {
    const headings = [
      ...['Rules', 'Coding Conventions', 'Key constraints', '⚠️ Do NOT touch', 'Cautions', 'Important Notes'],
      ...['How to run the tests', 'Useful commands', 'Setup', 'Environment variables', 'Quick Start', 'Build & Test'],
      ...['注意事项', '三、约定', '启动命令', '開發環境', '如何运行', '開発ルール', '起動方法', '注意点'],
    ];
    assert.deepEqual(
      headings.filter((heading) => sectionKindOf(heading) !== 'rules'),
      [],
    );
    assert.deepEqual(
      ['Commands run', 'Rules engine', 'Setup wizard', 'Notes'].filter((heading) => sectionKindOf(heading) === 'rules'),
      [],
    );
  });

  it('close an issue that says it is resolved', () => {
    const resolved = [
      ...[
        'Slow search (resolved)',
        '[FIXED] Slow search',
        'Slow search — FIXED (added an index)',
        'RESOLVED Slow search',
      ],
      ...['**Resolved:** slow search', 'Slow search - fixed in 3f2a91c', 'Slow search. Fixed by an index.'],
      ...['**Slow search** (resolved 2026-03-02): no index', 'Slow search ✅ Fixed', 'Slow search FIXED'],
      ...[
        '~~Slow search~~',
        '<del>Slow search</del>',
        'Bug 3: ~~slow search~~ fixed',
        'Slow search\n  - Status: Resolved',
      ],
      ...['搜索太慢（已解决）', '已解决：搜索太慢', '【已修復】搜尋太慢', '搜索太慢，已修复', '搜索太慢的问题已解决'],
      ...['Slow search ✅', '已解决 搜索太慢', '已修复搜索太慢的问题', '搜索太慢（Session 4 已解决）'],
      ...['検索が遅い（解決済み）', '検索が遅い → 対応済み', '[修正済] 検索が遅い'],
    ];
    assert.deepEqual(texts(read(list('Known Issues', resolved)).issues), []);
  });

  it('keep an issue open that only uses such a word', () => {
    const open = [
      ...['Fixed header hides the menu', 'The column (fixed width) overflows', 'Slow search (not fixed)'],
      ...[
        'Slow search — NOT FIXED',
        'Slow search (partially resolved)',
        'Slow search - fixed on Linux, but not on macOS',
      ],
      ...['Slow search (fixed?)', 'Imports are not resolved', 'Slow search (unresolved)', 'Must be FIXED'],
      ...['Safari ❌, Chrome ✅', 'Fails on CI but locally ✅', '已修复的问题再次出现'],
      ...['Closed tabs come back', 'Login (fixed) and logout both hang', 'Error: closed connection'],
      ...[
        '搜索太慢（未解决）',
        '已完成的订单无法退款',
        '搜索太慢，已修复一部分',
        '検索が遅い（未解決）',
        '完了ボタンが押せない',
      ],
    ];
    assert.deepEqual(texts(read(list('Known Issues', open)).issues), open);
  });

  it('open no issue where a finished item names a problem and its fix', () => {
    const done = [
      'Streaming\n  - Issue: The box stays disabled\n  - Fix: Check the status',
      'Cart\n  - Blocker: No key',
    ];
    assert.deepEqual(texts(read(list('Done', done)).issues), ['No key']);
  });

  it('open no issue for the problem that a finished phase set out from', () => {
    const text = '## [已完成] 用量估算\n### 当前问题\n- 没有用量\n### 已知问题\n- 图片未计入\n';
    assert.deepEqual(texts(read(text).issues), ['图片未计入']);
  });

  it('close the issues under a heading that says so', () => {
    for (const heading of [
      ...[
        '### Resolved',
        '**Recently fixed:**',
        '### Closed issues',
        '## Blockers (all resolved)',
        '### 1. Search (FIXED)',
      ],
      ...[
        '### ~~Search~~',
        '**Search (fixed in 3f2a91c)**',
        '## Blockers: RESOLVED',
        '## Issues found and fixed',
        '### 已解决',
        '## 已知问题（已解决）',
        '### 解決済みの問題',
      ],
    ]) {
      const text = `## Known Issues\n- The cart is empty\n\n${heading}\n- Slow search\n`;
      assert.deepEqual(texts(read(text).issues), ['The cart is empty'], heading);
    }
  });

  it('close the rows of a table by their status', () => {
    const rows = ['Resolved', 'Fixed in #41', '已解决', '解決済み', 'Open', '未解决'].map(
      (cell, n) => `| Bug ${n} | ${cell} |\n`,
    );
    assert.deepEqual(texts(read(`## Issues\n| Issue | Status |\n|---|---|\n${rows.join('')}`).issues), [
      'Bug 4',
      'Bug 5',
    ]);
  });

  it('never take unfinished work as done', () => {
    const lines = [
      'Cart (not done)',
      'Cart — incomplete',
      '✅ Cart (not finished yet)',
      'カート（未完了）',
      '购物车，尚未完成',
    ];
    const { done, next } = read(list('Completed', ['Warn of incomplete forms', ...lines]));
    assert.deepEqual([texts(done), texts(next)], [['Warn of incomplete forms'], lines]);
    for (const heading of [
      ...[
        '未完了',
        '完了していないこと',
        '第2段階（未完了）',
        '尚未完成',
        'Not done',
        'Incomplete',
        'Phase 2 (not yet complete)',
      ],
      ...['What was not done', 'Changes (unfinished)'],
    ]) {
      const progress = read(`## Completed\n- Login\n\n### ${heading}\n- Cart\n`);
      assert.deepEqual([texts(progress.done), texts(progress.next)], [['Login'], ['Cart']], heading);
    }
    assert.deepEqual(read('## 完了条件\n- テストが通る\n\n## Done when\n- Tests pass\n').done, []);
  });

  it('take no product, path or version for a label', () => {
    const lines = ['Next/PostCSS: upgraded', 'Next / React: 15', 'Next.js: upgraded', 'next/image: no loader'];
    const more = ['next: ^15.1.0', 'next(): throws', 'todo/list.ts: split', 'issues/41: answered'];
    const { next, issues } = read(`${list('Stack', [...lines, ...more])}\n### Next/PostCSS\n- Upgraded\n`);
    assert.deepEqual([next, issues], [[], []]);
    assert.deepEqual(
      ['Next/TODO', 'Blockers/Concerns'].map((heading) => sectionKindOf(heading)),
      ['next', 'issues'],
    );
  });

  it('leave a new item in the list that it was given for', () => {
    const note = { done: ['Label drafts (incomplete)'], next: ['Add a tab (done)'], issues: ['已解决：标签不显示'] };
    const { done, next, issues } = read(applyNote('PROGRESS.md', '# Shop\n', note));
    assert.deepEqual({ done: texts(done), next: texts(next), issues: texts(issues) }, note);
  });
});

describe('a label for next steps', () => {
  const LABELS = [
    ...[
      'Next',
      'NEXT STEPS',
      'Next up',
      'Next session should',
      'Next session priorities',
      'Next steps for next session',
    ],
    ...['Next session priority tasks goals', "What's next", 'Whats next', 'Next feature', '下一步', '当前真正的下一步'],
    ...['下一步最佳动作', '次にやること'],
  ];
  const PROSE = 'The cart now keeps its items when the user signs in on another device\n';
  const FORMS = [
    ...[
      '@: Refunds',
      '**@:** Refunds',
      '**@**: Refunds',
      '**@: Refunds**',
      '- @: Refunds',
      '- [ ] @: Refunds',
      '→ @: Refunds',
    ],
    ...[
      '> @: Refunds',
      '> **@:**\n>\n> 1. Refunds\n> 2. Search',
      '@\n- Refunds',
      '**@**\n\n1. Refunds',
      '### @\nRefunds',
    ],
    ...[
      '- **@:**\n  - Refunds',
      '- @\n  - Refunds',
      '- Cart\n  - Totals\n    - @: Refunds',
      '- Cart\n  @:\n  - Refunds',
    ],
    ...[`${PROSE}@: Refunds`, '### 1. Cart\n- @: Refunds', '--- @ ---\n- Refunds'],
  ];
  for (const section of [
    'Summary',
    'Completed',
    'In Progress',
    'Backlog',
    'Known Issues',
    'Lessons',
    'Decisions',
    'Rules',
  ]) {
    it(`counts in any form under ${section}`, () => {
      const notes = LABELS.flatMap((label) =>
        FORMS.map((form) => `## ${section}\n- Login\n\n${form.replace('@', label)}\n`),
      );
      assert.deepEqual(
        notes.filter((text) => read(text).next[0]?.text !== 'Refunds'),
        [],
      );
    });
  }

  it('is no figure for having a number in Chinese text', () =>
    assert.deepEqual(texts(read('- 下一步：修复 2 项问题\n- 剩余任务：3 项\n').next), ['修复 2 项问题']));

  it('stays text in an issue or a lesson that is given so', () => {
    const note = { issues: ['Next: the button is dead'], lessons: ['Next steps: keep them short'] };
    const { next, issues, lessons } = read(applyNote('PROGRESS.md', '# Shop\n', note));
    assert.deepEqual([next, { issues: texts(issues), lessons: texts(lessons) }], [[], note]);
  });
});

describe('standing rules', () => {
  it('take in fenced commands and subheadings, but nothing that is struck out or is a task', () => {
    const { rules, done, next } = read(
      '## How to run\n```sh\nnpm ci\n\nnpm start\n```\n### Tests\n- Start Redis first\n- ~~Use Node 16~~\n\n## Setup\n- [x] Add CI\n- [ ] Add a linter\n',
    );
    assert.deepEqual([rules, done, next].map(texts), [
      ['npm ci · npm start', 'Start Redis first'],
      ['Add CI'],
      ['Add a linter'],
    ]);
  });
});
