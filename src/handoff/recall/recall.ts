// Answers "did we try this, and why not?" from the notes, the decisions and their history.
import { BatonError, type Problem } from '../../base/errors';
import { maskTokens } from '../../base/secrets';
import { quoted } from '../../base/text';
import type { Project } from '../../git/project';
import { readCorpus, type Corpus } from './documents';
import { hitsOf, type Hit } from './hit';
import { narrow } from './narrow';
import type { Word } from './query';
import { groupRepeats, withAllPlaces, withoutEchoes, type Finding } from './repeats';

export interface Recalled {
  /** The best first. */
  hits: Hit[];
  hasMore: boolean;
  /** The words that are found nowhere. */
  missing: string[];
  problems: Problem[];
}

export const DEFAULT_LIMIT = 10;
/** Beyond the limit, this many findings are ranked: those that hold most of the query. */
const RANKED = 100;
/** Each hit may read an old version of the notes. */
const AT_ONCE = 10;

/** `limit` is as the user gave it. */
export async function recall(project: Project, query: string, limit = String(DEFAULT_LIMIT)): Promise<Recalled> {
  if (!/^0*[1-9]\d*$/.test(limit)) {
    throw new BatonError('usage', `The limit must be a whole number of 1 or more, not ${quoted(limit, 40)}.`);
  }
  const words = await wordsOf(query);
  if (words.length === 0) {
    throw new BatonError('usage', 'Give the words to search for, as in `baton recall redis cache`.');
  }
  return search(await readCorpus(project), words, Number(limit));
}

export async function wordsOf(query: string): Promise<Word[]> {
  return (await import('./rank')).parseQuery(query);
}

export async function search(corpus: Corpus, words: readonly Word[], limit: number): Promise<Recalled> {
  const { rank } = await import('./rank');
  const { candidates, missing, lookFor } = narrow(corpus.documents, words, limit + RANKED);
  const findings = groupRepeats(candidates)
    .sort(([a], [b]) => Number(b.hasAll) - Number(a.hasAll) || b.coverage - a.coverage)
    .slice(0, limit + RANKED);
  const order = rank(
    findings.map(([place]) => place),
    words,
  );
  const best = withoutEchoes(order.flatMap((index) => findings.slice(index, index + 1)));
  // Two deleted lines can turn out to be parts of one item.
  const hits = new Map<string, Hit>();
  for (let batch: Finding[]; (batch = take(best, Math.min(limit - hits.size, AT_ONCE))).length > 0;) {
    for (const hit of await hitsOf(corpus, lookFor ? withAllPlaces(batch, lookFor) : batch, words)) {
      if (!hits.has(hit.text)) hits.set(hit.text, hit);
    }
  }
  return {
    hits: [...hits.values()],
    hasMore: take(best, 1).length > 0,
    missing: missing.map(({ text }) => maskTokens(text)),
    problems: corpus.problems,
  };
}

function take<T>(items: Iterator<T>, count: number): T[] {
  const taken: T[] = [];
  for (let next: IteratorResult<T>; taken.length < count && !(next = items.next()).done;) taken.push(next.value);
  return taken;
}
