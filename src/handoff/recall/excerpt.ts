// The part of a passage that a hit shows: its title, the lines with the words, its reasons, and what else fits.
import { maskTokens } from '../../base/secrets';
import { clip, oneLine } from '../../base/text';
import { fieldOf } from '../../notes/outline/blocks';
import { plainText } from '../../notes/outline/inline';
import { matchingBlocks } from './narrow';
import { namesReason, withSequel, type Block, type Passage } from './passages';
import type { Word } from './query';

const BYTES = 700;
const BLOCK_BYTES = 450;
const TITLE_BYTES = 200;
const HEADING_BYTES = 70;
/** What is kept before a word that stands far into its block. */
const LEAD_CHARACTERS = 80;

/** A line for each block. */
export function excerptOf(passage: Passage, words: readonly Word[]): string {
  const all = withSequel(passage);
  const [title] = all;
  const matching = matchingBlocks(all, words);
  const wanted = new Set([...matching.slice(0, 1), ...all.slice(0, 1), ...reasonsIn(all), ...matching, ...all]);
  const shown = new Map<Block, string>();
  let room = BYTES;
  for (const block of wanted) {
    const most = all.length === 1 ? BYTES : block === title && block !== matching[0] ? TITLE_BYTES : BLOCK_BYTES;
    const text = around(textOf(block), words, Math.min(most, room));
    shown.set(block, text);
    room -= Buffer.byteLength(text);
    if (room < LEAD_CHARACTERS) break;
  }
  return all.flatMap((block) => shown.get(block) || []).join('\n');
}

export function headingOf({ under }: Passage): string | null {
  const nearest = under.slice(-2).map((raw) => clip(textOf({ line: 0, raw }), HEADING_BYTES));
  return nearest.join(' › ') || null;
}

/** A label with no value has it in the block below. */
function reasonsIn(blocks: readonly Block[]): Block[] {
  return blocks.flatMap(({ raw }, index) => {
    const field = fieldOf(raw);
    return namesReason(field?.label ?? raw) ? blocks.slice(index, index + (field?.value ? 1 : 2)) : [];
  });
}

/** Markup can hide a secret from its pattern, and so can the removal of markup. */
function textOf({ raw, isCode, header }: Block): string {
  if (isCode) return oneLine(maskTokens(raw).replace(/^\s*(?:`{3,}|~{3,})\S*$/gm, ''));
  const cells = raw.split(' · ');
  const named = cells.map((cell, index) => (header?.[index] && cell ? `${header[index]}: ${cell}` : cell));
  const text = cells.length === header?.length ? named.filter(Boolean).join(' · ') : raw;
  return maskTokens(plainText(maskTokens(text)));
}

/** At most `bytes` of the text, with the first of the words in it. */
function around(text: string, words: readonly Word[], bytes: number): string {
  const whole = clip(text, bytes);
  const first = Math.min(...words.flatMap((word) => word.find(text)[0]?.start ?? []));
  const start = first - Math.min(LEAD_CHARACTERS, Math.floor(bytes / 8));
  if (whole === text || !Number.isFinite(first) || first < whole.length * 0.6 || start <= 0) return whole;
  return clip(`…${text.slice(start).replace(/^(?:[\udc00-\udfff]|[!-~]{0,9} )/, '')}`, bytes);
}
