// Removes old logs, conversations and snapshots. The journal stays, and with it every key and question.
import { DAY_MS } from '../base/duration';
import { retentionOf } from '../evidence/snapshots';
import { requireValidConfig, type Project } from '../git/project';
import { deleteSnapshots, expired, listSnapshots, worktreesWithSnapshots } from '../git/snapshot';
import { compactStore } from '../git/store';
import { pruneConversations } from '../journal/conversations';
import { openJournalForWriting } from '../journal/journal';
import { pruneLogs } from '../journal/logs';

export interface Pruned {
  logs: number;
  snapshots: number;
}

/** It covers all of the repository's worktrees, since one that was removed prunes nothing itself. */
export async function prune(project: Project, ageMs = project.config.retentionDays * DAY_MS): Promise<Pruned> {
  requireValidConfig(project);
  const journal = await openJournalForWriting(project);
  const since = Date.now() - ageMs;
  await pruneConversations(project, since, journal.latest('run')?.key);
  let snapshots = 0;
  for (const repo of project.repo ? await worktreesWithSnapshots(project.repo) : []) {
    const retention = await retentionOf({ ...project, worktree: repo.worktree });
    // Another project's config may keep more of them.
    const count = repo.worktree === project.worktree ? project.config.keepSnapshots : Infinity;
    const old = retention ? expired(await listSnapshots(repo), { ...retention, since, count }) : [];
    await deleteSnapshots(repo, old);
    snapshots += old.length;
  }
  if (project.repo && snapshots > 0) await compactStore(project.repo, 'now');
  return { logs: await pruneLogs(project, since), snapshots };
}
