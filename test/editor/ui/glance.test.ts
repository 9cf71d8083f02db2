import assert from 'node:assert/strict';
import { useEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { eventually, repoWith, type TestProject } from '../../support/project';
import { ClaudeTranscript } from '../../support/transcripts';

const bullets = (count: number, text: string) =>
  Array.from({ length: count }, (_, index) => `- ${text} ${index + 1}\n`).join('');
const feature = (description: string, verify?: string) => ({ category: 'shop', description, passes: false, verify });
const ISSUES = '## Known issues\n- Totals ignore the currency\n';

/** More versions of the notes than a first look reads. */
function commitVersions(repo: TestProject, count: number, textOf: (session: number) => string) {
  const commits = Array.from({ length: count }, (_, index) => {
    const text = textOf(index + 1);
    const lead = `commit refs/heads/main\ncommitter A <a@example.com> ${Math.floor(Date.now() / 1000)} +0000\ndata 4\nWork\n`;
    return `${lead}${index === 0 ? 'from main^0\n' : ''}M 644 inline PROGRESS.md\ndata ${text.length}\n${text}\n`;
  });
  repo.write({ '../versions': commits.join('') }).shell('git fast-import --quiet <../versions && git reset -q --hard');
}

describe('a glance at the sidebar, at 1280 by 720', () => {
  const open = useEditor();
  let repo: TestProject;
  let editor: Workbench;

  /** The Progress view's rows that are wholly in sight, from the top. */
  const inSight = () =>
    editor.page
      .locator('.sidebar .pane-body')
      .first()
      .evaluate((pane) => {
        const { bottom } = pane.getBoundingClientRect();
        return Array.from(pane.querySelectorAll('.monaco-list-row'))
          .filter((row) => row.getBoundingClientRect().bottom <= bottom)
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((row) => row.textContent)
          .join('\n');
      });
  const shows = (rows: RegExp) => eventually(async () => assert.match(await inSight(), rows), 40_000);

  before(async () => {
    repo = repoWith({
      'feature_list.json': JSON.stringify([
        feature('Pay by card'),
        feature('Log in', 'test -f login'),
        feature('Refund', 'false'),
      ]),
      login: '',
    });
    commitVersions(repo, 320, (session) => `${ISSUES}\n## Next\n- Ship part ${session}\n`);
    editor = await open(repo.dir);
    await editor.page.setViewportSize({ width: 1280, height: 720 });
    await editor.ready();
  });

  it('gives the age of an old item, once the whole of a long history has been read', async () => {
    await shows(/^Next\s*1\nShip part 320\n[^]*Known issues\s*1 · 319 sessions old/);
  });

  it('begins with the next step, and keeps what needs attention in sight', async () => {
    new ClaudeTranscript(repo.dir).prompt('Go').reply(100_000);
    repo.ok('ask', 'List deleted users?');
    const goal = `## Goal\n${'A shop for all. '.repeat(40)}\n`;
    repo.write({ 'PROGRESS.md': `${goal}## In progress\n${bullets(9, 'Part')}## Next\n${bullets(20, 'Step')}` });
    await shows(/^Next\s*20\nStep 1\nStep 2\n18 more\nList deleted users\?.*\nClaude Code.*\nIn progress\s*9\nPart 1/);
    await editor.screenshot('glance');
  });

  it('begins with the next feature where the notes have no step', async () => {
    repo.write({ 'PROGRESS.md': ISSUES }).commit();
    await shows(/^Next: Pay by card/);
  });

  it('filters features by failed and by regressed, and counts what it shows', async () => {
    repo.ok('verify', '2');
    repo.shell('rm login');
    for (const id of ['2', '3']) assert.equal(repo.baton('verify', id).status, 1);
    const rows = editor.page.locator('.sidebar .pane-body').nth(1).locator('.monaco-list-row');
    for (const [filter, row] of Object.entries({ Failed: 'Refund', Regressed: 'Regressed: Log in' })) {
      await editor.command('Baton: Filter Features…');
      await editor.option(filter).click();
      await eventually(async () =>
        assert.match((await rows.allTextContents()).join('\n'), new RegExp(`^shop\\s*1\\n${row}.*$`)),
      );
    }
    await editor.screenshot('filtered');
  });

  it('begins with the newest lines where there is no feature either', async () => {
    repo.shell('git rm -qf feature_list.json');
    repo.write({ 'PROGRESS.md': `${ISSUES}\n## Storage\nThe cache is now one file.\n` });
    await shows(/^Latest notes\s*1\nThe cache is now one file\./);
  });

  it('names the file of each item, and offers to finish only what is not another tool’s', async () => {
    repo.write({ '.planning/STATE.md': '## Next steps\n- Plan the checkout\n' }).commit();
    await shows(/^Next\s*1 · \.planning\/STATE\.md\nPlan the checkout\s*\.planning\/STATE\.md/);
    assert.equal(await editor.row('Plan the checkout').locator('.action-item').count(), 0);
    repo.write({ 'PROGRESS.md': '## Next\n- Round the totals\n' });
    await editor.rowAction('Round the totals', 'Mark as Done');
    await shows(/^Next\s*1 · .*\nPlan the checkout/);
  });
});
