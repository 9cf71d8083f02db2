// Answers "did we try this, and why not?" from the notes, the decisions and their history.
import { BatonError, problemLines, type Problem } from '../base/errors';
import { commaList, msg, multiline, orList, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { quoted } from '../base/text';
import { shortId } from '../git/history';
import type { Project } from '../git/project';
import { readCorpus, type Corpus } from './documents';
import { groupRepeats, withAllPlaces, withoutDuplicates, type MatchGroup } from './duplicates';
import { hitsOf, type Hit } from './hit';
import { findMatches } from './matches';
import type { QueryWord } from './query';

export interface RecallResult {
  /** The best first. */
  hits: Hit[];
  hasMore: boolean;
  /** The words that are found nowhere. */
  missing: string[];
  problems: Problem[];
}

export const DEFAULT_LIMIT = 10;
/** How many findings beyond the limit are ranked. They are those that contain most of the query. */
const RANKED = 100;
/** Each hit may read an old version of the notes. */
const AT_ONCE = 10;

export async function recall(project: Project, query: string, limit = String(DEFAULT_LIMIT)): Promise<RecallResult> {
  if (!/^0*[1-9]\d*$/.test(limit)) {
    throw new BatonError('usage', msg`The limit must be a whole number of 1 or more, not ${quoted(limit, 40)}.`);
  }
  const words = await queryWords(query);
  if (words.length === 0) {
    throw new BatonError('usage', msg`Give the words to search for, as in \`baton recall redis cache\`.`);
  }
  return searchCorpus(await readCorpus(project), words, Number(limit));
}

export async function queryWords(query: string): Promise<QueryWord[]> {
  return (await import('./rank')).parseQuery(query);
}

export async function searchCorpus(corpus: Corpus, words: readonly QueryWord[], limit: number): Promise<RecallResult> {
  const { rankCandidates } = await import('./rank');
  const { candidates, missing, lookFor } = findMatches(corpus.documents, words, limit + RANKED);
  const groups = groupRepeats(candidates)
    .sort(([a], [b]) => Number(b.hasAll) - Number(a.hasAll) || b.coverage - a.coverage)
    .slice(0, limit + RANKED);
  const firstPlaces = groups.map(([place]) => place);
  const order = rankCandidates(firstPlaces, words);
  const best = withoutDuplicates(order.flatMap((index) => groups.slice(index, index + 1)));
  // Two deleted lines can turn out to be parts of one item.
  const hits = new Map<string, Hit>();
  for (let batch: MatchGroup[]; (batch = take(best, Math.min(limit - hits.size, AT_ONCE))).length > 0;) {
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

const STATUSES = { open: msg`open`, done: msg`done`, 'struck out': msg`struck out`, superseded: msg`superseded` };

export function recallLines({ hits, hasMore, missing, problems }: RecallResult): Text[] {
  const words = orList(missing.map((word) => quoted(word, 60)));
  const paragraphs =
    hits.length === 0
      ? [msg`Nothing in the notes, decisions or history matches ${words}. Try other words.`]
      : [
          missing.length > 0 && msg`Nothing matches ${words}. These have the other words.`,
          ...hits.map(describeHit),
          hasMore && msg`There are more. Add a word, or raise the limit.`,
        ].filter((text) => text !== false);
  return [...problemLines(problems), ...paragraphs.map((text, index) => (index > 0 ? msg`\n${text}` : text))];
}

function describeHit({ text, source, line, commit, date, heading, status, deleted }: Hit): Text {
  const id = commit && shortId(commit);
  const inHistory = id === null ? source : deleted === null ? msg`commit ${id}` : msg`${source} at ${id}`;
  const head = commaList([
    line === null ? inHistory : `${source}:${line}`,
    deleted && msg`deleted ${deleted}`,
    status && STATUSES[status],
    heading && msg`under ${quoted(heading, 200)}`,
  ]);
  return multiline([msg`${date ?? msg`Undated`}  ${head}`, ...text.split('\n').map((part) => `> ${part}`)]);
}
