// Lets a caller end every git that some work has started, however deep down.
import { AsyncLocalStorage } from 'node:async_hooks';

const signals = new AsyncLocalStorage<AbortSignal>();

/** After the abort, the work's git commands fail with the signal's reason, which is never taken for git's answer. */
export function cancellingGit<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return signals.run(signal, work);
}

export function gitSignal(): AbortSignal | undefined {
  return signals.getStore();
}
