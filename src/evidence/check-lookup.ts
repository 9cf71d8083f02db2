// Finds the check's result for a state of the code.
import type { JournalEvent } from '../journal/events';
import type { Journal } from '../journal/journal';

/** The result on this code if there is one, and otherwise the nearest on older code. `branch` is null if detached. */
export function checkFor(
  journal: Journal | undefined,
  code: string | null,
  branch: string | null,
): JournalEvent<'check'> | undefined {
  if (!journal) return undefined;
  const latest = journal.latest('check');
  const exact = code === null ? undefined : journal.latest('check', code);
  return (
    exact ??
    journal.all('check').find(({ data }) => data.branch === undefined || data.branch === branch) ??
    (code === null ? latest : undefined)
  );
}
