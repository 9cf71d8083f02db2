// Which receipt belongs to which feature, and what it shows.
import { describeDuration } from '../base/duration';
import { shortHash } from '../git/repository';
import type { ReceiptRecord } from '../journal/receipt-records';
import type { JournalEvent } from '../journal/events';
import type { Journal } from '../journal/journal';
import { countPassing, wordingOfFeature, type Feature } from '../notes/features/feature';
import { isSameCode } from './code';

export type Evidence = 'none' | 'current' | 'older' | 'failed' | 'confirmed';

/** What the list and the evidence say together. */
export type Standing = 'not-passing' | 'claimed' | 'current' | 'older' | 'confirmed' | 'failed' | 'regressed';

export interface Receipt extends ReceiptRecord {
  id: string;
  time: string;
  /** Whether it is of the code as it is now. Null if that cannot be told. */
  current: boolean | null;
}

export interface JudgedFeature extends Feature {
  /** What the list says. `passes` differs from it where a receipt knows better. */
  marked: boolean;
  /** Stands for its wording. */
  key: string;
  /** Its own `verify`, else the command that is remembered. */
  command: string | null;
  receipt: Receipt | undefined;
  evidence: Evidence;
  standing: Standing;
}

/** From where the receipts are read. */
export interface Checkout {
  worktree: string;
  /** Null on a detached HEAD and without git. */
  branch: string | null;
}

type ReceiptEvent = JournalEvent<'receipt'>;

/** `code` is the present fingerprint. Without `checkout`, every receipt counts as made there. */
export function judgeFeatures(
  features: readonly (Feature & { standing?: never })[],
  journal: Pick<Journal, 'all'> | undefined,
  code: string | null,
  checkout?: Checkout,
): JudgedFeature[] {
  const keys = keysOf(features);
  const receipts = receiptsByKey(journal);
  const isOwn = ({ worktree, data: { branch } }: ReceiptEvent): boolean =>
    !checkout || (typeof branch === 'string' ? branch === checkout.branch : worktree === checkout.worktree);
  return features.map((feature, index) => {
    const key = keys[index] ?? '';
    const all = receipts.get(key) ?? [];
    // Work in another worktree lends its command only once it has arrived here.
    const isHere = (event: ReceiptEvent): boolean =>
      event.worktree === checkout?.worktree || feature.passes || isSameCode(code, event.data.fingerprint) === true;
    const command = feature.verify ?? (all.find(isOwn) ?? all.find(isHere))?.data.command ?? null;
    // A receipt for another command says nothing about this one.
    const relevant = all.filter(({ data }) => data.byHand || data.command === command);
    const event = telling(relevant, feature.passes, code, isOwn);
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
    // A failure set the list back, and the code has since returned to where it passed.
    const isBack =
      receipt?.current === true &&
      relevant.slice(0, event && relevant.indexOf(event)).some(({ data }) => data.outcome === 'failed');
    const passes = evidence !== 'failed' && (feature.passes || isBack);
    const standing = standingOf(passes, evidence, receipt);
    // V8 copies many times faster into a literal that has its own fields first.
    const judged = { key, command, receipt, evidence, standing, marked: feature.passes, ...feature };
    judged.passes = passes;
    return judged;
  });
}

/** Each feature's, newest first. */
function receiptsByKey(journal: Pick<Journal, 'all'> | undefined): Map<string | undefined, ReceiptEvent[]> {
  const byKey = new Map<string | undefined, ReceiptEvent[]>();
  for (const event of journal?.all('receipt') ?? []) {
    const known = byKey.get(event.key);
    if (known) known.push(event);
    else byKey.set(event.key, [event]);
  }
  return byKey;
}

/**
 * The newest receipt of this very code, wherever it was made. Else the newest that was made on this branch; a pass from
 * another counts too if the list here has that pass, as it does after a merge.
 */
function telling(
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

/** Entries of the same wording are told apart by their category, and then by their id. */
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

function standingOf(passes: boolean, evidence: Evidence, receipt: Receipt | undefined): Standing {
  if (evidence === 'failed') return receipt?.regressed ? 'regressed' : 'failed';
  if (!passes) return 'not-passing';
  return evidence === 'none' ? 'claimed' : evidence;
}

export function isVerified({ standing }: JudgedFeature): boolean {
  return standing === 'current' || standing === 'older' || standing === 'confirmed';
}

/** Verified on the code as it is now, by its command or by a person. */
export function isVerifiedNow(feature: JudgedFeature): boolean {
  return isVerified(feature) && feature.receipt?.current === true;
}

/** Marked as passing, with nothing to show for it or against it. */
export function isOnlyClaimed({ standing }: JudgedFeature): boolean {
  return standing === 'claimed';
}

/** "passed, 3 tests, 1.2 s" */
export function describeReceipt({ outcome, byHand, reason, exitCode, tests, durationMs }: ReceiptRecord): string {
  if (byHand) return outcome === 'confirmed' ? 'confirmed by a person' : `failed for a person: ${reason ?? ''}`;
  const ran = tests ? tests.passed + tests.failed : 0;
  return [
    outcome,
    reason ?? `exit ${exitCode ?? 'unknown'}`,
    tests && ran > 0 && `${tests.passed} of ${ran} tests pass`,
    describeDuration(durationMs),
  ]
    .filter(Boolean)
    .join(', ');
}

/** "113 of 202 pass, 72 of them only claimed, 30 verified on older code" */
export function describePasses(features: readonly JudgedFeature[]): string {
  const [passing, claimed] = [countPassing(features), features.filter(isOnlyClaimed).length];
  const verified = (current: boolean | null): number =>
    features.filter((feature) => isVerified(feature) && feature.receipt?.current === current).length;
  const [now, older, unknown] = [verified(true), verified(false), verified(null)];
  return [
    `${passing} of ${features.length} pass`,
    passing > 0 && now === passing && 'all verified',
    claimed > 0 && `${claimed} of them only claimed`,
    older > 0 && `${older} verified on older code`,
    unknown > 0 && `${unknown} verified on unknown code`,
  ]
    .filter(Boolean)
    .join(', ');
}
