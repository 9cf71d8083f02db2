// Keeps a reader from waiting for ever on a git that hangs.
//
// No clock can tell a hung git from one in a huge repository. So a slow reading is left to run, and the same is tried
// again beside it. Only when that one overtakes it is it known to hang, and ended.
import { cancellingGit } from './cancel';

const PATIENCE_MS = 10_000;
/** The longest wait for a repository that is known to be slow, and between two tries, as multiples of the patience. */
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
    private readonly patienceMs = PATIENCE_MS,
  ) {}

  /** Undefined while git does not answer. `work` may be run twice at once, and calls must take turns. */
  async read<T extends object>(work: () => Promise<T>): Promise<T | undefined> {
    if (this.stall) {
      if (Date.now() - this.stall.retriedAt > this.patienceMs) this.retry(this.stall, work, this.patienceMs);
      return undefined;
    }
    const first = new AbortController();
    const reading = this.start(first, work);
    const waitMs = Math.min(Math.max(this.patienceMs, 2 * this.lastDurationMs), LONGEST_WAIT * this.patienceMs);
    let timer: NodeJS.Timeout | undefined;
    const stalled = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => {
        this.stall = { first, retriedAt: 0 };
        this.retry(this.stall, work, this.patienceMs);
        resolve(undefined);
      }, waitMs);
    });
    return Promise.race([reading, stalled]).finally(() => clearTimeout(timer));
  }

  dispose(): void {
    clearTimeout(this.stall?.timer);
    this.disposed.abort();
  }

  /** Each try ends the one before, so no more than two readings ever run. */
  private retry(stall: Stall, work: () => Promise<unknown>, pauseMs: number): void {
    if (this.disposed.signal.aborted) return;
    clearTimeout(stall.timer);
    stall.retry?.abort();
    stall.retry = new AbortController();
    stall.retriedAt = Date.now();
    // Its failure is met again by the reading that follows.
    this.start(stall.retry, work).catch(() => undefined);
    const nextMs = Math.min(2 * pauseMs, LONGEST_PAUSE * this.patienceMs);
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
