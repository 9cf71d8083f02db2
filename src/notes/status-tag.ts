// Finds the words with which a line says that it is finished, or is not: "Slow search (resolved)", "FIXED: …", "…，未完成".
// They count only where they stand apart from the sentence, so "Use a fixed width" says nothing.
import { STATUSES } from './phrases';

export interface StatusTag {
  status: keyof typeof STATUSES;
  /** Where its first word begins. */
  index: number;
  /** Nothing but a date or punctuation follows it. */
  isBare: boolean;
}

const WORDS = new RegExp(`(?<![a-z])(?:(${STATUSES.unfinished.join('|')})|${STATUSES.done.join('|')})(?![a-z])`, 'gi');
/** When, where or how: "in 3f2a91c", "2026-03-02", "(see #41)". */
const DETAIL =
  /^ ?(?:(?:in|by|on|via|with|as of|since|after|this session|PR)\b|[(（#:：,，;；、]|[-–—] |v?\d[\d/.-]{2}|[于於])/i;
const RESERVATION =
  /\b(?:but|still|except|only|partial(?:ly)?|partly|however|remains?|remaining|needs?|not|again|reopened)\b|[?？但仍还還待未]|部分|一部|ただし/i;
/** What may lead up to the words in a last clause, as in "…, but the story is not complete". */
const SUBJECT = /[,;(] ?(?:but )?(?:(?:the )?(?:story|task|feature|work|it|this) (?:is )?)?$/i;
/** A tag opens a line or closes it, so a long line's middle is not looked at. */
const NEAR_AN_END = 300;
const DECORATION = /[*_\s✅✔✓]|\uFE0F/;

export function statusTagOf(text: string): StatusTag | undefined {
  let found: StatusTag | undefined;
  WORDS.lastIndex = 0;
  for (let match = WORDS.exec(text); match; match = WORDS.exec(text)) {
    const { 0: words, 1: unfinished, index } = match;
    if (index > NEAR_AN_END && index < text.length - NEAR_AN_END) continue;
    const [before, after] = [text.slice(0, index), text.slice(index + words.length)];
    const isLastClause = unfinished !== undefined && SUBJECT.test(before) && /^[).]*$/.test(after);
    const remark = isLastClause ? '' : remarkAfter(before, words, after);
    if (remark === undefined) continue;
    const isBare = !/\p{L}/u.test(remark);
    if (unfinished) return { status: 'unfinished', index, isBare };
    if (!RESERVATION.test(remark)) found ??= { status: 'done', index, isBare };
  }
  const tick =
    found || !text.endsWith(' ✅') || /[❌⏳⬜]/u.test(text) || RESERVATION.test(text) ? -1 : text.length - 1;
  return tick < 0 ? found : { status: 'done', index: tick, isBare: true };
}

/** What the tag goes on to say. Undefined if the words are part of the sentence. */
function remarkAfter(before: string, words: string, after: string): string | undefined {
  let end = before.length;
  while (end > 0 && DECORATION.test(before.charAt(end - 1))) end--;
  const lead = before.slice(Math.max(0, end - 20), end);
  const rest = after.replace(/^[*_]+/, '');
  const isShouted = /^[A-Z ]+$/.test(words);
  const standsAlone = (remark: string): boolean => !/[\p{L}\p{N}?？]/u.test(remark) || DETAIL.test(remark);

  if (/[(（[【]$/.test(lead)) {
    const [, inside = '', outside = ''] = /^([^)）\]】]*)[)）\]】]?(.*)$/s.exec(rest) ?? [];
    const opensLine = !/\p{L}/u.test(before);
    // In "Parse (done) and print", or after several sentences, it is about one part of the line.
    const isOfLine =
      opensLine || (/^[*_~\s]*(?:[.。✅]?$|[:：–—-])/u.test(outside) && !/\p{L}[.;] |[。；]/u.test(before));
    return isOfLine && standsAlone(inside) ? inside : undefined;
  }
  if (!/\p{L}/u.test(before)) {
    const isLabel = /^(?: ?[(（][^)）]*[)）]| (?:in|on) \S+| [\d/.-]+)?[*_]*(?: ?[:：]| [-–—] |[.。]?$)/.test(rest);
    const standsOut = rest.startsWith(' ') && (isShouted || after.startsWith('**') || !/[a-z]/i.test(words));
    const isVerb = /^已[经經]?(?:解[决決]|修[复復])/.test(words) && !rest.startsWith('的');
    return isLabel || ((standsOut || isVerb) && !RESERVATION.test(rest)) ? '' : undefined;
  }
  // In "draft → sent → closed", it is the name of a state.
  if (before.split(/→|[-=]>/).length > 2) return undefined;
  // Chinese and Japanese set a last clause off with a comma, and put the verb at its end.
  const isSetOff = /(?: -|--|[–—→:：.。=，、；]|[-=]>|~~)$/.test(lead) || before.slice(end).includes('✅');
  const endsClause =
    /^(?:[均都]?已|[尚仍]?未)|済/.test(words) && !/[,，;；、]|部分|一部/.test(before) && /^[)）]?[。.]?$/.test(rest);
  const isStamp =
    isShouted && /[a-z)`]$/.test(lead) && !/\b(?:not|be|as|to|is|partially|partly|when|until)$/i.test(lead);
  return (isSetOff || endsClause || isStamp) && standsAlone(rest) ? rest : undefined;
}
