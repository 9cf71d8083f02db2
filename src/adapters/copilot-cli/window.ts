// Copilot CLI's limit for a prompt, and the size at which it starts to compact.
import { msg } from '../../base/message';
import { windowsBefore } from '../common/compaction-point';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';

const DEFAULT_THRESHOLD = 0.8;

/** It compacts in the background while the session goes on, so a few replies may exceed the size. */
export function windows({ reported }: Reading): WindowSize[] {
  if (!reported) return [];
  const chosen = Number(process.env.COPILOT_BACKGROUND_COMPACTION_THRESHOLD);
  const isChosen = chosen > 0 && chosen <= 1;
  const share = isChosen ? chosen : DEFAULT_THRESHOLD;
  return windowsBefore(
    {
      size: Math.round(reported.size * share),
      source: isChosen ? 'setting' : 'reported',
      detail: msg`where Copilot CLI compacts: ${Math.round(100 * share)}% of the limit that it reports`,
      isSoft: true,
    },
    { size: reported.size, source: 'reported', detail: msg`reported by Copilot CLI` },
  );
}
