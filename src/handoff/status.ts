// All that Baton knows about a project at one moment. The sidebar, `status` and the brief are views of it.
import { STATE_KINDS, type StateKind } from '../base/config';
import { collectProblem, type Problem } from '../base/errors';
import type { Digest } from '../context/digest';
import { checkFor } from '../evidence/check-lookup';
import { codeFingerprint, isSameCode } from '../evidence/code';
import { findDrift, type Drift } from '../evidence/drift/drift';
import { commitsBehind } from '../evidence/drift/stale-notes';
import { readGuard, type Guard } from '../evidence/guard/guard';
import { misplacedNotes } from '../evidence/notes-record';
import { judgeFeatures, type JudgedFeature } from '../evidence/receipts';
import { recentCommits, type Commit } from '../git/history';
import type { Project } from '../git/project';
import type { Repository } from '../git/repository';
import { isRestoring } from '../git/restore/lock';
import { GitError } from '../git/run';
import { readTreeStatus, type TreeStatus } from '../git/status';
import type { CheckRecord } from '../journal/check-records';
import type { JournalEvent } from '../journal/events';
import type { RestoreRecord } from '../journal/restore-records';
import { readJournal, type Journal } from '../journal/journal';
import type { Depth } from '../notes/history/read';
import { previewKeepBoth } from '../notes/keep-both';
import { fileFor, readStateFiles, type StateFiles } from '../notes/state-files';
import { latestRun, type RunView } from '../work/run';
import { readWork, type Work } from '../work/work';
import { readQuotes, type Quotes } from './quotes';

export interface LastCheck extends CheckRecord {
  time: string;
  /** Whether it ran on the code as it is now. Null if that cannot be told. */
  current: boolean | null;
}

export type Presence = 'ended' | 'open' | 'unknown';

export interface Recovery {
  /** The session that the status now quotes, if that has not handed off. */
  last?: { agentName: string; ending: Digest['ending']; time: number; presence: Presence; hadHandedOff: boolean };
  /** The status quotes the asker's own session. */
  isOwn?: boolean;
  /** The agents whose processes are in mid-turn here, beside the asker. */
  atWork: string[];
}

export interface Status extends StateFiles {
  project: Project;
  features: { file: string; items: JudgedFeature[] } | undefined;
  git: (TreeStatus & { commits: Commit[] }) | undefined;
  /** The code's fingerprint. It is taken only if there is a check or a receipt to compare it with. */
  code: string | null;
  check: LastCheck | undefined;
  handoff: JournalEvent<'handoff'> | undefined;
  quotes: Quotes | undefined;
  /** Only `withLastSession` looks for this. */
  recovery?: Recovery;
  guard: Guard | undefined;
  drift: Drift[];
  work: Work;
  run: RunView | undefined;
  /** A restore that was killed half-way. */
  interrupted: RestoreRecord | undefined;
  /** Undefined if it cannot be read. */
  journal: Journal | undefined;
  /** State files with a conflict that Keep Both can resolve. */
  mergeable: { file: string; kind: StateKind }[];
}

export async function readStatus(project: Project, depth: Depth = 'recent'): Promise<Status> {
  const problems: Problem[] = [];
  const [state, git, journal] = await Promise.all([
    readStateFiles(project, depth),
    project.repo && readGit(project.repo, problems),
    collectProblem(problems, () => readJournal(project)),
  ]);
  const hasEvidence = journal?.latest('check') !== undefined || journal?.latest('receipt') !== undefined;
  const [code, guard, lag, misplaced] = await Promise.all([
    hasEvidence ? codeFingerprint(project, state) : null,
    // In a project below the top of the repository, `git.commits` lacks some that the guard must see.
    git && readGuard(project, state, undefined, project.repo?.prefix ? undefined : git.commits),
    commitsBehind({ ...state, project, git }, journal?.latest('handoff')?.data),
    git ? misplacedNotes(project, state) : [],
  ]);
  const checkout = { worktree: project.worktree, branch: git?.branch ?? null };
  const features = state.features && {
    ...state.features,
    items: judgeFeatures(state.features.items, journal, code, checkout),
  };
  const event = checkFor(journal, code, checkout.branch);
  const check = event && { ...event.data, time: event.time, current: isSameCode(code, event.data.fingerprint) };
  const restore = journal?.latest('restore')?.data;
  return {
    ...state,
    project,
    features,
    git,
    code,
    check,
    handoff: journal?.latest('handoff'),
    quotes: await readQuotes(project),
    guard,
    drift: await findDrift({ ...state, features, project, git, check }, lag),
    work: await readWork(project, journal),
    run: latestRun(journal),
    interrupted: restore?.process && !isRestoring(project.repo, restore.process) ? restore : undefined,
    journal,
    mergeable: await findMergeable(project, state),
    problems: [...project.problems, ...state.problems, ...misplaced, ...problems, ...(journal?.problems ?? [])],
  };
}

async function findMergeable(project: Project, state: StateFiles): Promise<Status['mergeable']> {
  const mergeable: Status['mergeable'] = [];
  for (const kind of STATE_KINDS) {
    const file = fileFor(state, kind);
    const isDamaged = state.problems.some((problem) => problem.file === file && problem.severity === 'error');
    const isWritable = kind === 'progress' || state.sources[kind].owner === undefined;
    if (isDamaged && isWritable && (await previewKeepBoth(project, file, kind)) !== undefined) {
      mergeable.push({ file, kind });
    }
  }
  return mergeable;
}

async function readGit(repo: Repository, problems: Problem[]): Promise<Status['git']> {
  try {
    const [tree, commits] = await Promise.all([readTreeStatus(repo), recentCommits(repo)]);
    return { ...tree, commits };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    problems.push({ file: repo.gitDir, line: null, message: error.message, severity: 'error' });
    return undefined;
  }
}
