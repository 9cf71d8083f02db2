// Turns text from files and agents into pieces. Each line is masked and quoted, so none can look like Baton's own.
import { maskTokens } from '../base/secrets';
import { clip, clipEnds, oneLine } from '../base/text';
import type { Piece } from './pack';

export const SHORT_BYTES = 260;
export const FULL_BYTES = 2000;

const CLAUSE_END = /(?<=[.;!?] |[。；！？]| [-–—] |[,，] ?(?=but\b|still\b|remaining\b|但|还|還|剩))/i;
const FINISHED = /[✅✓✔]|~~|\[x\]|\b(?:done|completed?|finished|implemented|merged|fixed|shipped)\b|已|完成|完了/i;
const UNFINISHED =
  /\b(?:not|still|remain\w*|left|todo|next|needs?|must|pending|once|after|when|until)\b|[未待剩还還需]|下一/i;

export function safeLine(text: string, bytes: number): string {
  return clip(oneLine(maskTokens(text.slice(0, bytes + 200))), bytes);
}

/** `lead` is Baton's own, such as a bullet or a label. */
export function quotedPiece(lead: string, text: string, rest: Partial<Piece> = {}, shorten = safeLine): Piece {
  // One UTF-16 unit takes up to three bytes in UTF-8.
  const mayBeLong = text.length * 3 > SHORT_BYTES;
  return {
    full: () => `> ${lead}${shorten(text, FULL_BYTES)}`,
    short: mayBeLong ? () => `> ${lead}${shorten(text, SHORT_BYTES)}` : undefined,
    ...rest,
  };
}

/** Lines of code, which have no short form. */
export function quotedBlock(lead: string, text: string, rest: Partial<Piece>): Piece {
  const quoteLine = (line: string): string => `> ${lead}${safeLine(line, FULL_BYTES)}`;
  return { full: () => maskTokens(text).split('\n').map(quoteLine).join('\n'), ...rest };
}

/** A step often says what is done before what is left. So finished clauses are cut first, and then the middle. */
export function shortenStep(step: string, bytes: number): string {
  const text = safeLine(step, 4 * FULL_BYTES);
  if (Buffer.byteLength(text) <= bytes) return text;
  const clauses = text.split(CLAUSE_END).map((it) => (FINISHED.test(it) && !UNFINISHED.test(it) ? '… ' : it));
  const open = clauses
    .join('')
    .replace(/(?:… )+/g, '… ')
    .trim();
  return clipEnds(open === '…' ? text : open, bytes);
}

export function headingPiece(text: string, children: Piece[]): Piece {
  return { full: () => text, children };
}

export function fileSection(file: string, children: Piece[], lead = 'From'): Piece {
  return headingPiece(`\n## ${lead} ${clip(oneLine(file), 80)}, as written`, children);
}

/** A list under its label. A single entry goes on the label's line. */
export function labelled<T>(
  label: string,
  entries: readonly T[],
  pieceOf: (entry: T, lead: string) => Piece,
  isNumbered = false,
): Piece[] {
  const [only] = entries;
  if (entries.length === 1 && only !== undefined) return [pieceOf(only, `${label}: `)];
  const pieces = entries.map((entry, index) => pieceOf(entry, isNumbered ? `${index + 1}. ` : '- '));
  return [headingPiece(`> ${label}:`, pieces)];
}
