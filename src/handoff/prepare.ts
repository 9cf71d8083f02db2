// The first half of a handoff: snapshot, check and draft. It changes none of the user's files.
import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../base/errors';
import { realName } from '../base/paths';
import { maskTokens } from '../base/secrets';
import type { Watching } from '../base/shell';
import { clip, listSome, oneLine } from '../base/text';
import { readStateText } from '../base/text-file';
import type { Session } from '../context/session';
import { notRun, runCheck } from '../evidence/check';
import { outdatedClaims } from '../evidence/drift/drift';
import type { Guard } from '../evidence/guard/guard';
import { autoSnapshot } from '../evidence/snapshots';
import { commitObstacle } from '../git/commit-obstacle';
import { currentBranch } from '../git/history';
import { requireValidConfig, type Project } from '../git/project';
import type { Snapshot } from '../git/snapshot';
import { isIgnored } from '../git/status';
import type { CheckRecord } from '../journal/check-records';
import type { HandoffRecord } from '../journal/events';
import { openJournalForWriting, readJournal } from '../journal/journal';
import { editNotes, withStepsNamed, type Note, type Outcome } from '../notes/progress/edit';
import { readProgress, type Surroundings } from '../notes/progress/read';
import { readStateFiles, surroundingsOf, withoutStateFiles, type StateFiles } from '../notes/state-files';
import { checkedNote, startOf, whyNotMainNotes, writableFile } from '../notes/write';
import {
  committedSinceHandoff,
  proposeChanges,
  requireKnownPaths,
  takenPaths,
  type Proposal,
  type Selection,
} from './changes';
import type { Sessions } from './choose-session';
import type { DraftedDecisions } from './claude/decisions';
import { inHouseStyle } from './commit-message';
import { draftNotes, orStart, type Facts } from './draft';
import { readWorker, type Worker } from './session-work';
import { readStatus, type Status } from './status';

export interface HandoffRequest extends Watching, Sessions, Selection {
  note?: Note;
  subject?: string;
  why?: string;
  skipCheck?: boolean;
  skipCommit?: boolean;
  /** Takes no snapshot, runs no check and records nothing. */
  dryRun?: boolean;
  onStep?: (step: 'snapshot' | 'check' | 'draft') => void;
}

/** Its `changes` are those apart from the notes. */
export interface HandoffDraft extends Proposal {
  request: HandoffRequest;
  worker: Worker | undefined;
  file: string;
  /** Undefined if there are no notes yet. */
  before: string | undefined;
  /** What they begin as in that case. */
  start: string;
  /** Why `file` is not the main notes. */
  elsewhere: string | undefined;
  after: string;
  subject: string;
  why: string;
  check: CheckRecord;
  snapshot: Snapshot | null;
  /** Where the handoff began. Null on a detached HEAD, and without git. */
  branch: string | null;
  /** Why no commit is wanted. */
  skipsCommit: string | undefined;
  /** Why no commit can be made, with the remedy. */
  obstacle: string | undefined;
  /** What the session has committed itself since the last handoff. */
  committed: string[];
  facts: Facts;
  outcomes: Outcome[];
  problems: Problem[];
  guard: Guard | undefined;
  /** Only a draft by Claude has any. */
  decisions?: DraftedDecisions;
}

