// What a failed attempt leads to: another, a question for the user, or the end of the run.
import { BatonError } from '../base/errors';
import { maskTokens } from '../base/secrets';
import { clip, clipMiddle, oneLine } from '../base/text';
import { SessionFinder } from '../context/session-finder';
import { patchOf } from '../evidence/restore';
import { keepAs } from '../evidence/snapshots';
import { shortSnapshotId } from '../git/snapshot';
import { completeHandoff, unreviewed } from '../handoff/complete';
import { prepareHandoff } from '../handoff/prepare';
import { readJournal } from '../journal/journal';
import type { RunRecord, Step } from '../journal/run-records';
import { openMatter, readMatters, type Matter } from '../work/matters';
import { baselineOf } from './commits';
import { takeBackPasses } from './rules';
import { subjectOf, type Job, type Run } from './run';

export const MOST_ATTEMPTS = 3;
export const LEAVE_OUT = 'Leave it out';

const PATCH_BYTES = 4000;

export interface Fault {
  text: string;
  /** The code must go back to the last green. */
  broke?: boolean;
}

/** The changes to the run's state. */
export async function setBack(run: Run, step: Step, { text, broke }: Fault): Promise<Partial<RunRecord>> {
  if (run.state.base !== null) await takeBackPasses(run);
  if (step.ending === 'cut-short' && step.role === 'reviewer') {
    return { step: { ...step, session: null, ending: null } };
  }
  // Nobody would carry on a repair that has lost tests, since its check is green.
  if (step.ending === 'cut-short' && !(step.role === 'repairer' && broke)) {
    await handOffFor(run, step);
    const told = `The last session was cut short in the middle of this. Carry on from its notes and its code. As things stand:\n${text}`;
    return { feedback: { about: subjectOf(step), text: told, carriesOn: true } };
  }
  const subject = step.feature ? `feature ${step.feature.id}` : `the ${step.role}`;
  const { id } = await keepAs(run.project, `A failed attempt at ${subject}`);
  const snapshot = shortSnapshotId(id);
  // The agent may not be allowed the command, so it is given the patch too.
  const patch = broke
    ? clipMiddle(maskTokens(await patchOf(run.project, id, baselineOf(run).commit)), PATCH_BYTES)
    : '';
  const fate = broke
    ? `That broke the project, so the code is back at the last green. \`baton snapshots --diff ${snapshot}\` shows the attempt:\n${patch}`
    : 'Its code is still in place.';
  const awaited = (await readMatters(run.project)).find(
    ({ closed, isApproval, opened }) => !closed && !isApproval && opened >= step.began,
  );
  return {
    ...(broke && { rollback: `An attempt at ${subject} broke the check. It is kept as snapshot ${snapshot}.` }),
    ...(await countFailure(run, step, `${text}\n${fate}`, awaited)),
  };
}

/** `awaited` is what the agent itself has said that it waits for. */
export async function countFailure(run: Run, job: Job, fault: string, awaited?: Matter): Promise<Partial<RunRecord>> {
  const { feature } = job;
  const about = subjectOf(job);
  const count = (run.state.attempts[about] ?? 0) + 1;
  const attempts = { ...run.state.attempts, [about]: count };
  const headline = clip(oneLine(/^.*(?::\n.*)?/.exec(fault)?.[0] ?? ''), 400);
  run.log(`Attempt ${count} failed: ${headline}`);
  if (!feature || (count < MOST_ATTEMPTS && !awaited)) {
    return {
      attempts,
      feedback: { about, text: `Attempt ${count} of ${MOST_ATTEMPTS} failed.\n${fault}`, carriesOn: false },
    };
  }
  const question = `Feature ${feature.id}, “${clip(feature.title, 200)}”, is set aside. How should the run go on?`;
  // After a kill it may have been asked already.
  const asked = (await readMatters(run.project)).find(({ closed, text }) => !closed && text.startsWith(question));
  const text = `${question} ${count} attempts failed, the last like this: ${headline}`;
  const matter =
    awaited ?? asked ?? (await openMatter(run.project, { kind: 'question', text, options: ['Try again', LEAVE_OUT] }));
  const reason = awaited
    ? `The agent waits for this: ${clip(oneLine(awaited.text), 300)}`
    : `${count} attempts failed. ${headline}`;
  run.log(`Feature ${feature.id} is set aside. ${reason}`);
  return {
    attempts,
    feedback: null,
    aside: [...run.state.aside, { ...feature, reason, matter: matter.id }],
    rollback: `Feature ${feature.id} is set aside. Its attempts are kept as snapshots.`,
  };
}

/** From git and the transcript, unless the agent has handed off itself. */
async function handOffFor(run: Run, { session: id }: Step): Promise<void> {
  const { project } = run;
  if (id === null || (await readJournal(project)).latest('handoff', id)) return;
  const session = (await new SessionFinder(project.root).sessions(project.config)).find((found) => found.id === id);
  if (!session?.tokens) return;
  try {
    const draft = await prepareHandoff(project, {
      session,
      sessions: [],
      skipCheck: true,
      why: 'Baton handed off for a session that was cut short.',
    });
    await completeHandoff(project, draft, unreviewed(draft));
    run.log('Baton has handed off for the session.');
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    run.log(`No handoff could be written: ${error.message}`);
  }
}
