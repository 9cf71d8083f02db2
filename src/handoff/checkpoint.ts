// A checkpoint: one commit that says what and why, and carries what Baton measured in its trailers.
import { BatonError } from '../base/errors';
import { realName } from '../base/paths';
import { oneLine } from '../base/text';
import { checkResult, describeCheck } from '../evidence/check-summary';
import { guardTrailer, type Baseline } from '../evidence/guard/baseline';
import { isClean, readGuard, type Guard } from '../evidence/guard/guard';
import { unreadable } from '../evidence/guard/repair';
import { takeSnapshot } from '../evidence/snapshots';
import { commitChanges, commitObstacle, type Checkpoint } from '../git/checkpoint';
import type { Commit } from '../git/history';
import { requireRepository, requireValidConfig, requireWritableData, type Project } from '../git/project';
import { shortSnapshotId } from '../git/snapshot';
import { isIgnored } from '../git/status';
import type { CheckRecord } from '../journal/events';
import { passRatio } from '../notes/features/feature';
import { readStatus, type Status } from './status';

export interface Message {
  kind: 'checkpoint' | 'handoff' | 'accept' | 'run';
  subject: string;
  paragraphs: (string | undefined)[];
  check: CheckRecord | undefined;
  /** The check did not run on exactly the code that is being committed. */
  onOtherCode?: boolean;
  /** The id of the feature that a run has verified with this commit. */
  verified?: string;
  /** The commit says something even if it changes nothing. */
  evenIfEmpty?: boolean;
  /** Whether a changed file goes into the commit. */
  include?: (name: string) => boolean;
}

export async function commitWith(status: Status, message: Message): Promise<Checkpoint> {
  const { kind, subject, paragraphs, check, onOtherCode, verified, include, evenIfEmpty = kind === 'accept' } = message;
  const features = passRatio(status.features?.items);
  const trailers = [
    `Baton-Checkpoint: ${kind}`,
    `Baton-Check: ${checkResult(check)}${onOtherCode ? ' on-other-code' : ''}`,
    features && `Baton-Features: ${features}`,
    verified && `Baton-Verified: ${oneLine(verified)}`,
    await verdictOnList(status, message),
  ].filter(Boolean);
  const checked =
    check && `Check${check.command === null ? '' : ` \`${oneLine(check.command)}\``}: ${describeCheck(check)}`;
  // Each paragraph is one line and the trailers come last, so no text can pass for a trailer.
  const lines = [subject, ...paragraphs, checked].map((text) => oneLine(text ?? '')).filter(Boolean);
  const text = `${[...lines, trailers.join('\n')].join('\n\n')}\n`;
  return commitChanges(requireRepository(status.project), text, include, { evenIfEmpty });
}

/** The guard has judged the work tree's list, so its verdict holds only for a commit that has that very list. */
async function verdictOnList({ project, guard, git }: Status, { kind, include }: Message): Promise<string | undefined> {
  if (!guard || !project.repo) return undefined;
  const file = await realName(project.root, guard.file);
  const isLeftOut = git?.changes.some(({ path }) => path === file) && include?.(file) === false;
  if (isLeftOut || (await isIgnored(project.repo, file))) return undefined;
  if (kind === 'accept' || isClean(guard)) return guardTrailer(project.repo, 'Accepted', file);
  return guard.baseline && guard.baseline.commit === git?.head
    ? guardTrailer(project.repo, 'Violated', file)
    : undefined;
}

export async function createCheckpoint(
  project: Project,
  subject: string,
  why?: string,
): Promise<Checkpoint & { guard: Guard | undefined }> {
  if (!subject.trim()) throw new BatonError('usage', 'A checkpoint needs a subject that says what changed.');
  const status = await readyToCommit(project);
  const { git, check, guard } = status;
  const obstacle = git && (await commitObstacle(requireRepository(project), git));
  if (obstacle) {
    const { id } = await takeSnapshot(project, subject);
    throw new BatonError('failed', `${obstacle} Your work is saved as snapshot ${shortSnapshotId(id)}.`);
  }
  const message = { subject, paragraphs: [why], check: check?.current ? check : undefined };
  return { ...(await commitWith(status, { kind: 'checkpoint', ...message })), guard };
}

/** Commits the feature list alone, as meant. A commit rather than a record, so that every clone agrees. */
export async function acceptList(
  project: Project,
  since?: Baseline,
): Promise<(Guard & { id: string | null }) | undefined> {
  const status = await readyToCommit(project);
  const guard = since ? await readGuard(project, status, since) : status.guard;
  if (guard?.damage) throw unreadable(guard);
  if (!guard || isClean(guard)) return guard && { ...guard, id: null };
  const file = await realName(project.root, guard.file);
  const { id } = await commitWith(
    { ...status, guard },
    {
      kind: 'accept',
      subject: inHouseStyle('Accept the changes to the feature list', status.git?.commits),
      paragraphs: guard.violations.slice(0, 20).map(({ message }) => message),
      check: undefined,
      include: (name) => name === file,
    },
  );
  return { ...guard, id };
}

async function readyToCommit(project: Project): Promise<Status> {
  requireRepository(project);
  requireValidConfig(project);
  await requireWritableData(project);
  return readStatus(project);
}

/** A project that writes conventional commits is likely to have a hook that insists on them. */
export function inHouseStyle(subject: string, commits: readonly Commit[] = []): string {
  const recent = commits.slice(0, 10);
  const conventional = recent.filter((commit) => /^[a-z]+(?:\(.+\))?!?: /.test(commit.subject));
  if (conventional.length * 2 <= recent.length) return subject;
  return `chore: ${subject.charAt(0).toLowerCase()}${subject.slice(1).replace(':', '')}`;
}
