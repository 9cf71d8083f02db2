// Notes the moment at which Baton came to a project, since no commit may hold its files for a while, or ever.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../../base/config';
import { collectProblem } from '../../base/errors';
import { realName } from '../../base/paths';
import { resolveCommit } from '../../git/history';
import type { Project } from '../../git/project';
import type { Repository } from '../../git/repository';
import { isIgnored } from '../../git/status';
import { readStateFiles } from '../../notes/state-files';
import { wherePossible } from '../code';
import { replayHistory } from './baseline';
import { findChanges } from './compare';
import { readVersion } from './guard';
import { editGuardRecord, readGuardRecord, thisMoment, type Arrival } from './record';
import { addWaiver, waiverFor, type Waiver } from './waivers';

/** For Initialize and Connect. The list as it stands is where the guard begins, unless it has begun already. */
export async function beginGuard(project: Project): Promise<void> {
  await arrive(project, (repo, head) => uncommittedList(project, repo, head));
}

/** For a project that was set up in another clone, by hand, or by an earlier Baton. */
export async function keepGuarding(project: Project, isConnected = false): Promise<void> {
  if (isConnected || existsSync(path.join(project.root, CONFIG_FILE))) await arrive(project);
}

type Uncommitted = Pick<Arrival, 'draft'> & { changes?: Waiver[] };

async function arrive(
  project: Project,
  uncommitted?: (repo: Repository, head: string | undefined) => Promise<Uncommitted>,
): Promise<void> {
  await wherePossible(project, async (repo) => {
    if ((await readGuardRecord(repo)).arrival) return;
    const moment = await thisMoment(repo);
    const head = await resolveCommit(repo, 'HEAD');

    const { draft, changes = [] } = (await uncommitted?.(repo, head)) ?? {};
    await editGuardRecord(repo, (record) => {
      record.arrival ??= { ...moment, head: head ?? null, draft };
      for (const waiver of changes) addWaiver(record.waivers, waiver);
    });
  });
}

async function uncommittedList(project: Project, repo: Repository, head: string | undefined): Promise<Uncommitted> {
  const { file, owner } = (await readStateFiles(project)).sources.features;
  if (file === undefined || owner) return {};
  const [name, now] = await Promise.all([
    realName(project.root, file),
    collectProblem([], () => readVersion(project, file)),
  ]);
  if (!now?.items.length || (await isIgnored(repo, name))) return {};
  if (head === undefined) return { draft: { text: now.text, committed: null } };
  const { state, texts } = await replayHistory(project, repo, head, file, await readGuardRecord(repo));
  const old = await texts.version(state.baseline);
  if (state.level !== 'unguarded' || old.text === now.text) return {};
  return {
    draft: { text: now.text, committed: state.blob || null },
    changes: findChanges(old.items, now.items).map(waiverFor),
  };
}
