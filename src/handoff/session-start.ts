// Where a hook sees a session begin, what was uncommitted then is known by its content, and need not be told from times.
import { entryAt } from '../base/paths';
import { contentIds } from '../git/moves';
import type { Project } from '../git/project';
import { fromProject, type Repository } from '../git/repository';
import { MAX_BYTES } from '../git/screen';
import { readTreeStatus } from '../git/status';
import { appendEvent, type Journal } from '../journal/journal';

const MOST_RECORDED = 500;

export async function recordStart(project: Project, session: string): Promise<void> {
  const { repo, root } = project;
  const names = repo && (await readTreeStatus(repo)).changes.map(({ path }) => path);
  if (!repo || !names || names.length > MOST_RECORDED) return;
  const ids = await contentIds(
    repo,
    names.filter((name) => (entryAt(root, name)?.size ?? 0) <= MAX_BYTES),
  );
  await appendEvent(
    project,
    'start',
    { uncommitted: names.map((path) => ({ path, id: ids.get(path) ?? null })) },
    session,
  );
}

/** For each of `names` of which the record can tell: whether it has changed since the session began. */
export async function changedSinceStart(
  repo: Repository,
  journal: Journal | undefined,
  session: string,
  names: readonly string[],
): Promise<Map<string, boolean>> {
  const recorded = journal?.latest('start', session)?.data.uncommitted;
  if (!recorded) return new Map();
  const before = new Map(recorded.map(({ path, id }) => [path, id]));
  const now = await contentIds(
    repo,
    names.filter((name) => before.get(name)),
  );
  return new Map(
    names.flatMap((name): [string, boolean][] => {
      const id = before.get(name);
      if (id !== null) return [[name, id === undefined || id !== now.get(name)]];
      // It was deleted already, or is a link or a large file.
      return entryAt(repo.top, fromProject(repo, name)) ? [] : [[name, false]];
    }),
  );
}
