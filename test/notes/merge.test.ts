import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { draftNotes } from '../../src/handoff/draft';
import { mergeStateFile, type MergeKind } from '../../src/notes/merge/merge';
import type { Note } from '../../src/notes/progress/edit';
import { readProgress } from '../../src/notes/progress/read';
import { templateOf } from '../../src/notes/templates';
import { entries, listOf, repoWithFeatures } from '../support/features';
import { iconv } from '../support/iconv';
import { applyNote } from '../support/notes';
import { repoWith, TestProject, texts } from '../support/project';
import { scratchFolder } from '../support/scratch';
import { addWorktree } from '../support/worktrees';

const merge = (kind: MergeKind, base: string, ours: string, theirs: string) =>
  mergeStateFile(kind === 'features' ? 'f.json' : 'N.md', kind, { base, ours, theirs });

/** The merged text, which must have no conflict. */
function clean(...args: Parameters<typeof merge>) {
  const { text, hasConflicts } = merge(...args);
  assert.ok(!hasConflicts, text);
  return text;
}

describe('merging notes', () => {
  it('leaves just the item that both sides reworded as a conflict', () => {
    const notes = (step: string, more = '') => `## Next\n\n1. ${step}\n2. Search\n${more}`;
    const { text, hasConflicts } = merge(
      'progress',
      notes('Add refunds'),
      notes('Add refunds by card', '3. Export\n'),
      notes('Add refunds by voucher', '3. Import\n'),
    );
    assert.ok(hasConflicts);
    assert.equal(
      text,
      '## Next\n\n<<<<<<< ours\n1. Add refunds by card\n=======\n1. Add refunds by voucher\n>>>>>>> theirs\n2. Search\n3. Export\n4. Import\n',
    );
  });

  it('finds that two new goals disagree, and that two replaced lists of steps do not', () => {
    const base = applyNote('N.md', '# Shop\n', { goal: 'Sell books', next: ['Cart'] });
    const after = (note: Note) =>
      draftNotes('N.md', base, {
        note,
        around: {},
        why: JSON.stringify(note),
        check: undefined,
        head: undefined,
        changed: [],
        outdated: [],
      });
    assert.ok(merge('progress', base, after({ goal: 'Rent films' }), after({ goal: 'Stream music' })).hasConflicts);
    const text = clean(
      'progress',
      base,
      after({ next: ['Search'], replaceNext: true }),
      after({ next: ['Export'], replaceNext: true }),
    );
    assert.deepEqual(texts(readProgress('N.md', text).next), ['Search', 'Export']);
  });

  it('finishes a step in the words and with the detail that the other side has given it', () => {
    const base = '## Completed\n- Login\n\n## Next\n- Add refunds\n- Cart\n';
    const finished = applyNote('N.md', base, { done: ['Add refunds', 'Cart'] });
    const edited = '## Completed\n- Login\n\n## Next\n- Add refunds by card\n- Cart\n  - with totals\n';
    assert.equal(
      clean('progress', base, finished, edited),
      '## Completed\n- Login\n- Add refunds by card\n- Cart\n  - with totals\n\n## Next\n',
    );
  });

  it('does not finish a different step that has taken the place of a finished one', () => {
    const list = (line: string) => `# Plan\n\n- ${line}\n`;
    assert.equal(
      clean(
        'progress',
        list('[ ] Refund screen for admins'),
        list('[x] Refund screen for admins'),
        list('[ ] Refund screen for buyers'),
      ),
      '# Plan\n\n- [x] Refund screen for admins\n- [ ] Refund screen for buyers\n',
    );
  });

  it('takes the later of two dates, a person’s status over Baton’s, and both edits of a row or a code block', () => {
    const notes = (day: string, status: string, row: string, code: string) =>
      `# Shop\n\nLast updated: ${day}\n\n## Current State\n\n- Test status: ${status}\n\n| Task | Status | Owner |\n|---|---|---|\n| Cart | ${row} |\n\n\`\`\`sh\n${code}\n\`\`\`\n`;
    const base = notes('2026-01-01', 'not recorded', 'todo | Al', 'make deps\nmake build\nmake lint\nmake test');
    const ours = notes(
      '2026-03-01',
      'passed (at handoff)',
      'done | Al',
      'make all-deps\nmake build\nmake lint\nmake test',
    );
    const theirs = notes('2026-02-01', 'flaky on CI', 'todo | Bo', 'make deps\nmake build\nmake lint\nmake test-all');
    assert.equal(
      clean('progress', base, ours, theirs),
      notes('2026-03-01', 'flaky on CI', 'done | Bo', 'make all-deps\nmake build\nmake lint\nmake test-all'),
    );
  });

  const next = (lines: string) => `## Next\n- Docs\n${lines}\n`;
  const rows = (header: string) => (lines: string) => `## Results\n\n| ${header} | Result |\n|---|---|\n${lines}\n`;

  it('keeps two additions that differ only in a sign, a link or a cell', () => {
    for (const [notes, old, ours, theirs] of [
      [next, '- Cart', '- Set timeout > 5', '- Set timeout < 5'],
      [next, '- Cart', '- Review [the PR](pull/1)', '- Review [the PR](pull/2)'],
      [rows('Test'), '| Boot | pass |', '| Login | pass |', '| Login | FAIL |'],
      [rows('PR'), '| 41 | Login |\n| 42 | Logout |', '| 43 | Search |', '| 43 | Export |'],
    ] as const) {
      const sides = [ours, theirs].map((line) => notes(`${old}\n${line}`)) as [string, string];
      assert.equal(clean('progress', notes(old), ...sides), notes(`${old}\n${ours}\n${theirs}`));
    }
    const issues = (lines: string) => `## Known Issues\n${lines}\n`;
    assert.equal(clean('progress', issues('- None'), issues('- Slow'), issues('- Leaks')), issues('- Slow\n- Leaks'));
  });

  it('finds a disagreement in a sign, a future date, a first goal, or the words beside two ticks', () => {
    for (const versions of [
      ['Retry when count > 5', 'Retry when count < 5', 'Always retry when count > 5'],
      ['Deadline: 2999-03-01', 'Deadline: 2999-02-01', 'Deadline: 2999-04-01'],
      ['', '## Goal\nShip the app', '## Goal\nRewrite the server'],
      ['- [ ] Login', '- [x] Login: 12 tests pass', '- [x] Login: Safari is broken'],
    ]) {
      const [base = '', ours = '', theirs = ''] = versions.map((line) => `## Checks\n\n${line}\n`);
      assert.ok(merge('progress', base, ours, theirs).hasConflicts, versions.join());
    }
  });

  it('keeps the mark that one side has given a step that the other has reworded', () => {
    const list = (line: string) => `## Checks\n- ${line}\n`;
    for (const mark of ['✅', '❌']) {
      const merged = clean(
        'progress',
        list('⬜ Login flow'),
        list(`${mark} Login flow`),
        list('⬜ Login flow on mobile'),
      );
      assert.equal(merged, list(`${mark} Login flow on mobile`));
    }
  });

  it('merges two edits of one entry of a log', () => {
    for (const log of [
      (title: string, step: string) =>
        `- [2026-01-01] - Setup\n- [2026-01-02] - Login${title}\n  - Wrote form\n  - Ran tests${step}\n- [2026-01-03] - Docs\n`,
      (title: string, step: string) =>
        `## 2026-01-01 Setup\n- Init\n\n## 2026-01-02 Login${title}\n- Wrote form${title}\n- Ran lint${title}\n- Ran tests${step}\n`,
    ]) {
      assert.equal(clean('progress', log('', ''), log(' page', ''), log('', ' twice')), log(' page', ' twice'));
    }
  });

  it('does not double a section that one side has rewritten and the other has edited', () => {
    const notes = (title: string, first: string, last: string) =>
      `## ${title}\n\n${first}\n\n### Limits\n\nIt is kept for ${last}.\n`;
    const [old, now] = ['Pages are stored.\n\nOn disk.\n\nBy path.', 'Redis has all.\n\nIn memory.\n\nUnder a hash.'];
    assert.equal(
      clean('progress', notes('Cache', old, 'a day'), notes('Storage', now, 'a day'), notes('Cache', old, 'a week')),
      notes('Storage', now, 'a week'),
    );
  });

  it('keeps two new decisions with one title apart, and changes no id in older text', () => {
    const base = '## D1: Diagrams\n- Reason: we draw in D2\n';
    const added = (id: string, reason: string) => `\n## ${id}: Database\n- Reason: ${reason} #D2B48C\n`;
    assert.equal(
      clean('decisions', base, base + added('D2', 'Postgres'), base + added('D2', 'SQLite')),
      base + added('D2', 'Postgres') + added('D3', 'SQLite'),
    );
  });

  it('does not pass a feature that has taken the id of one that the other side has passed', () => {
    const list = (title: string, passes: boolean) => JSON.stringify([{ id: 2, title, passes }]);
    assert.ok(
      merge('features', list('CSV export', false), list('Dark mode', false), list('CSV export', true)).hasConflicts,
    );
  });

  it('leaves it to git if one side has moved what the other has changed', () => {
    const base = '## Design\n\n### Cache\n\nIt is kept for a day.\n';
    const [moved, titled, edited] = [
      base.replace('### ', '## Storage\n\n### '),
      `# Shop\n\n${base}`,
      base.replace('day', 'week'),
    ];
    assert.throws(() => merge('progress', base, moved, edited), /has moved “Cache”/);
    assert.equal(clean('progress', base, titled, edited), `# Shop\n\n${edited}`);
  });

  it('joins two files that were created apart, and follows a change of line ends', () => {
    const [ours, theirs] = ['Cart', 'Search'].map((step) =>
      applyNote('N.md', templateOf('progress'), { next: [step] }),
    ) as [string, string];
    const both = applyNote('N.md', theirs, { next: ['Cart'] });
    assert.equal(clean('progress', '', ours, theirs), both);
    assert.equal(
      clean('progress', templateOf('progress'), ours, theirs.replaceAll('\n', '\r\n')),
      both.replaceAll('\n', '\r\n'),
    );
  });
});

