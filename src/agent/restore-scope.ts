// A restore undoes the agent's work, not other people's. This selects the files that it skips unless they are named.
import { collectProblem } from '../base/errors';
import type { Text } from '../base/message';
import { entryAt, isWithin } from '../base/paths';
import { SETTINGS_FOLDER, type RestorePoint } from '../evidence/restore-points';
import { requireRepository, type Project } from '../git/project';
import { headCommit } from '../git/refs';
import { toProject } from '../git/repository';
import { UNRESTORED_REASONS } from '../git/restore/plan';
import { namesIn } from '../git/trees';
import { findSessions } from '../sessions/choose-session';
import { writtenByNoSession } from '../sessions/session-work';
import { readGrant } from './connect/grant';

/** With `untracked`, untracked files that no session wrote are skipped too. */
export function protectOthersFiles(project: Project, point: RestorePoint, untracked: boolean): RestorePoint {
  const spares = async (all: readonly string[]): Promise<Map<string, Text>> => {
    // Undoing a restore reverts every file that the restore changed, whoever wrote it.
    const names = all.filter((name) => !point.undoes?.has(name));
    const grant = await collectProblem([], () => readGrant(project));
    const settings = new Set([SETTINGS_FOLDER, ...Object.keys(grant?.added ?? {})]);
    const unwritten = untracked ? await untrackedAndUnwritten(project, names) : [];
    return new Map([
      ...unwritten.map((name) => [name, UNRESTORED_REASONS.untracked] as const),
      ...names.filter((name) => isWithin(name, settings)).map((name) => [name, UNRESTORED_REASONS.settings] as const),
    ]);
  };
  return { ...point, keepsArrivals: true, spares };
}

async function untrackedAndUnwritten(project: Project, names: readonly string[]): Promise<string[]> {
  const repo = requireRepository(project);
  // Uses HEAD instead of the index, since an agent's `git add -A` stages other people's files too.
  const head = await headCommit(repo);
  const tracked = new Set((head === undefined ? [] : await namesIn(repo, head)).map((name) => toProject(repo, name)));
  const untracked = names.filter((name) => !tracked.has(name) && entryAt(project.root, name)?.isDirectory() === false);
  return untracked.length > 0 ? writtenByNoSession(project, (await findSessions(project)).sessions, untracked) : [];
}
