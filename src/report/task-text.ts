// A task's totals in words, the same in the editor and on the command line.
import { commaList, msg, plural, type Text } from '../base/message';
import { shortCount } from '../context/session';
import type { TaskLine } from './task-lines';

export function describeTask({ contexts, omitted, relays, handoffs, compactions, tokensProcessed }: TaskLine): Text {
  return commaList([
    omitted > 0
      ? msg`the newest ${contexts.length} of ${contexts.length + omitted} contexts`
      : plural(contexts.length, 'context'),
    relays.length > 0 && plural(relays.length, 'relay'),
    handoffs.length > 0 && plural(handoffs.length, 'handoff without a relay', 'handoffs without a relay'),
    compactions.length > 0 && plural(compactions.length, 'compaction'),
    tokensProcessed !== null && msg`${shortCount(tokensProcessed)} tokens processed`,
  ]);
}
