// Keeps a reader from waiting forever for a git that hangs.
//
// A timeout cannot distinguish a hung git from a slow one in a huge repository. So a slow read keeps running, and a
// retry starts in parallel. The first read is ended only if the retry finishes before it.
import { cancellingGit } from './exec';

const TIMEOUT_MS = 10_000;
/** The longest wait for a slow repository, and the longest pause between retries, as multiples of the timeout. */
const [LONGEST_WAIT, LONGEST_PAUSE] = [30, 6];

interface Stall {
  first: AbortController;
  retry?: AbortController;
  retriedAt: number;
  timer?: NodeJS.Timeout;
}

export class Watchdog {
  private stall: Stall | undefined;
  private lastDurationMs = 0;
  private readonly disposed = new AbortController();

  /** `onAnswer` is called when git answers again after a stall. */
  constructor(
    private readonly onAnswer: () => void,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {}

  /** Undefined while git does not answer. `work` may run twice in parallel. Calls to `read` must not overlap. */
  async read<T extends object>(work: () => Promise<T>): Promise<T | undefined> {
    if (this.stall) {
      if (Date.now() - this.stall.retriedAt > this.timeoutMs) this.retry(this.stall, work, this.timeoutMs);
      return undefined;
    }
    const first = new AbortController();
    const reading = this.start(first, work);
    const waitMs = Math.min(Math.max(this.timeoutMs, 2 * this.lastDurationMs), LONGEST_WAIT * this.timeoutMs);
    let timer: NodeJS.Timeout | undefined;
    const stalled = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => {
        this.stall = { first, retriedAt: 0 };
        this.retry(this.stall, work, this.timeoutMs);
        resolve(undefined);
      }, waitMs);
    });
    return Promise.race([reading, stalled]).finally(() => clearTimeout(timer));
  }

  dispose(): void {
    clearTimeout(this.stall?.timer);
    this.disposed.abort();
  }

  /** Each retry ends the previous one, so at most two reads run at once. */
  private retry(stall: Stall, work: () => Promise<unknown>, pauseMs: number): void {
    if (this.disposed.signal.aborted) return;
    clearTimeout(stall.timer);
    stall.retry?.abort();
    stall.retry = new AbortController();
    stall.retriedAt = Date.now();
    // If the retry fails, the next read reports the same error.
    this.start(stall.retry, work).catch(() => undefined);
    const nextMs = Math.min(2 * pauseMs, LONGEST_PAUSE * this.timeoutMs);
    stall.timer = setTimeout(() => this.retry(stall, work, nextMs), pauseMs);
  }

  private async start<T>(controller: AbortController, work: () => Promise<T>): Promise<T> {
    const began = Date.now();
    const abort = (): void => controller.abort();
    this.disposed.signal.addEventListener('abort', abort);
    try {
      return await cancellingGit(controller.signal, work);
    } finally {
      this.disposed.signal.removeEventListener('abort', abort);
      if (!controller.signal.aborted) this.answered(controller, Date.now() - began);
    }
  }

  private answered(winner: AbortController, durationMs: number): void {
    this.lastDurationMs = durationMs;
    const { stall } = this;
    if (!stall) return;
    this.stall = undefined;
    clearTimeout(stall.timer);
    for (const other of [stall.first, stall.retry]) if (other !== winner) other?.abort();
    this.onAnswer();
  }
}
