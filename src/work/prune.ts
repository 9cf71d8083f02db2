// Removes old logs, conversations and snapshots. The journal is kept, with all action keys and questions.
import { DAY_MS } from '../base/duration';
import { retentionOf } from '../evidence/snapshots';
import { requireValidConfig, type Project } from '../git/project';
import type { Repository } from '../git/repository';
import {
  deleteSnapshots,
  expiredSnapshots,
  listSnapshots,
  worktreesWithSnapshots,
  type Snapshot,
} from '../git/snapshot';
import { compactStore } from '../git/store';
import { pruneConversations } from '../journal/conversations';
import { openJournalForWriting } from '../journal/journal';
import { pruneLogs } from '../journal/logs';

export interface Pruned {
  logs: number;
  snapshots: number;
}

/** Covers all worktrees of the repository, since a removed worktree cannot prune its own data. */
export async function pruneOldData(project: Project, ageMs = project.config.retentionDays * DAY_MS): Promise<Pruned> {
  requireValidConfig(project);
  const journal = await openJournalForWriting(project);
  const since = Date.now() - ageMs;
  await pruneConversations(project, since, journal.latest('run')?.key);
  let snapshots = 0;
  for (const repo of project.repo ? await worktreesWithSnapshots(project.repo) : []) {
    const retention = await retentionOf({ ...project, worktree: repo.worktree });
    // Another worktree's config may keep more snapshots.
    const count = repo.worktree === project.worktree ? project.config.keepSnapshots : Infinity;
    const old = retention ? expiredSnapshots(await listSnapshots(repo), { ...retention, since, count }) : [];
    await deleteSnapshots(repo, old);
    snapshots += old.length;
  }
  if (project.repo && snapshots > 0) await compactStore(project.repo, 'now');
  return { logs: await pruneLogs(project, since), snapshots };
}

export interface KeptSnapshot extends Snapshot {
  /** The worktree that owns the snapshot. */
  repo: Repository;
}

/** The snapshots of all worktrees that normal pruning keeps. */
export async function keptSnapshots(project: Project, ageMs = 0): Promise<KeptSnapshot[]> {
  const found: KeptSnapshot[] = [];
  for (const repo of project.repo ? await worktreesWithSnapshots(project.repo) : []) {
    const old = (await listSnapshots(repo)).filter(({ kept, time }) => kept && Date.parse(time) <= Date.now() - ageMs);
    found.push(...old.map((snapshot) => ({ ...snapshot, repo })));
  }
  return found;
}

/** The caller must first show the snapshots to a person. */
export async function pruneKept(project: Project, snapshots: readonly KeptSnapshot[]): Promise<void> {
  await openJournalForWriting(project);
  for (const snapshot of snapshots) await deleteSnapshots(snapshot.repo, [snapshot]);
  if (project.repo && snapshots.length > 0) await compactStore(project.repo, 'now');
}
