// SVG charts. Coordinates are percentages, so that a chart fits any editor without stretching its text.
import { html, type Html } from './html';

/** Each stroke has its own pattern in `report.css`, so that lines do not differ by colour alone. */
export type Stroke = 'main' | 'dashed' | 'dotted' | 'alongside';

export interface Chart {
  /** For a screen reader. */
  summary: string;
  /** The value at the top edge. */
  top: number;
  ticks: { value: number; label: string; isThreshold?: boolean }[];
  /** `x` runs from 0 to 1. */
  lines: { stroke: Stroke; points: { x: number; value: number }[] }[];
  /** From left to right. */
  marks: { x: number; kind: string; symbol: string; label: string }[];
  /** Short labels for a row of their own under the chart, from left to right. One that has no room is left out. */
  captions?: { x: number; label: string }[];
  /** The labels under the left and right ends. */
  ends: [string, string];
}

/** The shares of the width that a symbol and a caption take, in a narrow editor. */
const [SYMBOL_WIDTH, CAPTION_WIDTH] = [0.014, 0.035];

export function chart({ summary, top, ticks, lines, marks, captions = [], ends }: Chart): Html {
  const toX = (x: number): number => Number((100 * x).toFixed(2));
  const toY = (value: number): number => toX(1 - value / top);
  const rules = ticks.map(
    ({ value, label, isThreshold }) =>
      html`<line class="${isThreshold ? 'threshold' : 'rule'}" x2="100%" y1="${toY(value)}%" y2="${toY(value)}%" />
        <text class="tick" x="-8" y="${toY(value)}%">${label}</text>`,
  );
  const paths = lines.map(({ stroke, points }) => {
    const coordinates = points.map(({ x, value }) => `${toX(x)},${toY(value)}`);
    // Repeat the first point, so that a line with only one point is visible.
    return html`<polyline class="${stroke}" points="${[coordinates[0], ...coordinates].join(' ')}" />`;
  });
  const lowMarks = spaced(marks, SYMBOL_WIDTH);
  const flags = marks.map((mark) => {
    const { x, kind, symbol, label } = mark;
    // A symbol that would cover its neighbour goes above it.
    return html`<g class="${kind}">
      <title>${label}</title>
      <line class="mark" x1="${toX(x)}%" x2="${toX(x)}%" y2="100%" />
      <text class="symbol" x="${toX(x)}%" y="${lowMarks.has(mark) ? -4 : -16}">${symbol}</text>
    </g>`;
  });
  const captionRow = [...spaced(captions, CAPTION_WIDTH)].map(
    ({ x, label }) => html`<text class="caption" x="${toX(x)}%" y="100%" dy="16">${label}</text>`,
  );
  const endsDrop = captions.length > 0 ? 34 : 18;
  return html`<div class="chart" role="img" aria-label="${summary}">
    <svg>
      ${rules}${flags}
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">${paths}</svg>
      ${captionRow}
      <text y="100%" dy="${endsDrop}">${ends[0]}</text>
      <text class="end" x="100%" y="100%" dy="${endsDrop}">${ends[1]}</text>
    </svg>
  </div>`;
}

/** The items that are at least `width` to the right of the last one that was kept. */
function spaced<T extends { x: number }>(items: readonly T[], width: number): Set<T> {
  const kept = new Set<T>();
  let free = -Infinity;
  for (const item of items) {
    if (item.x < free) continue;
    kept.add(item);
    free = item.x + width;
  }
  return kept;
}

/** A short line for a legend. */
export function sample(stroke: Stroke | 'threshold'): Html {
  return html`<svg class="sample" aria-hidden="true"><line class="${stroke}" x2="100%" y1="50%" y2="50%" /></svg>`;
}

/** `share` runs from 0 to 1. */
export function bar(share: number, isFilled: boolean): Html {
  const width = `${(100 * share).toFixed(1)}%`;
  return html`<svg class="bar" aria-hidden="true">
    <rect class="${isFilled ? 'filled' : 'hollow'}" width="${width}" height="100%" />
  </svg>`;
}
