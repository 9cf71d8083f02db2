// All that Baton knows about a project at one moment. The sidebar, `status` and the brief are views of it.
import path from 'node:path';
import { STATE_KINDS, type StateKind } from '../base/config';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from '../base/config-defaults';
import { collectProblem, type Problem } from '../base/errors';
import type { Digest } from '../context/digest';
import { checkFor } from '../evidence/check-result';
import { commitsBehind, findDrift, type Drift } from '../evidence/drift/drift';
import { codeFingerprint, isSameCode } from '../evidence/fingerprint';
import { readGuard, type Guard } from '../evidence/guard/guard';
import { recordFile } from '../evidence/guard/record';
import { misplacedNotes } from '../evidence/notes-record';
import { judgeFeatures, type JudgedFeature } from '../evidence/receipts';
import { excludeFile } from '../git/exclude';
import { GitError } from '../git/exec';
import { recentCommits, type Commit } from '../git/history';
import type { Project } from '../git/project';
import type { Repository } from '../git/repository';
import { isRestoring } from '../git/restore/stage';
import { headInputs, readTreeStatus, type TreeStatus } from '../git/status';
import { storeOf } from '../git/store';
import { recordRef } from '../git/version-record';
import type { JournalEvent } from '../journal/events';
import type { CheckRecord, RestoreRecord } from '../journal/evidence-records';
import { journalFile, readJournal, type Journal } from '../journal/journal';
import { previewKeepBoth } from '../notes/conflicts';
import { ADR_FOLDERS, ADR_POINTER } from '../notes/decisions/adr';
import { SPEC_KIT_STATE, TASKMASTER_FILE, TASKMASTER_STATE } from '../notes/features/other-tools';
import type { Depth } from '../notes/history/read';
import { fileFor, readStateFiles, type StateFiles } from '../notes/state-files';
import { readQuotes, type Quotes } from '../sessions/quotes';
import { latestRun, type RunView } from '../work/latest-run';
import { allowancesFolder } from '../work/polling';
import { readWork, type Work } from '../work/work';

export interface LastCheck extends CheckRecord {
  time: string;
  /** Whether the check ran on the current code. Null if that cannot be determined. */
  current: boolean | null;
}

export type Liveness = 'ended' | 'open' | 'unknown';

export interface Recovery {
  /** The session that the status quotes, if it has not handed off. */
  last?: { agentName: string; ending: Digest['ending']; time: number; liveness: Liveness; hadHandedOff: boolean };
  /** The status quotes the caller's own session. */
  isOwn?: boolean;
  /** The other agents that are in the middle of a turn in this folder. */
  busyAgents: string[];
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
  /** Set only by `withLastSession`. */
  recovery?: Recovery;
  guard: Guard | undefined;
  drift: Drift[];
  work: Work;
  run: RunView | undefined;
  /** A restore that was killed half-way. */
  interrupted: RestoreRecord | undefined;
  /** Undefined if the journal cannot be read. */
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
    problems.push({ file: repo.gitDir, line: null, message: error.text, severity: 'error' });
    return undefined;
  }
}

/** The paths whose mtimes show that a status is stale. A folder's mtime changes when a file is added or removed. */
export function statusInputs({ project, sources, searched, git, work }: Status): string[] {
  const { root, repo } = project;
  const files = Object.values(sources).flatMap(({ file, others }) => [file ?? '', ...others]);
  const local = [
    ...searched,
    ...ADR_FOLDERS,
    'specs',
    CONFIG_FILE,
    LOCAL_CONFIG_FILE,
    ADR_POINTER,
    TASKMASTER_FILE,
    TASKMASTER_STATE,
    SPEC_KIT_STATE,
    ...files,
    ...work.deliverables.map((deliverable) => deliverable.path),
  ].map((name) => path.resolve(root, name));
  const own = repo ? headInputs(repo) : [];
  const refs = (gitDir: string, name: string): string[] =>
    [name, 'packed-refs', 'reftable'].map((file) => path.join(gitDir, file));
  const shared = repo
    ? [
        ...refs(repo.commonDir, `refs/heads/${git?.branch ?? ''}`),
        ...refs(storeOf(repo), `refs/baton/${repo.worktree}/snapshots`),
        ...refs(storeOf(repo), recordRef(repo, 'accepted')),
        excludeFile(repo),
        recordFile(repo),
      ]
    : [];
  return [...new Set([...local, ...own, ...shared, journalFile(project), allowancesFolder(project)])];
}