describe('merging decisions', () => {
  it('gives a new id to the incoming decision, and to each mention of it', () => {
    const base = '## ADR-001: Use SQLite\n- Status: Accepted\n';
    const theirs =
      '## ADR-001: Use SQLite\n- Status: Superseded by ADR-002\n\n## ADR-002: Use Postgres\n\n## ADR-003: Pool, as ADR-002 needs\n';
    const { text, renumbered } = merge('decisions', base, `${base}\n## ADR-002: Store cents\n`, theirs);
    assert.equal(
      text,
      '## ADR-001: Use SQLite\n- Status: Superseded by ADR-003\n\n## ADR-002: Store cents\n\n## ADR-003: Use Postgres\n\n## ADR-004: Pool, as ADR-003 needs\n',
    );
    assert.deepEqual(renumbered[0], { title: 'Use Postgres', from: 'ADR-002', to: 'ADR-003' });
  });

  it('keeps a log that runs newest first in that order', () => {
    const base = '## D2: Two\n\n## D1: One\n';
    assert.equal(
      clean('decisions', base, `## D3: Ours\n\n${base}`, `## D3: Theirs\n\n${base}`),
      `## D4: Theirs\n\n## D3: Ours\n\n${base}`,
    );
  });
});

describe('merging features', () => {
  const list = (...features: object[]) => `${JSON.stringify(features, null, 2)}\n`;
  const cart = { id: 'F1', title: 'Cart', status: 'pending' };

  it('goes by field, lets a pass win, and renames a new id with what depends on it', () => {
    const ours = list(
      { ...cart, status: 'in_progress', owner: 'Al' },
      { id: 'F2', title: 'Search', status: 'pending' },
    );
    const added = (id: string, next: string) => [
      { id, title: 'Export', status: 'pending' },
      { id: next, title: 'Mail it', status: 'pending', dependsOn: [id] },
    ];
    assert.equal(
      clean(
        'features',
        list(cart),
        ours,
        list({ ...cart, status: 'done', verify: 'sh cart.sh' }, ...added('F2', 'F3')),
      ),
      list(
        { ...cart, status: 'done', owner: 'Al', verify: 'sh cart.sh' },
        { id: 'F2', title: 'Search', status: 'pending' },
        ...added('F3', 'F4'),
      ),
    );
  });

  it('leaves two commands for one feature, and a deleted feature that has changed, as conflicts', () => {
    const { text } = merge('features', list(cart), list({ ...cart, verify: 'a' }), list({ ...cart, verify: 'b' }));
    assert.match(text, /<<<<<<< ours\n {4}"verify": "a"\n=======\n {4}"verify": "b"\n>>>>>>> theirs\n/);
    assert.ok(merge('features', list(cart), list(), list({ ...cart, status: 'done' })).hasConflicts);
  });

  it('keeps comments where they were', () => {
    const text = (...lines: string[]) => `// The list\n[\n${lines.map((line) => `  ${line}\n`).join('')}]\n`;
    const [a, b, c] = ['A', 'B', 'C'].map((title) => `{ "title": "${title}", "passes": false }`);
    assert.equal(
      clean('features', text(`${a} // a`), text(`${a}, // a`, `${b} // b`), text(`${a}, // a`, '/* c */', `${c}`)),
      text(`${a}, // a`, `${b}, // b`, '/* c */', `${c}`),
    );
  });
});

