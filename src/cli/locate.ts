// Finds the project that a command means, from wherever in it the command was started.
import { existsSync } from 'node:fs';
import { recordNotes } from '../evidence/notes-record';
import { openProject, type Project } from '../git/project';
import { findRoot } from '../notes/find-root';
import type { Program } from './main';
import { realFolder } from './real-folder';

const located = new WeakMap<Program, Project>();

export function startFolder(program: Program): Promise<string> {
  return realFolder(program.opts().C);
}

/** State files that git ignores are recorded as the command finds them. */
export async function projectAt(folder: string | undefined): Promise<Project> {
  const project = await openProject(await findRoot(await realFolder(folder)));
  await recordNotes(project, 'guard');
  return project;
}

/** For a command that may change them. */
export async function locateProject(program: Program): Promise<Project> {
  const project = await projectAt(program.opts().C);
  located.set(program, project);
  return project;
}

/** Records them again, as the command leaves them. */
export async function recordOutcome(program: Program): Promise<void> {
  const project = located.get(program);
  // After `prune --all` nothing is to be left.
  if (project && existsSync(project.dataDir)) await recordNotes(project, 'guard');
}
