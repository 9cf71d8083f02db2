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
  /** In the order of their documents. */
  candidates: Candidate[];
  /** The words that are found nowhere. */
  missing: Word[];
}

/** What a word counts for where it only begins another, and where only a heading above has it. */
const AS_PREFIX = 0.6;
const IN_HEADING = 0.6;
/** The share of the best coverage below which a passage is about something else. */
const LEAST_SHARE = 0.45;
const CHARACTERS_A_PASSAGE = 150;

export function narrow(documents: readonly Document[], words: readonly Word[]): Narrowed {
  const mayMatch = (text: string): boolean => words.some((word) => word.mayBeIn(text));
  const counts = words.map(() => 0);
  const found: (Pick<Candidate, 'document' | 'passage'> & { strengths: number[] })[] = [];
  for (const document of documents.filter(({ text }) => mayMatch(text))) {
    for (const passage of document.passages(mayMatch).filter(({ text }) => mayMatch(text))) {
      const own = words.map((word) => strengthOf(word, passage.text));
      if (!own.some(Boolean)) continue;
      const strengths = words.map((word, index) => {
        if (own[index]) counts[index] = (counts[index] ?? 0) + 1;
        return own[index] || IN_HEADING * strengthOf(word, passage.under.join('\n'));
      });
      found.push({ document, passage, strengths });
    }
  }

  // BM25's inverse document frequency, which the ranking cannot know from the few passages that it is given.
  const total = Math.max(found.length, sum(documents.map(({ text }) => text.length)) / CHARACTERS_A_PASSAGE);
  const weights = counts.map((count) => count && Math.log(2 + total / count));
  const candidates = found.map(({ document, passage, strengths }) => ({
    document,
    passage,
    matching: matchingBlocks(passage.blocks, words),
    coverage: sum(weights.map((weight, index) => weight * (strengths[index] ?? 0))) / sum(weights),
    hasAll: weights.every((weight, index) => !weight || strengths[index]),
  }));
  const best = candidates.reduce((most, { coverage }) => Math.max(most, coverage), 0);
  return {
    candidates: candidates.filter(({ coverage, hasAll }) => hasAll || coverage >= best * LEAST_SHARE),
    missing: words.filter((_, index) => counts[index] === 0),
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
