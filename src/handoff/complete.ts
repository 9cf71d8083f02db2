// The second half of a handoff: write the notes, commit, record.
import { BatonError, ifPermitted } from '../base/errors';
import { msg, sentences } from '../base/message';
import { realName } from '../base/paths';
import { readEpoch } from '../context/session-finder';
import { recordNotes } from '../evidence/notes-record';
import { takeSnapshot } from '../evidence/snapshots';
import type { Checkpoint } from '../git/checkpoint';
import { hasMergeDriver } from '../git/merge-driver';
import type { Project } from '../git/project';
import { shortSnapshotId } from '../git/snapshot';
import { appendEvent } from '../journal/journal';
import type { NewDecision } from '../notes/decisions/append';
import { addMergedFiles } from '../notes/merge/merged-files';
import type { Progress } from '../notes/progress/read';
import { branchOf, currentTask } from '../notes/task/current';
import { checkedNote, readBackNotes } from '../notes/write';
import { saveQuotes } from '../sessions/quotes';
import { readStatus } from '../status/status';
import { choiceFor, EXCLUDED, includedPaths, skipsCheckedCode } from './changes';
import { commitWith } from './checkpoint';
import { appendDecisions } from './drafted-items';
import type { HandoffDraft } from './prepare';
import { writeNotes } from './write-notes';

export interface ReviewedDraft {
  text: string;
  subject: string;
  /** The files to commit, apart from the notes. */
  include: ReadonlySet<string>;
  byPerson: boolean;
  decisions?: readonly NewDecision[];
}

export interface HandoffResult extends Omit<Checkpoint, 'id'> {
  progress: Progress;
  commit: string | null;
  /** Why the commit failed. The notes are still written, and the work is saved in a snapshot. */
  failure: BatonError | undefined;
}

export function defaultReview({ after, subject, changes, decisions }: HandoffDraft): ReviewedDraft {
  return {
    text: after,
    subject,
    include: new Set(includedPaths(changes)),
    byPerson: false,
    decisions: decisions?.items,
  };
}

export async function completeHandoff(
  opened: Project,
  draft: HandoffDraft,
  review: ReviewedDraft,
): Promise<HandoffResult> {
  const project = { ...opened, task: draft.task };
  const task = await currentTask(project);
  const text = await writeNotes(project, draft, review.text);
  const logs = await appendDecisions(project, review.decisions);
  if (draft.author) await saveQuotes(project, draft.author, draft.request.sessions);
  await recordNotes(project, 'guard');
  const outcome = await commit(project, draft, review, logs);
  const files = [...new Set([...(outcome.commit ? outcome.files : review.include), ...draft.committed])];
  const session = draft.author?.session;
  const { drop = [], done = [] } = checkedNote(draft.request.note ?? {});
  const record = {
    session: session?.id ?? null,
    epoch: session ? await readEpoch(session) : null,
    transcript: session && { file: session.transcript, bytes: draft.author?.activity.digest.bytes ?? 0 },
    tokens: session?.tokens ?? null,
    percent: session?.percent ?? null,
    reviewed: review.byPerson,
    refused: outcome.failure !== undefined,
    dropped: drop,
    excluded: draft.changes
      .filter(({ path, leftOut }) => !review.include.has(path) && (leftOut === undefined || leftOut === EXCLUDED))
      .map(({ path }) => path),
    done: { given: done, meant: draft.facts.note.done ?? [] },
    commit: outcome.commit,
    snapshot: draft.snapshot?.id ?? null,
    files,
    task: task?.name,
    branch: task && (await branchOf(project)),
  };
  await appendEvent(project, 'handoff', record, session?.id);
  return { progress: await readBackNotes(project, { file: draft.file, text }, draft.facts.around), ...outcome };
}

async function commit(
  project: Project,
  draft: HandoffDraft,
  { subject, include, byPerson }: ReviewedDraft,
  logs: readonly string[],
): Promise<Omit<HandoffResult, 'progress'>> {
  const none = { commit: null, files: [], skipped: [], failure: undefined };
  if (draft.skipsCommit !== undefined) return none;
  const status = await readStatus(project);
  if (project.repo && hasMergeDriver(project.repo)) await ifPermitted(addMergedFiles(project, status));
  const { check, why, branch, facts, request } = draft;
  const left = draft.changes.filter(({ path }) => !include.has(path));
  const caveat =
    check.fingerprint !== null && check.fingerprint !== status.code
      ? 'The code has changed since the check began.'
      : check.outcome !== 'not-run' && (left.length > 0 || skipsCheckedCode(draft.skipped))
        ? 'Some changes were left uncommitted; the check ran with them.'
        : undefined;
  // If the notes are a symbolic link, git commits the link's target.
  const written = [draft.file, ...logs];
  const excluded = written.filter((file) => choiceFor(file, request) === 'exclude');
  const wanted = written.filter((file) => !excluded.includes(file));
  const notes = [...wanted, ...(await Promise.all(wanted.map((file) => realName(project.root, file))))];
  const said = { subject, why, done: facts.note.done, hasStepsLeft: status.current.doing.length > 0 };
  try {
    const { id, ...checkpoint } = await commitWith(
      status,
      { kind: 'handoff', ...said, remarks: [caveat], check, onOtherCode: caveat !== undefined, branch },
      [...notes, ...include],
    );
    const unticked = left.map(({ path, leftOut = msg`unticked` }) => ({ path, reason: leftOut }));
    const excludedNotes = excluded.map((path) => ({ path, reason: EXCLUDED }));
    const skipped = [...checkpoint.skipped, ...draft.skipped, ...unticked, ...excludedNotes];
    return { ...none, ...checkpoint, commit: id, skipped };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    // Aborting a merge or rebase would discard the notes.
    const { id } = await takeSnapshot(project, msg`A handoff without a commit`);
    const again = byPerson ? msg`Then complete the handoff again.` : msg`Then hand off again.`;
    const saved = msg`${draft.file} is written, and the work is saved as snapshot ${shortSnapshotId(id)}.`;
    return { ...none, failure: new BatonError(error.kind, sentences(error.text, again, saved), error.output) };
  }
}
