import { existsSync } from 'node:fs';
import { sessionsOfThisShell } from '../adapters/registry';
import { recordNotes } from '../evidence/notes-record';
import { worktreesFolder } from '../git/checkouts';
import { openProject, type Project } from '../git/project';
import { findRoot } from '../notes/find-root';
import { realFolder } from './real-folder';

/** Opens the project that contains `folder`, and saves a version of the state files that git ignores. */
export async function projectAt(folder: string): Promise<Project> {
  const project = { ...(await openProject(await findRoot(await realFolder(folder)))), callers: sessionsOfThisShell() };
  if (project.repo && existsSync(worktreesFolder(project.repo))) {
    // Loaded on demand, because `brief` and `recall` need none of it otherwise.
    await (await import('../agent/connect/worktrees')).connectNewWorktrees(project);
  }
  await recordNotes(project, 'guard');
  return project;
}
