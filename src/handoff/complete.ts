// The second half of a handoff: write the notes, commit, record.

import { BatonError } from '../base/errors';
import { realName } from '../base/paths';
import { readEpoch } from '../context/session-finder';
import { takeSnapshot } from '../evidence/snapshots';
import type { Project } from '../git/project';
import { shortSnapshotId } from '../git/snapshot';
import { appendEvent } from '../journal/journal';
import type { NewDecision } from '../notes/decisions/append';
import { readProgress, type Progress } from '../notes/progress/read';
import { ownPaths } from './changes';
import { commitWith } from './checkpoint';
import { recordDrafted } from './claude/decisions';
import type { HandoffDraft } from './prepare';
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

export interface HandoffResult {
  progress: Progress;
  commit: string | null;
  files: string[];
  /** Why there is no commit. The notes are written and the work is in a snapshot all the same. */
  failure: BatonError | undefined;
}

export function unreviewed({ after, subject, changes, decisions }: HandoffDraft): Review {
  return {
    text: after,
    subject,
    include: new Set(ownPaths(changes)),
    byPerson: false,
    decisions: decisions?.items,
  };
}

export async function completeHandoff(project: Project, draft: HandoffDraft, review: Review): Promise<HandoffResult> {
  const progress = readProgress(draft.file, await writeNotes(project, draft, review.text));
  const logs = await recordDrafted(project, review.decisions);
  const outcome = await commit(project, draft, review, progress, logs);
  const files = [...new Set([...(outcome.commit ? outcome.files : review.include), ...draft.committed])];
  const session = draft.facts.session?.session;
  const record = {
    session: session?.id ?? null,
    epoch: session ? await readEpoch(session) : null,
    tokens: session?.tokens ?? null,
    percent: session?.percent ?? null,
    reviewed: review.byPerson,
    refused: outcome.failure !== undefined,
    dropped: draft.dropped,
    commit: outcome.commit,
    snapshot: draft.snapshot?.id ?? null,
    files,
  };
  await appendEvent(project, 'handoff', record, session?.id);
  return { progress, ...outcome };
}

async function commit(
  project: Project,
  draft: HandoffDraft,
  { subject, include }: Review,
  progress: Progress,
  logs: readonly string[],
): Promise<Omit<HandoffResult, 'progress'>> {
  if (!project.repo) return { commit: null, files: [], failure: undefined };
  const next = progress.next[0] && `Next: ${progress.next[0].text}`;
  const status = await readStatus(project);
  const { check } = draft;
  const isOutdated = check.fingerprint !== null && check.fingerprint !== status.code;
  const isPartial = check.outcome !== 'not-run' && draft.changes.some((change) => !include.has(change.path));
  const caveat = isOutdated
    ? 'The code has changed since the check began.'
    : isPartial
      ? 'Some changes were left uncommitted; the check ran with them.'
      : undefined;
  // Notes behind a link are committed under the name of the link's target.
  const written = [draft.file, ...logs];
  const notes = [...written, ...(await Promise.all(written.map((file) => realName(project.root, file))))];
  try {
    const { id, files } = await commitWith(status, {
      kind: 'handoff',
      subject,
      paragraphs: [draft.why, next, caveat],
      check,
      onOtherCode: caveat !== undefined,
      include: (name) => notes.includes(name) || include.has(name),
    });
    return { commit: id, files, failure: undefined };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    // Aborting a merge or rebase would discard the notes.
    const { id } = await takeSnapshot(project, 'A handoff without a commit');
    return {
      commit: null,
      files: [],
      failure: new BatonError(
        error.kind,
        `${error.message} ${draft.file} is written, and the work is saved as snapshot ${shortSnapshotId(id)}.`,
        error.output,
      ),
    };
  }
}
