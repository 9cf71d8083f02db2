// Tells files by their content, where a name or a time says too little.
import { entryAt } from '../base/paths';
import { fromProject, type Repository } from './repository';
import { ask } from './run';
import type { Change } from './status';

/** The id that git would give each of these that is a file. Nothing is stored. */
export async function contentIds(repo: Repository, names: readonly string[]): Promise<Map<string, string>> {
  const files = names.filter((name) => entryAt(repo.top, fromProject(repo, name))?.isFile());
  if (files.length === 0) return new Map();
  const input = files
    .map((name) => `"${fromProject(repo, name).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`)
    .join('');
  const ids = (await ask(['hash-object', '--stdin-paths'], { cwd: repo.top, input }))?.split('\n') ?? [];
  return new Map(files.flatMap((name, index) => (ids[index] ? [[name, ids[index]]] : [])));
}

/** For each of the `candidates` that is new and holds exactly what one of the deleted `changes` held: the old name. */
export async function findMoves(
  repo: Repository,
  changes: readonly Change[],
  candidates: readonly Change[],
): Promise<Map<string, string>> {
  const gone = new Map(
    changes.filter(({ kind }) => kind === 'deleted').map(({ committed, path }) => [committed, path]),
  );
  // Any empty file is like any other.
  const added = candidates.filter(
    ({ kind, path }) => kind === 'added' && gone.size > 0 && entryAt(repo.top, fromProject(repo, path))?.size,
  );
  const ids = await contentIds(
    repo,
    added.map(({ path }) => path),
  );
  return new Map(
    [...ids].flatMap(([name, id]) => {
      const from = gone.get(id);
      return from === undefined ? [] : [[name, from]];
    }),
  );
}
