// The first half of a handoff: snapshot, check and draft. It changes none of the user's files.
import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../base/errors';
import { english, listSome, msg, type Text } from '../base/message';
import { realName } from '../base/paths';
import { maskTokens } from '../base/secrets';
import type { ShellControls } from '../base/shell';
import { clip, oneLine } from '../base/text';
import { readStateText } from '../base/text-file';
import type { Session } from '../context/session';
import { notRun, runCheck } from '../evidence/check';
import { outdatedClaims } from '../evidence/drift/drift';
import type { Guard } from '../evidence/guard/guard';
import { autoSnapshot } from '../evidence/snapshots';
import { commitObstacle } from '../git/commit-obstacle';
import { requireValidConfig, type Project } from '../git/project';
import { currentBranch } from '../git/refs';
import type { Snapshot } from '../git/snapshot';
import { isIgnored } from '../git/status';
import type { HandoffRecord } from '../journal/events';
import type { CheckRecord } from '../journal/evidence-records';
import { openJournalForWriting, readJournal } from '../journal/journal';
import { editNotes, withStepsNamed, type Note, type Outcome } from '../notes/progress/edit';
import { readProgress, type NotesContext } from '../notes/progress/read';
import { notesContextOf, readStateFiles, withoutStateFiles, type StateFiles } from '../notes/state-files';
import { currentTask } from '../notes/task/current';
import { nameOfTask } from '../notes/task/files';
import { checkedNote, initialTextOf, whyNotMainNotes, writableFile } from '../notes/write';
import type { Sessions } from '../sessions/choose-session';
import { readAuthor, type Author } from '../sessions/session-work';
import { readStatus, type Status } from '../status/status';
import {
  committedSinceHandoff,
  includedPaths,
  proposeChanges,
  requireKnownPaths,
  type ChangeProposal,
  type Selection,
} from './changes';
import { inCommitStyle } from './commit-message';
import { draftNotes, orStart, type DraftFacts } from './draft';
import type { DraftedDecisions } from './drafted-items';

export interface HandoffRequest extends ShellControls, Sessions, Selection {
  note?: Note;
  subject?: string;
  why?: string;
  skipCheck?: boolean;
  skipCommit?: boolean;
  /** Takes no snapshot, runs no check and records nothing. */
  dryRun?: boolean;
  onStep?: (step: 'snapshot' | 'check' | 'draft') => void;
}

/** `changes` does not include the notes. */
export interface HandoffDraft extends ChangeProposal {
  request: HandoffRequest;
  /** The name of the task on which the handoff began. */
  task: string;
  author: Author | undefined;
  file: string;
  /** Undefined if there are no notes yet. */
  before: string | undefined;
  /** The template for new notes. */
  start: string;
  /** Why `file` is not the main notes. */
  elsewhere: Text | undefined;
  after: string;
  subject: string;
  why: string;
  check: CheckRecord;
  snapshot: Snapshot | null;
  /** The branch on which the handoff began. Null on a detached HEAD, and without git. */
  branch: string | null;
  /** Why no commit is wanted. */
  skipsCommit: Text | undefined;
  /** Why no commit can be made, with the remedy. */
  obstacle: Text | undefined;
  /** The files that the session has committed itself since the last handoff. */
  committed: string[];
  facts: DraftFacts;
  outcomes: Outcome[];
  problems: Problem[];
  guard: Guard | undefined;
  /** Set only in a draft by Claude. */
  decisions?: DraftedDecisions;
}

