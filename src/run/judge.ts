// Judges what a session did. This uses only commands and files, so it can be repeated after the runner is killed.
import { BatonError } from '../base/errors';
import { english, msg, multiline, splitMultiline, type Text } from '../base/message';
import { codeFingerprint } from '../evidence/fingerprint';
import { restoreFiles } from '../evidence/restore';
import { findRestorePoint } from '../evidence/restore-points';
import { takeLabelledSnapshot, takeSnapshot } from '../evidence/snapshots';
import { listFeatures } from '../evidence/verify';
import type { FeatureName, RunRecord, Step } from '../journal/run-records';
import { readStateFiles } from '../notes/state-files';
import { recordNote } from '../notes/write';
import type { Run } from './active-run';
import { advanceBaseline, commitWork, enforceRules, resetClaimedPasses } from './baseline';
import { handleFailure, type FailedAttempt } from './failed-attempts';
import { checkFault, featureFault, healthFault, setUp, testsInCheck, withOutput } from './health';
import { pinSetUp, setUpFault } from './initializer';
import { hasVerifiedSince, headOf } from './worktree';

type Changes = Partial<RunRecord>;

/** Ends the step, or replaces it with its review. */
export async function judgeSession(run: Run, step: Step): Promise<void> {
  await run.showStatus(msg`Judging session ${run.state.sessions}.`);
  const code = await codeFingerprint(run.project, await readStateFiles(run.project));
  const unchanged = code === step.code ? run.state.unchanged + 1 : 0;
  const verdict = await JUDGES[step.role](run, step).catch((error: unknown) => {
    // For example, a git hook rejected the commit. The next session can fix that.
    if (!(error instanceof BatonError) || !error.output) throw error;
    return { text: withOutput(run, error.text, error.output) };
  });
  const changes =
    'text' in verdict
      ? { unchanged, fruitless: run.state.fruitless + 1, ...(await handleFailure(run, step, verdict)) }
      : verdict;
  await run.save({ step: null, percent: null, ...changes });
}

const JUDGES: Record<Step['role'], (run: Run, step: Step) => Promise<Changes | FailedAttempt>> = {
  async initializer(run) {
    const text = await setUpFault(run);
    if (text) return { text };
    await pinSetUp(run);
    await commitWork(run, 'Set the project up and list its features');
    return succeeded(run);
  },

  async coder(run, step) {
    const { feature } = step;
    if (!feature) throw new Error('A coding session has no feature.');
    if (await hasVerifiedSince(run, step.head)) return verified(run, feature);
    const fault = await attemptFault(run, feature);
    if (fault) return fault;
    if (!run.plan.review) return commitFeature(run, feature);
    await resetClaimedPasses(run);
    const { id } = await takeSnapshot(run.project, msg`Before the review of feature ${feature.id}`);
    return {
      step: { ...step, role: 'reviewer', head: await headOf(run), session: null, ending: null, said: '', snapshot: id },
    };
  },

  async reviewer(run, { feature, head, snapshot, said }) {
    if (!feature || snapshot === null) throw new Error('A review has nothing to review.');
    if (await hasVerifiedSince(run, head)) return verified(run, feature);
    await restoreFiles(run.project, await findRestorePoint(run.project, snapshot));
    const verdict = verdictIn(said);
    const fault = verdict ? msg`The reviewer rejected it:` : msg`The reviewer gave no verdict:`;
    if (verdict !== 'PASS') return { text: withOutput(run, fault, said) };
    return (await attemptFault(run, feature)) ?? commitFeature(run, feature);
  },

  async repairer(run) {
    const damage = await enforceRules(run);
    const red = await healthFault(run);
    const lost = red === undefined ? await lostTests(run) : undefined;
    const text = multiline([lost, damage, red]);
    // Lost tests are rolled back. Otherwise the check would pass, and no later session would restore them.
    if (text) return { text, broke: lost !== undefined };
    await commitWork(run, 'Repair the project');
    return { ...(await succeeded(run)), attempts: { ...run.state.attempts, repairer: 0 } };
  },

  async cleaner(run, step) {
    let fault = (await enforceRules(run)) ?? (await healthFault(run));
    for (const feature of await listFeatures(run.project)) {
      if (feature.marked && feature.verify !== null) fault ??= await featureFault(run, feature);
    }
    if (fault === undefined) {
      await commitWork(run, 'Clean up');
      return { ...(await advanceBaseline(run)), sinceCleanup: 0 };
    }
    await takeLabelledSnapshot(run.project, msg`A failed clean-up, in session ${run.state.sessions}`);
    return {
      sinceCleanup: step.ending === 'finished' ? 0 : run.state.sinceCleanup,
      rollback: `The clean-up broke something. ${english(splitMultiline(fault)[0] ?? '')}`,
    };
  },
};

/** The verdict must be on a line of its own, so that “I cannot give VERDICT: PASS” does not count. */
export function verdictIn(message: string): string | undefined {
  return [...message.matchAll(/^\W*VERDICT\W{1,6}(PASS|FAIL)\W*$/gim)].at(-1)?.[1]?.toUpperCase();
}

/** Runs the guard, the feature's command and the check, so that the next attempt learns of every failure. */
async function attemptFault(run: Run, { key }: FeatureName): Promise<FailedAttempt | undefined> {
  const damage = await enforceRules(run);
  const unready = await setUp(run);
  const feature = (await listFeatures(run.project)).find((found) => found.key === key);
  const failing = unready ?? (feature ? await featureFault(run, feature) : msg`The list no longer has the feature.`);
  const red = unready === undefined ? await checkFault(run) : undefined;
  const lost = unready === undefined && red === undefined ? await lostTests(run) : undefined;
  const text = multiline([damage, failing, red, lost]);
  return text ? { text, broke: (unready ?? red) !== undefined } : undefined;
}

/** Catches a check that passes only because failing tests were deleted or skipped. */
async function lostTests(run: Run): Promise<Text | undefined> {
  const [before, now] = [run.state.tests, await testsInCheck(run)];
  return now < before
    ? msg`The check now runs ${now} tests, and ran ${before} before. Restore those that were deleted or skipped.`
    : undefined;
}

async function commitFeature(run: Run, feature: FeatureName): Promise<Changes> {
  // A feature that regressed and was repaired already has a `Baton-Verified` commit.
  const isFirst = !run.state.verified.includes(feature.key);
  if (isFirst && (await readStateFiles(run.project)).ownNotes.progress) {
    await recordNote(run.project, { done: [feature.title] });
  }
  await commitWork(run, isFirst ? feature.title : `Repair: ${feature.title}`, {
    verified: isFirst ? feature.id : undefined,
    evenIfEmpty: isFirst,
  });
  return verified(run, feature);
}

async function verified(run: Run, { key, id }: FeatureName): Promise<Changes> {
  run.log(msg`Feature ${id} is verified.`);
  return {
    ...(await succeeded(run)),
    verified: [...new Set([...run.state.verified, key])],
    sinceCleanup: run.state.sinceCleanup + 1,
  };
}

async function succeeded(run: Run): Promise<Changes> {
  return { ...(await advanceBaseline(run)), feedback: null, unchanged: 0, fruitless: 0 };
}
