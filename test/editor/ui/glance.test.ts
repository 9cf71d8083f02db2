import assert from 'node:assert/strict';
import { step, useEditor } from '../../support/editor/session';
import { WAIT_MS, type Workbench } from '../../support/editor/workbench';
import { eventually, repoWith, type TestProject } from '../../support/project';
import { ClaudeTranscript } from '../../support/transcripts';

const bullets = (count: number, text: string) =>
  Array.from({ length: count }, (_, index) => `- ${text} ${index + 1}\n`).join('');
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

/** The Progress view's rows that are wholly in sight, from the top. */
const inSight = ({ page }: Workbench) =>
  page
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

describe('a glance at the sidebar, at 1280 by 720', () => {
  const open = useEditor();

  it('shows what matters most, as the notes change', async () => {
    const features = ['Pay by card', 'Log in', 'Refund'].map((description) => ({
      category: 'shop',
      description,
      passes: false,
    }));
    const repo = repoWith({ 'feature_list.json': JSON.stringify(features) });
    commitVersions(repo, 320, (session) => `${ISSUES}\n## Next\n- Ship part ${session}\n`);
    const editor = await open(repo.dir);
    await editor.page.setViewportSize({ width: 1280, height: 720 });
    await editor.ready();
    const shows = (rows: RegExp) => eventually(async () => assert.match(await inSight(editor), rows), WAIT_MS);

    await step('begins with Set Up, until the project is initialized', async () => {
      await shows(/^Set Up Baton.*\nNext/);
      repo.write({ '.baton/config.json': '{}' });
    });

    await step('gives the age of an old item, once the whole of a long history has been read', async () => {
      await shows(/^Next\s*1\nShip part 320\n[^]*Known issues\s*1 · 319 sessions old/);
    });

    await step('begins with the next step, and keeps what needs attention in sight', async () => {
      new ClaudeTranscript(repo.dir).prompt('Go').reply(100_000);
      repo.ok('ask', 'List deleted users?');
      const goal = `## Goal\n${'A shop for all. '.repeat(40)}\n`;
      repo.write({ 'PROGRESS.md': `${goal}## In progress\n${bullets(9, 'Part')}## Next\n${bullets(20, 'Step')}` });
      await shows(
        /^Next\s*20\nStep 1\nStep 2\n18 more\nList deleted users\?.*\nClaude Code.*\nIn progress\s*9\nPart 1/,
      );
      await editor.screenshot('glance');
    });

    await step('begins with the next feature where the notes have no step', async () => {
      repo.write({ 'PROGRESS.md': ISSUES }).commit();
      await shows(/^Next: Pay by card/);
    });

    await step('begins with the newest lines where there is no feature either', async () => {
      repo.shell('git rm -qf feature_list.json');
      repo.write({ 'PROGRESS.md': `${ISSUES}\n## Storage\nThe cache is now one file.\n` });
      await shows(/^Latest notes\s*1\nThe cache is now one file\./);
    });

    await step('names the file of each item, and offers to finish only what is not another tool’s', async () => {
      repo.write({ '.planning/STATE.md': '## Next steps\n- Plan the checkout\n' }).commit();
      await shows(/^Next\s*1 · \.planning\/STATE\.md\nPlan the checkout\s*\.planning\/STATE\.md/);
      assert.equal(await editor.row('Plan the checkout').locator('.action-item').count(), 0);
      repo.write({ 'PROGRESS.md': '## Next\n- Round the totals\n' });
      await editor.rowAction('Round the totals', 'Mark as Done');
      await shows(/^Next\s*1 · .*\nPlan the checkout/);
    });
  });
});
