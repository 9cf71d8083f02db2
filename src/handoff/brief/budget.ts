// Fits quoted parts into a number of bytes, giving up the least valuable thing at each step.
import { maskTokens } from '../../base/secrets';
import { clip, oneLine } from '../../base/text';
import type { Part } from './parts';

/** More entries than this could never fit, so their text is not even built. */
const MOST_ENTRIES = 150;
const BACKGROUND_ENTRIES = 5;
const WIDTHS = [1000, 500, 300, 200, 120];
/** One cut frees fewer bytes than this: a line, its label and its file's heading. */
const MOST_PER_CUT = 1400;

interface Fitting {
  part: Part;
  texts: string[];
  shown: number;
  /** How many of them are given in full, and not only by their title. */
  full: number;
}

/** The quoted sections, and the line that says what was left out. */
export function fitParts(parts: readonly Part[], bytes: number): { body: string; leftOut: string } {
  const all = parts.map((part): Fitting => {
    const texts = part.entries
      .slice(0, part.role === 'background' ? BACKGROUND_ENTRIES : MOST_ENTRIES)
      .map((entry) => clip(oneLine(maskTokens(entry.text().slice(0, 2200))), 2000));
    return { part, texts, shown: texts.length, full: texts.length };
  });
  const of = (role: Part['role']): Fitting[] => all.filter(({ part }) => part.role === role);
  let width = 0;

  // A step is told by how many bytes the text is too long, and says whether it could give anything up.
  const cut =
    (key: 'shown' | 'full', fittings: Fitting[], floor: number) =>
    (excess: number): boolean => {
      let cuts = 0;
      for (; cuts * MOST_PER_CUT < excess; cuts++) {
        const longest = fittings.filter((fitting) => fitting[key] > floor).sort((a, b) => b[key] - a[key])[0];
        if (!longest) break;
        longest[key]--;
      }
      return cuts > 0;
    };
  const narrow = (to: number) => (): boolean => width < to && ++width > 0;
  const steps = [
    cut('shown', of('background'), 2),
    cut('full', of('decisions'), 3),
    cut('shown', of('background'), 0),
    cut('shown', of('decisions'), 8),
    narrow(1),
    cut('full', of('decisions'), 1),
    cut('shown', of('current'), 12),
    narrow(2),
    cut('shown', of('decisions'), 3),
    cut('shown', of('current'), 4),
    narrow(WIDTHS.length - 1),
    cut('shown', all, 1),
    cut('shown', all, 0),
  ];

  let result = render(all, WIDTHS[width] ?? 0);
  const excess = (): number => Buffer.byteLength(result.body + result.leftOut) - bytes;
  for (const step of steps) {
    while (excess() > 0 && step(excess())) result = render(all, WIDTHS[width] ?? 0);
  }
  return result;
}

function render(all: readonly Fitting[], width: number): { body: string; leftOut: string } {
  const lines: string[] = [];
  const omitted: string[] = [];
  let heading: string | undefined;
  let isClipped = false;
  for (const { part, texts, shown, full } of all) {
    const where = (index: number): string =>
      part.file === undefined ? '' : ` (${clip(oneLine(part.file), 80)}:${part.entries[index]?.line ?? 1})`;
    if (part.role === 'decisions' && full < shown) {
      omitted.push(`the reasons of ${shown - full} decisions${where(full)}`);
    }
    if (shown < part.entries.length) omitted.push(`${part.entries.length - shown} ${part.noun}${where(shown)}`);
    if (shown === 0) continue;
    const own =
      part.file === undefined ? '## The last session’s words' : `## From ${clip(oneLine(part.file), 80)}, as written`;
    if (own !== heading) lines.push('', own);
    heading = own;
    const entries = texts
      .slice(0, shown)
      .map((text, index) => (index < full ? text : oneLine(maskTokens(part.entries[index]?.title ?? text))));
    const clipped = entries.map((text, index) => clip(text, index < full ? width : Math.min(width, 160)));
    isClipped ||= clipped.some((text, index) => text !== entries[index]);
    const label = `> ${clip(oneLine(maskTokens(part.label)), 100)}:`;
    lines.push(
      ...(part.entries.length === 1
        ? [`${label} ${clipped.join('')}`]
        : [
            label,
            ...clipped.map(
              (text, index) =>
                `> ${part.entries[index]?.nested ? '  ' : ''}${part.numbered ? `${index + 1}.` : '-'} ${text}`,
            ),
          ]),
    );
  }
  if (isClipped) omitted.push('the rest of lines that end in … (in the file that they are quoted from)');
  return {
    body: lines.map((line) => `${line}\n`).join(''),
    leftOut: omitted.length > 0 ? `\nLeft out: ${omitted.join(', ')}.\n` : '',
  };
}
