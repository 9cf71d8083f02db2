import { t } from '@vscode/l10n';
import { localDay } from '../../base/text';
import { shortId } from '../../git/history';
import type { Tally } from '../../report/feature-history';
import { chart, sample, type Stroke } from './chart';
import { html, type Html } from './html';
import { table } from './table';

export function featureSection(tallies: readonly Tally[]): Html | undefined {
  const [first, now] = [tallies[0], tallies.at(-1)];
  if (!first || !now) return undefined;
  const series: { count: 'total' | 'passing' | 'verified'; stroke: Stroke; label: string }[] = [
    { count: 'total', stroke: 'dotted', label: t('Listed') },
    { count: 'passing', stroke: 'dashed', label: t('Passing') },
    { count: 'verified', stroke: 'main', label: t('Verified') },
  ];
  const measured = series.filter(({ count }) => now[count] !== null);
  const top = Math.max(1, ...tallies.map(({ total }) => total));
  const day = ({ commit, time }: Tally): string => (commit ? localDay(new Date(time)) : t('Now'));
  const drawing = chart({
    summary: measured.map(({ count, label }) => `${label}: ${now[count] ?? ''}`).join(', '),
    top,
    ticks: [0, top].map((value) => ({ value, label: String(value) })),
    lines: measured.map(({ count, stroke }) => ({
      stroke,
      points: tallies.flatMap(({ [count]: value }, index) =>
        value === null ? [] : [{ x: index / Math.max(1, tallies.length - 1), value }],
      ),
    })),
    marks: [],
    ends: [day(first), day(now)],
  });
  const rows = tallies.map((tally) => [
    `${day(tally)} ${shortId(tally.commit ?? '')}`,
    ...measured.map(({ count }) => String(tally[count] ?? t('unknown'))),
  ]);
  return html`<h2>${t('Features over git history')}</h2>
    <ul class="legend">
      ${measured.map(({ count, stroke, label }) => html`<li>${sample(stroke)} ${label} ${now[count]}</li>`)}
    </ul>
    ${drawing}
    ${now.verified === null && html`<p>${t('No feature has been verified in this clone, so every pass is a claim.')}</p>`}
    <details>
      <summary>${t('The figures')}</summary>
      ${table(t('The figures'), [t('Commit'), ...measured.map(({ label }) => label)], rows.reverse())}
    </details>`;
}
