// The files that Initialize writes, and its record of them. No session wrote them, but they belong in the first commit
// of the notes, unless they also contain the user's uncommitted changes.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { BatonError, collectProblem } from '../base/errors';
import { readTextFile, type TextFile } from '../base/text-file';
import { mayWrite, type Project } from '../git/project';
import { shortHash } from '../git/repository';
import { readTreeStatus, uncommitted } from '../git/status';
import { appendEvent, type Journal } from '../journal/journal';

export interface InitStep {
  file: string;
  role: 'progress' | 'decisions' | 'features' | 'script' | 'config' | 'routine' | 'import';
  /** Set when the step adds to a file that exists. */
  old: TextFile | undefined;
  text: string;
  /** The tracked file of which this is the private copy. */
  copyOf?: string;
}

export function isAbsent({ root }: Project, file: string): boolean {
  return !existsSync(path.join(root, file));
}

export async function canCreate(project: Project, file: string): Promise<boolean> {
  return isAbsent(project, file) && mayWrite(project, file);
}

/** Call it before the files are written. */
export async function recordSetup(project: Project, files: readonly { file: string; text: string }[]): Promise<void> {
  if (!project.repo) return;
  try {
    const changed = uncommitted(await readTreeStatus(project.repo));
    for (const { file, text } of files.filter(({ file }) => !changed.includes(file))) {
      await appendEvent(project, 'setup', { hash: hashOf(text) }, file);
    }
  } catch (error) {
    // If the git directory is read-only, the files are still written, and a handoff lists them as left out.
    if (!(error instanceof BatonError)) throw error;
  }
}

/** The files that Initialize wrote and nobody has changed since. */
export async function setupFiles(project: Project, journal: Journal | undefined): Promise<string[]> {
  const files: string[] = [];
  for (const { key = '', data } of journal?.all('setup') ?? []) {
    const file = await collectProblem([], () => readTextFile(project, key));
    if (file && hashOf(file.text) === data.hash) files.push(key);
  }
  return files;
}

/** Ignores line ends, which are changed to match the project's formatter when the file is written. */
function hashOf(text: string): string {
  return shortHash(text.replaceAll('\r', ''));
}
