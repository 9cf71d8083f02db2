// Decides what the next session is for, or that the run is over.
import { listSome, quoted } from '../base/text';
import type { JudgedFeature } from '../evidence/receipts';
import { listFeatures } from '../evidence/verify';
import { isRetired, nextFeature } from '../notes/features/feature';
import { readStateFiles } from '../notes/state-files';
import { readMatters } from '../work/matters';
import { adoptHead, commit } from './commits';
import { featureFault, healthFault, testsInCheck } from './health';
import { pinSetUp } from './initializer';
import { Halt, type Job, type Run } from './run';
import { countFailure, LEAVE_OUT } from './setbacks';

/** Undefined if it has changed the state, and must be asked again. */
export async function chooseJob(run: Run): Promise<Job | undefined> {
  if (run.state.base === null) {
    if (run.state.sessions > 0 || !(await readStateFiles(run.project)).features?.items.length) {
      return { role: 'initializer', feature: null };
    }
    await pinSetUp(run);
    await run.save(await adoptHead(run));
  }
  await takeUpAnswered(run);
  await run.show('Running init.sh and the check.');
  const fault = await healthFault(run);
  if (!fault && run.state.sessions === 0) await run.save({ tests: await testsInCheck(run) });
  const judged = await listFeatures(run.project);
  // Only a pass that the run has committed counts as work done.
  const features = judged.map((feature) => ({ ...feature, passes: feature.marked }));
  const { feedback, aside, sinceCleanup } = run.state;
  const isAside = ({ key }: JudgedFeature): boolean => aside.some((feature) => feature.key === key);
  const unfinished = features.find(
    (feature) => feature.key === feedback?.about && !feature.passes && !isAside(feature),
  );

  // Code that was handed off in mid-feature may well be red, and mending that is part of the feature.
  if (fault && !(unfinished && feedback?.carriesOn)) {
    await run.save({ feedback: { about: 'repairer', text: fault, carriesOn: false } });
    return { role: 'repairer', feature: null };
  }
  // Such as one that failed on code which has been rolled back since.
  const doubted = judged.filter(({ marked, passes }) => marked && !passes);
  if (doubted.length > 0 && !unfinished) {
    await verifyAgain(run, doubted);
    return undefined;
  }
  const next = unfinished ?? nextFeature(features, isAside);
  if (next && !unfinished && sinceCleanup >= (run.plan.cleanupEvery ?? Infinity)) {
    return { role: 'cleaner', feature: null };
  }
  if (next) return { role: 'coder', feature: { key: next.key, id: next.id, title: next.title } };
  await run.show('Verifying every feature again, on the final code.');
  if (await verifyAgain(run, features)) throw await ending(run, features);
  return undefined;
}

/** A feature that was set aside is tried afresh once the user has answered. */
async function takeUpAnswered(run: Run): Promise<void> {
  const matters = await readMatters(run.project);
  const { aside, attempts, feedback } = run.state;
  const answerTo = (id: string): string | null | undefined => {
    const { kind, closed } = matters.find((matter) => matter.id === id) ?? {};
    return closed && (kind !== 'question' || (closed.answer !== null && closed.answer !== LEAVE_OUT))
      ? closed.answer
      : undefined;
  };
  const taken = aside.find(({ matter }) => answerTo(matter) !== undefined);
  // A feature that is under way is finished first.
  if (!taken || (feedback && feedback.about !== 'repairer')) return;
  const answer = answerTo(taken.matter);
  await run.save({
    aside: aside.filter((feature) => feature !== taken),
    attempts: { ...attempts, [taken.key]: 0 },
    feedback: {
      about: taken.key,
      text: `It was set aside: ${taken.reason}${answer ? `\nThe user says: ${quoted(answer, 4000)}` : ''}`,
      carriesOn: false,
    },
    unchanged: 0,
    fruitless: 0,
  });
}

/** Each pass must hold on the code as it is now. False at the first that does not, which then is work again. */
async function verifyAgain(run: Run, features: readonly JudgedFeature[]): Promise<boolean> {
  for (const feature of features.filter(({ marked }) => marked)) {
    const fault = await featureFault(run, feature);
    if (fault === undefined) continue;
    await commit(run, `Set back: ${feature.title}`, { why: 'It does not verify on the final code.' });
    const { key, id, title } = feature;
    const told = `It was marked as passing, but does not verify on the code as it is now.\n${fault}`;
    await run.save({
      ...(await adoptHead(run)),
      ...(await countFailure(run, { role: 'coder', feature: { key, id, title } }, told)),
    });
    return false;
  }
  await commit(run, 'Update the notes');
  await run.save(await adoptHead(run));
  return true;
}

async function ending(run: Run, features: readonly JudgedFeature[]): Promise<Halt> {
  const left = features.filter((feature) => !feature.passes && !isRetired(feature)).map(({ id }) => id);
  if (left.length === 0) {
    return new Halt('done', 'Every feature is verified on the final code.');
  }
  const open = (await readMatters(run.project)).filter(({ closed }) => !closed);
  return run.state.aside.some(({ matter }) => open.some(({ id }) => id === matter))
    ? new Halt('waiting-for-user', `All that is left waits for you: ${listSome(left, 5)}. Answer, then resume the run.`)
    : new Halt('stopped', `All that is left is blocked in the list, or was left out by you: ${listSome(left, 5)}.`);
}
