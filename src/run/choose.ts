// Decides what the next session is for, or that the run is over.
import { english, listSome, msg, multiline } from '../base/message';
import { quoted } from '../base/text';
import type { JudgedFeature } from '../evidence/receipts';
import { listFeatures } from '../evidence/verify';
import { readJournal } from '../journal/journal';
import { isRetired, nextFeature } from '../notes/features/feature';
import { readStateFiles } from '../notes/state-files';
import { assignFeature } from '../sessions/holds';
import { readPendingItems } from '../work/pending-items';
import { Halt, type Job, type Run } from './active-run';
import { advanceBaseline, commitWork } from './baseline';
import { countFailure, LEAVE_OUT } from './failed-attempts';
import { featureFault, healthFault, testsInCheck } from './health';
import { pinSetUp } from './initializer';

/** Returns undefined after it has changed the run's state. The caller then calls it again. */
export async function chooseJob(run: Run): Promise<Job | undefined> {
  if (run.state.base === null) {
    if (run.state.sessions > 0 || !(await readStateFiles(run.project)).features?.items.length) {
      return { role: 'initializer', feature: null };
    }
    await pinSetUp(run);
    await run.save(await advanceBaseline(run));
  }
  await retryAnswered(run);
  await run.showStatus(msg`Running init.sh and the check.`);
  const fault = await healthFault(run);
  if (!fault && run.state.sessions === 0) await run.save({ tests: await testsInCheck(run) });
  const judged = await listFeatures(run.project);
  // A feature counts as done only if the run has committed its pass.
  const features = judged.map((feature) => ({ ...feature, passes: feature.marked }));
  const { feedback, aside, sinceCleanup } = run.state;
  const isAside = ({ key }: JudgedFeature): boolean => aside.some((feature) => feature.key === key);
  const unfinished = features.find(
    (feature) => feature.key === feedback?.about && !feature.passes && !isAside(feature),
  );

  // A feature that was handed off unfinished may fail the check. Fixing that is part of the feature.
  if (fault && !(unfinished && feedback?.carriesOn)) {
    await run.save({ feedback: { about: 'repairer', text: fault, carriesOn: false } });
    return { role: 'repairer', feature: null };
  }
  // Marked as passing, but the last receipt failed, perhaps on code that has since been rolled back.
  const stale = judged.filter(({ marked, passes }) => marked && !passes);
  if (stale.length > 0 && !unfinished) {
    await verifyAgain(run, stale);
    return undefined;
  }
  const next = unfinished ?? (await leastContested(run, features, isAside));
  if (next && !unfinished && sinceCleanup >= (run.plan.cleanupEvery ?? Infinity)) {
    return { role: 'cleaner', feature: null };
  }
  if (next) return { role: 'coder', feature: { key: next.key, id: next.id, title: next.title } };
  await run.showStatus(msg`Verifying every feature again, on the final code.`);
  if (await verifyAgain(run, features)) throw await finalHalt(run, features);
  return undefined;
}

/**
 * What other sessions have taken comes last. The first choice follows the list, since the session from which the user
 * starts the run holds the first feature by its brief alone.
 */
async function leastContested(
  { project, state }: Run,
  features: readonly JudgedFeature[],
  isAside: (feature: JudgedFeature) => boolean,
): Promise<JudgedFeature | undefined> {
  const first = nextFeature(features, isAside);
  if (state.sessions === 0) return first;
  const { others, unmerged } = await assignFeature(project, features, await readJournal(project));
  const taken = new Set([...others, ...unmerged].map(({ feature }) => feature?.key));
  return nextFeature(features, (feature) => isAside(feature) || taken.has(feature.key)) ?? first;
}

/** A feature that was set aside gets new attempts once the user has answered. */
async function retryAnswered(run: Run): Promise<void> {
  const items = await readPendingItems(run.project);
  const { aside, attempts, feedback } = run.state;
  const answerTo = (id: string): string | null | undefined => {
    const { kind, closed } = items.find((item) => item.id === id) ?? {};
    return closed && (kind !== 'question' || (closed.answer !== null && closed.answer !== english(LEAVE_OUT)))
      ? closed.answer
      : undefined;
  };
  const answered = aside.find(({ matter }) => answerTo(matter) !== undefined);
  // The feature in progress is finished first.
  if (!answered || (feedback && feedback.about !== 'repairer')) return;
  const answer = answerTo(answered.matter);
  const text = `It was set aside: ${english(answered.reason)}${answer ? `\nThe user says: ${quoted(answer, 4000)}` : ''}`;
  await run.save({
    aside: aside.filter((feature) => feature !== answered),
    attempts: { ...attempts, [answered.key]: 0 },
    feedback: { about: answered.key, text, carriesOn: false },
    unchanged: 0,
    fruitless: 0,
  });
}

/** Verifies the passing features on the current code. Returns false at the first failure, which becomes work again. */
async function verifyAgain(run: Run, features: readonly JudgedFeature[]): Promise<boolean> {
  for (const feature of features.filter(({ marked }) => marked)) {
    const fault = await featureFault(run, feature);
    if (fault === undefined) continue;
    await commitWork(run, `Mark as failing: ${feature.title}`, { why: 'It does not verify on the final code.' });
    const { key, id, title } = feature;
    const failure = multiline([msg`It was marked as passing, but does not verify on the code as it is now.`, fault]);
    await run.save({
      ...(await advanceBaseline(run)),
      ...(await countFailure(run, { role: 'coder', feature: { key, id, title } }, failure)),
    });
    return false;
  }
  await commitWork(run, 'Update the notes');
  await run.save(await advanceBaseline(run));
  return true;
}

async function finalHalt(run: Run, features: readonly JudgedFeature[]): Promise<Halt> {
  const left = features.filter((feature) => !feature.passes && !isRetired(feature)).map(({ id }) => id);
  if (left.length === 0) return new Halt('done', msg`Every feature is verified on the final code.`);
  const open = (await readPendingItems(run.project)).filter(({ closed }) => !closed);
  const names = listSome(left, 5);
  return run.state.aside.some(({ matter }) => open.some(({ id }) => id === matter))
    ? new Halt('waiting-for-user', msg`The remaining features wait for you: ${names}. Answer, then resume the run.`)
    : new Halt('stopped', msg`The remaining features are blocked in the list, or were left out by you: ${names}.`);
}
