// All that Baton knows about a project at one moment. The sidebar, `status` and the brief are views of it.
import path from 'node:path';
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
import { worktreesFolder } from '../git/checkouts';
import { excludeFile } from '../git/exclude';
import { GitError } from '../git/exec';
import { recentCommits, type Commit } from '../git/history';
import type { Project } from '../git/project';
import type { Repository } from '../git/repository';
import { isRestoring } from '../git/restore/stage';
import { changesOutside, headInputs, readTreeStatus, type TreeStatus, type WorkTreeChange } from '../git/status';
import { storeOf } from '../git/store';
import { recordRef } from '../git/version-record';
import type { JournalEvent } from '../journal/events';
import type { CheckRecord, RestoreRecord } from '../journal/evidence-records';
import { journalFile, readJournal, type Journal } from '../journal/journal';
import { ADR_FOLDERS, ADR_POINTER } from '../notes/decisions/adr';
import { SPEC_KIT_STATE, TASKMASTER_FILE, TASKMASTER_STATE } from '../notes/features/other-tools';
import { readPackageNotes, type PackageNotes } from '../notes/find/packages';
import type { Depth } from '../notes/history/read';
import { readConflictedFiles } from '../notes/merge/keep-both';
import { readStateFiles, type StateFiles } from '../notes/state-files';
import { lastHandoffOf } from '../notes/task/current';
import { TASKS_FOLDER } from '../notes/task/files';
import { assignFeature, type Assignment } from '../sessions/holds';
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
  last?: {
    id: string;
    agentName: string;
    ending: Digest['ending'];
    time: number;
    liveness: Liveness;
    hadHandedOff: boolean;
  };
  /** The status quotes the caller's own session. */
  isOwn?: boolean;
  /** The other agents that are in the middle of a turn in this folder. */
  busyAgents: string[];
}

export interface Status extends StateFiles {
  project: Project;
  features: { file: string; items: JudgedFeature[] } | undefined;
  /** The feature to work on next, and why others are skipped. */
  assignment: Assignment;
  /** `outside` are the changes in the rest of a monorepo. */
  git: (TreeStatus & { commits: Commit[]; outside: WorkTreeChange[] }) | undefined;
  packages: PackageNotes[];
  /** The code's fingerprint. It is taken only if there is a check or a receipt to compare it with. */
  code: string | null;
  check: LastCheck | undefined;
  /** The task's last handoff in this checkout. */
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
  mergeable: string[];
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
    assignment: await assignFeature(project, features?.items ?? [], journal),
    git,
    packages: await readPackageNotes(project, state, journal, git?.changes),
    code,
    check,
    handoff: lastHandoffOf(journal, state.task),
    quotes: await readQuotes(project, state.task),
    guard,
    drift: await findDrift({ ...state, features, project, git, check }, lag),
    work: await readWork(project, journal),
    run: latestRun(journal),
    interrupted: restore?.process && !isRestoring(project.repo, restore.process) ? restore : undefined,
    journal,
    mergeable: (await readConflictedFiles(project, state)).flatMap(({ file, merged }) => (merged ? file : [])),
    problems: [...project.problems, ...state.problems, ...misplaced, ...problems, ...(journal?.problems ?? [])],
  };
}

async function readGit(repo: Repository, problems: Problem[]): Promise<Status['git']> {
  try {
    const [tree, commits, outside] = await Promise.all([
      readTreeStatus(repo),
      recentCommits(repo),
      changesOutside(repo),
    ]);
    return { ...tree, commits, outside };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    problems.push({ file: repo.gitDir, line: null, message: error.text, severity: 'error' });
    return undefined;
  }
}

/** The paths whose mtimes show that a status is stale. A folder's mtime changes when a file is added or removed. */
export function statusInputs({
  project,
  sources,
  searched,
  git,
  work,
  tasks,
  sharedNotes,
  packages,
}: Status): string[] {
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
    TASKS_FOLDER,
    ...[...tasks, ...sharedNotes, ...packages].map(({ file }) => file),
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
        worktreesFolder(repo),
      ]
    : [];
  return [...new Set([...local, ...own, ...shared, journalFile(project), allowancesFolder(project)])];
}
