import { STATE_KINDS } from '../base/config';
import { entryAt, realName } from '../base/paths';
import type { Project } from '../git/project';
import type { Repository } from '../git/repository';
import { ignoredAmong } from '../git/status';
import { archiveName, findCandidates } from './candidates';
import { notesInUsualFolders } from './find/listing';
import { toolOf } from './find/names';

/** The state files that git ignores. It reads none of them, so it is quick where there is none. */
export async function ignoredStateFiles({ root, config }: Project, repo: Repository): Promise<string[]> {
  const [found, nearby] = await Promise.all([findCandidates(root), notesInUsualFolders(root)]);
  // A restore puts recorded files back, which it must not do to another tool's.
  const guesses = nearby.filter((file) => toolOf(file) === undefined);
  const names = STATE_KINDS.flatMap((kind) => [config.files[kind]?.replaceAll('\\', '/') ?? [], found[kind]].flat());
  const real = await Promise.all([...names, ...names.map(archiveName), ...guesses].map((name) => realName(root, name)));
  const files = [...new Set(real)].filter((name) => !name.startsWith('../') && entryAt(root, name)?.isFile());
  return files.length > 0 ? ignoredAmong(repo, files) : [];
}
