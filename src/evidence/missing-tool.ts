// Tells a command that could not start, because something is not installed, from one that found a fault.
import { isCommandNotFound, type ShellResult } from '../base/shell';

/** Why the command could not run. Undefined if its failure is the code's. */
export function missingTool(result: ShellResult, testsSeen: boolean, _cwd: string): Promise<string | undefined> {
  return Promise.resolve(isCommandNotFound(result) && !testsSeen ? 'a command was not found' : undefined);
}
