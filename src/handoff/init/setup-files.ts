// What Initialize wrote is no session's work, yet it belongs in the first commit of the notes, unless the user's own
// uncommitted words are in the same file.
import { BatonError, collectProblem } from '../../base/errors';
import { readTextFile } from '../../base/text-file';
import type { Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import { readTreeStatus, uncommitted } from '../../git/status';
import { appendEvent, type Journal } from '../../journal/journal';

/** Call it before the files are written. */
export async function recordSetup(project: Project, files: readonly { file: string; text: string }[]): Promise<void> {
  if (!project.repo) return;
  try {
    const changed = uncommitted(await readTreeStatus(project.repo));
    for (const { file, text } of files.filter(({ file }) => !changed.includes(file))) {
      await appendEvent(project, 'setup', { hash: hashOf(text) }, file);
    }
  } catch (error) {
    // Where git's directory is read-only the files are still written, and a handoff names them.
    if (!(error instanceof BatonError)) throw error;
  }
}

/** Those that are still as Initialize left them. */
export async function setupFiles(project: Project, journal: Journal | undefined): Promise<string[]> {
  const files: string[] = [];
  for (const { key = '', data } of journal?.all('setup') ?? []) {
    const file = await collectProblem([], () => readTextFile(project, key));
    if (file && hashOf(file.text) === data.hash) files.push(key);
  }
  return files;
}

/** Line ends follow the project's formatter. */
function hashOf(text: string): string {
  return shortHash(text.replaceAll('\r', ''));
}
