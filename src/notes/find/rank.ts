// Decides which of several files of notes are in use, and which of those is the main one.
import { DAY_MS } from '../../base/duration';
import { parentsOf } from '../../base/paths';
import type { Candidate } from './search';
import type { Update } from './updates';

/** How far a file is behind the others. */
interface Lag {
  /** Updates to the others since its own last one. */
  missed: number;
  /** From its last update to theirs. Baton's checkpoints do not count, since Baton updates only one file. */
  days: number;
}

/** A file is abandoned once it is as far behind as any one of these. */
const ABANDONED: Lag[] = [
  { missed: 1, days: 60 },
  { missed: 3, days: 30 },
  { missed: 10, days: 3 },
  { missed: 30, days: 0 },
];
/** The same for one that the project points to. */
const ABANDONED_THOUGH_NAMED: Lag[] = [
  { missed: 1, days: 180 },
  { missed: 10, days: 30 },
];
const NAMED_BONUS = 3;

export interface Ranking {
  /** The main one first. */
  live: string[];
  abandoned: string[];
}

/** `linked` are the files that Baton's own notes were begun beside. Of equals, the earlier candidate wins. */
export function rankNotes(
  candidates: readonly Candidate[],
  all: readonly Update[],
  linked: readonly string[],
): Ranking {
  const isLinked = ({ file }: Candidate): boolean => linked.includes(file);
  const hasOwn = candidates.some(
    ({ file, weight = 1, isAtTop, isPartial }) =>
      isAtTop && !isPartial && weight >= 1 && !reaches(lagOf(file, all), ABANDONED),
  );
  const pool = candidates.filter((candidate) => !hasOwn || !candidate.isPartial || isLinked(candidate));
  const updates = all.filter(({ files }) => pool.some(({ file }) => files.includes(file)));
  const ranked = pool
    .map((candidate) => {
      const { file, isNamed, weight } = candidate;
      const lag = lagOf(file, updates);
      const limits = isNamed && weight !== undefined ? ABANDONED_THOUGH_NAMED : ABANDONED;
      // Baton writes only its own file, so its writing abandons no other.
      const byOthers = updates.filter(({ files, isCheckpoint }) => !isCheckpoint || files.includes(file));
      const isLive = isLinked(candidate) || !reaches(lagOf(file, byOthers), limits);
      return { file, isLive, score: scoreOf(candidate, lag, updates) };
    })
    .sort((a, b) => b.score - a.score);
  return {
    live: ranked.filter(({ isLive }) => isLive).map(({ file }) => file),
    abandoned: ranked.filter(({ isLive }) => !isLive).map(({ file }) => file),
  };
}

function lagOf(file: string, updates: readonly Update[]): Lag {
  const missed = Math.max(
    0,
    updates.findIndex(({ files }) => files.includes(file)),
  );
  const newest = updates.slice(0, missed).find(({ isCheckpoint }) => !isCheckpoint);
  return { missed, days: newest ? (newest.time - (updates[missed]?.time ?? 0)) / DAY_MS : 0 };
}

function reaches({ missed, days }: Lag, limits: readonly Lag[]): boolean {
  return limits.some((limit) => missed >= limit.missed && days >= limit.days);
}

/** One point is one missed update, or a week's delay. */
function scoreOf({ file, weight = 0, isNamed }: Candidate, { missed, days }: Lag, updates: readonly Update[]): number {
  const habit = Math.log2(updates.filter(({ files }) => files.includes(file)).length || 1) / 2;
  const delay = Math.log2(1 + missed) + Math.log2(1 + days / 7);
  return weight + (isNamed ? NAMED_BONUS : 0) + habit - delay - parentsOf(file).length / 4;
}
