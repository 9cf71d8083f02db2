// Records a person's approval of changes to the feature list.
import { BatonError } from '../base/errors';
import { msg } from '../base/message';
import { realName } from '../base/paths';
import type { BaselineStart } from '../evidence/guard/baseline';
import { readGuard, type Guard } from '../evidence/guard/guard';
import { editGuardRecord, type Retirement } from '../evidence/guard/record';
import { unreadableListError } from '../evidence/guard/repair';
import { withdrawRetirement, withRetired } from '../evidence/guard/retire';
import { addWaiver, waiverFor } from '../evidence/guard/waivers';
import { acceptRecorded } from '../evidence/notes-record';
import { requireRepository, type Project } from '../git/project';
import { screenFiles } from '../git/screen';
import { isIgnored } from '../git/status';
import { readStatus, type Status } from '../status/status';
import { commitWith, readyToCommit, type CheckpointMessage } from './checkpoint';
import { inCommitStyle } from './commit-message';

const REMARKS = 20;

export interface AcceptRequest {
  since?: BaselineStart;
  subject?: string;
  /** By default the violations and all proposed retirements are accepted. */
  only?: 'violations' | { feature: string };
}

/** `violations` and `retirements` are those that were accepted. */
export type AcceptResult = Guard & { id: string | null };

/**
 * Commits only the feature list, so that every clone sees the approval. If git ignores the list, the approval goes in
 * Baton's record instead, and `id` names the recorded version.
 */
export async function acceptList(
  project: Project,
  { since, subject, only }: AcceptRequest = {},
): Promise<AcceptResult | undefined> {
  if (subject?.trim() === '') {
    throw new BatonError('usage', msg`The subject is empty. Say why the list changed, or leave it out.`);
  }
  const status = await readyToCommit(project);
  const guard = since ? await readGuard(project, status, since) : status.guard;
  if (guard?.damage) throw unreadableListError(guard);
  if (!guard) return undefined;
  const single = typeof only === 'object' ? only.feature : undefined;
  const retirements = guard.retirements.filter(({ feature }) => only === undefined || feature === single);
  const violations = single === undefined ? guard.violations : [];
  const isDue =
    retirements.length + violations.length > 0 ||
    (single === undefined && !guard.isRecorded && !project.isPrivate && guard.pendingWaivers.length > 0);
  if (!isDue) return { ...guard, violations, retirements, id: null };
  const id = await withRetired(project, retirements, async () =>
    record(retirements.length > 0 ? await readStatus(project) : { ...status, guard }, retirements, subject, single),
  );
  for (const { feature } of retirements) await withdrawRetirement(project, feature);
  return { ...guard, violations, retirements, id };
}

/** With `only`, the one accepted change is that this feature is set aside. */
async function record(
  status: Status,
  retired: readonly Retirement[],
  subject: string | undefined,
  only: string | undefined,
): Promise<string | null> {
  const { project, guard } = status;
  if (!guard) return null;
  const changes = guard.changes.filter(
    ({ violation, now }) => only === undefined || (violation.kind === 'set-aside' && now?.id === only),
  );
  const repo = requireRepository(project);
  const file = await realName(project.root, guard.file);
  if (guard.isRecorded || (await isIgnored(repo, file))) return acceptRecorded(project, guard, changes);
  const { skipped } = await screenFiles(repo, status.git?.changes.filter(({ path }) => path === file) ?? []);
  if (skipped[0]) {
    throw new BatonError('failed', msg`${file} cannot be committed (${skipped[0].reason}), so nothing was accepted.`);
  }
  const message: CheckpointMessage = {
    kind: 'accept',
    subject:
      subject ??
      (only === undefined ? acceptSubject(status) : inCommitStyle(`Retire feature ${only}`, status.git?.commits)),
    remarks: [...changes.slice(0, REMARKS).map(({ violation }) => violation.message), ...retired.map(({ why }) => why)],
    check: undefined,
  };
  const left: Guard = {
    ...guard,
    violations: guard.changes.filter((change) => !changes.includes(change)).map(({ violation }) => violation),
    pendingWaivers: [...guard.pendingWaivers, ...changes.map(waiverFor)],
  };
  const { id } = await commitWith({ ...status, guard: left }, message, [file]);
  // In private mode a commit has no trailers, so the waivers go in the guard's record.
  if (project.isPrivate) {
    await editGuardRecord(repo, ({ waivers }) => {
      for (const waiver of left.pendingWaivers) addWaiver(waivers, waiver);
    });
  }
  return id;
}

export function acceptSubject(status: Status | undefined): string {
  return inCommitStyle('Accept the changes to the feature list', status?.git?.commits);
}
