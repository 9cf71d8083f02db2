// Handles a failed attempt: the run tries again, or sets the feature aside and asks the user.
import { BatonError } from '../base/errors';
import { clipText, english, msg, multiline, sentences, splitMultiline, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { clip, clipMiddle } from '../base/text';
import { SessionFinder } from '../context/session-finder';
import { patchOf } from '../evidence/restore';
import { takeLabelledSnapshot } from '../evidence/snapshots';
import { shortSnapshotId } from '../git/snapshot';
import { completeHandoff, defaultReview } from '../handoff/complete';
import { prepareHandoff } from '../handoff/prepare';
import { readJournal } from '../journal/journal';
import type { RunRecord, Step } from '../journal/run-records';
import { ROLE_NAMES } from '../work/latest-run';
import { openPendingItem, readPendingItems, type PendingItem } from '../work/pending-items';
import { subjectOf, type Job, type Run } from './active-run';
import { baselineOf, resetClaimedPasses } from './baseline';

export const MAX_ATTEMPTS = 3;
/** Answers in the journal are compared with this English. */
export const LEAVE_OUT = msg`Leave it out`;

const PATCH_BYTES = 4000;

export interface FailedAttempt {
  text: Text;
  /** The code must be rolled back to the baseline. */
  broke?: boolean;
}

/** Returns the changes to the run's state. */
export async function handleFailure(run: Run, step: Step, { text, broke }: FailedAttempt): Promise<Partial<RunRecord>> {
  if (run.state.base !== null) await resetClaimedPasses(run);
  if (step.ending === 'cut-short' && step.role === 'reviewer') {
    return { step: { ...step, session: null, ending: null } };
  }
  // A repair that lost tests is not continued: its check passes, so no later session would be a repairer.
  if (step.ending === 'cut-short' && !(step.role === 'repairer' && broke)) {
    await handOffFor(run, step);
    const feedback = `The last session was cut short in the middle of this. Continue from its notes and its code. The state now:\n${english(text)}`;
    return { feedback: { about: subjectOf(step), text: feedback, carriesOn: true } };
  }
  const label = step.feature
    ? msg`A failed attempt at feature ${step.feature.id}`
    : msg`A failed attempt at the ${ROLE_NAMES[step.role]}`;
  const { id } = await takeLabelledSnapshot(run.project, label);
  const snapshot = shortSnapshotId(id);
  // The agent gets the patch too, because it may not be allowed to run `baton snapshots`.
  const patch = broke && clipMiddle(maskTokens(await patchOf(run.project, id, baselineOf(run).commit)), PATCH_BYTES);
  const outcome = broke
    ? msg`That broke the project, so the code is back at the last green. \`baton snapshots --diff ${snapshot}\` shows the attempt:`
    : msg`Its code is still in place.`;
  const awaited = (await readPendingItems(run.project)).find(
    ({ closed, isApproval, opened }) => !closed && !isApproval && opened >= step.began,
  );
  const rollback = `${english(label)} broke the check. It is kept as snapshot ${snapshot}.`;
  return { ...(broke && { rollback }), ...(await countFailure(run, step, multiline([text, outcome, patch]), awaited)) };
}

/** `awaited` is a pending item that the agent opened during the attempt. It sets the feature aside immediately. */
export async function countFailure(
  run: Run,
  job: Job,
  fault: Text,
  awaited?: PendingItem,
): Promise<Partial<RunRecord>> {
  const { feature } = job;
  const about = subjectOf(job);
  const count = (run.state.attempts[about] ?? 0) + 1;
  const attempts = { ...run.state.attempts, [about]: count };
  const headline = clipText(splitMultiline(fault)[0] ?? '', 400);
  run.log(msg`Attempt ${count} failed: ${headline}`);
  if (!feature || (count < MAX_ATTEMPTS && !awaited)) {
    const text = multiline([msg`Attempt ${count} of ${MAX_ATTEMPTS} failed.`, fault]);
    return { attempts, feedback: { about, text, carriesOn: false } };
  }
  // A killed runner, perhaps of an older release, may have asked already. Its question starts with the same English.
  const lead = msg`Feature ${feature.id}, “${clip(feature.title, 200)}”, is set aside.`;
  const asked = (await readPendingItems(run.project)).find(
    ({ closed, text }) => !closed && english(text).startsWith(english(lead)),
  );
  const text = sentences(lead, msg`How should the run continue? ${count} attempts failed, most recently: ${headline}`);
  const options = [msg`Try again`, LEAVE_OUT];
  const item = awaited ?? asked ?? (await openPendingItem(run.project, { kind: 'question', text, options }));
  const reason = awaited
    ? msg`The agent waits for this: ${clipText(awaited.text, 300)}`
    : msg`${count} attempts failed. ${headline}`;
  run.log(msg`Feature ${feature.id} is set aside. ${reason}`);
  return {
    attempts,
    feedback: null,
    aside: [...run.state.aside, { ...feature, reason, matter: item.id }],
    rollback: `Feature ${feature.id} is set aside. Its attempts are kept as snapshots.`,
  };
}

/** Drafts a handoff from git and the transcript, unless the agent has made one. */
async function handOffFor(run: Run, { session: id }: Step): Promise<void> {
  const { project } = run;
  if (id === null || (await readJournal(project)).latest('handoff', id)) return;
  const session = (await new SessionFinder(project.root).sessions(project.config)).find((found) => found.id === id);
  if (!session?.tokens) return;
  try {
    const why = 'Baton handed off for a session that was cut short.';
    const draft = await prepareHandoff(project, { session, sessions: [], skipCheck: true, why });
    await completeHandoff(project, draft, defaultReview(draft));
    run.log(msg`Baton has handed off for the session.`);
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    run.log(msg`No handoff could be written: ${error.text}`);
  }
}
