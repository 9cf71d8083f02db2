// Matches receipts to features, and derives each feature's verification status.
import { groupBy } from '../base/aggregate';
import { describeDuration } from '../base/duration';
import { commaList, msg, type Text } from '../base/message';
import { shortHash } from '../git/repository';
import type { JournalEvent } from '../journal/events';
import type { ReceiptRecord } from '../journal/evidence-records';
import type { Journal } from '../journal/journal';
import { countPassing, wordingOfFeature, type Feature } from '../notes/features/feature';
import { describeExit } from './check-result';
import { isSameCode } from './fingerprint';
import { countRun } from './results/results';

export type Evidence = 'none' | 'current' | 'older' | 'failed' | 'confirmed';

/** The status in the list, combined with the evidence. */
export type VerificationStatus = 'not-passing' | 'claimed' | 'current' | 'older' | 'confirmed' | 'failed' | 'regressed';

export interface Receipt extends ReceiptRecord {
  id: string;
  time: string;
  /** Whether the receipt is for the current code. Null if that is unknown. */
  current: boolean | null;
}

export interface JudgedFeature extends Feature {
  /** The status in the list. `passes` differs from it when a receipt overrides it. */
  marked: boolean;
  /** A hash of the feature's wording. */
  key: string;
  /** Its own `verify`, else the command that is remembered. */
  command: string | null;
  receipt: Receipt | undefined;
  evidence: Evidence;
  standing: VerificationStatus;
}

export interface Checkout {
  worktree: string;
  /** Null on a detached HEAD and without git. */
  branch: string | null;
}

type ReceiptEvent = JournalEvent<'receipt'>;

/** `code` is the current fingerprint. Without `checkout`, all receipts are treated as made in this checkout. */
export function judgeFeatures(
  features: readonly (Feature & { standing?: never })[],
  journal: Pick<Journal, 'all'> | undefined,
  code: string | null,
  checkout?: Checkout,
): JudgedFeature[] {
  const keys = keysOf(features);
  const receipts = groupBy(journal?.all('receipt') ?? [], ({ key }) => key);
  const isOwn = ({ worktree, data: { branch } }: ReceiptEvent): boolean =>
    !checkout || (typeof branch === 'string' ? branch === checkout.branch : worktree === checkout.worktree);
  return features.map((feature, index) => {
    const key = keys[index] ?? '';
    const all = receipts.get(key) ?? [];
    // A command from another worktree is used only after that work has been merged here.
    const isHere = (event: ReceiptEvent): boolean =>
      event.worktree === checkout?.worktree || feature.passes || isSameCode(code, event.data.fingerprint) === true;
    const command = feature.verify ?? (all.find(isOwn) ?? all.find(isHere))?.data.command ?? null;
    // A receipt for another command says nothing about this one.
    const relevant = all.filter(({ data }) => data.byHand || data.command === command);
    const event = decidingReceipt(relevant, feature.passes, code, isOwn);
    const receipt = event && {
      ...event.data,
      id: event.id,
      time: event.time,
      current: isSameCode(code, event.data.fingerprint),
      regressed:
        event.data.outcome === 'failed' &&
        (event.data.regressed || relevant.some((other) => isOwn(other) && other.data.outcome !== 'failed')),
    };
    const evidence = evidenceOf(receipt);
    // A failure reset the status in the list, and the code has since returned to a version that passed.
    const isBack =
      receipt?.current === true &&
      relevant.slice(0, event && relevant.indexOf(event)).some(({ data }) => data.outcome === 'failed');
    const passes = evidence !== 'failed' && (feature.passes || isBack);
    const standing = statusOf(passes, evidence, receipt);
    // V8 copies many times faster into a literal that has its own fields first.
    const judged = { key, command, receipt, evidence, standing, marked: feature.passes, ...feature };
    judged.passes = passes;
    return judged;
  });
}

/**
 * The newest receipt for exactly this code, from any branch. Otherwise the newest from this branch. A pass from another
 * branch also counts if this list marks the feature as passing, as it does after a merge.
 */
function decidingReceipt(
  receipts: readonly ReceiptEvent[],
  isMarked: boolean,
  code: string | null,
  isOwn: (event: ReceiptEvent) => boolean,
): ReceiptEvent | undefined {
  return (
    receipts.find(({ data }) => isSameCode(code, data.fingerprint)) ??
    receipts.find((event) => isOwn(event) || (isMarked && event.data.outcome !== 'failed'))
  );
}

/** Entries with the same wording are distinguished by category, then by id. */
function keysOf(features: readonly Feature[]): string[] {
  let names = features.map(wordingOfFeature);
  for (const more of [({ category }: Feature) => category ?? '', ({ id }: Feature) => id]) {
    const counts = new Map<string, number>();
    for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
    if (counts.size === names.length) break;
    names = features.map((feature, index) => {
      const name = names[index] ?? '';
      return counts.get(name) === 1 ? name : `${name}\0${more(feature)}`;
    });
  }
  return names.map(shortHash);
}

function evidenceOf(receipt: Receipt | undefined): Evidence {
  if (!receipt) return 'none';
  if (receipt.outcome !== 'passed') return receipt.outcome;
  return receipt.current ? 'current' : 'older';
}

function statusOf(passes: boolean, evidence: Evidence, receipt: Receipt | undefined): VerificationStatus {
  if (evidence === 'failed') return receipt?.regressed ? 'regressed' : 'failed';
  if (!passes) return 'not-passing';
  return evidence === 'none' ? 'claimed' : evidence;
}

export function isVerified({ standing }: JudgedFeature): boolean {
  return standing === 'current' || standing === 'older' || standing === 'confirmed';
}

/** Verified on the current code, by its command or by a person. */
export function isVerifiedNow(feature: JudgedFeature): boolean {
  return isVerified(feature) && feature.receipt?.current === true;
}

/** Marked as passing, without a receipt. */
export function isOnlyClaimed({ standing }: JudgedFeature): boolean {
  return standing === 'claimed';
}

/** "passed, exit 0, 3 of 3 tests pass, 1.2 s" */
export function describeReceipt({ outcome, byHand, reason, exitCode, tests, durationMs }: ReceiptRecord): Text {
  if (byHand) return outcome === 'confirmed' ? msg`confirmed by a person` : msg`failed a manual test: ${reason ?? ''}`;
  const ran = countRun(tests);
  return commaList([
    outcome === 'passed' ? msg`passed` : msg`failed`,
    reason ?? describeExit(exitCode),
    tests && ran > 0 && msg`${tests.passed} of ${ran} tests pass`,
    describeDuration(durationMs),
  ]);
}

/** "113 of 202 pass, 72 of them only claimed, 30 verified on older code" */
export function describePasses(features: readonly JudgedFeature[]): Text {
  const [passing, claimed] = [countPassing(features), features.filter(isOnlyClaimed).length];
  const verified = (current: boolean | null): number =>
    features.filter((feature) => isVerified(feature) && feature.receipt?.current === current).length;
  const [now, older, unknown] = [verified(true), verified(false), verified(null)];
  return commaList([
    msg`${passing} of ${features.length} pass`,
    passing > 0 && now === passing && msg`all verified`,
    claimed > 0 && msg`${claimed} of them only claimed`,
    older > 0 && msg`${older} verified on older code`,
    unknown > 0 && msg`${unknown} verified on unknown code`,
  ]);
}
