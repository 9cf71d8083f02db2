// Finds the passages that contain enough of a query's words to be worth ranking.
import { sum } from '../base/aggregate';
import type { Document } from './documents';
import type { NotePassage, TextBlock } from './passages';
import type { QueryWord } from './query';

export interface Match {
  document: Document;
  passage: NotePassage;
  /** The passage's blocks that contain a word, the best first. */
  matching: TextBlock[];
  /** How much of the query the passage contains, from 0 to 1. Rare words count for more. */
  coverage: number;
  /** The passage contains every query word that occurs in any document. */
  hasAll: boolean;
}

export interface Matches {
  candidates: Match[];
  missing: QueryWord[];
  /** Set if the search stopped early. Searches all the documents for passages that pass `test`. */
  lookFor?: (test: (text: string) => boolean) => Match[];
}

/** The weights of a word that is only the prefix of another, and of one that is only in a heading above. */
const AS_PREFIX = 0.6;
const IN_HEADING = 0.6;
/** A passage below this fraction of the best coverage is about something else. */
const LEAST_SHARE = 0.45;
const CHARACTERS_A_PASSAGE = 150;

/** Returns candidates in document order. Stops when `enough` different ones contain the whole query. */
export function findMatches(documents: readonly Document[], words: readonly QueryWord[], enough: number): Matches {
  const mayMatch = (text: string): boolean => words.some((word) => word.mayBeIn(text));
  const containing = documents.filter(({ text }) => mayMatch(text));
  const weights = weightsOf(words, containing, sum(documents.map(({ text }) => text.length)));
  const found = words.filter((_, index) => weights[index]);
  function* candidatesIn(among: readonly Document[], test: (text: string) => boolean): Generator<Match> {
    for (const document of among) {
      const findPassages = document.parse();
      for (const passage of findPassages(test)) {
        const candidate = candidateOf(document, passage, words, weights);
        if (candidate) yield candidate;
      }
    }
  }

  const [candidates, complete]: [Match[], Set<string | undefined>] = [[], new Set()];
  const mayHaveAll = containing.filter(({ text }) => found.every((word) => word.mayBeIn(text)));
  for (const candidate of candidatesIn(mayHaveAll, mayMatch)) {
    candidates.push(candidate);
    if (candidate.coverage === 1 && complete.add(candidate.matching[0]?.raw).size >= enough) {
      return {
        candidates: candidates.filter(({ hasAll }) => hasAll),
        missing: words.filter((word) => !found.includes(word)),
        lookFor(test) {
          const passing = containing.filter(({ text }) => test(text));
          return [...candidatesIn(passing, test)];
        },
      };
    }
  }

  const all = mayHaveAll.length === containing.length ? candidates : [...candidatesIn(containing, mayMatch)];
  const best = all.reduce((most, { coverage }) => Math.max(most, coverage), 0);
  return {
    candidates: all.filter(({ coverage, hasAll }) => hasAll || coverage >= best * LEAST_SHARE),
    missing: words.filter(
      (word) => !found.includes(word) || !all.some(({ passage }) => strengthOf(word, passage.text)),
    ),
  };
}

/** BM25's inverse document frequency. The ranking sees too few passages to compute it. */
function weightsOf(words: readonly QueryWord[], documents: readonly Document[], characters: number): number[] {
  return words.map((word) => {
    const count = sum(documents.map(({ text }) => word.find(text).length));
    return count && Math.log(2 + characters / CHARACTERS_A_PASSAGE / count);
  });
}

function candidateOf(
  document: Document,
  passage: NotePassage,
  words: readonly QueryWord[],
  weights: readonly number[],
): Match | undefined {
  const own = words.map((word) => strengthOf(word, passage.text));
  if (!own.some(Boolean)) return undefined;
  const strengths = words.map((word, index) => own[index] || IN_HEADING * strengthOf(word, passage.under.join('\n')));
  return {
    document,
    passage,
    matching: matchingBlocks(passage.blocks, words),
    coverage: sum(weights.map((weight, index) => weight * (strengths[index] ?? 0))) / (sum(weights) || 1),
    hasAll: weights.every((weight, index) => !weight || strengths[index]),
  };
}

function strengthOf(word: QueryWord, text: string): number {
  const found = word.find(text);
  return found.some(({ isWhole }) => isWhole) ? 1 : found.length > 0 ? AS_PREFIX : 0;
}

/** The blocks that contain a query word, those with the most words first. */
export function matchingBlocks(blocks: TextBlock[], words: readonly QueryWord[]): TextBlock[] {
  if (blocks.length === 1) return blocks;
  const matching = blocks
    .map((block) => ({ block, strength: sum(words.map((word) => strengthOf(word, block.raw))) }))
    .filter(({ strength }) => strength > 0)
    .sort((a, b) => b.strength - a.strength);
  // No single block matches if a word such as "rate-limit" is split across two.
  return matching.length > 0 ? matching.map(({ block }) => block) : blocks.slice(0, 1);
}
