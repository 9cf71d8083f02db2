// Recognizes the phrases of notes: the kind of a heading or label, and tags such as "(resolved)" or "FIXED:".
import { FIELDS, SECTIONS, STATUSES, type SectionKind } from './phrases';

export type { FieldKind, SectionKind } from './phrases';

const QUALIFIER =
  /^(?:(?:current|currently|recent|recently|latest|key|important|immediate|recommended|suggested|major|main|top|outstanding|confirmed|accepted|this session(?:'s)?|session) |(?:[当當目]前的?|最近|近期|本次|本[轮輪]|主要|主な|重要|[关關][键鍵]|(?:建[议議]|推[荐薦])的?) ?)/;
/** What may follow a prefix phrase. A label starts a line of prose, so it allows only a few more words. */
const SUFFIX = { heading: '(?![a-z]).*', label: '(?: [a-z]+){0,2}(?: for(?: [a-z]+){1,3})?[^ -~]{0,4}' };
const CJK = /[ぁ-ヶ一-鿿]/;
const LONGEST_HEADING = 120;
const CACHE_LIMIT = 20_000;

type Lookup<Kind> = (text: string, asLabel?: boolean) => Kind | undefined;

/** Compiling is the main cost, so patterns are split by script and use. V8 compiles each on first use. */
function compile<Kind extends string>(table: Record<Kind, string[]>): Lookup<Kind> {
  const patternsOf = (isCjk: boolean, suffix: string): { kind: Kind; pattern: RegExp }[] =>
    Object.entries<string[]>(table).map(([kind, all]) => {
      const phrases = all.filter((phrase) => CJK.test(phrase) === isCjk);
      const open = phrases.filter((phrase) => /[^.]\*$/.test(phrase));
      const whole = phrases.filter((phrase) => !open.includes(phrase));
      const starts = open.map((phrase) => phrase.slice(0, -1)).join('|') || '(?!)';
      return { kind: kind as Kind, pattern: new RegExp(`^(?:${[...whole, `(?:${starts})${suffix}`].join('|')})$`) };
    });
  const [headings, labels] = [SUFFIX.heading, SUFFIX.label].map((suffix) => ({
    latin: patternsOf(false, suffix),
    cjk: patternsOf(true, suffix),
  }));
  const lookUp = (words: string, asLabel: boolean): Kind | undefined => {
    const patterns = (asLabel ? labels : headings)?.[/^[a-z]/.test(words) ? 'latin' : 'cjk'];
    const found = patterns?.find(({ pattern }) => pattern.test(words));
    return found?.kind ?? (QUALIFIER.test(words) ? lookUp(words.replace(QUALIFIER, ''), asLabel) : undefined);
  };
  return (text, asLabel = false) => lookUp(normalize(text), asLabel);
}

/** A log repeats a few labels thousands of times, often with only the digits changed. */
function memoized<Kind>(lookUp: Lookup<Kind>): Lookup<Kind> {
  const [headings, labels] = [new Map<string, Kind | null>(), new Map<string, Kind | null>()];
  return (text, asLabel = false) => {
    if (text.length < 2 || text.length > LONGEST_HEADING) return undefined;
    const known = asLabel ? labels : headings;
    const key = known.has(text) ? text : text.replace(/\d/g, '0');
    let kind = known.get(key);
    if (kind === undefined) {
      if (known.size >= CACHE_LIMIT) known.clear();
      kind = lookUp(key, asLabel) ?? null;
      known.set(key, kind);
    }
    return kind ?? undefined;
  };
}

/** Drops emoji, numbering, markup, parentheses and whatever follows a dash, colon or slash. */
function normalize(text: string): string {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[*`_]/g, (mark) => (mark === '_' ? ' ' : ''))
      .replace(/’/g, "'")
      // In "Limitations / next steps", the steps are what the next session needs.
      .replace(/^[^(:]*(?:\/|&| and|[与與和]) ?(?=next steps|下一步)/, '')
      .replace(/^[^\p{L}\p{N}]*(?:(?:\d+(?:\.\d+)*[.)、]?|[一二三四五六七八九十]+[、.])(?![\d-]))?[^\p{L}\p{N}]*/u, '')
      .replace(/(?:[(:/|]| [-–—] |—).*$/, '')
      // "Top-priority next actions, in order"
      .replace(
        /^(?!.*\b(?:prev|old|earlier|former|original|complete|done|no )).{0,25}?\b(next (?:steps|actions|tasks)),.*|^(?:top|high(?:est)?)[ -]priority (?=next)/,
        '$1',
      )
      .replace(/&/g, 'and')
      .replace(/in-progress/, 'in progress')
      .replace(/[^\p{L}\p{N}]+$/u, '')
      .replace(/ +/g, ' ')
  );
}

const sectionNamedBy = compile(SECTIONS);
const OPEN: readonly SectionKind[] = ['doing', 'next', 'later', 'issues'];

export const fieldKindOf = memoized(compile(FIELDS));

export const sectionKindOf = memoized((text, asLabel): SectionKind | undefined => {
  const kind = sectionNamedBy(text, asLabel);
  if (kind === undefined || isName(text)) return undefined;
  // In "Known issues (resolved)" and "Changes (not finished)", the tag overrides the heading.
  const tag = statusTagOf(text);
  if (tag?.status === 'done' && OPEN.includes(kind) && tag.isBare) return 'done';
  return tag?.status === 'unfinished' && kind === 'done' ? 'later' : kind;
});

/** A path, call or product name that starts with a section word: "state/store.ts", "next()", "Next/PostCSS". */
function isName(text: string): boolean {
  const [, word = '', other = ''] = /^\W*(\w+) ?[/|] ?(.+)/.exec(text) ?? [];
  if (word.toLowerCase() === 'next') return sectionNamedBy(other) === undefined;
  return /^\W*\w+(?:\(\)|\/\S*[./\d]\w)/.test(text);
}

/** Agents sometimes pass `--issue none` when they have nothing to report. */
export function isNone(text: string): boolean {
  return /^(?:none|n\/a|[暂暫]?[无無]|なし)[.。]?$/i.test(text);
}

/** "None", "なし" and unfilled templates are not items. */
export function isPlaceholder(raw: string): boolean {
  const text = raw.replace(/^[*_\s]+/, '');
  if (!/[a-z\d]/i.test(text) && !/[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(text)) return true;
  return (
    /^[(（]?(?:none|nothing|n\/a|tbd|empty|no (?:known |open |current )?(?:issues|blockers)|[暂暫]?[无無]|[没沒]有|(?:特に)?なし)(?: (?:yet|new|known|recorded|currently|so far|identified|for now|right now|at (?:this time|present|the moment)))?[)）]?[*_.。!]{0,4}(?: ?[(（].{0,200}[)）][.。]?| [-–—] .*)?$/i.test(
      text,
    ) ||
    /^\[[^\]]{1,100}\][*_]{0,2}$/.test(text) ||
    /^none (?:identified|found|known|for|from|at|in|currently|remaining)\b/i.test(text) ||
    /^YYYY-MM-DD/.test(text) ||
    /^(?:last updated|(?:最[后後]|上次)更新)\W*(?:[:：]|\d)/i.test(text)
  );
}

export interface StatusTag {
  status: keyof typeof STATUSES;
  index: number;
  /** Nothing but a date or punctuation follows it. */
  isBare: boolean;
}

const STATUS_WORDS = new RegExp(
  `(?<![a-z])(?:(${STATUSES.unfinished.join('|')})|${STATUSES.done.join('|')})(?![a-z])`,
  'gi',
);
/** When, where or how: "in 3f2a91c", "2026-03-02", "(see #41)". */
const DETAIL =
  /^ ?(?:(?:in|by|on|via|with|as of|since|after|this session|PR)\b|[(（#:：,，;；、]|[-–—] |v?\d[\d/.-]{2}|[于於])/i;
const CAVEAT =
  /\b(?:but|still|except|only|partial(?:ly)?|partly|however|remains?|remaining|needs?|not|again|reopened)\b|[?？但仍还還待未]|部分|一部|ただし/i;
/** The start of a final clause that can end in a tag, as in "…, but the story is not complete". */
const SUBJECT = /[,;(] ?(?:but )?(?:(?:the )?(?:story|task|feature|work|it|this) (?:is )?)?$/i;
/** A tag is at the start or end of a line, so the middle of a long line is skipped. */
const NEAR_AN_END = 300;
const DECORATION = /[*_\s✅✔✓]|\uFE0F/;

export function statusTagOf(text: string): StatusTag | undefined {
  let found: StatusTag | undefined;
  STATUS_WORDS.lastIndex = 0;
  for (let match = STATUS_WORDS.exec(text); match; match = STATUS_WORDS.exec(text)) {
    const { 0: words, 1: unfinished, index } = match;
    if (index > NEAR_AN_END && index < text.length - NEAR_AN_END) continue;
    const [before, after] = [text.slice(0, index), text.slice(index + words.length)];
    const isLastClause = unfinished !== undefined && SUBJECT.test(before) && /^[).]*$/.test(after);
    const remark = isLastClause ? '' : remarkAfter(before, words, after);
    if (remark === undefined) continue;
    const isBare = !/\p{L}/u.test(remark);
    if (unfinished) return { status: 'unfinished', index, isBare };
    if (!CAVEAT.test(remark)) found ??= { status: 'done', index, isBare };
  }
  const tick = found || !text.endsWith(' ✅') || /[❌⏳⬜]/u.test(text) || CAVEAT.test(text) ? -1 : text.length - 1;
  return tick < 0 ? found : { status: 'done', index: tick, isBare: true };
}

/** The remark that follows a tag. Undefined if the words are just part of a sentence, as in "Use a fixed width". */
function remarkAfter(before: string, words: string, after: string): string | undefined {
  let end = before.length;
  while (end > 0 && DECORATION.test(before.charAt(end - 1))) end--;
  const lead = before.slice(Math.max(0, end - 20), end);
  const rest = after.replace(/^[*_]+/, '');
  const isUpperCase = /^[A-Z ]+$/.test(words);
  const isSeparate = (remark: string): boolean => !/[\p{L}\p{N}?？]/u.test(remark) || DETAIL.test(remark);

  if (/[(（[【]$/.test(lead)) {
    const [, inside = '', outside = ''] = /^([^)）\]】]*)[)）\]】]?(.*)$/s.exec(rest) ?? [];
    const opensLine = !/\p{L}/u.test(before);
    // In "Parse (done) and print", or after several sentences, the tag applies to only part of the line.
    const isOfLine =
      opensLine || (/^[*_~\s]*(?:[.。✅]?$|[:：–—-])/u.test(outside) && !/\p{L}[.;] |[。；]/u.test(before));
    return isOfLine && isSeparate(inside) ? inside : undefined;
  }
  if (!/\p{L}/u.test(before)) {
    const isLabel = /^(?: ?[(（][^)）]*[)）]| (?:in|on) \S+| [\d/.-]+)?[*_]*(?: ?[:：]| [-–—] |[.。]?$)/.test(rest);
    const standsOut = rest.startsWith(' ') && (isUpperCase || after.startsWith('**') || !/[a-z]/i.test(words));
    const isVerb = /^已[经經]?(?:解[决決]|修[复復])/.test(words) && !rest.startsWith('的');
    return isLabel || ((standsOut || isVerb) && !CAVEAT.test(rest)) ? '' : undefined;
  }
  // In "draft → sent → closed", the word is the name of a state.
  if (before.split(/→|[-=]>/).length > 2) return undefined;
  // Chinese and Japanese separate a final clause with a comma, and put its verb last.
  const isSetOff = /(?: -|--|[–—→:：.。=，、；]|[-=]>|~~)$/.test(lead) || before.slice(end).includes('✅');
  const endsClause =
    /^(?:[均都]?已|[尚仍]?未)|済/.test(words) && !/[,，;；、]|部分|一部/.test(before) && /^[)）]?[。.]?$/.test(rest);
  const isStamp =
    isUpperCase && /[a-z)`]$/.test(lead) && !/\b(?:not|be|as|to|is|partially|partly|when|until)$/i.test(lead);
  return (isSetOff || endsClause || isStamp) && isSeparate(rest) ? rest : undefined;
}
