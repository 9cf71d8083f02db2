// A run's baseline is the last commit that passed Baton's judgement. This commits on top of it, advances it, rolls back
// to it, and undoes the changes since then that a session may not make.
import { readGrant, writeGrant } from '../agent/connect/grant';
import { BatonError } from '../base/errors';
import { atMost, msg, multiline, type Text } from '../base/message';
import { realName } from '../base/paths';
import { clip, oneLine } from '../base/text';
import { cannotFail } from '../evidence/cannot-fail';
import { nonCodeFiles } from '../evidence/fingerprint';
import type { BaselineStart } from '../evidence/guard/baseline';
import { isClean, passingInBaseline, readGuard, type Guard } from '../evidence/guard/guard';
import { repairList } from '../evidence/guard/repair';
import { waiverFor } from '../evidence/guard/waivers';
import { isVerified } from '../evidence/receipts';
import { restoreFiles } from '../evidence/restore';
import { findRestorePoint } from '../evidence/restore-points';
import { listFeatures } from '../evidence/verify';
import { shortId } from '../git/history';
import { includedPaths, leftOutOf, proposeChanges } from '../handoff/changes';
import { commitWith, type CheckpointMessage } from '../handoff/checkpoint';
import { inCommitStyle } from '../handoff/commit-message';
import { skippedLines } from '../handoff/report';
import type { Feature } from '../notes/features/feature';
import { readStateFiles } from '../notes/state-files';
import { markFeature } from '../notes/write';
import { readStatus, type Status } from '../status/status';
import type { Run } from './active-run';
import { testsInCheck } from './health';
import { headOf } from './worktree';

/** The baseline comes from the run's state, because an agent could forge the trailer that the guard reads. */
export function baselineOf({ state, plan }: Run, then: BaselineStart['then'] = 'nothing'): BaselineStart {
  return { commit: state.base ?? plan.origin, then };
}

export async function commitWork(
  run: Run,
  subject: string,
  { why, ...details }: Pick<CheckpointMessage, 'verified' | 'evenIfEmpty'> & { why?: Text } = {},
): Promise<void> {
  const status = await readStatus(run.project);
  const proposal = await proposeChanges(status, undefined, [], {});
  const { id } = await commitWith(
    { ...status, guard: await guardForCommit(run, status) },
    {
      ...details,
      kind: 'run',
      subject: clip(oneLine(inCommitStyle(subject, status.git?.commits)), 72),
      remarks: [why],
      check: status.check?.current ? status.check : undefined,
    },
    includedPaths(proposal.changes),
  );
  for (const line of skippedLines(leftOutOf(proposal))) run.log(line);
  if (id !== null) run.log(msg`Committed ${shortId(id)}: ${subject}`);
}

/** Waives changes to entries that were added after the baseline, so that a plan can be fixed or an attempt undone. */
async function guardForCommit(run: Run, status: Status): Promise<Guard | undefined> {
  const guard = await readGuard(run.project, status, baselineOf(run));
  if (!guard) return undefined;
  const since = isClean(guard) ? await readGuard(run.project, status, baselineOf(run, 'commits')) : undefined;
  return {
    ...guard,
    pendingWaivers: [...(status.guard?.pendingWaivers ?? []), ...(since?.changes.map(waiverFor) ?? [])],
  };
}

/** Returns the state with HEAD as the baseline, and lets the agent's tools run HEAD's check and verify commands. */
export async function advanceBaseline(run: Run): Promise<Pick<Run['state'], 'base' | 'tests' | 'features'>> {
  const { project, plan } = run;
  const features = await listFeatures(project);
  const allowed = [plan.config.check, ...features.map(({ verify }) => verify)].flatMap((command) =>
    command && !cannotFail(command) ? command : [],
  );
  await writeGrant(project, { ...(await readGrant(project)), connected: { run: run.id }, allowed });
  return {
    base: await headOf(run),
    tests: await testsInCheck(run),
    features: { verified: features.filter(isVerified).length, total: features.length },
  };
}

/** Makes a new commit, so that the history keeps the attempt. The notes stay, because they record what failed. */
export async function rollBack(run: Run, why: Text): Promise<void> {
  const { project } = run;
  const state = await readStateFiles(project);
  const list = state.sources.features.file;
  const except = (await nonCodeFiles(project, state)).filter((name) => name !== list);
  const { changes } = await restoreFiles(project, {
    ...(await findRestorePoint(project, baselineOf(run).commit)),
    except,
  });
  await commitWork(run, 'Go back to the last green code', { why, evenIfEmpty: changes.length > 0 });
}

/** Restores `.baton/`, repairs the feature list and resets claimed passes. Returns the guard's findings, if any. */
export async function enforceRules(run: Run): Promise<Text | undefined> {
  const { project } = run;
  const baseline = baselineOf(run, 'commits');
  const point = await findRestorePoint(project, baseline.commit);
  if ((await restoreFiles(project, { ...point, only: ['.baton'] })).changes.length > 0) {
    run.log(msg`Changes to .baton/ were undone.`);
  }

  const guard = await readGuard(project, await readStateFiles(project), baseline);
  if (guard && !isClean(guard)) {
    await repairList(project, baseline).catch(async (error: unknown) => {
      if (!(error instanceof BatonError)) throw error;
      await restoreFiles(project, { ...point, only: [await realName(project.root, guard.file)] });
    });
  }
  for (const { id } of await resetClaimedPasses(run)) {
    run.log(msg`Feature ${id} was reset to failing: only Baton’s own verification makes it pass.`);
  }
  if (!guard || isClean(guard)) return undefined;
  const found = guard.damage ? [guard.damage.message] : guard.violations.map(({ message }) => message);
  return multiline([msg`${guard.file} was damaged, and Baton has repaired it:`, ...atMost(found, 8, '> ')]);
}

/** Marks as failing each feature that passes now but not in the baseline, and returns those features. */
export async function resetClaimedPasses(run: Run): Promise<Feature[]> {
  const { project } = run;
  const features = await listFeatures(project);
  const guard = await readGuard(project, await readStateFiles(project), baselineOf(run));
  const passing = passingInBaseline(guard, features);
  const claimed = features.filter((found) => found.marked && !passing.has(found));
  for (const feature of claimed) await markFeature(project, feature, false);
  return claimed;
}
