// Files that are results for the user.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BatonError, ifExists } from '../base/errors';
import { relativeName, resolveInside } from '../base/paths';
import { stampNow } from '../base/stamp';
import { oneLine } from '../base/text';
import type { Project } from '../git/project';
import { shortHash } from '../git/repository';
import type { JournalEvent } from '../journal/events';
import { appendEvent, openJournalForWriting, type Journal } from '../journal/journal';
import { requireText } from './matters';

export interface Deliverable {
  id: string;
  /** From the project's folder; absolute if it lies in a run's worktree. */
  path: string;
  title: string;
  draft: boolean;
  /** The id and time of the event that delivered it. */
  event: string;
  time: string;
  /** The file now, against the file that was delivered. */
  file: 'unchanged' | 'changed' | 'gone';
}

/** Delivering a file again replaces its entry; if nothing about it is new, that changes nothing. */
export async function deliver(project: Project, target: string, title: string, draft: boolean): Promise<Deliverable> {
  const name = oneLine(requireText(title, 'The title'));
  const real = await resolveInside(project.boundary, project.root, target);
  const stats = await ifExists(stat(real));
  if (!stats?.isFile()) throw new BatonError('usage', `There is no file at ${target}, so nothing was delivered.`);
  const file = relativeName(project.root, real);
  const id = `d-${shortHash(file).slice(0, 8)}`;
  const old = (await openJournalForWriting(project)).latest('deliverable', id);
  const record = {
    path: file,
    root: project.owner === undefined ? undefined : project.root,
    title: name,
    draft,
    size: stats.size,
    stamp: stampNow([real]),
    hash: await hashOf(real),
    withdrawn: false,
  };
  const isRepeat =
    old && (['title', 'draft', 'hash', 'withdrawn'] as const).every((key) => old.data[key] === record[key]);
  return describe(project, isRepeat ? old : await appendEvent(project, 'deliverable', record, id));
}

/** Takes it off the list, and leaves the file. False if there is none of that id. */
export async function withdraw(project: Project, id: string): Promise<boolean> {
  const old = (await openJournalForWriting(project)).latest('deliverable', id);
  if (old && !old.data.withdrawn) await appendEvent(project, 'deliverable', { ...old.data, withdrawn: true }, id);
  return old !== undefined;
}

/** Newest first. */
export function listDeliverables(project: Project, journal: Journal | undefined): Promise<Deliverable[]> {
  const standing = (journal?.all('deliverable') ?? []).filter(({ data }) => !data.withdrawn);
  return Promise.all(standing.map((event) => describe(project, event)));
}

async function describe(
  { root }: Project,
  { id, key = '', time, data }: JournalEvent<'deliverable'>,
): Promise<Deliverable> {
  // A run's file is the project's own once the run's worktree has been merged and removed.
  const home = data.root !== undefined && existsSync(data.root) ? data.root : root;
  const real = path.join(home, data.path);
  const stats = await stat(real).catch(() => undefined);
  // A checkout or a restore writes the same bytes again, which is no change.
  const isSame = async (): Promise<boolean> =>
    stats?.size === data.size &&
    (stampNow([real]) === data.stamp || (await hashOf(real).catch(() => '')) === data.hash);
  const file = !stats?.isFile() ? 'gone' : (await isSame()) ? 'unchanged' : 'changed';
  return {
    id: key,
    path: home === root ? data.path : real,
    title: data.title,
    draft: data.draft,
    event: id,
    time,
    file,
  };
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}