export async function prepareHandoff(project: Project, request: HandoffRequest): Promise<HandoffDraft> {
  const { session, dryRun, onStep } = request;
  const { repo } = project;
  // Bad input and a damaged file stop the handoff before anything has run.
  requireValidConfig(project);
  const given = checkedNote(request.note ?? {});
  await requireKnownPaths(project, request);
  const branch = (repo && (await currentBranch(repo))) ?? null;
  const state = await readStateFiles(project);
  const early = await readNotes(project, state);
  const last = (await (dryRun ? readJournal(project) : openJournalForWriting(project))).latest('handoff')?.data;
  // A number means a step as it was listed before the check ran, and says nothing in a commit.
  const note = withStepsNamed(last?.refused ? repeated(given, last) : given, state.current);
  const { outcomes } = editNotes(early.file, early.text, note, early.around);

  onStep?.('snapshot');
  const snapshot = dryRun ? null : await autoSnapshot(project, 'Before a handoff');
  onStep?.('check');
  const check =
    dryRun || request.skipCheck
      ? notRun(project.config.check, dryRun ? 'a dry run' : 'skipped')
      : await runCheck(project, request);

  onStep?.('draft');
  const status = await readStatus(project);
  const { file, before, start, text, around } = await readNotes(project, status);
  const worker = session && (await readWorker(project, session));
  const { changes, skipped } = await proposeBesideNotes(status, file, worker, request);
  const committed = await committedSinceHandoff(status);
  const changed = withoutStateFiles(status, [...takenPaths(changes), ...committed]);
  const why = request.why?.trim() ? maskTokens(request.why) : undefined;
  const skipsCommit = whyNoCommit(project, request);
  const known = {
    note,
    around,
    why,
    check,
    head: status.git?.commits[0],
    changed,
  };
  const drafted = draftNotes(file, text, { ...known, outdated: [] });
  const facts = { ...known, outdated: await outdatedClaims(status, readProgress(file, drafted, around.history)) };
  return {
    request,
    worker,
    file,
    before,
    start,
    elsewhere: whyNotMainNotes(project, status),
    after: facts.outdated.length > 0 ? draftNotes(file, text, facts) : drafted,
    changes,
    skipped,
    subject: request.subject?.trim() ? maskTokens(request.subject) : defaultSubject(status, facts),
    why: why ?? defaultReason(session, file),
    check,
    snapshot,
    branch,
    skipsCommit,
    obstacle:
      skipsCommit === undefined && repo && status.git ? await commitObstacle(repo, status.git, branch) : undefined,
    committed,
    facts,
    outcomes,
    problems: status.problems,
    guard: status.guard,
  };
}

/** Lists the changes anew, for a review that has been open for a while. */
export async function refreshChanges(project: Project, draft: HandoffDraft): Promise<HandoffDraft> {
  const session = draft.worker?.session;
  const worker = session && (await readWorker(project, session));
  const status = await readStatus(project);
  const repo = draft.skipsCommit === undefined ? project.repo : undefined;
  return {
    ...draft,
    worker,
    obstacle: repo && status.git && (await commitObstacle(repo, status.git, draft.branch)),
    ...(await proposeBesideNotes(status, draft.file, worker, draft.request)),
  };
}

async function proposeBesideNotes(
  status: Status,
  file: string,
  worker: Worker | undefined,
  request: HandoffRequest,
): Promise<Proposal> {
  const { repo, root } = status.project;
  const { changes, skipped } = await proposeChanges(status, worker, request.sessions, request);
  const notes = [file, await realName(root, file)];
  const ignored = repo && (await isIgnored(repo, file)) ? [{ path: file, reason: 'ignored by git' }] : [];
  return {
    changes: changes.filter(({ path }) => !notes.includes(path)),
    // The notes are screened when they have been written.
    skipped: [...skipped.filter(({ path }) => !notes.includes(path)), ...ignored],
  };
}

function whyNoCommit(
  { repo, withoutGit, isPrivate, config }: Project,
  { skipCommit }: HandoffRequest,
): string | undefined {
  if (!repo) return withoutGit;
  if (isPrivate) return 'This project is in private mode.';
  if (!config.commit) return 'The config has "commit": false.';
  return skipCommit ? 'You asked for none.' : undefined;
}

/** A handoff whose commit was refused has written its notes. Run again, it must not drop or finish anything else. */
function repeated(note: Note, { dropped, done }: HandoffRecord): Note {
  return {
    ...note,
    drop: note.drop?.filter((text) => !dropped.includes(text)),
    done: isDeepStrictEqual(note.done, done?.given) ? done?.meant : note.done,
  };
}

/** The notes that Baton writes, as an edit starts from them. */
export async function readNotes(
  project: Project,
  state: StateFiles,
): Promise<{ file: string; before: string | undefined; start: string; text: string; around: Surroundings }> {
  const file = writableFile(state, 'progress');
  const before = (await readStateText(project, file))?.text;
  const start = startOf(state, 'progress');
  return { file, before, start, text: orStart(before, start), around: surroundingsOf(state, file) };
}

/** Only of what is done: the words of a step that is under way would read as a claim. */
export function defaultSubject({ git }: Status, { note: { done: [done] = [] }, changed }: Facts): string {
  const topic = done ?? (changed.length > 0 ? `work on ${listSome(changed, 2)}` : 'update the notes');
  return clip(oneLine(inHouseStyle(`Hand off: ${topic}`, git?.commits)), 72);
}

function defaultReason(session: Session | undefined, file: string): string {
  const used = session?.percent == null ? '' : ` at ${session.percent}% of its context window`;
  return `${session ? `${/^[aeiou]/i.test(session.agentName) ? 'An' : 'A'} ${session.agentName} session handed off${used}. ` : ''}The next session continues from ${file}.`;
}
