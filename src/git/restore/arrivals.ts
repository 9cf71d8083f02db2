// Finds what pulls and merges have brought into HEAD since a commit. The reflog tells a fast-forward from a commit that
// was made here, which history alone does not.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { currentBranch, isAncestor, PLAIN_LOG, resolveCommit } from '../history';
import { readReflog, type ReflogEntry } from '../reflog';
import type { Repository } from '../repository';
import { ask, git } from '../run';
import { emptyTree } from '../trees';

const REFLOG_DEPTH = 5000;
/** A squash merge leaves no trace but the subject that git proposes for it. */
const SQUASH = 'commit: Squashed commit of the following:';

/** What came in is the difference between two commits. */
export interface Arrival {
  from: string;
  to: string;
}

/** Where the work tree stood. */
export interface Start {
  /** Null before the first commit. */
  commit: string | null;
  /** It stands in for a commit that git has pruned. */
  time: string;
}

interface Node {
  parents: string[];
  author: string;
  /** The start is one of its ancestors. */
  descends: boolean;
}

interface Moves {
  /** For each commit to which a pull, merge or rebase has moved HEAD: from where, and for a rebase onto what. */
  jumps: Map<string, { from: string; onto?: string }>;
  madeHere: Set<string>;
  /** For each amend of a commit that was not made here: that commit. */
  amended: Map<string, string>;
  /** Where HEAD has been. For a commit that it first came to by a reset: from where. */
  visited: Map<string, string | undefined>;
}

/** Oldest first. */
export async function arrivalsSince(repo: Repository, start: Start): Promise<Arrival[]> {
  const [head, merging, branch, reflog, identity] = await Promise.all([
    resolveCommit(repo, 'HEAD'),
    beingMerged(repo),
    currentBranch(repo),
    readReflog(repo, REFLOG_DEPTH),
    ask(['var', 'GIT_AUTHOR_IDENT'], { cwd: repo.top }),
  ]);
  if (head === undefined) return [];
  const user = /<(.*)>/.exec(identity ?? '')?.[1]?.toLowerCase();
  const { jumps, madeHere, amended, visited } = movesIn(reflog, branch);
  const formerTips = [...Array.from(jumps.values(), ({ from }) => from), ...amended.values()];
  const graph = await graphSince(repo, start, [head, ...formerTips]);
  const descends = (id: string): boolean => id === start.commit || graph.get(id)?.descends === true;

  const arrivals: Arrival[] = [];
  const add = (from: string, to: string): void => {
    if (arrivals[0]?.from === to) arrivals[0].from = from;
    else arrivals.unshift({ from, to });
  };
  const base = merging && (await ask(['merge-base', head, merging], { cwd: repo.top }));
  if (merging && base) add(base, merging);

  // Walks back along the line of work that leads to the start, and steps over what joined it from the side.
  const seen = new Set<string>();
  let isInsidePull = false;
  let isInsideReset = false;
  for (let id: string | undefined = head; id !== undefined && !seen.has(id);) {
    const node = graph.get(id);
    if (!node) break;
    seen.add(id);
    const jump = jumps.get(id);
    if (jump && !seen.has(jump.from) && (descends(jump.from) || !node.descends)) {
      // A rebase onto its own history only rewrites the branch.
      if (jump.onto === undefined || !(await isAncestor(repo, jump.onto, jump.from))) add(jump.from, id);
      id = jump.from;
      continue;
    }
    if (amended.has(id) && !jump) {
      id = amended.get(id);
      continue;
    }
    isInsidePull ||= jump !== undefined;
    if (visited.has(id)) {
      // A reset that does not go back brings in commits from elsewhere, as after a fetch.
      const before = visited.get(id);
      isInsideReset = before !== undefined && !(await isAncestor(repo, id, before));
    }
    const parent: string | undefined = node.parents.find(descends) ?? node.parents[0];
    const isOthers =
      node.parents.length > 1
        ? node.parents.some((other) => other !== parent && graph.has(other))
        : !madeHere.has(id) && (isInsidePull || isInsideReset || node.author !== user);
    if (isOthers) add(parent ?? (await emptyTree(repo)), id);
    id = parent;
  }
  return arrivals;
}

/** The other side of a merge that is not committed yet. A squash names it only in the message that it proposes. */
async function beingMerged(repo: Repository): Promise<string | undefined> {
  const message = await ifExists(readFile(path.join(repo.gitDir, 'SQUASH_MSG'), 'utf8'));
  return resolveCommit(repo, /^commit ([\da-f]{40,})/m.exec(message ?? '')?.[1] ?? 'MERGE_HEAD');
}

/** `reflog` is newest first, and `branch` is checked out now. */
function movesIn(reflog: readonly ReflogEntry[], branch: string | undefined): Moves {
  // A commit that was made on this branch stays its own, whichever branch has merged it since.
  const own = new Set<string>();
  let checkedOut = branch;
  for (const { command, message, to } of reflog) {
    if (command === 'commit' && message !== SQUASH && checkedOut === branch) own.add(to);
    checkedOut = /^checkout: moving from (\S+) to /.exec(message)?.[1] ?? checkedOut;
  }

  const moves: Moves = { jumps: new Map(), madeHere: new Set(), amended: new Map(), visited: new Map() };
  let rebase: { from: string; onto: string } | undefined;
  for (const { command, message, from, to } of reflog.toReversed()) {
    if (!moves.visited.has(to)) moves.visited.set(to, command === 'reset' ? from : undefined);
    if (message.startsWith('commit (amend)') && from !== undefined && from !== to && !rebase) {
      if (!moves.madeHere.has(from) || moves.amended.has(from)) moves.amended.set(to, from);
    }
    const isJoining = ['pull', 'merge', 'rebase'].includes(command) || message === SQUASH;
    const step = isJoining ? /^[^:]*\((\w+)\):/.exec(message)?.[1] : undefined;
    if (step === 'start') rebase = from === undefined ? undefined : { from, onto: to };
    else if (step === 'abort' || command === 'checkout') rebase = undefined;
    else if (command === 'commit' || (step !== undefined && from !== to)) moves.madeHere.add(to);
    const jump = rebase ?? (isJoining && step === undefined && from !== undefined ? { from } : undefined);
    if (jump && jump.from !== to && !own.has(to)) moves.jumps.set(to, jump);
    if (step === 'finish') rebase = undefined;
  }
  return moves;
}

/** The commits that `tips` reach and the start does not. An author's address could hold simple-git's separators. */
async function graphSince(repo: Repository, start: Start, tips: readonly string[]): Promise<Map<string, Node>> {
  const isPruned = start.commit !== null && (await resolveCommit(repo, start.commit)) === undefined;
  const limit = isPruned ? [`--max-age=${Math.floor(Date.parse(start.time) / 1000)}`] : [];
  const flags = ['--topo-order', '--reverse', '--format=%H %P%x00%ae', '--ignore-missing', ...limit, '--stdin'];
  const log = await git(['log', ...PLAIN_LOG, ...flags], {
    cwd: repo.top,
    input: [...tips, ...(start.commit === null || isPruned ? [] : [`^${start.commit}`]), ''].join('\n'),
  });
  const graph = new Map<string, Node>();
  for (const line of log.split('\n').filter(Boolean)) {
    const [ids = '', author = ''] = line.split('\0');
    const [id = '', ...parents] = ids.trim().split(' ');
    const descends = parents.some((parent) => parent === start.commit || graph.get(parent)?.descends);
    graph.set(id, { parents, author: author.toLowerCase(), descends });
  }
  return graph;
}
