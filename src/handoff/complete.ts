// The second half of a handoff: write the notes, commit, record.

import { BatonError } from '../base/errors';
import { realName } from '../base/paths';
import { readEpoch } from '../context/session-finder';
import { recordNotes } from '../evidence/notes-record';
import { takeSnapshot } from '../evidence/snapshots';
import type { Checkpoint } from '../git/checkpoint';
import type { Project } from '../git/project';
import { shortSnapshotId } from '../git/snapshot';
import { appendEvent } from '../journal/journal';
import type { NewDecision } from '../notes/decisions/append';
import type { Progress } from '../notes/progress/read';
import { asShown, checkedNote } from '../notes/write';
import { choiceFor, holdsBackCode, leftOutOf, takenPaths } from './changes';
import { commitWith } from './checkpoint';
import { recordDrafted } from './claude/decisions';
import type { HandoffDraft } from './prepare';
import { saveQuotes } from './quotes';
import { readStatus } from './status';
import { writeNotes } from './write-notes';

/** What the user made of the draft. */
export interface Review {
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
  /** Why there is no commit. The notes are written and the work is in a snapshot all the same. */
  failure: BatonError | undefined;
}

export function unreviewed({ after, subject, changes, decisions }: HandoffDraft): Review {
  return {
    text: after,
    subject,
    include: new Set(takenPaths(changes)),
    byPerson: false,
    decisions: decisions?.items,
  };
}

export async function completeHandoff(project: Project, draft: HandoffDraft, review: Review): Promise<HandoffResult> {
  const text = await writeNotes(project, draft, review.text);
  const logs = await recordDrafted(project, review.decisions);
  if (draft.worker) await saveQuotes(project, draft.worker, draft.request.sessions);
  await recordNotes(project, 'guard');
  const outcome = await commit(project, draft, review, logs);
  const files = [...new Set([...(outcome.commit ? outcome.files : review.include), ...draft.committed])];
  const session = draft.worker?.session;
  const { drop = [], done = [] } = checkedNote(draft.request.note ?? {});
  const record = {
    session: session?.id ?? null,
    epoch: session ? await readEpoch(session) : null,
    transcript: session && { file: session.transcript, bytes: draft.worker?.activity.digest.bytes ?? 0 },
    tokens: session?.tokens ?? null,
    percent: session?.percent ?? null,
    reviewed: review.byPerson,
    refused: outcome.failure !== undefined,
    dropped: drop,
    excluded: draft.changes
      .filter(({ path, leftOut }) => !review.include.has(path) && (leftOut === undefined || leftOut === 'excluded'))
      .map(({ path }) => path),
    done: { given: done, meant: draft.facts.note.done ?? [] },
    commit: outcome.commit,
    snapshot: draft.snapshot?.id ?? null,
    files,
  };
  await appendEvent(project, 'handoff', record, session?.id);
  return { progress: await asShown(project, { file: draft.file, text }, draft.facts.around), ...outcome };
}

async function commit(
  project: Project,
  draft: HandoffDraft,
  { subject, include, byPerson }: Review,
  logs: readonly string[],
): Promise<Omit<HandoffResult, 'progress'>> {
  const none = { commit: null, files: [], skipped: [], failure: undefined };
  if (draft.skipsCommit !== undefined) return none;
  const status = await readStatus(project);
  const { check, why, branch, facts, request } = draft;
  const left = draft.changes.filter(({ path }) => !include.has(path));
  const caveat =
    check.fingerprint !== null && check.fingerprint !== status.code
      ? 'The code has changed since the check began.'
      : check.outcome !== 'not-run' && (left.length > 0 || holdsBackCode(draft.skipped))
        ? 'Some changes were left uncommitted; the check ran with them.'
        : undefined;
  // Notes behind a link are committed under the name of the link's target.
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
    const skipped = [
      ...checkpoint.skipped,
      ...leftOutOf({ ...draft, changes: left.map((change) => ({ ...change, leftOut: change.leftOut ?? 'unticked' })) }),
      ...excluded.map((path) => ({ path, reason: 'excluded' })),
    ];
    return { ...none, ...checkpoint, commit: id, skipped };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    // Aborting a merge or rebase would discard the notes.
    const { id } = await takeSnapshot(project, 'A handoff without a commit');
    const again = byPerson ? 'Then complete the handoff again.' : 'Then hand off again.';
    const saved = `${draft.file} is written, and the work is saved as snapshot ${shortSnapshotId(id)}.`;
    return { ...none, failure: new BatonError(error.kind, `${error.message} ${again} ${saved}`, error.output) };
  }
}
