// How many features passed, and how many of those were verified, along the branch's history.
import { namesOfList, readList } from '../evidence/guard/history';
import { isVerified, judgeFeatures, type JudgedFeature } from '../evidence/receipts';
import { firstParentCommits } from '../git/history';
import type { DatedCommit } from '../git/porcelain';
import type { JournalEvent } from '../journal/events';
import { viewOf } from '../journal/journal';
import { folderOf, JournalIndex } from '../journal/journal-index';
import { countPassing, type Feature } from '../notes/features/feature';
import type { Status } from '../status/status';

/** Each commit costs two git calls, and a chart has no room for more. */
const MAX_COMMITS = 100;
/** Git keeps whole seconds. */
const COMMIT_SLACK_MS = 999;

export interface FeatureCounts {
  /** Null for the work tree as it is now. */
  commit: string | null;
  time: string;
  total: number;
  passing: number;
  /** According to the receipts that this clone had at the time. Null before its first receipt. */
  verified: number | null;
}

/** Oldest first. `events` are the whole journal's. */
export async function readFeatureHistory(status: Status, events: readonly JournalEvent[]): Promise<FeatureCounts[]> {
  const { project, features, sources, git } = status;
  const { file } = sources.features;
  if (file === undefined) return [];
  const { repo } = project;
  const receipts = events.filter(
    ({ type, worktree }) => type === 'receipt' && folderOf(worktree) === folderOf(project.worktree),
  );
  const checkout = { worktree: project.worktree, branch: git?.branch ?? null };
  const index = new JournalIndex();
  let indexed = 0;
  const tally = (commit: string | null, time: number, list: readonly Feature[]): FeatureCounts => {
    for (let next = receipts[indexed]; next && isBy(next, time); next = receipts[++indexed]) index.add(next);
    return count(commit, time, judgeFeatures(list, viewOf(project, index), null, checkout), indexed > 0);
  };

  const tallies: FeatureCounts[] = [];
  if (repo && git?.head) {
    const names = await namesOfList(project, repo, file);
    const [all, editing] = await Promise.all([firstParentCommits(repo), firstParentCommits(repo, names)]);
    for (const { id, time } of spread(relevantCommits(all, editing, receipts), MAX_COMMITS)) {
      const list = await readList(project, repo, file, id, names);
      if (list?.length) tallies.push(tally(id, Date.parse(time), list));
    }
  }
  return features?.items.length ? [...tallies, count(null, Date.now(), features.items, receipts.length > 0)] : tallies;
}

function count(
  commit: string | null,
  time: number,
  list: readonly JudgedFeature[],
  hasReceipts: boolean,
): FeatureCounts {
  const verified = hasReceipts ? list.filter(isVerified).length : null;
  return { commit, time: new Date(time).toISOString(), total: list.length, passing: countPassing(list), verified };
}

function isBy(receipt: JournalEvent, time: number): boolean {
  return Date.parse(receipt.time) <= time + COMMIT_SLACK_MS;
}

/** The commits that changed the list, and the first after each receipt. */
function relevantCommits(
  all: readonly DatedCommit[],
  editing: readonly DatedCommit[],
  receipts: readonly JournalEvent[],
): DatedCommit[] {
  const ids = new Set(editing.map(({ id }) => id));
  let passed = 0;
  return all.filter(({ id, time }) => {
    const before = passed;
    for (let next = receipts[passed]; next && isBy(next, Date.parse(time));) next = receipts[++passed];
    return passed > before || ids.has(id);
  });
}

/** At most `count` items, at even distances from the first to the last. */
function spread<T>(items: readonly T[], count: number): T[] {
  const step = Math.max(1, (items.length - 1) / (count - 1));
  const kept = new Set(Array.from({ length: count }, (_, index) => Math.round(index * step)));
  return items.filter((_, index) => kept.has(index));
}
