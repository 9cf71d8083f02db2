// The Features view.
import { t } from '@vscode/l10n';
import { describeReceipt, isOnlyClaimed, isVerified, type JudgedFeature, type Standing } from '../../evidence/receipts';
import type { Status } from '../../handoff/status';
import { countPassing, isPassing, isWaiting, nextFeature, type Feature } from '../../notes/features/feature';
import { fromCore } from '../language/core-words';
import { retirementRows, violationRows } from './finding-rows';
import { ago, COLORS, type Row } from './row';
import { sourceRows } from './source-rows';
import { standingLooks } from './standing';

export interface FeatureFilter {
  text: string;
  passes?: boolean;
  standing?: Extract<Standing, 'claimed' | 'failed' | 'regressed'>;
}

export function filterWords({ text, passes, standing }: FeatureFilter): string {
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
export function nextFeatureRows({ features }: Status): Row[] {
  const next = features && nextFeature(features.items);
  if (!next) return [];
  return [
    { ...featureRow(features.file, next, true, false), description: t('feature {0}', next.id), context: undefined },
  ];
}

export function featureRows(status: Status, filter?: FeatureFilter): Row[] {
  const { features, sources } = status;
  const findings = [...sourceRows(status, 'features'), ...violationRows(status), ...retirementRows(status)];
  if (!features) return findings;
  const next = nextFeature(features.items);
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

  const groups = [...categories].flatMap(([category, members]): Row[] => {
    const shown = members.filter((feature) => matches(feature, filter));
    return shown.length === 0
      ? []
      : [
          {
            key: `${category ?? ''}${filter ? ' filtered' : ''}`,
            label: members[0]?.category ?? t('Other'),
            description: filter ? String(shown.length) : passCount(members),
            expanded: filter !== undefined,
            children: () => shown.map(row),
          },
        ];
  });
  // In a long list, these would otherwise be hidden in their categories.
  const regressed = features.items.filter((feature) => feature.standing === 'regressed' && feature !== next);
  const urgent = filter ? [] : [...regressed.slice(0, 5), ...features.items.filter((feature) => feature === next)];
  return [...findings, ...urgent.map(row), ...groups, ...offer];
}

function matches(feature: JudgedFeature, filter: FeatureFilter | undefined): boolean {
  if (!filter) return true;
  if (filter.standing && feature.standing !== filter.standing) return false;
  const { id, title, category, status, steps, passes } = feature;
  const haystack = [id, title, category, status, ...steps].join(' ').toLowerCase();
  return (
    (filter.passes ?? passes) === passes &&
    filter.text
      .toLowerCase()
      .split(/\s+/)
      .every((word) => haystack.includes(word))
  );
}

function featureRow(file: string, feature: JudgedFeature, isNext: boolean, isWritable: boolean): Row {
  const { id, title, passes, status, steps, line, standing, receipt, command } = feature;
  const { words, sentence, ...looks } = standingLooks(feature);
  const ownWords = status !== null && !isPassing(status) && !isWaiting(status) ? status : undefined;
  const isPlain = standing === 'not-passing';
  return {
    key: id,
    // The sidebar cuts a row's end off, so what must not be missed goes in front.
    label: standing === 'regressed' ? t('Regressed: {0}', title) : isNext ? t('Next: {0}', title) : title,
    description: isPlain ? ownWords : standing === 'regressed' ? receipt && ago(receipt.time) : words,
    tooltip: [
      `${id}: ${title}`,
      (isPlain ? ownWords : undefined) ?? sentence,
      ...(receipt ? [`${fromCore(describeReceipt(receipt))}, ${ago(receipt.time)}`] : []),
      ...steps.map((step, index) => `${index + 1}. ${step}`),
      ...(command === null ? [] : [`$ ${command}`]),
    ].join('\n'),
    ...(isNext && isPlain ? { icon: 'arrow-circle-right', color: COLORS.active } : looks),
    state: isNext && isPlain ? t('Next to work on') : sentence,
    command: receipt && 'baton.showReceipt',
    context: isWritable ? (passes ? 'feature.passing' : 'feature.failing') : 'feature',
    id,
    text: title,
    file,
    line,
    children:
      steps.length > 0
        ? () =>
            steps.map((step, index) => ({
              label: /^(?:step )?\d+[.:)]/i.test(step) ? step : `${index + 1}. ${step}`,
              file,
              line,
            }))
        : undefined,
  };
}