export async function prepareHandoff(opened: Project, request: HandoffRequest): Promise<HandoffDraft> {
  const { session, dryRun, onStep } = request;
  // Somebody may switch tasks while the check runs.
  const project = { ...opened, task: nameOfTask(await currentTask(opened)) };
  const { repo } = project;
  // Bad input and a damaged file stop the handoff before anything has run.
  requireValidConfig(project);
  const given = checkedNote(request.note ?? {});
  await requireKnownPaths(project, request);
  const branch = (repo && (await currentBranch(repo))) ?? null;
  const state = await readStateFiles(project);
  const early = await readNotes(project, state);
  const last = (await (dryRun ? readJournal(project) : openJournalForWriting(project))).latest('handoff')?.data;
  // A number refers to the list as it was before the check ran, and would mean nothing in a commit message.
  const note = withStepsNamed(last?.refused ? repeated(given, last) : given, state.current);
  const { outcomes } = editNotes(early.file, early.text, note, early.around);

  onStep?.('snapshot');
  const snapshot = dryRun ? null : await autoSnapshot(project, msg`Before a handoff`);
  onStep?.('check');
  const check =
    dryRun || request.skipCheck
      ? notRun(project.config.check, dryRun ? msg`a dry run` : msg`skipped`)
      : await runCheck(project, request);

  onStep?.('draft');
  const status = await readStatus(project);
  const { file, before, start, text, around } = await readNotes(project, status);
  const author = session && (await readAuthor(project, session));
  const { changes, skipped } = await proposeBesideNotes(status, file, author, request);
  const committed = await committedSinceHandoff(status);
  const changed = withoutStateFiles(status, [...includedPaths(changes), ...committed]);
  const why = request.why?.trim() ? maskTokens(request.why) : undefined;
  const skipsCommit = whyNoCommit(project, request);
  const known = { note, around, why, check, head: status.git?.commits[0], changed };
  const drafted = draftNotes(file, text, { ...known, outdated: [] });
  const facts = { ...known, outdated: await outdatedClaims(status, readProgress(file, drafted, around.history)) };
  return {
    request,
    task: project.task,
    author,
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

/** Lists the changes again, for a review that has been open for a while. */
export async function refreshChanges(project: Project, draft: HandoffDraft): Promise<HandoffDraft> {
  const session = draft.author?.session;
  const author = session && (await readAuthor(project, session));
  const status = await readStatus({ ...project, task: draft.task });
  const repo = draft.skipsCommit === undefined ? project.repo : undefined;
  return {
    ...draft,
    author,
    obstacle: repo && status.git && (await commitObstacle(repo, status.git, draft.branch)),
    ...(await proposeBesideNotes(status, draft.file, author, draft.request)),
  };
}

async function proposeBesideNotes(
  status: Status,
  file: string,
  author: Author | undefined,
  request: HandoffRequest,
): Promise<ChangeProposal> {
  const { repo, root } = status.project;
  const { changes, skipped } = await proposeChanges(status, author, request.sessions, request);
  const notes = [file, await realName(root, file)];
  const ignored = repo && (await isIgnored(repo, file)) ? [{ path: file, reason: msg`ignored by git` }] : [];
  return {
    changes: changes.filter(({ path }) => !notes.includes(path)),
    // The notes are screened when they have been written.
    skipped: [...skipped.filter(({ path }) => !notes.includes(path)), ...ignored],
  };
}

function whyNoCommit({ repo, withoutGit, isPrivate, config }: Project, request: HandoffRequest): Text | undefined {
  if (!repo) return withoutGit;
  if (isPrivate) return msg`This project is in private mode.`;
  if (!config.commit) return msg`The config has "commit": false.`;
  return request.skipCommit ? msg`You chose not to commit.` : undefined;
}

/** A handoff whose commit failed has already written its notes. A retry must not drop or finish other steps. */
function repeated(note: Note, { dropped, done }: HandoffRecord): Note {
  return {
    ...note,
    drop: note.drop?.filter((text) => !dropped.includes(text)),
    done: isDeepStrictEqual(note.done, done?.given) ? done?.meant : note.done,
  };
}

/** The file of notes that Baton writes to, with all that an edit needs. */
export async function readNotes(
  project: Project,
  state: StateFiles,
): Promise<{ file: string; before: string | undefined; start: string; text: string; around: NotesContext }> {
  const file = writableFile(state, 'progress');
  const before = (await readStateText(project, file))?.text;
  const start = initialTextOf(state, 'progress');
  return { file, before, start, text: orStart(before, start), around: notesContextOf(state, file) };
}

/** Names only a finished step, since a step in progress would read as if it were done. */
export function defaultSubject({ git }: Status, { note: { done: [done] = [] }, changed }: DraftFacts): string {
  const topic = done ?? (changed.length > 0 ? `work on ${english(listSome(changed, 2))}` : 'update the notes');
  return clip(oneLine(inCommitStyle(`Hand off: ${topic}`, git?.commits)), 72);
}

function defaultReason(session: Session | undefined, file: string): string {
  const next = `The next session continues from ${file}.`;
  if (!session) return next;
  const used = session.percent === null ? '' : ` at ${session.percent}% of its context window`;
  return `${/^[aeiou]/i.test(session.agentName) ? 'An' : 'A'} ${session.agentName} session handed off${used}. ${next}`;
}
