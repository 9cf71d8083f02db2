// Tells what a heading or label stands for.
import { FIELDS, SECTIONS, type SectionKind } from './phrases';
import { statusTagOf } from './status-tag';

export type { FieldKind, SectionKind } from './phrases';

const QUALIFIER =
  /^(?:(?:current|currently|recent|recently|latest|key|important|immediate|recommended|suggested|major|main|top|outstanding|confirmed|accepted|this session(?:'s)?|session) |(?:[当當目]前的?|最近|近期|本次|本[轮輪]|主要|主な|重要|[关關][键鍵]|(?:建[议議]|推[荐薦])的?) ?)/;
/** How a phrase may go on. A label starts a line of prose, so it gets only a few words of slack. */
const SLACK = { heading: '(?![a-z]).*', label: '(?: [a-z]+){0,2}(?: for(?: [a-z]+){1,3})?[^ -~]{0,4}' };
const EASTERN = /[ぁ-ヶ一-鿿]/;
const LONGEST_HEADING = 120;
const REMEMBERED = 20_000;

type Lookup<Kind> = (text: string, strictly?: boolean) => Kind | undefined;

/** Compiling the patterns is most of their cost, so each script and slack has its own, which V8 compiles on first use. */
function compile<Kind extends string>(table: Record<Kind, string[]>): Lookup<Kind> {
  const patternsOf = (isEastern: boolean, slack: string): { kind: Kind; pattern: RegExp }[] =>
    Object.entries<string[]>(table).map(([kind, all]) => {
      const phrases = all.filter((phrase) => EASTERN.test(phrase) === isEastern);
      const open = phrases.filter((phrase) => /[^.]\*$/.test(phrase));
      const whole = phrases.filter((phrase) => !open.includes(phrase));
      const starts = open.map((phrase) => phrase.slice(0, -1)).join('|') || '(?!)';
      return { kind: kind as Kind, pattern: new RegExp(`^(?:${[...whole, `(?:${starts})${slack}`].join('|')})$`) };
    });
  const [headings, labels] = [SLACK.heading, SLACK.label].map((slack) => ({
    latin: patternsOf(false, slack),
    eastern: patternsOf(true, slack),
  }));
  const lookUp = (words: string, strictly: boolean): Kind | undefined => {
    const patterns = (strictly ? labels : headings)?.[/^[a-z]/.test(words) ? 'latin' : 'eastern'];
    const found = patterns?.find(({ pattern }) => pattern.test(words));
    return found?.kind ?? (QUALIFIER.test(words) ? lookUp(words.replace(QUALIFIER, ''), strictly) : undefined);
  };
  return (text, strictly = false) => lookUp(normalize(text), strictly);
}

/** A log repeats the same few labels thousands of times, some with other digits. */
function remembering<Kind>(lookUp: Lookup<Kind>): Lookup<Kind> {
  const [headings, labels] = [new Map<string, Kind | null>(), new Map<string, Kind | null>()];
  return (text, strictly = false) => {
    if (text.length < 2 || text.length > LONGEST_HEADING) return undefined;
    const known = strictly ? labels : headings;
    const key = known.has(text) ? text : text.replace(/\d/g, '0');
    let kind = known.get(key);
    if (kind === undefined) {
      if (known.size >= REMEMBERED) known.clear();
      kind = lookUp(key, strictly) ?? null;
      known.set(key, kind);
    }
    return kind ?? undefined;
  };
}

/** Drops emoji, numbering, markup, asides and whatever follows a dash, colon or slash. */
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

export const fieldKindOf = remembering(compile(FIELDS));

export const sectionKindOf = remembering((text, strictly): SectionKind | undefined => {
  const kind = sectionNamedBy(text, strictly);
  if (kind === undefined || isName(text)) return undefined;
  // "Known issues (resolved)" and "Changes (not finished)" are what their asides say.
  const tag = statusTagOf(text);
  if (tag?.status === 'done' && OPEN.includes(kind) && tag.isBare) return 'done';
  return tag?.status === 'unfinished' && kind === 'done' ? 'later' : kind;
});

/** A path, a call or a product that begins with one of the words: "state/store.ts", "next()", "Next/PostCSS". */
function isName(text: string): boolean {
  const [, word = '', other = ''] = /^\W*(\w+) ?[/|] ?(.+)/.exec(text) ?? [];
  if (word.toLowerCase() === 'next') return sectionNamedBy(other) === undefined;
  return /^\W*\w+(?:\(\)|\/\S*[./\d]\w)/.test(text);
}

/** An agent that has no issue to report may say so with the flag for one. */
export function saysNothing(text: string): boolean {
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
