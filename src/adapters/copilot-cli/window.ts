// The size at which Copilot CLI starts to compact.
import { msg } from '../../base/message';
import type { Reading } from '../reading';
import type { WindowSize } from '../sessions';

const DEFAULT_THRESHOLD = 0.8;

/** It compacts in the background while the session goes on, so a few replies may exceed the size. */
export function windows({ reported }: Reading): WindowSize[] {
  if (!reported) return [];
  const chosen = Number(process.env.COPILOT_BACKGROUND_COMPACTION_THRESHOLD);
  const isChosen = chosen > 0 && chosen <= 1;
  const share = isChosen ? chosen : DEFAULT_THRESHOLD;
  return [
    {
      size: Math.round(reported.size * share),
      source: isChosen ? 'setting' : 'reported',
      detail: msg`where Copilot CLI compacts: ${Math.round(100 * share)}% of the limit that it reports`,
      isSoft: true,
    },
    { size: reported.size, source: 'reported', detail: msg`the model’s window` },
  ];
}
