// Finds the project that a command means, from wherever in it the command was started.
import { openProject, type Project } from '../git/project';
import { findRoot } from '../notes/find-root';
import type { Program } from './main';
import { realFolder } from './real-folder';

export function startFolder(program: Program): Promise<string> {
  return realFolder(program.opts().C);
}

export async function locateProject(program: Program): Promise<Project> {
  return openProject(await findRoot(await startFolder(program)));
}
