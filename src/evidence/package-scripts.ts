// Finds the script of package.json that a command such as `npm run eval` stands for.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { stringAt, tryParse } from '../base/json';
import type { ScriptOf } from './cannot-fail';

/** Any other flag may choose another package, and arguments change the script. */
const RUNS_SCRIPT =
  /^(?:(?:npm|pnpm|yarn|bun) run(?: -s| --silent)? |(?:npm|pnpm|yarn) (?=test\b)|(?:pnpm|yarn) (?=\S+:))(\w[\w:.-]*)(?: -s| --silent)?( --if-present)?$/;

export async function packageScripts(root: string): Promise<ScriptOf> {
  const manifest = tryParse(await readFile(path.join(root, 'package.json'), 'utf8').catch(() => ''));
  const textOf = (name: string): string | undefined => stringAt(manifest, 'scripts', name);
  return (words) => {
    const [, name, ifPresent] = RUNS_SCRIPT.exec(words) ?? [];
    if (name === undefined || manifest === undefined) return undefined;
    if (textOf(`pre${name}`) !== undefined || textOf(`post${name}`) !== undefined) return undefined;
    return textOf(name) ?? (ifPresent ? 'true' : undefined);
  };
}
