// Which receipt belongs to which feature, and what it shows.
import { describeDuration } from '../base/duration';
import { shortHash } from '../git/repository';
import type { ReceiptRecord } from '../journal/receipt-records';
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
  /** Stands for its wording. */
  key: string;
  /** Its own `verify`, else the command that is remembered. */
  command: string | null;
  receipt: Receipt | undefined;
  evidence: Evidence;
  standing: Standing;
}

/** `code` is the present fingerprint. */
export function judgeFeatures(
  features: readonly (Feature & { standing?: never })[],
  journal: Pick<Journal, 'latest'> | undefined,
  code: string | null,
): JudgedFeature[] {
  const keys = keysOf(features);
  return features.map((feature, index) => {
    const key = keys[index] ?? '';
    const event = journal?.latest('receipt', key);
    // A receipt for another command than the feature's own says nothing about that one.
    const applies = event && (event.data.byHand || feature.verify === null || feature.verify === event.data.command);
    const receipt = applies
      ? { ...event.data, id: event.id, time: event.time, current: isSameCode(code, event.data.fingerprint) }
      : undefined;
    const evidence = evidenceOf(receipt);
    const command = feature.verify ?? event?.data.command ?? null;
    // V8 copies many times faster into a literal that has its own fields first.
    return { key, command, receipt, evidence, standing: standingOf(feature, evidence, receipt), ...feature };
  });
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

function standingOf({ passes }: Feature, evidence: Evidence, receipt: Receipt | undefined): Standing {
  if (evidence === 'failed') return receipt?.regressed ? 'regressed' : 'failed';
  if (!passes) return 'not-passing';
  return evidence === 'none' ? 'claimed' : evidence;
}

export function isVerified({ standing }: JudgedFeature): boolean {
  return standing === 'current' || standing === 'older' || standing === 'confirmed';
}

/** Marked as passing, with nothing to show for it. */
export function isOnlyClaimed(feature: JudgedFeature): boolean {
  return feature.passes && !isVerified(feature);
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

/** "113 of 202 pass, 72 of them only claimed" */
export function describePasses(features: readonly JudgedFeature[]): string {
  const [passing, claimed] = [countPassing(features), features.filter(isOnlyClaimed).length];
  const believable = claimed > 0 ? `, ${claimed} of them only claimed` : passing > 0 ? ', all verified' : '';
  return `${passing} of ${features.length} pass${believable}`;
}
