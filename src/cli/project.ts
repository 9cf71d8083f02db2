import { recordNotes } from '../evidence/notes-record';
import { openProject, type Project } from '../git/project';
import { findRoot } from '../notes/find-root';
import { realFolder } from './real-folder';

/** The project that `folder` lies in. State files that git ignores are recorded as the command finds them. */
export async function projectAt(folder: string): Promise<Project> {
  const project = await openProject(await findRoot(await realFolder(folder)));
  await recordNotes(project, 'guard');
  return project;
}
