// Ranks with MiniSearch. This module and the stemmer are a separate bundle, which loads at the first search.
import MiniSearch from 'minisearch';
import type { Match } from './matches';
import type { QueryWord } from './query';

export { parseQuery } from './query';

const TOKEN = /[a-z\d]+|[^\0-\x7f]{1,2}/gi;
/** A decision gives its reason. A commit mostly says what was done. */
const DECISION_BOOST = 1.6;
const COMMIT_BOOST = 0.85;
/** For words in the order of the query, with at most `PHRASE_GAP` characters between them. */
const PHRASE_BOOST = 1.5;
const PHRASE_GAP = 3;

/**
 * The indexes of the candidates, the best first: those with every word, and then by BM25. Indexing these few for each
 * search is faster than loading an index of everything.
 */
export function rankCandidates(candidates: readonly Match[], words: readonly QueryWord[]): number[] {
  const index = new MiniSearch({
    fields: ['title', 'text'],
    tokenize: (text) => termsOf(text, words),
    processTerm: (term) => term,
  });
  index.addAll(candidates.map(({ passage: { blocks, text } }, id) => ({ id, text, title: blocks[0]?.raw })));
  const results = index.search(words.flatMap((_, word) => [`begins:${word}`, `is:${word}`]).join(' '), {
    tokenize: (query) => query.split(' '),
    boost: { title: 0.5 },
    // A low `b` barely penalises length, since a line that gives a reason is longer than a mere mention.
    bm25: { k: 1.2, b: 0.3, d: 0.5 },
  });
  const scores = new Map(results.map(({ id, score }) => [id as number, score]));
  return candidates
    .map((candidate, id) => ({
      id,
      hasAll: candidate.hasAll,
      score: (scores.get(id) ?? 0) * boostOf(candidate, words),
    }))
    .sort((a, b) => Number(b.hasAll) - Number(a.hasAll) || b.score - a.score)
    .map(({ id }) => id);
}

/** Each form of a query's word is one term. The other words only give the text its length. */
function termsOf(text: string, words: readonly QueryWord[]): string[] {
  const found = words.flatMap((word, index) =>
    word.find(text).flatMap(({ isWhole }) => (isWhole ? [`begins:${index}`, `is:${index}`] : `begins:${index}`)),
  );
  return [...found, ...Array.from(new Set(text.match(TOKEN)), (_, index) => String(index))];
}

function boostOf({ document, passage, coverage }: Match, words: readonly QueryWord[]): number {
  const places = words.map((word) => word.find(passage.text));
  const isPhrase = places.some((found, index) =>
    found.some(({ end }) => places[index + 1]?.some(({ start }) => Math.abs(start - end) <= PHRASE_GAP)),
  );
  const ofSource = passage.decision ? DECISION_BOOST : document.kind === 'commit' ? COMMIT_BOOST : 1;
  return coverage ** 2 * ofSource * (isPhrase ? PHRASE_BOOST : 1);
}
