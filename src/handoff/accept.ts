// A person's word that changes to the feature list were meant.
import { BatonError } from '../base/errors';
import { realName } from '../base/paths';
import type { Baseline } from '../evidence/guard/baseline';
import { readGuard, type Guard } from '../evidence/guard/guard';
import { editGuardRecord, type Retirement } from '../evidence/guard/record';
import { unreadable } from '../evidence/guard/repair';
import { withdrawRetirement, withRetired } from '../evidence/guard/retire';
import { addWaiver, waiverFor } from '../evidence/guard/waivers';
import { acceptRecorded } from '../evidence/notes-record';
import { requireRepository, type Project } from '../git/project';
import { screenFiles } from '../git/screen-changes';
import { isIgnored } from '../git/status';
import { commitWith, readyToCommit, type Message } from './checkpoint';
import { inHouseStyle } from './commit-message';
import { readStatus, type Status } from './status';

const REMARKS = 20;

export interface AcceptRequest {
  since?: Baseline;
  subject?: string;
  /** By default the violations and all proposed retirements are accepted. */
  only?: 'violations' | { feature: string };
}

/** `violations` and `retirements` are those that were accepted. */
export type Accepted = Guard & { id: string | null };

/**
 * Commits the feature list alone, as meant: a commit, so that every clone agrees. A list that git ignores is accepted in
 * Baton's record instead, and `id` is that version's.
 */
export async function acceptList(
  project: Project,
  { since, subject, only }: AcceptRequest = {},
): Promise<Accepted | undefined> {
  if (subject?.trim() === '') {
    throw new BatonError('usage', 'The subject is empty. Say why the list changed, or leave it out.');
  }
  const status = await readyToCommit(project);
  const guard = since ? await readGuard(project, status, since) : status.guard;
  if (guard?.damage) throw unreadable(guard);
  if (!guard) return undefined;
  const single = typeof only === 'object' ? only.feature : undefined;
  const retirements = guard.retirements.filter(({ feature }) => only === undefined || feature === single);
  const violations = single === undefined ? guard.violations : [];
  const isDue =
    retirements.length + violations.length > 0 ||
    (single === undefined && !guard.isRecorded && !project.isPrivate && guard.untold.length > 0);
  if (!isDue) return { ...guard, violations, retirements, id: null };
  const id = await withRetired(project, retirements, async () =>
    record(retirements.length > 0 ? await readStatus(project) : { ...status, guard }, retirements, subject, single),
  );
  for (const { feature } of retirements) await withdrawRetirement(project, feature);
  return { ...guard, violations, retirements, id };
}

/** With `only`, nothing is accepted but that this feature is set aside. */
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
    throw new BatonError('failed', `${file} cannot be committed (${skipped[0].reason}), so nothing was accepted.`);
  }
  const message: Message = {
    kind: 'accept',
    subject:
      subject ??
      (only === undefined ? acceptSubject(status) : inHouseStyle(`Retire feature ${only}`, status.git?.commits)),
    remarks: [...changes.slice(0, REMARKS).map(({ violation }) => violation.message), ...retired.map(({ why }) => why)],
    check: undefined,
  };
  const left: Guard = {
    ...guard,
    violations: guard.changes.filter((change) => !changes.includes(change)).map(({ violation }) => violation),
    untold: [...guard.untold, ...changes.map(waiverFor)],
  };
  const { id } = await commitWith({ ...status, guard: left }, message, [file]);
  // A private commit has no trailers.
  if (project.isPrivate) {
    await editGuardRecord(repo, ({ waivers }) => {
      for (const waiver of left.untold) addWaiver(waivers, waiver);
    });
  }
  return id;
}

export function acceptSubject(status: Status | undefined): string {
  return inHouseStyle('Accept the changes to the feature list', status?.git?.commits);
}
