// Finds the project that a command means, from wherever in it the command was started.
import { recordNotes } from '../evidence/notes-record';
import { openProject, type Project } from '../git/project';
import { findRoot } from '../notes/find-root';
import type { Program } from './main';
import { realFolder } from './real-folder';

export function startFolder(program: Program): Promise<string> {
  return realFolder(program.opts().C);
}

/** State files that git ignores are recorded as the command finds them, and as it leaves them. */
export async function locateProject(program: Program): Promise<Project> {
  const project = await openProject(await findRoot(await startFolder(program)));
  await recordNotes(project, 'guard');
  program.hook('postAction', () => recordNotes(project, 'guard'));
  return project;
}
