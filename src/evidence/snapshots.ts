// Takes snapshots with what is known of the code in them, and keeps their number down.
import { DAY_MS } from '../base/duration';
import { collectProblem } from '../base/errors';
import { captureTree, type Capture } from '../git/capture';
import { requireRepository, requireWritableData, type Project } from '../git/project';
import { fromProject } from '../git/repository';
import { pinTree, type Kept, type Retention, type Snapshot, type Subject } from '../git/snapshot';
import type { JournalEvent } from '../journal/events';
import { readJournal, type Journal } from '../journal/journal';
import { passRatio } from '../notes/features/feature';
import { ignoredStateFiles } from '../notes/ignored-files';
import { readStateFiles } from '../notes/state-files';
import { fingerprintOf, wherePossible } from './code';

interface Options {
  /** The work tree, if the caller has just stored it. */
  capture?: Capture;
  /** Snapshots that must not be pruned now. */
  inUse?: readonly string[];
  relabel?: boolean;
  kept?: Kept | null;
}

export async function takeSnapshot(
  project: Project,
  label: string,
  { capture, inUse = [], relabel = false, kept }: Options = {},
): Promise<Snapshot & { isNew: boolean }> {
  const repo = requireRepository(project);
  await requireWritableData(project);
  const retention = await retentionOf(project, inUse);
  const store = async (): Promise<Subject> => {
    const ignored = capture ? [] : (await ignoredStateFiles(project, repo)).map((name) => fromProject(repo, name));
    const [held, state] = await Promise.all([capture ?? captureTree(repo, ignored), readStateFiles(project)]);
    const fingerprint = await fingerprintOf(project, repo, state, held);
    return {
      tree: held.tree,
      skipped: held.skipped,
      permissions: held.permissions,
      kept,
      label,
      fingerprint,
      features: passRatio(state.features?.items),
    };
  };
  return pinTree(repo, store(), retention, relabel);
}

/** For one that must be found by its label, even if the same tree was kept a moment ago. */
export function keepAs(project: Project, label: string): Promise<Snapshot> {
  return takeSnapshot(project, label, { relabel: true });
}

/** One that nobody asked for. Null if the user has turned those off, or it cannot be taken. */
export async function autoSnapshot(project: Project, label: string): Promise<Snapshot | null> {
  return project.config.autoSnapshots ? wherePossible(project, () => takeSnapshot(project, label)) : null;
}

/** Undefined where the config or the journal cannot be read: nothing is pruned on a guess. */
export async function retentionOf(project: Project, inUse: readonly string[] = []): Promise<Retention | undefined> {
  const journal = await collectProblem([], () => readJournal(project));
  if (!journal || project.problems.length > 0) return undefined;
  const restore = journal.latest('restore')?.data;
  const { keepSnapshots, retentionDays } = project.config;
  return {
    count: keepSnapshots,
    since: Date.now() - retentionDays * DAY_MS,
    spared: [
      ...inUse,
      greenVerdicts(journal)[0]?.data.snapshot,
      restore?.safety,
      restore?.rest?.safety,
      restore?.process && restore.target,
    ],
  };
}

/** Newest first. */
export function greenVerdicts(journal: Journal): JournalEvent<'verdict'>[] {
  return journal.all('verdict').filter(({ data }) => data.isGreen);
}
