// A checkpoint: one commit that says what and why, and carries what Baton measured in its trailers.
import { BatonError } from '../base/errors';
import { english, msg, sentences } from '../base/message';
import { realName } from '../base/paths';
import { oneLine } from '../base/text';
import { checkResult, describeCheck } from '../evidence/check-result';
import { guardTrailer } from '../evidence/guard/baseline';
import { isClean, type Guard } from '../evidence/guard/guard';
import { waiverTrailer } from '../evidence/guard/waivers';
import { takeSnapshot } from '../evidence/snapshots';
import { commitChanges, type Checkpoint } from '../git/checkpoint';
import { requireRepository, requireValidConfig, requireWritableData, type Project } from '../git/project';
import { shortSnapshotId } from '../git/snapshot';
import { isIgnored } from '../git/status';
import type { CheckRecord } from '../journal/evidence-records';
import { passRatio } from '../notes/features/feature';
import type { Sessions } from '../sessions/choose-session';
import { readAuthor } from '../sessions/session-work';
import { readStatus, type Status } from '../status/status';
import {
  includedPaths,
  leftOutOf,
  proposeChanges,
  requireKnownPaths,
  skipsCheckedCode,
  type Selection,
} from './changes';
import { composeMessage, type MessageText } from './commit-message';

export interface CheckpointMessage extends MessageText {
  kind: 'checkpoint' | 'handoff' | 'accept' | 'run';
  check: CheckRecord | undefined;
  /** The check did not run on exactly the code that is being committed. */
  onOtherCode?: boolean;
  /** The id of the feature that a run has verified with this commit. */
  verified?: string;
  /** Makes the commit even if no file has changed. */
  evenIfEmpty?: boolean;
  /** The branch that must still be checked out. */
  branch?: string | null;
}

/** In private mode the message contains only the given subject and reason. */
export function commitWith(status: Status, message: CheckpointMessage, paths: Iterable<string>): Promise<Checkpoint> {
  const { project, progress } = status;
  const { kind, subject, why, check, remarks = [], branch, evenIfEmpty = kind === 'accept' } = message;
  const checked =
    check && `Check${check.command === null ? '' : ` \`${check.command}\``}: ${english(describeCheck(check))}`;
  return commitChanges(requireRepository(project), {
    paths: new Set(paths),
    message: async (files) =>
      project.isPrivate
        ? composeMessage({ subject, why }, progress, [])
        : composeMessage(
            { ...message, remarks: [...remarks, checked] },
            progress,
            await trailersOf(status, message, files),
          ),
    branch,
    evenIfEmpty,
  });
}

async function trailersOf(status: Status, message: CheckpointMessage, files: readonly string[]): Promise<string[]> {
  const { kind, check, onOtherCode, verified } = message;
  const features = passRatio(status.features?.items);
  const verdict = await verdictOnList(status, files);
  const pendingWaivers = status.guard?.pendingWaivers ?? [];
  return [
    `Baton-Checkpoint: ${kind}`,
    `Baton-Check: ${checkResult(check)}${onOtherCode ? ' on-other-code' : ''}`,
    (verdict !== undefined || pendingWaivers.length > 0) && waiverTrailer(pendingWaivers),
    status.task && `Baton-Task: ${oneLine(status.task.name)}`,
    features && `Baton-Features: ${features}`,
    verified && `Baton-Verified: ${oneLine(verified)}`,
    verdict,
  ].flatMap((line) => line || []);
}

/** The guard checked the working tree's feature list, so its verdict applies only to a commit of that same list. */
async function verdictOnList({ project, guard, git }: Status, files: readonly string[]): Promise<string | undefined> {
  if (!guard || !project.repo) return undefined;
  const file = await realName(project.root, guard.file);
  const isLeftOut = git?.changes.some(({ path }) => path === file) && !files.includes(file);
  if (isLeftOut || (await isIgnored(project.repo, file))) return undefined;
  if (isClean(guard)) return guardTrailer(project.repo, 'Accepted', file);
  return guard.baseline && guard.baseline.commit === git?.head
    ? guardTrailer(project.repo, 'Violated', file)
    : undefined;
}

export interface CheckpointRequest extends Selection, Partial<Sessions> {
  subject: string;
  why?: string;
}

export async function createCheckpoint(
  project: Project,
  { subject, why, session, sessions = [], ...selection }: CheckpointRequest,
): Promise<Checkpoint & { guard: Guard | undefined }> {
  if (!subject.trim()) throw new BatonError('usage', msg`A checkpoint needs a subject that says what changed.`);
  await requireKnownPaths(project, selection);
  const status = await readyToCommit(project);
  const own = session && (await readAuthor(project, session));
  const proposal = await proposeChanges(status, own, sessions, selection);
  const taken = includedPaths(proposal.changes);
  const check = status.check?.current ? status.check : undefined;
  const onOtherCode =
    check !== undefined && (taken.length < proposal.changes.length || skipsCheckedCode(proposal.skipped));
  try {
    const checkpoint = await commitWith(status, { kind: 'checkpoint', subject, why, check, onOtherCode }, taken);
    return { ...checkpoint, skipped: [...leftOutOf(proposal), ...checkpoint.skipped], guard: status.guard };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    const { id } = await takeSnapshot(project, subject);
    const saved = msg`Then try again. Your files and staging are intact, and saved as snapshot ${shortSnapshotId(id)}.`;
    throw new BatonError(error.kind, sentences(error.text, saved), error.output);
  }
}

export async function readyToCommit(project: Project): Promise<Status> {
  requireRepository(project);
  requireValidConfig(project);
  await requireWritableData(project);
  return readStatus(project);
}
