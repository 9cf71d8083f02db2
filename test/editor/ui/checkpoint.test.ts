import assert from 'node:assert/strict';
import { copyShop, useSharedEditor } from '../../support/editor/session';
import type { Workbench } from '../../support/editor/workbench';
import { eventually, type TestProject } from '../../support/project';
import { ClaudeTranscript } from '../../support/transcripts';

describe('a checkpoint, in the installed extension', () => {
  const open = useSharedEditor();
  let shop: TestProject;
  let editor: Workbench;

  async function checkpoint(subject: string) {
    await editor.command('Baton: Create Checkpoint');
    await editor.answer('What changed', subject);
    await editor.answer('Why');
  }

  beforeEach(async () => {
    shop = copyShop();
    editor = await open(shop.dir);
  });

  it('takes every change where no session is live', async () => {
    shop.write({ 'a.js': '', 'b.js': '' });
    await checkpoint('Add two files');
    await editor.page.getByText('Committed a.js, b.js as').waitFor();
    await eventually(() => assert.equal(shop.git('status', '--porcelain'), ''));
  });

  it("takes the session's work and what the user ticks, and names the rest", async () => {
    shop.wrote(1, { 'wanted.js': '', 'diary.txt': '' });
    new ClaudeTranscript(shop.dir).prompt('Page the orders').edit(90_000, 'page.js').reply(100_000);
    shop.write({ 'page.js': '' });
    await editor.shows('25%');
    await checkpoint('Page by cursor');
    await editor.option(/wanted\.js\s*changed outside this session/).click();
    await editor.screenshot('checkpoint-others');
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await editor
      .toast(/Committed page\.js, wanted\.js as \w+\. Left out: diary\.txt \(changed outside this session\)/)
      .waitFor();
    assert.equal(shop.git('status', '--porcelain'), '?? diary.txt');
  });
});
