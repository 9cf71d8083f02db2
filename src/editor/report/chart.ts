// Charts as SVG. Places are shares of the width and height, so a chart fits any editor without stretching its text.
import { html, type Html } from './html';

/** Each has a pattern of its own in `report.css`, so that none is told by colour alone. */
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
  /** What stands under its left and right ends. */
  ends: [string, string];
}

export function chart({ summary, top, ticks, lines, marks, ends }: Chart): Html {
  const across = (x: number): number => Number((100 * x).toFixed(2));
  const down = (value: number): number => across(1 - value / top);
  const rules = ticks.map(
    ({ value, label, isThreshold }) =>
      html`<line class="${isThreshold ? 'threshold' : 'rule'}" x2="100%" y1="${down(value)}%" y2="${down(value)}%" />
        <text class="tick" x="-8" y="${down(value)}%">${label}</text>`,
  );
  const paths = lines.map(({ stroke, points }) => {
    const places = points.map(({ x, value }) => `${across(x)},${down(value)}`);
    // The first is repeated, so that a single point shows too.
    return html`<polyline class="${stroke}" points="${[places[0], ...places].join(' ')}" />`;
  });
  const flags = marks.map(
    ({ x, symbol, label }) =>
      html`<g>
        <title>${label}</title>
        <line class="mark" x1="${across(x)}%" x2="${across(x)}%" y2="100%" />
        <text class="symbol" x="${across(x)}%" y="-4">${symbol}</text>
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

/** A line's sample, for a legend. */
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
