// Files that are results for the user.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BatonError, ifExists } from '../base/errors';
import { msg } from '../base/message';
import { relativeName, resolveInside } from '../base/paths';
import { stampSync } from '../base/stamp';
import { oneLine } from '../base/text';
import type { Project } from '../git/project';
import { shortHash } from '../git/repository';
import type { JournalEvent } from '../journal/events';
import { appendEvent, openJournalForWriting, type Journal } from '../journal/journal';
import { requireText } from './pending-items';

export interface Deliverable {
  id: string;
  /** Relative to the project's folder, or absolute if the file is in a run's worktree. */
  path: string;
  title: string;
  draft: boolean;
  /** The id and time of the event that delivered it. */
  event: string;
  time: string;
  /** The file's current state, compared with what was delivered. */
  file: 'unchanged' | 'changed' | 'gone';
}

/** Delivering a file again replaces its entry, unless nothing has changed. */
export async function addDeliverable(
  project: Project,
  target: string,
  title: string,
  draft: boolean,
): Promise<Deliverable> {
  const name = oneLine(requireText(title, msg`The title`));
  const real = await resolveInside(project.boundary, project.root, target);
  const stats = await ifExists(stat(real));
  if (!stats?.isFile()) throw new BatonError('usage', msg`There is no file at ${target}, so nothing was delivered.`);
  const file = relativeName(project.root, real);
  const id = `d-${shortHash(file).slice(0, 8)}`;
  const old = (await openJournalForWriting(project)).latest('deliverable', id);
  const record = {
    path: file,
    root: project.owner === undefined ? undefined : project.root,
    title: name,
    draft,
    size: stats.size,
    stamp: stampSync([real]),
    hash: await hashOf(real),
    withdrawn: false,
  };
  const isRepeat =
    old && (['title', 'draft', 'hash', 'withdrawn'] as const).every((key) => old.data[key] === record[key]);
  return deliverableOf(project, isRepeat ? old : await appendEvent(project, 'deliverable', record, id));
}

/** Removes the entry but keeps the file. Returns false for an unknown id. */
export async function withdrawDeliverable(project: Project, id: string): Promise<boolean> {
  const old = (await openJournalForWriting(project)).latest('deliverable', id);
  if (old && !old.data.withdrawn) await appendEvent(project, 'deliverable', { ...old.data, withdrawn: true }, id);
  return old !== undefined;
}

/** Newest first. */
export function listDeliverables(project: Project, journal: Journal | undefined): Promise<Deliverable[]> {
  const listed = (journal?.all('deliverable') ?? []).filter(({ data }) => !data.withdrawn);
  return Promise.all(listed.map((event) => deliverableOf(project, event)));
}

async function deliverableOf(
  { root }: Project,
  { id, key = '', time, data }: JournalEvent<'deliverable'>,
): Promise<Deliverable> {
  // Once a run's worktree is merged and removed, its file is in the project's folder.
  const home = data.root !== undefined && existsSync(data.root) ? data.root : root;
  const real = path.join(home, data.path);
  const stats = await stat(real).catch(() => undefined);
  // A checkout or a restore can rewrite the same bytes, which is not a change.
  const isSame = async (): Promise<boolean> =>
    stats?.size === data.size &&
    (stampSync([real]) === data.stamp || (await hashOf(real).catch(() => '')) === data.hash);
  const file = !stats?.isFile() ? 'gone' : (await isSame()) ? 'unchanged' : 'changed';
  const { title, draft } = data;
  return { id: key, path: home === root ? data.path : real, title, draft, event: id, time, file };
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}
