// Measures how similar two descriptions of work are. Similarity alone never closes a current step.
import { matchKey } from '../outline/inline';
import { translationsOf } from '../wording';

/** Function words, and generic verbs for planning or reporting work. */
const STOP_WORDS =
  stems(`a an the and or but so to of for from in into on onto at by with without as via per up out off is are
  was were be been it its this that these those there we i our now then also when if not no all each every any new has have
  had can should will do does did done add implement fix make made write wrote written create build built finish complete
  update get got set setup put use using work wire handle ensure support start need next todo properly correctly instead`);
/** Words that are common in the steps of any project. */
const COMMON =
  stems(`test spec unit endpoint api route bug issue error file code function method module component feature
  logic flow case step task check run user data list doc documentation change remove delete refactor move clean`);
const STOP_WORDS_CJK =
  /[实實][现現]了?|完成|添加|新增|增加|加上|加入|修[复復正改好]|[编編撰][写寫]|[补補][充上齐齊]|支[持援]|[处處]理|改[为為成用]|使用|已[经經]|[现現]在|[进進]行|実装|追加|完了|対応|[的了给給把将將为為和与與及已]|按(?![钮鈕键鍵])|\p{sc=Hiragana}/gu;
const COMMON_CJK =
  /([单單]元|[测測][试試]|接口|介面|功能|[问問][题題]|[错錯][误誤]|文件|文[档檔]|[代程式]+[码碼]|模[块組]|[逻邏][辑輯]|[页頁]面|用[户戶]|列表|[数數][据據]|テスト|機能)/u;
const CJK = /[\p{sc=Han}\p{sc=Katakana}ー]+/gu;
const COMMON_WEIGHT = 0.3;
const CACHE_LIMIT = 2000;

const termCache = new Map<string, Term[]>();

/** A word, or one Chinese or Japanese character. Two terms match if they share a key. */
interface Term {
  keys: string[];
  weight: number;
  isCommon: boolean;
}

/** A suffix such as "(drafted by Claude)", which is ignored in comparisons. */
export const ORIGIN = new RegExp(
  ` ?[(（](?:${(['openTask', 'byClaude'] as const).flatMap(translationsOf).join('|')})[)）]$`,
);

export function keyOf(text: string): string {
  return matchKey(text.replace(ORIGIN, ''));
}

/** A key that is equal for "Fixed the login" and "Fix login". */
export function stemmedKeyOf(text: string): string {
  return keyOf(text)
    .replace(/\b(?:the|an?) /g, '')
    .replace(/^(\w{3,}?)(?:ed|e|ing)?\b/, '$1');
}

/** From 0, for different work, to 1. */
export function similarity(a: string, b: string): number {
  const [ours, theirs] = [cachedTermsOf(a), cachedTermsOf(b)];
  const [here, there] = [sharedBy(ours, theirs), sharedBy(theirs, ours)];
  const shares = [weightOf(here) / weightOf(ours), weightOf(there) / weightOf(theirs)];
  const distinctive = weightOf(here.filter(({ isCommon }) => !isCommon));
  // A report can be longer or shorter than its step, so only one must be mostly contained in the other.
  const most = Math.max(...shares);
  const isAlike = distinctive >= 2 ? most >= 0.4 : distinctive > 0 ? most > 0.6 : Math.min(...shares) > 0.6;
  return isAlike && !differInNumber(a, b) ? (most + Math.min(...shares)) / 2 : 0;
}

/** The share of the words of `item` that also occur in `report`, from 0 to 1. */
export function coverage(item: string, report: string): number {
  const terms = termsOf(item);
  const shared = differInNumber(item, report) ? [] : sharedBy(terms, termsOf(report));
  return shared.some(({ isCommon }) => !isCommon) ? weightOf(shared) / weightOf(terms) : 0;
}

/** "Migrate shard 3" is not "Migrate shard 4". */
function differInNumber(a: string, b: string): boolean {
  const numbered = (text: string): string[][] =>
    [...text.toLowerCase().matchAll(/([a-z]+|\p{L}|#) ?(\d+)/gu)].map((match) => match.slice(1));
  const [ours, theirs] = [numbered(a), numbered(b)];
  const pairs = ours.flatMap(([noun, number]) =>
    theirs.filter(([other]) => other === noun).map(([, other]) => other === number),
  );
  return pairs.length > 0 && !pairs.includes(true);
}

/** Cached, because each step is compared with many reports, and each report with many steps. */
function cachedTermsOf(text: string): Term[] {
  if (termCache.size >= CACHE_LIMIT) termCache.clear();
  const terms = termCache.get(text) ?? termsOf(text);
  termCache.set(text, terms);
  return terms;
}

function termsOf(text: string): Term[] {
  const spaced = text
    .normalize('NFKC')
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, ' ')
    .toLowerCase()
    .replace(STOP_WORDS_CJK, ' ');
  const words = [...stems(spaced.replace(CJK, ' '))].filter((word) => !STOP_WORDS.has(word) && !/^[a-z]$/.test(word));
  const runs: string[] = spaced.match(CJK) ?? [];
  return [
    ...words.map((word) => wordTerm(word, COMMON.has(word))),
    ...runs.flatMap((run) =>
      run.split(COMMON_CJK).flatMap((part, index) => (index % 2 ? [wordTerm(part, true)] : characterTerms(part))),
    ),
  ];
}

function wordTerm(word: string, isCommon: boolean): Term {
  // A six-letter prefix matches words that stemming misses, such as "validate" and "validation".
  return { keys: [word, word.slice(0, 6)], weight: isCommon ? COMMON_WEIGHT : 1, isCommon };
}

/** CJK text has no word boundaries and most words have two characters, so each character is keyed by its bigrams. */
function characterTerms(run: string): Term[] {
  const chars: string[] = run.match(/./gu) ?? [];
  if (chars.length < 2) return [];
  const pairs = chars.slice(1).map((char, index) => `${chars[index] ?? ''}${char}`);
  return chars.map((_, index) => ({
    keys: pairs.slice(Math.max(0, index - 1), index + 1),
    weight: 0.5,
    isCommon: false,
  }));
}

function stems(text: string): Set<string> {
  return new Set(
    text.match(/[\p{L}\p{N}]+/gu)?.map((word) =>
      word
        .replace(/(?<=..)ie[sd]$/, 'y')
        .replace(/(?<=..[^s])s$/, '')
        .replace(/(?<=...)(?:ing|ed|e)$/, '')
        .replace(/(?<=.)([a-z])\1$/, '$1'),
    ),
  );
}

function sharedBy(terms: readonly Term[], others: readonly Term[]): Term[] {
  const theirs = new Set(others.flatMap(({ keys }) => keys));
  return terms.filter(({ keys }) => keys.some((key) => theirs.has(key)));
}

function weightOf(terms: readonly Term[]): number {
  return terms.reduce((sum, { weight }) => sum + weight, 0);
}
