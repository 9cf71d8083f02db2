// Finds the features that do not pass here only because another worktree's branch is not merged.
import { statOf } from '../adapters/common/files';
import { groupBy } from '../base/aggregate';
import type { JudgedFeature } from '../evidence/receipts';
import { otherCheckouts } from '../git/checkouts';
import { headLogFiles, unmergedBranches } from '../git/history';
import type { Project } from '../git/project';
import { workingBranch } from '../git/refs';
import type { Journal } from '../journal/journal';

export interface UnmergedFeature {
  feature: JudgedFeature;
  branch: string;
  /** Its worktree is gone, or on another branch. The branch may be in review, or abandoned. */
  isLeft: boolean;
}

export async function verifiedElsewhere(
  { repo }: Project,
  features: readonly JudgedFeature[],
  journal: Journal | undefined,
): Promise<UnmergedFeature[]> {
  const open = new Map(
    features
      .filter(({ passes, evidence }) => !passes && evidence !== 'failed')
      .map((feature) => [feature.key, feature]),
  );
  const receipts = (journal?.all('receipt') ?? []).filter(
    ({ key = '', worktree }) => open.has(key) && worktree !== repo?.worktree,
  );
  if (!repo || receipts.length === 0) return [];
  const checkouts = await Promise.all(
    otherCheckouts(repo).map(async (checkout) => ({ ...checkout, branch: await workingBranch(checkout, true) })),
  );
  const found = new Map<JudgedFeature, UnmergedFeature>();
  let ahead: Promise<Map<string, number>> | undefined;
  for (const [branch, onBranch] of groupBy(receipts, ({ data }) => data.branch)) {
    for (const [key = '', [latest]] of groupBy(onBranch, (receipt) => receipt.key)) {
      const feature = open.get(key);
      if (!feature || !latest || typeof branch !== 'string' || latest.data.outcome === 'failed') continue;
      const checkout = checkouts.find((other) => other.worktree === latest.worktree && other.branch === branch);
      const time = Date.parse(latest.time);
      const lastCommit = async (): Promise<number> => (await (ahead ??= unmergedBranches(repo))).get(branch) ?? 0;
      // What was never committed has gone with its worktree.
      const isUnmerged = checkout
        ? time > lastMove(checkout.gitDir) || (await lastCommit()) > 0
        : (await lastCommit()) >= Math.floor(time / 1000);
      if (isUnmerged && (checkout || !found.has(feature))) found.set(feature, { feature, branch, isLeft: !checkout });
    }
  }
  return [...found.values()];
}

/** When the checkout's HEAD last moved, as it does at a commit. */
function lastMove(gitDir: string): number {
  return Math.max(...headLogFiles(gitDir).map((file) => statOf(file)?.mtimeMs ?? 0));
}
