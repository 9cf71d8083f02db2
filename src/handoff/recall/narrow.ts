// Finds the passages that hold enough of a query's words to be worth ranking.
import { sum } from '../../base/numbers';
import type { Document } from './documents';
import type { Block, Passage } from './passages';
import type { Word } from './query';

export interface Candidate {
  document: Document;
  passage: Passage;
  /** Its blocks that hold a word, the best first. */
  matching: Block[];
  /** How much of the query it holds, from 0 to 1. Rare words count for more. */
  coverage: number;
  /** It holds every word that is found anywhere. */
  hasAll: boolean;
}

export interface Narrowed {
  candidates: Candidate[];
  /** The words that are found nowhere. */
  missing: Word[];
  /** If the search stopped early, this goes through all the documents for those with a text that passes a test. */
  lookFor?: (test: (text: string) => boolean) => Candidate[];
}

/** What a word counts for where it only begins another, and where only a heading above has it. */
const AS_PREFIX = 0.6;
const IN_HEADING = 0.6;
/** The share of the best coverage below which a passage is about something else. */
const LEAST_SHARE = 0.45;
const CHARACTERS_A_PASSAGE = 150;

/** The candidates are in the order of their documents. It stops at `enough` different ones that hold the whole query. */
export function narrow(documents: readonly Document[], words: readonly Word[], enough: number): Narrowed {
  const mayMatch = (text: string): boolean => words.some((word) => word.mayBeIn(text));
  const holding = documents.filter(({ text }) => mayMatch(text));
  const weights = weightsOf(words, holding, sum(documents.map(({ text }) => text.length)));
  const found = words.filter((_, index) => weights[index]);
  function* candidatesIn(among: readonly Document[], test: (text: string) => boolean): Generator<Candidate> {
    for (const document of among) {
      for (const passage of document.passages(test)) {
        const candidate = candidateOf(document, passage, words, weights);
        if (candidate) yield candidate;
      }
    }
  }

  const [candidates, complete]: [Candidate[], Set<string | undefined>] = [[], new Set()];
  const mayHaveAll = holding.filter(({ text }) => found.every((word) => word.mayBeIn(text)));
  for (const candidate of candidatesIn(mayHaveAll, mayMatch)) {
    candidates.push(candidate);
    if (candidate.coverage === 1 && complete.add(candidate.matching[0]?.raw).size >= enough) {
      return {
        candidates: candidates.filter(({ hasAll }) => hasAll),
        missing: words.filter((word) => !found.includes(word)),
        lookFor: (test) => [
          ...candidatesIn(
            holding.filter(({ text }) => test(text)),
            test,
          ),
        ],
      };
    }
  }

  const all = mayHaveAll.length === holding.length ? candidates : [...candidatesIn(holding, mayMatch)];
  const best = all.reduce((most, { coverage }) => Math.max(most, coverage), 0);
  return {
    candidates: all.filter(({ coverage, hasAll }) => hasAll || coverage >= best * LEAST_SHARE),
    missing: words.filter(
      (word) => !found.includes(word) || !all.some(({ passage }) => strengthOf(word, passage.text)),
    ),
  };
}

/** BM25's inverse document frequency, which the ranking cannot know from the few passages that it is given. */
function weightsOf(words: readonly Word[], documents: readonly Document[], characters: number): number[] {
  return words.map((word) => {
    const count = sum(documents.map(({ text }) => word.find(text).length));
    return count && Math.log(2 + characters / CHARACTERS_A_PASSAGE / count);
  });
}

function candidateOf(
  document: Document,
  passage: Passage,
  words: readonly Word[],
  weights: readonly number[],
): Candidate | undefined {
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

function strengthOf(word: Word, text: string): number {
  const found = word.find(text);
  return found.some(({ isWhole }) => isWhole) ? 1 : found.length > 0 ? AS_PREFIX : 0;
}

/** The blocks that hold a word, those with the most first. */
export function matchingBlocks(blocks: Block[], words: readonly Word[]): Block[] {
  if (blocks.length === 1) return blocks;
  const matching = blocks
    .map((block) => ({ block, strength: sum(words.map((word) => strengthOf(word, block.raw))) }))
    .filter(({ strength }) => strength > 0)
    .sort((a, b) => b.strength - a.strength);
  // The parts of a word such as "rate-limit" can stand in two blocks.
  return matching.length > 0 ? matching.map(({ block }) => block) : blocks.slice(0, 1);
}
