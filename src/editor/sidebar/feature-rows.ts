// The Features view, and how a feature's verification status is shown.
import { t } from '@vscode/l10n';
import { localize } from '../../base/localize';
import {
  describeReceipt,
  isOnlyClaimed,
  isVerified,
  type JudgedFeature,
  type Receipt,
  type VerificationStatus,
} from '../../evidence/receipts';
import { countPassing, isPassing, isWaiting, type Feature } from '../../notes/features/feature';
import type { Status } from '../../status/status';
import { retirementRows, violationRows } from './evidence-rows';
import { ago, COLORS, type Row } from './row';
import { sourceRows } from './source-rows';

export interface FeatureFilter {
  text: string;
  passes?: boolean;
  standing?: Extract<VerificationStatus, 'claimed' | 'failed' | 'regressed'>;
}

export function describeFilter({ text, passes, standing }: FeatureFilter): string {
  return [
    passes !== undefined && (passes ? t('passing') : t('not passing')),
    standing && { claimed: t('only claimed'), failed: t('failed'), regressed: t('regressed') }[standing],
    text && `“${text}”`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function featuresSummary(features: readonly JudgedFeature[]): string {
  return features.some(({ receipt }) => receipt)
    ? t('{0} pass, {1} verified', passCount(features), features.filter(isVerified).length)
    : t('{0} pass', passCount(features));
}

function passCount(features: readonly Feature[]): string {
  return t('{0} of {1}', countPassing(features), features.length);
}

/** For the Progress view, which has no menu for a feature. */
export function nextFeatureRows({ features, assignment: { next } }: Status): Row[] {
  if (!features || !next) return [];
  return [
    { ...featureRow(features.file, next, true, false), description: t('feature {0}', next.id), context: undefined },
  ];
}

export function featureRows(status: Status, filter?: FeatureFilter): Row[] {
  const { features, sources } = status;
  const findings = [...sourceRows(status, 'features'), ...violationRows(status), ...retirementRows(status)];
  if (!features) return findings;
  const { next } = status.assignment;
  const row = (feature: JudgedFeature): Row =>
    featureRow(features.file, feature, feature === next, sources.features.owner === undefined);

  const proposal = {
    label: t('Have the agent propose verify commands'),
    icon: 'lightbulb',
    command: 'baton.proposeCommands',
  };
  const canOffer = !filter && sources.features.owner === undefined && features.items.some(isOnlyClaimed);
  const offer = canOffer && features.items.every(({ command }) => command === null) ? [proposal] : [];

  const categories = new Map<string | null, JudgedFeature[]>();
  for (const feature of features.items) {
    // "Orders" and "orders" are one group.
    const key = feature.category?.normalize('NFKC').toLowerCase() ?? null;
    const members = categories.get(key) ?? [];
    members.push(feature);
    categories.set(key, members);
  }
  if ([...categories.keys()].every((category) => category === null)) {
    return [...findings, ...features.items.filter((feature) => matches(feature, filter)).map(row), ...offer];
  }

  const groups = [...categories].flatMap(([category, members]): Row | [] => {
    const shown = members.filter((feature) => matches(feature, filter));
    if (shown.length === 0) return [];
    return {
      key: `${category ?? ''}${filter ? ' filtered' : ''}`,
      label: members[0]?.category ?? t('Other'),
      description: filter ? String(shown.length) : passCount(members),
      expanded: filter !== undefined,
      children: () => shown.map(row),
    };
  });
  // Show regressed features and the next feature at the top, because their categories are collapsed.
  const regressed = features.items.filter((feature) => feature.standing === 'regressed' && feature !== next);
  const urgent = filter ? [] : [...regressed.slice(0, 5), ...features.items.filter((feature) => feature === next)];
  return [...findings, ...urgent.map(row), ...groups, ...offer];
}

function matches(feature: JudgedFeature, filter: FeatureFilter | undefined): boolean {
  if (!filter) return true;
  if (filter.standing && feature.standing !== filter.standing) return false;
  const { id, title, category, status, steps, passes } = feature;
  const haystack = [id, title, category, status, ...steps].join(' ').toLowerCase();
  const words = filter.text.toLowerCase().split(/\s+/);
  return (filter.passes ?? passes) === passes && words.every((word) => haystack.includes(word));
}

function featureRow(file: string, feature: JudgedFeature, isNext: boolean, isWritable: boolean): Row {
  const { id, title, passes, status, steps, line, standing, receipt, command } = feature;
  const { shortLabel, sentence, ...style } = verificationStyle(feature);
  const customStatus = status !== null && !isPassing(status) && !isWaiting(status) ? status : undefined;
  const isPlain = standing === 'not-passing';
  const stepRow = (step: string, index: number): Row => ({
    label: /^(?:step )?\d+[.:)]/i.test(step) ? step : `${index + 1}. ${step}`,
    file,
    line,
  });
  return {
    key: id,
    // The sidebar truncates long rows, so the most important word comes first.
    label: standing === 'regressed' ? t('Regressed: {0}', title) : isNext ? t('Next: {0}', title) : title,
    description: isPlain ? customStatus : standing === 'regressed' ? receipt && ago(receipt.time) : shortLabel,
    tooltip: [
      `${id}: ${title}`,
      (isPlain ? customStatus : undefined) ?? sentence,
      ...(receipt ? [`${localize(describeReceipt(receipt))}, ${ago(receipt.time)}`] : []),
      ...steps.map((step, index) => `${index + 1}. ${step}`),
      ...(command === null ? [] : [`$ ${command}`]),
    ].join('\n'),
    ...(isNext && isPlain ? { icon: 'arrow-circle-right', color: COLORS.active } : style),
    state: isNext && isPlain ? t('Next to work on') : sentence,
    command: receipt && 'baton.showReceipt',
    context: isWritable ? (passes ? 'feature.passing' : 'feature.failing') : 'feature',
    id,
    text: title,
    file,
    line,
    children: steps.length > 0 ? () => steps.map(stepRow) : undefined,
  };
}

interface VerificationStyle {
  icon: string;
  color?: string;
  shortLabel: string;
  sentence: string;
}

export function verificationStyle({ standing, receipt }: JudgedFeature): VerificationStyle {
  const isCodeKnown = receipt?.current === false;
  const styles: Record<VerificationStatus, VerificationStyle> = {
    'not-passing': { icon: 'circle-large-outline', shortLabel: t('not passing'), sentence: t('Not passing') },
    claimed: {
      icon: 'unverified',
      color: COLORS.warning,
      shortLabel: t('claimed'),
      sentence: t('Claimed: marked as passing, with no receipt'),
    },
    current: {
      icon: 'pass-filled',
      color: COLORS.good,
      shortLabel: t('verified'),
      sentence: t('Verified on this code'),
    },
    older: {
      icon: 'pass',
      color: COLORS.good,
      shortLabel: isCodeKnown ? t('verified on older code') : t('verified, code unknown'),
      sentence: isCodeKnown
        ? t('Verified on older code')
        : t('Verified; without git, Baton cannot determine on which code'),
    },
    confirmed: {
      icon: 'account',
      color: COLORS.good,
      shortLabel: t('confirmed by hand'),
      sentence: t('Confirmed by a person'),
    },
    failed: {
      icon: 'close',
      color: COLORS.bad,
      shortLabel: t('failed'),
      sentence: t('Not passing: its verification failed'),
    },
    regressed: {
      icon: 'error',
      color: COLORS.bad,
      shortLabel: t('regressed'),
      sentence: t('Regressed: it was verified before, and fails now'),
    },
  };
  return styles[standing];
}

export function receiptText(feature: JudgedFeature, receipt: Receipt): string {
  const { byHand, command, time, current, fingerprint } = receipt;
  const code = current === null ? t('unknown') : current ? t('as it is now') : t('older than the current code');
  return [
    t('Feature {0}: {1}', feature.id, feature.title),
    ...feature.steps.map((step, index) => `  ${index + 1}. ${step}`),
    '',
    verificationStyle(feature).sentence,
    t('Result: {0}', localize(describeReceipt(receipt))),
    t('Time: {0}', new Date(time).toLocaleString()),
    t('Code: {0}', fingerprint === null ? code : `${fingerprint.slice(0, 12)}, ${code}`),
    ...(byHand ? [] : ['', `$ ${command ?? ''}`]),
  ].join('\n');
}
