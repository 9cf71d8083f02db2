import { BatonError } from '../base/errors';
import { msg } from '../base/message';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Turns Ctrl+C and other termination signals into an abort signal, so that `work` can end what it has started. */
export async function withSignals<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const name of SIGNALS) process.once(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}

/** Like `withSignals`, but fails with `message` if it was interrupted. */
export function interruptibly<T>(
  work: (signal: AbortSignal) => Promise<T>,
  message = msg`Interrupted. None of your files was changed.`,
): Promise<T> {
  return withSignals(async (signal) => {
    const result = await work(signal);
    if (signal.aborted) throw new BatonError('failed', message);
    return result;
  });
}
