// SVG charts. Coordinates are percentages, so that a chart fits any editor without stretching its text.
import { html, type Html } from './html';

/** Each stroke has its own pattern in `report.css`, so that lines do not differ by colour alone. */
export type Stroke = 'main' | 'dashed' | 'dotted';

export interface Chart {
  /** For a screen reader. */
  summary: string;
  /** The value at the top edge. */
  top: number;
  ticks: { value: number; label: string; isThreshold?: boolean }[];
  /** `x` runs from 0 to 1. */
  lines: { stroke: Stroke; points: { x: number; value: number }[] }[];
  marks: { x: number; symbol: string; label: string }[];
  /** The labels under the left and right ends. */
  ends: [string, string];
}

export function chart({ summary, top, ticks, lines, marks, ends }: Chart): Html {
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
  const flags = marks.map(
    ({ x, symbol, label }) =>
      html`<g>
        <title>${label}</title>
        <line class="mark" x1="${toX(x)}%" x2="${toX(x)}%" y2="100%" />
        <text class="symbol" x="${toX(x)}%" y="-4">${symbol}</text>
      </g>`,
  );
  return html`<div class="chart" role="img" aria-label="${summary}">
    <svg>
      ${rules}${flags}
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">${paths}</svg>
      <text y="100%" dy="18">${ends[0]}</text>
      <text class="end" x="100%" y="100%" dy="18">${ends[1]}</text>
    </svg>
  </div>`;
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
