// The report's sections on the whole project: the cost of starting again, and features over time.
import { t } from '@vscode/l10n';
import { describeDuration } from '../../base/duration';
import { localize } from '../../base/localize';
import { localDay, localMinute } from '../../base/text';
import { sessionName, shortCount } from '../../context/session';
import { shortId } from '../../git/history';
import type { FeatureCounts } from '../../report/feature-history';
import type { ProjectReport } from '../../report/report';
import type { MedianCost, RebuildCost } from '../../report/session-timeline';
import { bar, chart, sample, type Stroke } from './chart';
import { html, table, type Html } from './html';

export function costSection({ sessions, rebuild }: ProjectReport): Html {
  const measured = sessions.flatMap((session) => (session.rebuild ? [{ ...session, cost: session.rebuild }] : []));
  const most = Math.max(1, ...measured.map(({ cost }) => cost.tokens ?? 0));
  const cells = ({ ms, tokens, toolCalls }: RebuildCost | MedianCost, isBriefed: boolean): (Html | string)[] => [
    ms === null ? t('unknown') : localize(describeDuration(ms)),
    String(toolCalls ?? t('unknown')),
    tokens === null ? t('unknown') : html`${bar(tokens / most, isBriefed)}${shortCount(tokens)}`,
  ];
  const medianRow = (label: string, cost: MedianCost, isBriefed: boolean): (Html | string)[][] =>
    cost.sessions > 0 ? [[label, String(cost.sessions), ...cells(cost, isBriefed)]] : [];
  const costs = [t('Time'), t('Tool calls'), t('Tokens')];
  const medians = [
    ...medianRow(t('With a brief'), rebuild.withBrief, true),
    ...medianRow(t('Without a brief'), rebuild.withoutBrief, false),
  ];
  const tables = [
    table(t('Medians'), [t('Medians'), t('Sessions'), ...costs], medians),
    table(
      t('Sessions'),
      [t('Session'), t('Started'), t('Brief'), ...costs],
      measured.map(({ briefed, cost, ...session }) => [
        sessionName(session),
        session.started === null ? t('unknown') : localMinute(new Date(session.started)),
        briefed ? t('Yes') : t('No'),
        ...cells(cost, briefed === true),
      ]),
    ),
  ];
  const others = sessions.filter((session) => !session.rebuild && session.briefed !== null).length;
  return html`<h2>${t('The cost of starting again')}</h2>
    <p>
      ${t('What each session spent from its first prompt to its first edit of code. Tasks differ, so this is not a controlled experiment.')}
    </p>
    ${measured.length > 0 && tables}
    ${others > 0 && html`<p>${t('Sessions with no code edit: {0}. Edits made through a shell are not detected.', others)}</p>`}`;
}

export function featureSection(tallies: readonly FeatureCounts[]): Html | undefined {
  const [first, now] = [tallies[0], tallies.at(-1)];
  if (!first || !now) return undefined;
  const series: { count: 'total' | 'passing' | 'verified'; stroke: Stroke; label: string }[] = [
    { count: 'total', stroke: 'dotted', label: t('Listed') },
    { count: 'passing', stroke: 'dashed', label: t('Passing') },
    { count: 'verified', stroke: 'main', label: t('Verified') },
  ];
  const measured = series.filter(({ count }) => now[count] !== null);
  const top = Math.max(1, ...tallies.map(({ total }) => total));
  const day = ({ commit, time }: FeatureCounts): string => (commit ? localDay(new Date(time)) : t('Now'));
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
