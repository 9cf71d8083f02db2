// Finds the commit whose feature list the guard compares with. Only commits decide, so every clone agrees.
//
// `Baton-Accepted: FILE` marks a commit whose list is right. `Baton-Violated: FILE` marks a checkpoint that commits
// damage on top of the baseline, which therefore stays at its parent. In a project below the top of the repository
// both end in ` in FOLDER/`.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { stringAt, tryParse } from '../../base/json';
import { DEPTH, isAncestor, readCommits, type Commit } from '../../git/history';
import type { Repository } from '../../git/repository';

export interface Baseline {
  commit: string;
  /** The list's name then, if a trailer gives it. */
  file: string | undefined;
}

export const SHALLOW =
  'This clone is shallow, so damage in the commits that it lacks is not seen. `git fetch --unshallow` gets them.';

type Mark = 'Accepted' | 'Violated';

export function guardTrailer(repo: Repository, mark: Mark, file: string): string {
  return `Baton-${mark}: ${file}${suffixOf(repo)}`;
}

/** `recent` are the last `DEPTH` commits up to `head`. */
export async function findBaseline(repo: Repository, head: string, recent?: Commit[]): Promise<Baseline> {
  const marked = await newestMarked(repo, head, recent ?? (await readCommits(repo, [`--max-count=${DEPTH}`, head])));
  if (!marked) return { commit: head, file: undefined };
  const file = ownTrailer(repo, marked, 'Accepted');
  return file === undefined
    ? { commit: marked.parents[0] ?? head, file: ownTrailer(repo, marked, 'Violated') }
    : { commit: marked.id, file };
}

/** The newest commit in the range with which a person accepted a change to the list. */
export async function newestAcceptance(repo: Repository, range: string[]): Promise<Baseline | undefined> {
  const commits = await readCommits(repo, ['--date-order', '--grep=^Baton-Checkpoint: accept$', ...range]);
  return commits
    .map((commit) => ({ commit: commit.id, file: ownTrailer(repo, commit, 'Accepted') }))
    .find(({ file }) => file !== undefined);
}

function ownTrailer(repo: Repository, { trailers }: Commit, name: Mark): string | undefined {
  const [, value, suffix = ''] = /^(.+?)( in .+\/)?$/.exec(trailers[name] ?? '') ?? [];
  return suffix === suffixOf(repo) ? value : undefined;
}

function suffixOf({ prefix }: Repository): string {
  return prefix && ` in ${prefix}`;
}

/** A long history without a mark is searched once: the result is cached, and only newer commits are searched later. */
async function newestMarked(repo: Repository, head: string, recent: Commit[]): Promise<Commit | undefined> {
  const isMarked = (commit: Commit): boolean =>
    (ownTrailer(repo, commit, 'Accepted') ?? ownTrailer(repo, commit, 'Violated')) !== undefined;
  if (recent.length < DEPTH || recent.some(isMarked)) return recent.find(isMarked);

  const cacheFile = path.join(repo.privateDir, 'baseline.cache.json');
  const cache = tryParse(await readFile(cacheFile, 'utf8').catch(() => ''));
  const [searched, found] = [stringAt(cache, 'searched'), stringAt(cache, 'found')];
  const isKnown = searched !== undefined && (searched === head || (await isAncestor(repo, searched, head)));
  const grep = ['--extended-regexp', '--grep=^Baton-(Accepted|Violated): '];
  const newer = searched === head ? [] : await readCommits(repo, [...grep, head, ...(isKnown ? [`^${searched}`] : [])]);
  const marked =
    newer.find(isMarked) ??
    (isKnown && found !== undefined ? (await readCommits(repo, ['--max-count=1', found]))[0] : undefined);
  if (searched !== head) {
    await writeAtomic(cacheFile, JSON.stringify({ searched: head, found: marked?.id }), 0o600).catch(() => undefined);
  }
  return marked;
}
