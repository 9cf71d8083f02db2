// Identifies files by their content, where a name or a time is not enough.
import { entryAt } from '../base/paths';
import { tryGit } from './exec';
import { fromProject, type Repository } from './repository';
import type { WorkTreeChange } from './status';

/** The blob id of each regular file among `names`. Nothing is stored. */
export async function contentIds(repo: Repository, names: readonly string[]): Promise<Map<string, string>> {
  const files = names.filter((name) => entryAt(repo.top, fromProject(repo, name))?.isFile());
  if (files.length === 0) return new Map();
  const input = files
    .map((name) => `"${fromProject(repo, name).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`)
    .join('');
  const ids = (await tryGit(['hash-object', '--stdin-paths'], { cwd: repo.top, input }))?.split('\n') ?? [];
  return new Map(files.flatMap((name, index) => (ids[index] ? [[name, ids[index]]] : [])));
}

/** Maps each new file among `candidates` to the deleted file among `changes` that had the same content. */
export async function findMoves(
  repo: Repository,
  changes: readonly WorkTreeChange[],
  candidates: readonly WorkTreeChange[],
): Promise<Map<string, string>> {
  const gone = new Map(
    changes.filter(({ kind }) => kind === 'deleted').map(({ committed, path }) => [committed, path]),
  );
  // Empty files are all identical, so they never count as moved.
  const added = candidates.filter(
    ({ kind, path }) => kind === 'added' && gone.size > 0 && entryAt(repo.top, fromProject(repo, path))?.size,
  );
  const names = added.map(({ path }) => path);
  const ids = await contentIds(repo, names);
  return new Map(
    [...ids].flatMap(([name, id]) => {
      const from = gone.get(id);
      return from === undefined ? [] : [[name, from]];
    }),
  );
}
