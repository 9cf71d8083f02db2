// What there is to act on. The palette offers a command only once it has something, by the key `baton.<fact>`.
import { newFailures } from '../../evidence/check-summary';
import type { Status } from '../../handoff/status';
import { isWorthArchiving } from '../../notes/archive';
import { needsAllowing } from '../../work/work';
import type { Folder } from '../folder';
import type { Meter } from '../meter/meter';

export type FolderFact = keyof typeof OF_FOLDER;
export type MeterFact = 'hasLiveSession' | 'canPin';

type Loaded = Pick<Folder, 'snapshots' | 'connections'> & { status: Status };

const OF_FOLDER = {
  hasFeatures: ({ status }) => status.features?.items.length,
  hasViolations: ({ status: { guard } }) => guard?.damage ?? guard?.violations.length,
  hasRetirements: ({ status: { guard } }) => guard?.retirements.length,
  hasConflicts: ({ status }) => status.mergeable.length,
  hasLongNotes: ({ status }) => status.ownNotes.progress && isWorthArchiving(status.ownNotes.progress),
  hasCheck: ({ status }) => status.check,
  hasNewFailures: ({ status }) => status.check && newFailures(status.check).length,
  hasCheckpoints: ({ status, snapshots }) =>
    snapshots.length > 0 || status.git?.commits.some(({ trailers }) => trailers.Checkpoint),
  hasRestored: ({ status }) => status.journal?.latest('restore'),
  hasConnection: ({ connections }) => connections.length,
  hasMatters: ({ status }) => status.journal?.latest('matter'),
  hasQuestions: ({ status }) => status.work.questions.length,
  hasPollRequests: ({ status }) => status.work.waits.some(needsAllowing),
  hasActions: ({ status }) => status.work.actions.length,
  hasRun: ({ status: { run } }) => run,
  hasUnmergedRun: ({ status: { run } }) => run && !run.merged,
} satisfies Record<string, (folder: Loaded) => unknown>;

export function folderFacts(folders: readonly Loaded[]): Record<FolderFact, boolean> {
  const facts = Object.entries(OF_FOLDER).map(([name, has]) => [name, folders.some((folder) => Boolean(has(folder)))]);
  return Object.fromEntries(facts) as Record<FolderFact, boolean>;
}

export function meterFacts({ live, pinned }: Meter): Record<MeterFact, boolean> {
  return {
    hasLiveSession: live.length > 0,
    canPin: live.length > 1 || live.some(({ session }) => session.id === pinned),
  };
}
