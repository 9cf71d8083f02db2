// The two commands that run after every step of an agent: its hook, and a status line's `baton context`. They have a bundle
// of their own, in which file operations block, because starting Node's thread pool would double their time.
import { parseCall, type HookOptions } from '../agent/hook/call';
import { isQuiet } from '../agent/hook/quick-path';
import type { ContextOptions } from './show-context';
import { printOnce, readJsonInput } from './stdio';

/** Returns whether the quick path was enough. */
export async function hook(options: HookOptions): Promise<boolean> {
  const call = parseCall(readJsonInput(), options);
  if (call && (await isQuiet(call).catch(() => false))) return true;
  if (call) await (await import('./main')).printHookAnswer(call);
  return false;
}

/** Returns whether all of the output has been written. */
export async function context(folder: string, options: ContextOptions): Promise<boolean> {
  const { contextText } = await import('./show-context');
  return printOnce(await contextText(folder, options, process));
}
