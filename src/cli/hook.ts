// `baton hook`. It runs after every tool call, so it is a separate bundle that contains only the quick path.
import { parseCall, type HookOptions } from '../agent/hook/call';
import { isQuiet } from '../agent/hook/quick-path';
import { readJsonInput } from './stdio';

/** Returns whether the quick path was enough. */
export async function hook(options: HookOptions): Promise<boolean> {
  const call = parseCall(readJsonInput(), options);
  if (call && (await isQuiet(call).catch(() => false))) return true;
  if (call) await (await import('./main')).printHookAnswer(call);
  return false;
}
