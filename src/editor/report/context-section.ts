import { t } from '@vscode/l10n';
import { localMinute } from '../../base/text';
import { sessionName, shortCount } from '../../context/session';
import type { Point } from '../../report/course';
import type { Report, SessionReport } from '../../report/report';
import { chart, sample } from './chart';
import { html, type Html } from './html';

/** Or a night's rest would fill the chart. */
const LONGEST_PAUSE_MINUTES = 5;
const [COMPACTION, HANDOFF] = ['▼', '◆'];

export function contextSection({ sessions, handoffAt }: Report): Html {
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
  const placeOf = timeAxis(times);
  const minute = (time = ''): string => localMinute(new Date(time));
  // Each share is of its own window, so the fullest moment need not be the one with the most tokens.
  const isInTokens = context.some(({ percent }) => percent === null);
  const levelOf = ({ tokens, percent }: Point): number => (isInTokens ? tokens : (percent ?? 0));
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
  // The context stays as it was up to a compaction, and falls only there.
  const levels = context.flatMap((point, index) => [
    point,
    ...compactions
      .filter((time) => time >= point.time && time < (context[index + 1]?.time ?? ''))
      .map((time) => ({ ...point, time })),
  ]);
  const drawing = chart({
    summary: [caption, ...marks.map(({ label }) => label)].join(' '),
    top: isInTokens ? peak.tokens : Math.max(100, levelOf(peak)),
    ticks: isInTokens ? [0, peak.tokens].map((value) => ({ value, label: shortCount(value) })) : percents,
    lines: [
      {
        stroke: 'main',
        points: levels.map((point) => ({ x: placeOf(point.time), value: levelOf(point) })),
      },
    ],
    marks: marks.map((mark) => ({ ...mark, x: placeOf(mark.time) })),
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

/** From each of some sorted times to its place between 0 and 1. */
function timeAxis(times: readonly string[]): (time: string) => number {
  const places = new Map<string, number>();
  let length = 0;
  for (const [index, time] of times.entries()) {
    length += Math.min(Date.parse(time) - Date.parse(times[index - 1] ?? time), LONGEST_PAUSE_MINUTES * 60_000);
    places.set(time, length);
  }
  return (time) => (places.get(time) ?? 0) / (length || 1);
}
