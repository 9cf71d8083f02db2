// The first half of a handoff: snapshot, check and draft. It changes none of the user's files.
import type { Problem } from '../base/errors';
import type { Watching } from '../base/shell';
import { clip, listSome, oneLine } from '../base/text';
import { readTextFile } from '../base/text-file';
import { readActivity } from '../context/activity';
import type { Session } from '../context/session';
import { notRun, runCheck } from '../evidence/check';
import { outdatedClaims } from '../evidence/drift/drift';
import type { Guard } from '../evidence/guard/guard';
import { autoSnapshot } from '../evidence/snapshots';
import { commitObstacle } from '../git/checkpoint';
import { requireValidConfig, type Project } from '../git/project';
import type { Skipped } from '../git/screen';
import type { Snapshot } from '../git/snapshot';
import type { CheckRecord, HandoffRecord } from '../journal/events';
import { openJournalForWriting, readJournal } from '../journal/journal';
import { withoutPercent } from '../notes/outline/inline';
import { editNotes, type Note, type Outcome } from '../notes/progress/edit';
import { readProgress } from '../notes/progress/read';
import { readStateFiles, stateFileNames, type StateFiles } from '../notes/state-files';
import { requireWords, writableFile } from '../notes/write';
import { committedSinceHandoff, ownPaths, proposeChanges, type ProposedChange } from './changes';
import { inHouseStyle } from './checkpoint';
import type { DraftedDecisions } from './claude/decisions';
import { draftNotes, orTemplate, type Facts } from './draft';
import { readStatus, type Status } from './status';

export interface HandoffRequest extends Watching {
  session: Session | undefined;
  /** All of the folder's sessions, to tell whose each change is. */
  sessions: readonly Session[];
  note?: Note;
  subject?: string;
  why?: string;
  skipCheck?: boolean;
  /** Takes no snapshot, runs no check and records nothing. */
  dryRun?: boolean;
  onStep?: (step: 'snapshot' | 'check' | 'draft') => void;
}

export interface HandoffDraft {
  file: string;
  /** Undefined if there are no notes yet. */
  before: string | undefined;
  after: string;
  /** Apart from the notes. */
  changes: ProposedChange[];
  skipped: Skipped[];
  subject: string;
  why: string;
  check: CheckRecord;
  snapshot: Snapshot | null;
  /** Why no commit will be made, with the remedy. */
  obstacle: string | undefined;
  /** What the session has committed itself since the last handoff. */
  committed: string[];
  facts: Facts;
  outcomes: Outcome[];
  problems: Problem[];
  guard: Guard | undefined;
  /** The `drop` of the request, as it was given. */
  dropped: readonly string[];
  /** Only a draft by Claude has any. */
  decisions?: DraftedDecisions;
}

export async function prepareHandoff(project: Project, request: HandoffRequest): Promise<HandoffDraft> {
  const { session, dryRun, onStep } = request;
  const { repo } = project;
  // Bad input and a damaged file stop the handoff before anything has run.
  requireValidConfig(project);
  requireWords(request.note ?? {});
  const early = await readNotes(project, await readStateFiles(project));
  const last = (await (dryRun ? readJournal(project) : openJournalForWriting(project))).latest('handoff')?.data;
  const note = last?.commit === null ? withoutDropped(request.note ?? {}, last) : (request.note ?? {});
  const { outcomes } = editNotes(early.file, early.text, note);

  onStep?.('snapshot');
  const snapshot = dryRun ? null : await autoSnapshot(project, 'Before a handoff');
  onStep?.('check');
  const check =
    dryRun || request.skipCheck
      ? notRun(project.config.check, dryRun ? 'a dry run' : 'skipped')
      : await runCheck(project, request);

  onStep?.('draft');
  const status = await readStatus(project);
  const { file, before, text } = await readNotes(project, status);
  const activity = session && (await readActivity(session, project.root));
  const others = request.sessions.filter(({ id }) => id !== session?.id);
  const { changes, skipped } = await proposeChanges(status, file, activity?.edited ?? [], others);
  const committed = await committedSinceHandoff(status);
  const changed = [...new Set([...ownPaths(changes), ...committed])].filter(
    (name) => !stateFileNames(status).includes(name),
  );
  const known = {
    note,
    why: request.why,
    check,
    head: status.git?.commits[0],
    changed,
    session: session && activity && { session, activity },
  };
  const drafted = draftNotes(file, text, { ...known, outdated: [] });
  const facts = { ...known, outdated: await outdatedClaims(status, readProgress(file, drafted)) };
  return {
    file,
    before,
    after: facts.outdated.length > 0 ? draftNotes(file, text, facts) : drafted,
    changes,
    skipped,
    subject: request.subject?.trim() ? request.subject : defaultSubject(status, facts),
    why: request.why ?? defaultReason(session, file),
    check,
    snapshot,
    obstacle: repo && status.git ? await commitObstacle(repo, status.git) : project.withoutGit,
    committed,
    facts,
    outcomes,
    problems: status.problems,
    guard: status.guard,
    dropped: request.note?.drop ?? [],
  };
}

/** A handoff whose commit was refused has written its notes. Running it again must not fail on what it dropped. */
function withoutDropped(note: Note, { dropped }: HandoffRecord): Note {
  return { ...note, drop: note.drop?.filter((text) => !dropped.includes(text)) };
}

async function readNotes(
  project: Project,
  state: StateFiles,
): Promise<{ file: string; before: string | undefined; text: string }> {
  const file = writableFile(state, 'progress');
  const before = (await readTextFile(project, file))?.text;
  return { file, before, text: orTemplate(before) };
}

function defaultSubject(
  { git, progress }: Status,
  { note: { done = [], doing = [] }, changed, session }: Facts,
): string {
  const topic =
    done[0] ??
    doing[0] ??
    session?.activity.request ??
    (progress?.doing[0] && withoutPercent(progress.doing[0].text)) ??
    (changed.length > 0 ? `work on ${listSome(changed, 2)}` : 'update the notes');
  return clip(oneLine(inHouseStyle(`Hand off: ${topic}`, git?.commits)), 72);
}

function defaultReason(session: Session | undefined, file: string): string {
  const used = session?.percent == null ? '' : ` at ${session.percent}% of its context window`;
  return `${session ? `${/^[aeiou]/i.test(session.agentName) ? 'An' : 'A'} ${session.agentName} session handed off${used}. ` : ''}The next session continues from ${file}.`;
}
