// Text from files and agents as pieces of the brief. Each line is quoted and masked, so that none passes for Baton's.
import { maskTokens } from '../../base/secrets';
import { clip, clipEnds, oneLine } from '../../base/text';
import type { Piece } from './pack';

export const SHORT_BYTES = 260;
export const FULL_BYTES = 2000;

const CLAUSE_END = /(?<=[.;!?] |[。；！？]| [-–—] |[,，] ?(?=but\b|still\b|remaining\b|但|还|還|剩))/i;
const FINISHED = /[✅✓✔]|~~|\[x\]|\b(?:done|completed?|finished|implemented|merged|fixed|shipped)\b|已|完成|完了/i;
const UNFINISHED =
  /\b(?:not|still|remain\w*|left|todo|next|needs?|must|pending|once|after|when|until)\b|[未待剩还還需]|下一/i;

export function safe(text: string, bytes: number): string {
  return clip(oneLine(maskTokens(text.slice(0, bytes + 200))), bytes);
}

/** `lead` is Baton's own, such as a bullet or a label. */
export function quoted(lead: string, text: string, rest: Partial<Piece> = {}, shorten = safe): Piece {
  // A character takes up to three bytes for each unit of its length.
  const mayBeLong = text.length * 3 > SHORT_BYTES;
  return {
    full: () => `> ${lead}${shorten(text, FULL_BYTES)}`,
    short: mayBeLong ? () => `> ${lead}${shorten(text, SHORT_BYTES)}` : undefined,
    ...rest,
  };
}

/** Lines of code, which have no short form. */
export function quotedBlock(lead: string, text: string, rest: Partial<Piece>): Piece {
  return {
    full: () =>
      maskTokens(text)
        .split('\n')
        .map((line) => `> ${lead}${safe(line, FULL_BYTES)}`)
        .join('\n'),
    ...rest,
  };
}

/** A step often tells what is done before what is left. So a cut takes the finished clauses first, and then the middle. */
export function shortenStep(step: string, bytes: number): string {
  const text = safe(step, 4 * FULL_BYTES);
  if (Buffer.byteLength(text) <= bytes) return text;
  const clauses = text.split(CLAUSE_END).map((it) => (FINISHED.test(it) && !UNFINISHED.test(it) ? '… ' : it));
  const open = clauses
    .join('')
    .replace(/(?:… )+/g, '… ')
    .trim();
  return clipEnds(open === '…' ? text : open, bytes);
}

export function heading(text: string, children: Piece[]): Piece {
  return { full: () => text, children };
}

export function fileSection(file: string, children: Piece[], lead = 'From'): Piece {
  return heading(`\n## ${lead} ${clip(oneLine(file), 80)}, as written`, children);
}

/** A list under its label. A single entry stands on the label's line. */
export function labelled<T>(
  label: string,
  entries: readonly T[],
  pieceOf: (entry: T, lead: string, index: number) => Piece,
  isNumbered = false,
): Piece[] {
  const [only] = entries;
  if (entries.length === 1 && only !== undefined) return [pieceOf(only, `${label}: `, 0)];
  return [
    heading(
      `> ${label}:`,
      entries.map((entry, index) => pieceOf(entry, isNumbered ? `${index + 1}. ` : '- ', index)),
    ),
  ];
}
