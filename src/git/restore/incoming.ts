// Finds what pulls and merges have brought into HEAD since a commit. Only the reflog can distinguish a fast-forward
// from a commit that was made locally.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { git, tryGit } from '../exec';
import { isAncestor, PLAIN_LOG, readReflog, resolveCommit, type ReflogEntry } from '../history';
import { currentBranch, headCommit } from '../refs';
import type { Repository } from '../repository';
import { emptyTree } from '../trees';

const REFLOG_DEPTH = 5000;
/** A squash merge leaves no trace but the subject that git proposes for it. */
const SQUASH = 'commit: Squashed commit of the following:';

/** The changes that came in are the difference between these two commits. */
export interface IncomingRange {
  from: string;
  to: string;
}

/** Where HEAD was at the time that is being restored. */
export interface RestoreOrigin {
  /** Null before the first commit. */
  commit: string | null;
  /** Used instead of the commit if git has pruned that. */
  time: string;
}

interface GraphCommit {
  parents: string[];
  author: string;
  /** The commit descends from the start commit. */
  descends: boolean;
}

interface Moves {
  /** For each commit that a pull, merge or rebase moved HEAD to: the previous commit, and a rebase's new base. */
  jumps: Map<string, { from: string; onto?: string }>;
  madeHere: Set<string>;
  /** Maps each amend of a commit that was not made locally to the original commit. */
  amended: Map<string, string>;
  /** The commits that HEAD has been at. If a reset first moved it there, the value is the previous commit. */
  visited: Map<string, string | undefined>;
}

/** Oldest first. */
export async function incomingSince(repo: Repository, start: RestoreOrigin): Promise<IncomingRange[]> {
  const [head, merging, branch, reflog, identity] = await Promise.all([
    headCommit(repo),
    beingMerged(repo),
    currentBranch(repo),
    readReflog(repo, REFLOG_DEPTH),
    tryGit(['var', 'GIT_AUTHOR_IDENT'], { cwd: repo.top }),
  ]);
  if (head === undefined) return [];
  const user = /<(.*)>/.exec(identity ?? '')?.[1]?.toLowerCase();
  const { jumps, madeHere, amended, visited } = movesIn(reflog, branch);
  const formerTips = [...Array.from(jumps.values(), ({ from }) => from), ...amended.values()];
  const graph = await graphSince(repo, start, [head, ...formerTips]);
  const descends = (id: string): boolean => id === start.commit || graph.get(id)?.descends === true;

  const incoming: IncomingRange[] = [];
  const add = (from: string, to: string): void => {
    if (incoming[0]?.from === to) incoming[0].from = from;
    else incoming.unshift({ from, to });
  };
  const base = merging && (await tryGit(['merge-base', head, merging], { cwd: repo.top }));
  if (merging && base) add(base, merging);

  // Walks back from HEAD to the start, collecting what was merged into that line of commits.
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
      // A reset to a commit that is not an ancestor brings in other commits, as after a fetch.
      const before = visited.get(id);
      isInsideReset = before !== undefined && !(await isAncestor(repo, id, before));
    }
    const parent: string | undefined = node.parents.find(descends) ?? node.parents[0];
    const isIncoming =
      node.parents.length > 1
        ? node.parents.some((other) => other !== parent && graph.has(other))
        : !madeHere.has(id) && (isInsidePull || isInsideReset || node.author !== user);
    if (isIncoming) add(parent ?? (await emptyTree(repo)), id);
    id = parent;
  }
  return incoming;
}

/** The other side of an uncommitted merge. A squash merge records it only in its proposed message. */
async function beingMerged(repo: Repository): Promise<string | undefined> {
  const message = await ifExists(readFile(path.join(repo.gitDir, 'SQUASH_MSG'), 'utf8'));
  return resolveCommit(repo, /^commit ([\da-f]{40,})/m.exec(message ?? '')?.[1] ?? 'MERGE_HEAD');
}

/** `reflog` is newest first, and `branch` is checked out now. */
function movesIn(reflog: readonly ReflogEntry[], branch: string | undefined): Moves {
  // A commit that was made on this branch counts as local, even if another branch has merged it since.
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

/** The commits that `tips` reach and the start does not. An author's address could contain simple-git's separators. */
async function graphSince(
  repo: Repository,
  start: RestoreOrigin,
  tips: readonly string[],
): Promise<Map<string, GraphCommit>> {
  const isPruned = start.commit !== null && (await resolveCommit(repo, start.commit)) === undefined;
  const limit = isPruned ? [`--max-age=${Math.floor(Date.parse(start.time) / 1000)}`] : [];
  const flags = ['--topo-order', '--reverse', '--format=%H %P%x00%ae', '--ignore-missing', ...limit, '--stdin'];
  const log = await git(['log', ...PLAIN_LOG, ...flags], {
    cwd: repo.top,
    input: [...tips, ...(start.commit === null || isPruned ? [] : [`^${start.commit}`]), ''].join('\n'),
  });
  const graph = new Map<string, GraphCommit>();
  for (const line of log.split('\n').filter(Boolean)) {
    const [ids = '', author = ''] = line.split('\0');
    const [id = '', ...parents] = ids.trim().split(' ');
    const descends = parents.some((parent) => parent === start.commit || graph.get(parent)?.descends);
    graph.set(id, { parents, author: author.toLowerCase(), descends });
  }
  return graph;
}
