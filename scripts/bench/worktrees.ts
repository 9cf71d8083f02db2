import assert from 'node:assert/strict';
import path from 'node:path';
import { hook } from '../../test/support/hooks';
import { CLI } from '../../test/support/project';
import { scratchEnvironment } from '../../test/support/scratch';
import { createShop } from '../../test/support/shop';
import { ClaudeTranscript, CodexRollout } from '../../test/support/transcripts';
import { addWorktree } from '../../test/support/worktrees';
import { compare, run } from './compare';

/** Each worktree is connected, and has a task, a handoff, and a live session that holds a feature. */
function shopWithWorktrees(count: number) {
  const shop = createShop(scratchEnvironment());
  for (const agent of ['claude', 'codex']) shop.ok('connect', agent);
  shop.commit();
  const worktrees = Array.from({ length: count - 1 }, (_, index) => addWorktree(shop, `task-${index}`));
  for (const [index, worktree] of [shop, ...worktrees].entries()) {
    if (worktree !== shop) worktree.ok('task', 'start', path.basename(worktree.dir), '--goal', 'Do a part of it');
    worktree.ok('handoff', '--no-check', '--next', `Step ${index}`);
    const session =
      index % 2 === 0 ? new ClaudeTranscript(worktree.dir, shop.env) : new CodexRollout(worktree.dir, shop.env);
    for (let turn = 1; turn <= 200; turn++) session.prompt('Go on. '.repeat(200)).reply(500 * turn);
    hook(worktree, session, 'SessionStart');
  }
  assert.equal(shop.json('status').tasks.length, count);
  return shop;
}

export async function benchWorktrees() {
  const [one, ten] = [shopWithWorktrees(1), shopWithWorktrees(10)];
  await compare('baton status', 21, {
    'one worktree': () => run(one, process.execPath, [CLI, 'status']),
    'ten worktrees': () => run(ten, process.execPath, [CLI, 'status']),
  });
}
