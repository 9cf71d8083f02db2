import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { launchInstalled, runInHost } from '../../test/support/editor/launch';
import { VSIX } from '../../test/support/editor/profile';
import type { Editor } from '../../test/support/editor/provide';
import { Workbench } from '../../test/support/editor/workbench';
import { CHECKOUT, eventually } from '../../test/support/project';
import { scratchEnvironment, scratchFolder } from '../../test/support/scratch';
import { createShop } from '../../test/support/shop';
import { printRatios } from './compare';

const EXTENSIONS = { 'The built-in Git extension': 'vscode.git', Baton: 'baton.baton-handoff' };

/** By the editor's own account, in "Developer: Startup Performance". */
export async function benchActivation(editor: Editor) {
  const env = scratchEnvironment();
  const { dir } = createShop(env);
  const installed = await launchInstalled(editor, env);
  const samples = () => new Map(Object.keys(EXTENSIONS).map((name) => [name, [] as number[]]));
  const [times, listed] = [samples(), samples()];
  try {
    for (let round = 0; round < 15; round++) {
      const workbench = await new Workbench(await installed.open(dir)).ready();
      await workbench.command('Developer: Startup Performance');
      const text = await eventually(async () => {
        await workbench.page.locator('.editor-instance .view-lines').click();
        for (const key of ['a', 'c']) await workbench.page.keyboard.press(`ControlOrMeta+${key}`);
        const copied = await workbench.clipboard();
        for (const id of Object.values(EXTENSIONS)) assert.ok(copied.includes(`| ${id} `));
        return copied;
      });
      for (const [name, id] of Object.entries(EXTENSIONS)) {
        const [, , , load, call] = text.match(new RegExp(`^\\| ${id} .*`, 'm'))?.[0].split('|') ?? [];
        const markOf = (when: string) =>
          Number(new RegExp(`${when}LoadExtensionCode/${id}\\s+([\\d.]+)`).exec(text)?.[1]);
        times.get(name)?.push(markOf('did') - markOf('will') + Number(call));
        listed.get(name)?.push(Number(load) + Number(call));
      }
      await workbench.command('View: Close All Editors');
    }
  } finally {
    await installed.close();
  }
  printRatios('Loading the code and calling `activate`, in a new window', times);
  printRatios('The same by the table, whose load time includes the extensions that start alongside', listed);
}

export async function benchMemory(editor: Editor) {
  const env = { ...scratchEnvironment(), BATON_TEST_RESULTS: scratchFolder() };
  await runInHost(editor, env, 'scripts/bench/in-host.ts', createShop(env).dir);
  console.log('\nThe extension host’s heap after garbage collection');
  console.log(readFileSync(path.join(env.BATON_TEST_RESULTS, 'report.txt'), 'utf8'));
}

export function benchPackage() {
  const files = execFileSync('npx vsce ls --no-dependencies', { cwd: CHECKOUT, shell: true, encoding: 'utf8' });
  assert.doesNotMatch(files, /node_modules/);
  console.log(`\nThe .vsix: ${statSync(VSIX).size} bytes, with no node_modules`);
}
