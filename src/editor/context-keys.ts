// The `baton.*` context keys for the manifest's `when` clauses. They hide commands that have nothing to act on.
import * as vscode from 'vscode';
import { newFailures } from '../evidence/check-result';
import { isWorthArchiving } from '../notes/archive';
import type { Status } from '../status/status';
import { needsPollingPermission } from '../work/work';
import type { Folder } from './folder';
import type { Meter } from './meter/meter';
import { canTurnOn } from './relay/outlook';

export type FolderFact = keyof typeof FOLDER_FACTS;
export type MeterFact = 'hasLiveSession' | 'canPin';

type Loaded = Pick<Folder, 'snapshots' | 'connections'> & { status: Status };

const FOLDER_FACTS = {
  hasFeatures: ({ status }) => status.features?.items.length,
  hasViolations: ({ status: { guard } }) => guard?.damage ?? guard?.violations.length,
  hasRetirements: ({ status: { guard } }) => guard?.retirements.length,
  hasConflicts: ({ status }) => status.mergeable.length,
  hasTasks: ({ status }) => status.tasks.length,
  hasLongNotes: ({ status }) => status.ownNotes.progress && isWorthArchiving(status.ownNotes.progress),
  hasCheck: ({ status }) => status.check,
  hasNewFailures: ({ status }) => status.check && newFailures(status.check).length,
  hasCheckpoints: ({ status, snapshots }) =>
    snapshots.length > 0 || status.git?.commits.some(({ trailers }) => trailers.Checkpoint),
  hasRestored: ({ status }) => status.journal?.latest('restore'),
  hasConnection: ({ connections }) => connections.filter(({ isConnected }) => isConnected).length,
  hasRelay: ({ connections }) => connections.some(({ relays }) => relays),
  canTurnRelayOn: ({ connections }) => connections.some(canTurnOn),
  hasPendingItems: ({ status }) => status.journal?.latest('matter'),
  hasQuestions: ({ status }) => status.work.questions.length,
  hasPollRequests: ({ status }) => status.work.waits.some(needsPollingPermission),
  hasActions: ({ status }) => status.work.actions.length,
  hasRun: ({ status: { run } }) => run,
  hasUnmergedRun: ({ status: { run } }) => run && !run.merged,
} satisfies Record<string, (folder: Loaded) => unknown>;

export function folderFacts(folders: readonly Loaded[]): Record<FolderFact, boolean> {
  const facts = Object.entries(FOLDER_FACTS).map(([name, has]) => [name, folders.some(has)]);
  return Object.fromEntries(facts) as Record<FolderFact, boolean>;
}

export function meterFacts({ live, pinned }: Meter): Record<MeterFact, boolean> {
  return {
    hasLiveSession: live.length > 0,
    canPin: live.length > 1 || live.some(({ session }) => session.id === pinned),
  };
}

interface ContextKeys extends Record<FolderFact | MeterFact, boolean> {
  state: 'loading' | 'empty' | 'ready';
  filtered: boolean;
  hasParallelWork: boolean;
  reviewing: boolean;
  reviewCommits: boolean;
}

const sent = new Map<string, unknown>();

/** Sends only changed keys, because each key costs a message to the window. */
export function setContext(keys: Partial<ContextKeys>): void {
  for (const [key, value] of Object.entries(keys)) {
    if (sent.get(key) !== value) void vscode.commands.executeCommand('setContext', `baton.${key}`, value);
    sent.set(key, value);
  }
}
