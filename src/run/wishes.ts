// Watches for reasons to halt that come from outside the loop: the user's wish, a signal, and the clock.
import { describeDuration } from '../base/duration';
import { stampNow } from '../base/stamp';
import { journalFile, readJournal } from '../journal/journal';
import { STOPPED_BY_USER } from '../work/run';
import { Halt, type Run } from './run';

const LOOK_MS = 200;
/** A session that is nearly over may finish. After this long it is interrupted between two tools. */
const PAUSE_GRACE_MS = 10_000;

/** Returns the function that ends the watch. */
export function watchWishes(run: Run, signal: AbortSignal | undefined): () => void {
  const paused = new Halt('paused', 'Paused by you. `baton run resume` goes on.');
  let [stamp, pausingSince] = ['', Infinity];

  async function look(): Promise<void> {
    const { timeMs } = run.plan.limits;
    if (signal?.aborted) run.halt(paused);
    if (run.elapsedMs > timeMs) {
      run.halt(
        new Halt(
          'stopped',
          `It has reached its time limit of ${describeDuration(timeMs)}. \`baton run resume --max-time …\` goes on.`,
        ),
      );
    }
    const isSafe =
      run.state.state.startsWith('waiting') || (Date.now() - pausingSince > PAUSE_GRACE_MS && !run.isInTool);
    if (run.wanted === paused && isSafe) run.halt(paused);
    const now = stampNow([journalFile(run.home)]);
    if (now === stamp) return;
    stamp = now;
    const { wish, runner } = (await readJournal(run.home)).latest('wish', run.id)?.data ?? {};
    if (runner !== run.state.runner) return;
    if (wish === 'stop') run.halt(new Halt('stopped', STOPPED_BY_USER));
    run.wanted ??= paused;
    pausingSince = Math.min(pausingSince, Date.now());
  }

  const timer = setInterval(() => void look().catch(() => undefined), LOOK_MS);
  return () => clearInterval(timer);
}
