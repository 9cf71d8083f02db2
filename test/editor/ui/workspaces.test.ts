import assert from 'node:assert/strict';
import { copyShop, step, useSharedEditor } from '../../support/editor/session';
import { eventually, repoWith, TestProject } from '../../support/project';

describe('workspaces, in the installed extension', () => {
  const open = useSharedEditor();

  it('takes an empty one from Initialize to its first checkpoint', async () => {
    const repo = repoWith({ 'package.json': '{"scripts": {"test": "echo built"}}' });
    const editor = await open(repo.dir);

    await step('has one button, and a link that writes the ticked files in the chosen language', async () => {
      const buttons = editor.page.locator('.sidebar .monaco-button');
      await eventually(async () =>
        assert.deepEqual(
          [await buttons.allInnerTexts(), repo.git('status', '--porcelain'), repo.has('.git/baton')],
          [['Set Up Baton'], '', false],
        ),
      );
      await editor.screenshot('welcome');
      await editor.page.locator('.sidebar').getByText('choose the files yourself').click();
      await editor.option('Shared').click();
      await editor.option('简体中文').click();
      await editor.answer('The check');
      await editor.option('init.sh').click();
      await editor.picker.getByRole('button', { name: 'OK' }).click();
      await editor.toast('Baton is set up').getByRole('button', { name: 'Copy Prompt' }).click();
      await editor.answer('What do you want built', '一个商店');
      await eventually(async () => assert.match(await editor.clipboard(), /The goal: 一个商店/));
      assert.deepEqual(
        [repo.has('init.sh'), repo.read('PROGRESS.md').slice(0, 6), JSON.parse(repo.read('.baton/config.json'))],
        [false, '# 项目进度', { check: 'npm test' }],
      );
    });

    await step('takes a note, a decision, a feature, a check and a checkpoint', async () => {
      await editor.command('Baton: Add Note');
      await editor.option('Next step').click();
      await editor.answer('Next step', '实现购物车');
      await editor.row('实现购物车').waitFor();

      await editor.command('Baton: Record Decision');
      for (const [prompt, text] of [
        ['What was decided', '使用 SQLite'],
        ['Why', '单机部署'],
        ['Which alternative', 'Postgres'],
        ['What must stay', ''],
      ] as const) {
        await editor.answer(prompt, text);
      }
      await editor.row('使用 SQLite').waitFor();

      await editor.command('Baton: Add Feature');
      for (const [prompt, text] of [
        ['What can a user do', '加入购物车'],
        ['category', '购物'],
        ['Step 1', '点击按钮'],
        ['Step 2', ''],
      ] as const) {
        await editor.answer(prompt, text);
      }
      await editor.row('Next: 加入购物车').waitFor();

      await editor.command('Baton: Run Check');
      await editor.row('exit 0, no tests seen').waitFor();

      await editor.command('Baton: Create Checkpoint');
      await editor.answer('What changed', '初始化');
      await editor.answer('Why', '');
      await editor.row('初始化').waitFor();
      assert.match(repo.git('show', 'HEAD:DECISIONS.md'), /：使用 SQLite\n\n- 原因：单机部署\n- 被否决方案：Postgres$/);
      assert.deepEqual(JSON.parse(repo.read('feature_list.json')), [
        { category: '购物', description: '加入购物车', steps: ['点击按钮'], passes: false },
      ]);
      await editor.screenshot('chinese');
    });

    await step('does not write under an unsaved buffer', async () => {
      await editor.row('实现购物车').click();
      await editor.page.locator('.monaco-editor .view-line').filter({ hasText: '已知问题' }).click();
      await editor.page.keyboard.press('End');
      await editor.page.keyboard.type(' (typed)');
      await editor.rowAction('实现购物车', 'Mark as Done');
      const dialog = editor.dialog.filter({ hasText: 'unsaved changes' });
      await dialog.waitFor();
      assert.equal(repo.git('status', '--porcelain'), '');
      await dialog.getByRole('button', { name: 'Save and Continue' }).click();
      await eventually(() => assert.match(repo.read('PROGRESS.md'), /\[x\] 实现购物车[^]*已知问题 \(typed\)/));
    });
  });

  it('keeps a linked worktree apart from its repository in a multi-root one', async () => {
    const shop = copyShop();
    shop.git('worktree', 'add', '-q', '-b', 'refunds', '../refunds');
    const tree = new TestProject(shop.path('../refunds'));
    for (const project of [shop, tree]) {
      project.write({ 'PROGRESS.md': `## Next\n- Work in ${project === shop ? 'main' : 'the worktree'}\n` });
    }
    const editor = await open(tree.dir, shop.dir);
    await editor.row('Work in main').waitFor();
    await editor.rowAction('Work in the worktree', 'Mark as Done');
    await eventually(() => assert.match(tree.read('PROGRESS.md'), /Completed\s+- Work in the worktree/));
    tree.ok('checkpoint', '-m', 'Only on refunds');
    await editor.row('Only on refunds').waitFor();
    assert.deepEqual(
      [await editor.row('Only on refunds').count(), shop.read('PROGRESS.md')],
      [1, '## Next\n- Work in main\n'],
    );
    await editor.screenshot('multi-root');
  });
});
