import { recordNotes } from '../evidence/notes-record';
import { openProject, type Project } from '../git/project';
import { findRoot } from '../notes/find-root';
import { realFolder } from './real-folder';

/** Opens the project that contains `folder`, and saves a version of the state files that git ignores. */
export async function projectAt(folder: string): Promise<Project> {
  const project = await openProject(await findRoot(await realFolder(folder)));
  await recordNotes(project, 'guard');
  return project;
}
