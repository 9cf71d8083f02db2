import type { WindowSize } from '../sessions';

/** From this share of a window on, a compaction leaves room to hand off after the warning. */
const LATE = 0.75;

/** The window that the agent's own meter shows, so that the two agree, unless it compacts too early for that. */
export function windowsBefore(compaction: WindowSize, shown: WindowSize): WindowSize[] {
  return compaction.size >= LATE * shown.size ? [{ ...shown, compactsAt: compaction.size }] : [compaction, shown];
}