describe('the merge driver @slow', () => {
  const NOTES =
    '# Shop\n\n## Current State\n\n- Latest commit: not recorded\n\n## Completed\n\n## Next Steps\n\n1. Cart\n2. Search\n';

  /** Two worktrees of an initialized project, each of which has finished a step and added one. */
  function parallelWork(files: Record<string, string | Buffer> = { 'PROGRESS.md': NOTES }) {
    const repo = repoWithFeatures(entries({ verify: 'sh works.sh' }), files as Record<string, string>);
    repo.ok('init');
    repo.commit();
    return ['one', 'two'].map((name, index) => {
      const side = addWorktree(repo, name);
      side.env.GIT_AUTHOR_DATE = `@${Math.floor(Date.now() / 1000) + index} +0000`;
      side.write({ [`${name}.js`]: '' }).commit(`Work on ${name}`);
      side.ok('verify', String(index + 1));
      side.ok('decide', `决定 ${name}`, '--why', 'It fits');
      side.ok('handoff', '--done', index === 0 ? 'Cart' : 'Search', '--next', `继续 ${name}`);
      return side;
    }) as [TestProject, TestProject];
  }

  for (const [how, into] of [
    ['merge', 0],
    ['merge', 1],
    ['rebase', 0],
    ['cherry-pick', 1],
  ] as const) {
    it(`serves a ${how} in worktree ${into + 1}, takes the newer status, and keeps both receipts`, () => {
      const repo = parallelWork()[into];
      repo.git(how, into === 0 ? 'two' : 'one');
      const { progress, features, decisions, violations } = repo.json('status');
      assert.deepEqual(texts(progress.next).sort(), ['继续 one', '继续 two']);
      assert.deepEqual(texts(progress.done).sort(), ['Cart', 'Search']);
      assert.deepEqual([features.verified, decisions.items.length, violations], [2, 2, []]);
      assert.match(repo.read('PROGRESS.md'), /Latest commit: \w+ Work on two/);
    });
  }

  it('merges back and forth, with ids that collide, and the guard finds no fault', () => {
    const list = (...features: string[][]) => listOf(features.map(([id, title]) => ({ id, title, passes: false })));
    const repo = repoWith({ 'DECISIONS.md': '## ADR-001: Start\n', ...list(['F1', 'Cart']) });
    repo.ok('init');
    const side = addWorktree(repo.commit(), 'side');
    for (const [project, title] of [
      [repo, 'Main'],
      [side, 'Side'],
    ] as const) {
      project.write(list(['F1', 'Cart'], ['F2', title])).ok('decide', title, '--why', 'It fits');
      project.commit();
    }
    assert.match(
      side.shell('git merge main 2>&1'),
      /DECISIONS\.md: both sides added ADR-002, so “Main” is now ADR-003/,
    );
    repo.ok('decide', 'Later', '--why', 'It fits');
    repo.commit().git('merge', 'side');
    const { decisions, features } = repo.json('status');
    assert.deepEqual(decisions.items.map(({ title }) => title).sort(), ['Later', 'Main', 'Side', 'Start']);
    assert.equal(new Set(decisions.items.map(({ id }) => id)).size, 4);
    assert.equal(new Set(features.items.map(({ id }) => id)).size, 3);
    for (const project of [side, repo]) project.ok('guard');
    repo.ok('guard', '--since', 'main~1');
  });

  it('keeps the encoding and the line ends', () => {
    const gbk = (text: string) => iconv('GBK')(text.replaceAll('\n', '\r\n'));
    const [one] = parallelWork({
      'PROGRESS.md': gbk(`${NOTES}\n## 经验\n\n- 金额用分\n`),
      '.baton/config.json': '{"encoding": {"PROGRESS.md": "gbk"}}',
    });
    one.git('merge', 'two');
    assert.ok(one.bytes('PROGRESS.md').includes(gbk('1. 继续 one\n2. 继续 two\n')));
  });

  it('leaves a real disagreement as a conflict', () => {
    const [one, two] = parallelWork();
    for (const side of [one, two]) {
      side
        .write({ 'PROGRESS.md': side.read('PROGRESS.md').replace('# Shop', `# Shop of ${path.basename(side.dir)}`) })
        .commit();
    }
    assert.throws(() => one.git('merge', 'two'));
    assert.equal(one.git('diff', '--name-only', '--diff-filter=U'), 'PROGRESS.md');
    assert.match(
      one.read('PROGRESS.md'),
      /^<<<<<<< ours\n# Shop of one\n=======\n# Shop of two\n>>>>>>> theirs\n[^<]*$/,
    );
  });

  it('gives way to git’s own merge if Baton is missing, or cannot read a version', () => {
    const lines = (first: string, last: string) => `[\n${first}\n\n\n\n\n${last}\n`;
    const repo = repoWith({ 'feature_list.json': lines('a', 'b'), 'PROGRESS.md': '## Next\n- A\n' });
    repo.env.BATON_HOME = scratchFolder('50% home');
    repo.ok('init');
    const side = addWorktree(repo.commit(), 'side');
    side.write({ 'feature_list.json': lines('a', 'theirs'), 'PROGRESS.md': '## Next\n- A\n- Theirs\n' }).commit();
    repo.write({ 'feature_list.json': lines('ours', 'b'), 'PROGRESS.md': '## Next\n- A\n- Ours\n' }).commit();
    repo.git('merge', 'side');
    assert.deepEqual(
      [repo.read('feature_list.json'), repo.read('PROGRESS.md')],
      [lines('ours', 'theirs'), '## Next\n- A\n- Ours\n- Theirs\n'],
    );
    repo.git('reset', '--hard', 'HEAD^');
    rmSync(repo.env.BATON_HOME, { recursive: true });
    assert.throws(() => repo.git('merge', 'side'));
    assert.equal(repo.read('feature_list.json'), lines('ours', 'theirs'));
    assert.match(repo.read('PROGRESS.md'), /<<<<<<< ours\n- Ours\n=======\n- Theirs\n>>>>>>> theirs/);
  });

  it('is registered by Initialize and Connect, without a file to commit, and removed by Disconnect and prune --all', () => {
    const repo = repoWith({
      '.baton/config.json': '{"handoffAt": 60, "files": {"progress": "我的 notes [1].md"}}',
      '.gitattributes': 'DECISIONS.md merge=union\n',
    });
    repo.write({ '.git/info/attributes': '*.png binary' });
    const drivers = () =>
      repo
        .git(
          '-c',
          'core.quotePath=false',
          'check-attr',
          'merge',
          '我的 notes [1].md',
          'DECISIONS.md',
          '.baton/tasks/a.md',
        )
        .match(/\w+$/gm);
    const isDefined = () => repo.read('.git/config').includes('[merge "baton"]');
    for (const [add, remove] of [
      [
        ['connect', 'claude'],
        ['disconnect', 'claude'],
      ],
      [['init'], ['prune', '--all']],
    ] as const) {
      repo.ok(...add);
      assert.deepEqual([drivers(), isDefined()], [['baton', 'union', 'baton'], true]);
      repo.ok(...remove);
      assert.deepEqual([repo.read('.git/info/attributes'), isDefined()], ['*.png binary\n', false]);
    }
    assert.equal(repo.read('.gitattributes'), 'DECISIONS.md merge=union\n');
  });
});
