// Baton's judgement of a session. It goes by commands and files alone, so after a kill it can be made again.
import { BatonError } from '../base/errors';
import { codeFingerprint } from '../evidence/code';
import { restore } from '../evidence/restore';
import { pointNamed } from '../evidence/restore-points';
import { keepAs, takeSnapshot } from '../evidence/snapshots';
import { listFeatures } from '../evidence/verify';
import type { FeatureName, RunRecord, Step } from '../journal/run-records';
import { readStateFiles } from '../notes/state-files';
import { recordNote } from '../notes/write';
import { adoptHead, commit } from './commits';
import { checkFault, featureFault, healthFault, setUp, testsInCheck, withOutput } from './health';
import { pinSetUp, setUpFault } from './initializer';
import { enforceRules, takeBackPasses } from './rules';
import type { Run } from './run';
import { setBack, type Fault } from './setbacks';
import { hasVerifiedSince, headOf } from './worktree';

type Changes = Partial<RunRecord>;

/** Ends the step, or replaces it with its review. */
export async function judge(run: Run, step: Step): Promise<void> {
  await run.show(`Judging session ${run.state.sessions}.`);
  const code = await codeFingerprint(run.project, await readStateFiles(run.project));
  const unchanged = code === step.code ? run.state.unchanged + 1 : 0;
  const verdict = await JUDGES[step.role](run, step).catch((error: unknown) => {
    // Such as a commit that a hook rejects, which the next session can mend.
    if (!(error instanceof BatonError) || !error.output) throw error;
    return { text: withOutput(run, error.message, error.output) };
  });
  const changes =
    'text' in verdict
      ? { unchanged, fruitless: run.state.fruitless + 1, ...(await setBack(run, step, verdict)) }
      : verdict;
  await run.save({ step: null, percent: null, ...changes });
}

const JUDGES: Record<Step['role'], (run: Run, step: Step) => Promise<Changes | Fault>> = {
  async initializer(run) {
    const text = await setUpFault(run);
    if (text) return { text };
    await pinSetUp(run);
    await commit(run, 'Set the project up and list its features');
    return succeeded(run);
  },

  async coder(run, step) {
    const { feature } = step;
    if (!feature) throw new Error('A coding session has no feature.');
    if (await hasVerifiedSince(run, step.head)) return verified(run, feature);
    const fault = await attemptFault(run, feature);
    if (fault) return fault;
    if (!run.plan.review) return pass(run, feature);
    await takeBackPasses(run);
    const { id } = await takeSnapshot(run.project, `Before the review of feature ${feature.id}`);
    return {
      step: { ...step, role: 'reviewer', head: await headOf(run), session: null, ending: null, said: '', snapshot: id },
    };
  },

  async reviewer(run, { feature, head, snapshot, said }) {
    if (!feature || snapshot === null) throw new Error('A review has nothing to review.');
    if (await hasVerifiedSince(run, head)) return verified(run, feature);
    await restore(run.project, await pointNamed(run.project, snapshot));
    const verdict = verdictIn(said);
    if (verdict !== 'PASS') {
      return { text: withOutput(run, `The reviewer ${verdict ? 'rejected it' : 'gave no verdict'}:`, said) };
    }
    return (await attemptFault(run, feature)) ?? pass(run, feature);
  },

  async repairer(run) {
    const damage = await enforceRules(run);
    const red = await healthFault(run);
    const lost = red === undefined ? await lostTests(run) : undefined;
    const text = [lost, damage, red].filter(Boolean).join('\n');
    // Left in place, the green check would hide the loss from the next choice of a job.
    if (text) return { text, broke: lost !== undefined };
    await commit(run, 'Repair the project');
    return { ...(await succeeded(run)), attempts: { ...run.state.attempts, repairer: 0 } };
  },

  async cleaner(run, step) {
    let fault = (await enforceRules(run)) ?? (await healthFault(run));
    for (const feature of await listFeatures(run.project)) {
      if (feature.marked && feature.verify !== null) fault ??= await featureFault(run, feature);
    }
    if (fault === undefined) {
      await commit(run, 'Clean up');
      return { ...(await adoptHead(run)), sinceCleanup: 0 };
    }
    await keepAs(run.project, `A failed clean-up, in session ${run.state.sessions}`);
    return {
      sinceCleanup: step.ending === 'finished' ? 0 : run.state.sinceCleanup,
      rollback: `The clean-up broke something. ${fault.split('\n')[0] ?? ''}`,
    };
  },
};

/** Only a line of its own counts: “I cannot give VERDICT: PASS” is none. */
export function verdictIn(message: string): string | undefined {
  return [...message.matchAll(/^\W*VERDICT\W{1,6}(PASS|FAIL)\W*$/gim)].at(-1)?.[1]?.toUpperCase();
}

/** The guard, the feature's command, and the check. All three run, so that the next attempt hears of all that is wrong. */
async function attemptFault(run: Run, { key }: FeatureName): Promise<Fault | undefined> {
  const damage = await enforceRules(run);
  const unready = await setUp(run);
  const feature = (await listFeatures(run.project)).find((found) => found.key === key);
  const failing = unready ?? (feature ? await featureFault(run, feature) : 'The list no longer has the feature.');
  const red = unready === undefined ? await checkFault(run) : undefined;
  const lost = unready === undefined && red === undefined ? await lostTests(run) : undefined;
  const text = [damage, failing, red, lost].filter(Boolean).join('\n');
  return text ? { text, broke: (unready ?? red) !== undefined } : undefined;
}

/** A check is easily made green by deleting or skipping the test that fails. */
async function lostTests(run: Run): Promise<string | undefined> {
  const [before, now] = [run.state.tests, await testsInCheck(run)];
  return now < before
    ? `The check now runs ${now} tests, and ran ${before} before. Bring back those that were deleted or skipped.`
    : undefined;
}

async function pass(run: Run, feature: FeatureName): Promise<Changes> {
  // One that has regressed and is mended has its trailer already.
  const isFirst = !run.state.verified.includes(feature.key);
  if (isFirst && (await readStateFiles(run.project)).ownNotes.progress) {
    await recordNote(run.project, { done: [feature.title] });
  }
  await commit(run, isFirst ? feature.title : `Mend: ${feature.title}`, {
    verified: isFirst ? feature.id : undefined,
    evenIfEmpty: isFirst,
  });
  return verified(run, feature);
}

async function verified(run: Run, { key, id }: FeatureName): Promise<Changes> {
  run.log(`Feature ${id} is verified.`);
  return {
    ...(await succeeded(run)),
    verified: [...new Set([...run.state.verified, key])],
    sinceCleanup: run.state.sinceCleanup + 1,
  };
}

async function succeeded(run: Run): Promise<Changes> {
  return { ...(await adoptHead(run)), feedback: null, unchanged: 0, fruitless: 0 };
}
