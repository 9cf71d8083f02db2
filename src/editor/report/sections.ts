// The report's sections: the cost of starting again, features over time, and context over time.
import { t } from '@vscode/l10n';
import { describeDuration } from '../../base/duration';
import { localize } from '../../base/localize';
import { localDay, localMinute } from '../../base/text';
import { sessionName, shortCount } from '../../context/session';
import { shortId } from '../../git/history';
import type { FeatureCounts } from '../../report/feature-history';
import type { SessionReport, ProjectReport } from '../../report/report';
import type { ContextPoint, MedianCost, RebuildCost } from '../../report/session-timeline';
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

/** Pauses are shortened, because an overnight pause would fill the chart. */
const LONGEST_PAUSE_MINUTES = 5;
const [COMPACTION, HANDOFF] = ['▼', '◆'];

export function contextSection({ sessions, handoffAt }: ProjectReport): Html {
  const drawn = sessions.filter(({ context }) => context.length > 0);
  return html`<h2>${t('Context over time')}</h2>
    <ul class="legend">
      <li>${sample('main')} ${t('Context used')}</li>
      <li>${sample('threshold')} ${t('Threshold, {0}%', handoffAt)}</li>
      <li>${COMPACTION} ${t('Compaction')}</li>
      <li>${HANDOFF} ${t('Handoff')}</li>
      <li>${t('Pauses are cut to {0} minutes.', LONGEST_PAUSE_MINUTES)}</li>
    </ul>
    ${drawn.map((session) => figure(session, handoffAt))}`;
}

function figure(session: SessionReport, handoffAt: number): Html {
  const { context, compactions, handoffs } = session;
  const times = [...[...context, ...handoffs].map(({ time }) => time), ...compactions].sort();
  const positionOf = timeAxis(times);
  const minute = (time = ''): string => localMinute(new Date(time));
  // The window can change, so the highest percentage need not be the point with the most tokens.
  const isInTokens = context.some(({ percent }) => percent === null);
  const levelOf = ({ tokens, percent }: ContextPoint): number => (isInTokens ? tokens : (percent ?? 0));
  const peak = context.reduce((highest, point) => (levelOf(point) > levelOf(highest) ? point : highest));
  const { window, windowSource } = peak;
  const marks = [
    ...compactions.map((time) => ({ time, symbol: COMPACTION, label: t('Compacted at {0}.', minute(time)) })),
    ...handoffs.map(({ time }) => ({ time, symbol: HANDOFF, label: t('Handed off at {0}.', minute(time)) })),
  ].sort((a, b) => a.time.localeCompare(b.time));
  const caption =
    isInTokens || window === null
      ? t('Peak {0} tokens, of an unknown window.', shortCount(peak.tokens))
      : windowSource === 'assumed'
        ? t('Peak {0}% of an assumed {1}.', levelOf(peak), shortCount(window))
        : t('Peak {0}% of {1}.', levelOf(peak), shortCount(window));
  const percents = [0, handoffAt, 100].map((value) => ({
    value,
    label: `${value}%`,
    isThreshold: value === handoffAt,
  }));
  // Keep the level flat until a compaction, so that the line falls exactly there.
  const levels = context.flatMap((point, index) => [
    point,
    ...compactions
      .filter((time) => time >= point.time && time < (context[index + 1]?.time ?? ''))
      .map((time) => ({ ...point, time })),
  ]);
  const points = levels.map((point) => ({ x: positionOf(point.time), value: levelOf(point) }));
  const drawing = chart({
    summary: [caption, ...marks.map(({ label }) => label)].join(' '),
    top: isInTokens ? peak.tokens : Math.max(100, levelOf(peak)),
    ticks: isInTokens ? [0, peak.tokens].map((value) => ({ value, label: shortCount(value) })) : percents,
    lines: [{ stroke: 'main', points }],
    marks: marks.map((mark) => ({ ...mark, x: positionOf(mark.time) })),
    ends: [minute(times[0]), minute(times.at(-1))],
  });
  return html`<figure>
    <figcaption>
      <h3>${sessionName(session)}</h3>
      ${caption}
    </figcaption>
    ${drawing}
  </figure>`;
}

/** Maps each of the sorted times to a position between 0 and 1. */
function timeAxis(times: readonly string[]): (time: string) => number {
  const positions = new Map<string, number>();
  let length = 0;
  for (const [index, time] of times.entries()) {
    length += Math.min(Date.parse(time) - Date.parse(times[index - 1] ?? time), LONGEST_PAUSE_MINUTES * 60_000);
    positions.set(time, length);
  }
  return (time) => (positions.get(time) ?? 0) / (length || 1);
}
