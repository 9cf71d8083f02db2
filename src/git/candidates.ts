// Compares the files that git lists with the private index, to find the few that a capture must examine.
import { isTemporary } from '../base/atomic-file';
import { gitBytes, listPaths } from './exec';
import { namesInIndex } from './index-names';
import { compareNames, findName, splitNames, textAt, type NameList } from './name-list';
import { scope, type Repository } from './repository';
import { overSizeLimit } from './screen';
import { inStore, PRIVATE_INDEX_ARGS } from './store';

/** The tags that `ls-files -t` prints. */
const UNTRACKED = '?';
const SPARSE = 'S';
/** A tag and a space. */
const TAG_BYTES = 2;

interface Candidate {
  name: string;
  isSparse: boolean;
  isIndexed: boolean;
  isExcess: boolean;
}

export interface Candidates {
  /** The files that may differ from the private index. */
  candidates: Candidate[];
  /** The index entries that git no longer lists. */
  removed: string[];
  untracked: string[];
}

interface Indexed {
  names: NameList;
  /** The entries whose files may have changed. */
  edited: Set<string>;
}

/** The untracked files come first. Each name has its tag before it. */
export async function listWorkTree(repo: Repository): Promise<NameList> {
  const flags = ['-z', '-t', '--cached', '--others', '--exclude-standard'];
  return splitNames(await gitBytes(['ls-files', ...flags, ...scope(repo)], { cwd: repo.top }), TAG_BYTES);
}

export async function readIndexed(repo: Repository, index: string): Promise<Indexed> {
  const [edited, names] = await Promise.all([
    listPaths([...PRIVATE_INDEX_ARGS, 'diff-files', '-z', '--name-only'], inStore(repo, index)),
    namesInIndex(repo, index),
  ]);
  return { names, edited: new Set(edited) };
}

/** `also` names files that count even if git has not `listed` them. */
export function findCandidates(
  repo: Repository,
  listed: NameList,
  also: readonly string[],
  { names, edited }: Indexed,
): Candidates {
  const { records, unseen } = withoutUnchanged(listed, names, [...edited, ...also]);
  const untracked = records.filter((record) => record.startsWith(UNTRACKED)).map((record) => record.slice(TAG_BYTES));
  const excess = overSizeLimit(repo.top, untracked);
  const unlisted = new Set(also);
  const candidates: Candidate[] = [];
  const consider = (name: string, isSparse: boolean): void => {
    const [isIndexed, isExcess] = [unseen.delete(name), excess.has(name)];
    if ((!isIndexed || isExcess || edited.has(name)) && !isTemporary(name)) {
      candidates.push({ name, isSparse, isIndexed, isExcess });
    }
  };
  for (const record of records) {
    const name = record.slice(TAG_BYTES);
    consider(name, record.startsWith(SPARSE));
    unlisted.delete(name);
  }
  for (const name of unlisted) consider(name, false);
  return { candidates, removed: [...unseen], untracked };
}

/**
 * Walks the two sorted lists in step, and drops the tracked files that are in both, unless they are `notable`. That is
 * nearly all of them. Returns the rest of each list.
 */
function withoutUnchanged(
  listed: NameList,
  indexed: NameList,
  notable: readonly string[],
): { records: string[]; unseen: Set<string> } {
  const notableStarts = new Set(notable.map((name) => findName(indexed, name)));
  const [records, unseen] = [[] as string[], new Set<string>()];
  let next = 0;
  /** Moves past the indexed names up to this one. True if it is there, and is not notable. */
  const isUnchanged = (start: number): boolean => {
    for (let entry = indexed.starts[next]; entry !== undefined; entry = indexed.starts[next]) {
      const order = compareNames(indexed.bytes, entry, listed.bytes, start);
      if (order > 0) break;
      next++;
      if (order === 0 && !notableStarts.has(entry)) return true;
      unseen.add(textAt(indexed.bytes, entry));
    }
    return false;
  };
  let previous: number | undefined;
  for (const start of listed.starts) {
    const isTracked = listed.bytes[start - TAG_BYTES] !== UNTRACKED.charCodeAt(0);
    if (!isTracked || !isUnchanged(start)) {
      // A file in conflict is listed once for each side.
      const isRepeated = previous !== undefined && compareNames(listed.bytes, previous, listed.bytes, start) === 0;
      if (!isRepeated) records.push(textAt(listed.bytes, start - TAG_BYTES));
    }
    previous = start;
  }
  for (const entry of indexed.starts.slice(next)) unseen.add(textAt(indexed.bytes, entry));
  return { records, unseen };
}
