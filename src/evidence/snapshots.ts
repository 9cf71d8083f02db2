// Takes snapshots, with their code's fingerprint and feature count, and decides which old ones to keep.
import { DAY_MS } from '../base/duration';
import { collectProblem } from '../base/errors';
import type { Text } from '../base/message';
import { captureTree, type Capture } from '../git/capture';
import { requireRepository, requireWritableData, type Project } from '../git/project';
import { fromProject } from '../git/repository';
import { saveSnapshot, type KeepReason, type Retention, type Snapshot, type SnapshotInput } from '../git/snapshot';
import type { JournalEvent } from '../journal/events';
import { readJournal, type Journal } from '../journal/journal';
import { passRatio } from '../notes/features/feature';
import { ignoredStateFiles, readStateFiles } from '../notes/state-files';
import { fingerprintOf, nonCodeFiles, withWritableRepo } from './fingerprint';

interface Options {
  /** The work tree, if the caller has just stored it. */
  capture?: Capture;
  /** Snapshots that must not be pruned now. */
  inUse?: readonly string[];
  relabel?: boolean;
  kept?: KeepReason | null;
}

export async function takeSnapshot(
  project: Project,
  label: Text,
  { capture, inUse = [], relabel = false, kept }: Options = {},
): Promise<Snapshot & { isNew: boolean }> {
  const repo = requireRepository(project);
  await requireWritableData(project);
  const retention = await retentionOf(project, inUse);
  const ignored = async (): Promise<string[]> =>
    (await ignoredStateFiles(project, repo)).map((name) => fromProject(repo, name));
  const readNotes = async (): Promise<{ nonCode: string[]; features: string | null }> => {
    const state = await readStateFiles(project);
    return { nonCode: await nonCodeFiles(project, state), features: passRatio(state.features?.items) };
  };
  const store = async (meanwhile: () => void): Promise<SnapshotInput> => {
    const [captured, { nonCode, features }] = await Promise.all([
      capture ?? captureTree(repo, { also: ignored, meanwhile }),
      readNotes(),
    ]);
    const { tree, skipped, permissions } = captured;
    const fingerprint = await fingerprintOf(repo, captured, nonCode);
    return { tree, skipped, permissions, kept, label, fingerprint, features };
  };
  return saveSnapshot(repo, store, retention, relabel);
}

/** Takes a snapshot that can be found by its label, even if the same tree already has a snapshot. */
export function takeLabelledSnapshot(project: Project, label: Text): Promise<Snapshot> {
  return takeSnapshot(project, label, { relabel: true });
}

/** Null if the user has turned automatic snapshots off, or the snapshot cannot be taken. */
export async function autoSnapshot(project: Project, label: Text): Promise<Snapshot | null> {
  return project.config.autoSnapshots ? withWritableRepo(project, () => takeSnapshot(project, label)) : null;
}

/** Undefined if the config or the journal cannot be read, so that nothing is pruned by mistake. */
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
