// Verifications take turns, across processes and worktrees: their commands may share a port or a database.
import path from 'node:path';
import { BatonError } from '../base/errors';
import { withLock } from '../base/lock';
import type { Watching } from '../base/shell';
import type { Project } from '../git/project';

/** Names the lock that is held for a command, which may itself run `baton verify`. */
const HELD = 'BATON_VERIFYING';
const LOOK_AGAIN_MS = 300;

/** Waits for as long as it takes. Undefined if it is cancelled meanwhile. `work` gets the command's environment. */
export async function inTurn<T>(
  { dataDir }: Project,
  { signal, onOutput }: Watching,
  work: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T | undefined> {
  const lock = path.join(dataDir, 'verify.lock');
  if (process.env[HELD] === lock) return work({});
  const turn = { hasCome: false };
  const enter = (): Promise<T> => {
    turn.hasCome = true;
    return work({ [HELD]: lock });
  };
  for (let attempt = 0; !signal?.aborted; attempt++) {
    if (attempt === 1) onOutput?.('Waiting for another verification to end.\n');
    try {
      return await withLock(lock, enter, LOOK_AGAIN_MS);
    } catch (error) {
      if (turn.hasCome || !(error instanceof BatonError) || error.kind !== 'blocked') throw error;
    }
  }
  return undefined;
}
