import { STATE_KINDS } from '../base/config';
import { entryAt, realName } from '../base/paths';
import type { Project } from '../git/project';
import type { Repository } from '../git/repository';
import { ignoredAmong } from '../git/status';
import { archiveName, findCandidates } from './candidates';
import { notesInUsualFolders } from './find/listing';
import { toolOf } from './find/names';

/** The state files that git ignores. It reads none of them, so it is quick where there is none. */
export async function ignoredStateFiles(
  project: Project,
  repo: Repository,
  more: readonly string[] = [],
): Promise<string[]> {
  const { root, config } = project;
  const found = await findCandidates(root);
  const names = STATE_KINDS.flatMap((kind) => [config.files[kind]?.replaceAll('\\', '/') ?? [], found[kind]].flat());
  const real = await Promise.all([...names, ...names.map(archiveName), ...more].map((name) => realName(root, name)));
  const files = [...new Set(real)].filter((name) => !name.startsWith('../') && entryAt(root, name)?.isFile());
  return files.length > 0 ? ignoredAmong(repo, files) : [];
}

/** With the notes that Baton only guesses at, whose lines get their age from its record. No snapshot holds those. */
export async function filesToRecord(project: Project, repo: Repository): Promise<string[]> {
  const guesses = (await notesInUsualFolders(project.root)).filter((file) => toolOf(file) === undefined);
  return ignoredStateFiles(project, repo, guesses);
}
