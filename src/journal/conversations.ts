// Where the API engine's conversations are kept: a folder for each run, beside the journal.
import { readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { ifExists } from '../base/errors';
import type { Project } from '../git/project';

export function conversationsFolder({ dataDir, owner, worktree }: Project, run = ''): string {
  return path.join(dataDir, 'conversations', owner ?? worktree, run);
}

/** Removes the conversations of runs whose last session began before `since`, except `latest`, which can be resumed. */
export async function pruneConversations(project: Project, since: number, latest: string | undefined): Promise<void> {
  for (const run of (await ifExists(readdir(conversationsFolder(project)))) ?? []) {
    const folder = conversationsFolder(project, run);
    const isOld = ((await ifExists(stat(folder)))?.mtimeMs ?? Infinity) < since;
    if (isOld && run !== latest) await rm(folder, { recursive: true, force: true });
  }
}
