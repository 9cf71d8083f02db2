// Turns what the user typed into words, and finds them in text.
import { stem } from 'porter2';

const ENGLISH = `a about already an and any anything are as at be been before but by can could did didn't didn’t do does
  don't don’t ever for from had happened has have how i if in instead is it its not of on or our should so that the there
  this to tried try trying us use used using was we were what when where which who why will with would`;

const CHINESE = `的 了 吗 嗎 呢 吧 是 有 在 和 与 與 或 把 被 不 没 沒 过 過 用 试 試 要 会 會 我 我们 我們 为什么 為什麼 为何 為何
  什么 什麼 怎么 怎麼 如何 是否 没有 沒有 有没有 有沒有 是不是 试过 試過 尝试 嘗試 用过 用過 不用 没用 沒用 使用 不能 之前 以前 曾经
  曾經 已经 已經 这个 這個 那个 那個 关于 關於 可以`;

export const STOP_WORDS: ReadonlySet<string> = new Set(`${ENGLISH} ${CHINESE}`.split(/\s+/));

export interface Occurrence {
  start: number;
  end: number;
  /** False if the word is only the start of a longer one. */
  isWhole: boolean;
}

export interface QueryWord {
  text: string;
  /** A quick test that can give false positives. */
  mayBeIn(text: string): boolean;
  find(text: string): Occurrence[];
}

/** The scripts that are written without spaces, or with endings that no stemmer here knows. */
const CJK = String.raw`\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\u{20000}-\u{323af}`;
const RUN = new RegExp(`([${CJK}]+)|[^${CJK}\\s,;、。]+`, 'gu');
/** Splits words such as `getHTTPStatus`, `max_retries`, `src/list.ts` and `C++` into parts. */
const PART = /\p{Lu}+(?!\p{Ll})[+#]*|\p{Lu}?\p{Ll}+[+#]*|\p{N}+|[\p{L}\p{M}]+/gu;
const SHORTEST_PREFIX = 3;

/** Words such as "why" and "我们" are left out, unless there are no others. */
export function parseQuery(query: string): QueryWord[] {
  const typed = Array.from(query.normalize('NFKC').matchAll(RUN)).flatMap(([run, cjk]) =>
    cjk ? segmented(run) : run.replace(/^[\p{P}\p{S}]+|(?:['’]s)?(?:(?![+#])[\p{P}\p{S}])*$/gu, ''),
  );
  const all = [...new Map(typed.map((text) => [text.toLowerCase(), text])).values()].filter((text) => text.match(PART));
  const significant = all.filter((text) => !STOP_WORDS.has(text.toLowerCase()));
  return (significant.length > 0 ? significant : all).map((text) => (isCjk(text) ? cjkWord(text) : spacedWord(text)));
}

function isCjk(text: string): boolean {
  return new RegExp(`^[${CJK}]`, 'u').test(text);
}

/** Rejoins single characters, since the segmenter splits technical terms that it does not know: 数据|库, 缓|存. */
function segmented(run: string): string[] {
  if (run.length <= 2) return [run];
  const words: string[] = [];
  let unknown: string[] = [];
  const joinUnknown = (): void => {
    const last = words.at(-1);
    if (unknown.length === 1 && last !== undefined && !STOP_WORDS.has(last)) words.push(`${words.pop()}${unknown[0]}`);
    else words.push(...pairsOf(unknown));
    unknown = [];
  };
  for (const { segment } of new Intl.Segmenter('zh', { granularity: 'word' }).segment(run)) {
    if (segment.length === 1 && !STOP_WORDS.has(segment)) unknown.push(segment);
    else {
      joinUnknown();
      words.push(segment);
    }
  }
  joinUnknown();
  return words;
}

/** An odd character at the end is paired with the one before it. */
function pairsOf(characters: readonly string[]): string[] {
  return Array.from({ length: Math.ceil(characters.length / 2) }, (_, pair) =>
    characters
      .slice(0, 2 * pair + 2)
      .slice(-2)
      .join(''),
  );
}

function cjkWord(text: string): QueryWord {
  // A line may be wrapped in the middle of a word.
  const source = Array.from(text).join('(?:\\r?\\n\\s*)?');
  const [quick, pattern] = [new RegExp(source), new RegExp(source, 'g')];
  return {
    text,
    mayBeIn: (other) => quick.test(other),
    find: (other) =>
      Array.from(other.matchAll(pattern), ({ index }) => ({ start: index, end: index + text.length, isWhole: true })),
  };
}

/** Matches the word's parts in order, however they are joined. The last part may be inflected or be a prefix. */
function spacedWord(text: string): QueryWord {
  const parts = Array.from(text.matchAll(PART), ([part]) => part.toLowerCase());
  const last = parts.at(-1) ?? '';
  const wanted = stem(last);
  const root = rootOf(last, wanted);
  const source = [...parts.slice(0, -1), root]
    .map((part, index) => {
      const gap = /\d$/.test(parts[index - 1] ?? '') && /^\d/.test(part) ? '[\\s!-/:-@_]' : '[\\s!-/:-@_`]{0,3}';
      return (index > 0 ? gap : '') + part.replaceAll('+', '\\+');
    })
    .join('');
  const [quick, pattern] = [new RegExp(source, 'i'), new RegExp(source, 'gi')];
  const mayBePrefix = last.length >= SHORTEST_PREFIX && !/\d/.test(last);
  return {
    text,
    mayBeIn: (other) => quick.test(other),
    find(other) {
      const found: Occurrence[] = [];
      for (let match = pattern.exec(other); match; match = pattern.exec(other)) {
        if (!isBoundary(other, match.index)) continue;
        let end = pattern.lastIndex;
        while (!isBoundary(other, end)) end++;
        const form = other.slice(pattern.lastIndex - root.length, end).toLowerCase();
        const isWhole = form === last || stem(form) === wanted;
        if (isWhole || (mayBePrefix && form.startsWith(last))) found.push({ start: match.index, end, isWhole });
      }
      return found;
    },
  };
}

/** What all forms of a word begin with: "retr" for retry, retries and retrying. */
function rootOf(word: string, stemmed: string): string {
  let length = 0;
  while (length < stemmed.length && word[length] === stemmed[length]) length++;
  return word.slice(0, length).replace(/(?<=..)[eiy]$/, '');
}

/** Whether a word, or a part of an identifier, begins or ends before this character. */
function isBoundary(text: string, at: number): boolean {
  const [before, after] = [kindOf(text.charAt(at - 1)), kindOf(text.charAt(at))];
  if (before === 'upper' && after === 'upper') return /^[a-rt-z]|^s[a-z]/.test(text.slice(at + 1, at + 3));
  return before === 'other' || (before !== after && !(before === 'upper' && after === 'lower'));
}

function kindOf(character: string): 'lower' | 'upper' | 'digit' | 'other' {
  if (character !== character.toUpperCase()) return 'lower';
  if (character !== character.toLowerCase()) return 'upper';
  return character >= '0' && character <= '9' ? 'digit' : 'other';
}
