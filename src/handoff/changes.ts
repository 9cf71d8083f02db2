// What a session changed, and which of the uncommitted changes are its own.
import { readActivity } from '../context/activity';
import { sessionName, type Session } from '../context/session';
import { screenChanges } from '../git/checkpoint';
import { filesChanged } from '../git/history';
import type { Skipped } from '../git/screen';
import { isIgnored, type Change } from '../git/status';
import { handoffOf, isOver } from './handed-off';
import type { Status } from './status';

export interface ProposedChange extends Change {
  /** The other live session that alone edited this file. Such a file is left out unless the user includes it. */
  editedBy: string | undefined;
}

/** The uncommitted changes apart from `notes`. `own` is what the session itself edited, and `others` are the folder's other sessions. */
export async function proposeChanges(
  status: Status,
  notes: string,
  own: readonly string[],
  others: readonly Session[],
): Promise<{ changes: ProposedChange[]; skipped: Skipped[] }> {
  const {
    project: { repo, root },
    git,
    journal,
  } = status;
  if (!repo || !git) return { changes: [], skipped: [] };
  const owners = new Map<string, string>();
  for (const other of others.filter(({ live }) => live)) {
    if (isOver(other, await handoffOf(other, journal))) continue;
    for (const file of (await readActivity(other, root)).edited) owners.set(file, sessionName(other));
  }
  for (const file of own) owners.delete(file);

  const { changes, skipped } = screenChanges(repo, git.changes);
  return {
    changes: changes
      .filter(({ path }) => path !== notes)
      .map((change) => ({ ...change, editedBy: owners.get(change.path) })),
    skipped: (await isIgnored(repo, notes)) ? [...skipped, { path: notes, reason: 'ignored by git' }] : skipped,
  };
}

export function ownPaths(changes: readonly ProposedChange[]): string[] {
  return changes.filter(({ editedBy }) => !editedBy).map(({ path }) => path);
}

/** The files of the commits since the last handoff on this branch. */
export async function committedSinceHandoff({ project: { repo }, git }: Status): Promise<string[]> {
  const last = git?.commits.find(({ trailers }) => trailers.Checkpoint === 'handoff');
  return repo && git?.head && last ? filesChanged(repo, git.head, last.id) : [];
}
