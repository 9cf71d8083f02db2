// A run's commits, and the last of them that was judged good.
import { readGrant, writeGrant } from '../agent/connect/grant';
import { clip, oneLine } from '../base/text';
import { cannotFail } from '../evidence/cannot-fail';
import { notCode } from '../evidence/code';
import type { Baseline } from '../evidence/guard/baseline';
import { isClean, readGuard, type Guard } from '../evidence/guard/guard';
import { waiverFor } from '../evidence/guard/waivers';
import { isVerified } from '../evidence/receipts';
import { restore } from '../evidence/restore';
import { pointNamed } from '../evidence/restore-points';
import { listFeatures } from '../evidence/verify';
import { shortId } from '../git/history';
import { leftOutOf, proposeChanges, takenPaths } from '../handoff/changes';
import { commitWith, type Message } from '../handoff/checkpoint';
import { inHouseStyle } from '../handoff/commit-message';
import { skippedLines } from '../handoff/report';
import { readStatus, type Status } from '../handoff/status';
import { readStateFiles } from '../notes/state-files';
import { testsInCheck } from './health';
import type { Run } from './run';
import { headOf } from './worktree';

/** The run names its baseline itself, since an agent could write the trailer that the guard goes by. */
export function baselineOf({ state, plan }: Run, then: Baseline['then'] = 'nothing'): Baseline {
  return { commit: state.base ?? plan.origin, then };
}

export async function commit(
  run: Run,
  subject: string,
  { why, ...details }: Pick<Message, 'verified' | 'evenIfEmpty'> & { why?: string } = {},
): Promise<void> {
  const status = await readStatus(run.project);
  const proposal = await proposeChanges(status, undefined, [], {});
  const { id } = await commitWith(
    { ...status, guard: await verdictOf(run, status) },
    {
      ...details,
      kind: 'run',
      subject: clip(oneLine(inHouseStyle(subject, status.git?.commits)), 72),
      remarks: [why],
      check: status.check?.current ? status.check : undefined,
    },
    takenPaths(proposal.changes),
  );
  for (const line of skippedLines(leftOutOf(proposal))) run.log(line);
  if (id !== null) run.log(`Committed ${shortId(id)}: ${subject}`);
}

/** What a session has added is the run's to judge, so a plan may be mended, and a failed attempt undone. */
async function verdictOf(run: Run, status: Status): Promise<Guard | undefined> {
  const guard = await readGuard(run.project, status, baselineOf(run));
  if (!guard) return undefined;
  const since = isClean(guard) ? await readGuard(run.project, status, baselineOf(run, 'commits')) : undefined;
  return { ...guard, untold: [...(status.guard?.untold ?? []), ...(since?.changes.map(waiverFor) ?? [])] };
}

/** HEAD as the new baseline. Its commands are the ones that the agent's tools may run. */
export async function adoptHead(run: Run): Promise<Pick<Run['state'], 'base' | 'tests' | 'features'>> {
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

/** By a new commit, so that history keeps what was tried. The notes stay: they know what has failed. */
export async function rollBack(run: Run, why: string): Promise<void> {
  const { project } = run;
  const state = await readStateFiles(project);
  const list = state.sources.features.file;
  const except = (await notCode(project, state)).filter((name) => name !== list);
  const { changes } = await restore(project, { ...(await pointNamed(project, baselineOf(run).commit)), except });
  await commit(run, 'Go back to the last green code', { why, evenIfEmpty: changes.length > 0 });
}
