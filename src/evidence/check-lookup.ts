// Finds the check's result for a state of the code. A result is a fact about code, so it holds wherever that code returns.
import type { CheckRecord } from '../journal/check-records';
import type { JournalEvent } from '../journal/events';
import type { Journal } from '../journal/journal';
import { isHealthy } from './check-summary';

type CheckEvent = JournalEvent<'check'>;

/** A branch keeps its result when another branch is checked on the same code. */
export function checkKey({ fingerprint, branch }: CheckRecord): string {
  return `${fingerprint ?? ''} ${branch ?? ''}`;
}

/** The result on this code, or else the branch's last. Another branch's failure is not this one's. */
export function checkFor(
  journal: Journal | undefined,
  code: string | null,
  branch: string | null,
): CheckEvent | undefined {
  const all = journal?.all('check') ?? [];
  const [latest] = all;
  return (
    all.find(({ data }) => code !== null && data.fingerprint === code) ??
    lastOnBranch(all, branch) ??
    (latest && isHealthy(latest.data) ? latest : undefined)
  );
}

/** The check whose accepted failures hold here: the branch's last, unless failures have been accepted since. */
export function acceptedIn(journal: Journal, branch: string | null): CheckRecord | undefined {
  const all = journal.all('check');
  const own = lastOnBranch(all, branch);
  const newer = all.find(({ data }) => (data.baseline?.since ?? '') > (own?.time ?? ''));
  return (own ? (newer ?? own) : all[0])?.data;
}

function lastOnBranch(all: readonly CheckEvent[], branch: string | null): CheckEvent | undefined {
  return all.find(({ data }) => data.branch === undefined || data.branch === branch);
}
