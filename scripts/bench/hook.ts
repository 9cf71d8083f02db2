import assert from 'node:assert/strict';
import { hook, hookInput } from '../../test/support/hooks';
import { CLI } from '../../test/support/project';
import { scratchEnvironment } from '../../test/support/scratch';
import { createShop } from '../../test/support/shop';
import { ClaudeTranscript } from '../../test/support/transcripts';
import { compare, run } from './compare';

export async function benchHook() {
  const shop = createShop(scratchEnvironment());
  shop.ok('connect', 'claude');
  const session = new ClaudeTranscript(shop.dir, shop.env).prompt('Add refunds');
  for (let index = 0; index < 1000; index++) session.reply(100_000, 'x'.repeat(100_000));
  hook(shop, session, 'SessionStart');

  const { command } = JSON.parse(shop.read('.claude/settings.local.json')).hooks.Stop[0].hooks[0];
  const quiet =
    (event: string, program = process.execPath, args = [CLI, 'hook']) =>
    () =>
      assert.equal(run(shop, program, args, hookInput(shop, session, event)), '');
  const cases = {
    'node -e 0': () => run(shop, process.execPath, ['-e', '0']),
    'After a tool': quiet('PostToolUse'),
    'After a tool, through a shell and the launcher': quiet('PostToolUse', 'sh', ['-c', command]),
    'At a prompt': quiet('UserPromptSubmit'),
    'At the end of a turn that changed nothing': quiet('Stop'),
  };
  await compare('A quiet hook, on a 100 MB transcript', 101, cases, () =>
    session.tool(100_000, 'Read', { file_path: 'a' }),
  );
}
