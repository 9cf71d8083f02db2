// Starts guarding a list at setup, and a command at its first run, because either may be committed late or never.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { CONFIG_FILE } from '../../base/config-defaults';
import { collectProblem } from '../../base/errors';
import { realName } from '../../base/paths';
import type { Project } from '../../git/project';
import { headCommit } from '../../git/refs';
import type { Repository } from '../../git/repository';
import { isIgnored } from '../../git/status';
import type { Feature } from '../../notes/features/feature';
import { readStateFiles } from '../../notes/state-files';
import { withWritableRepo } from '../fingerprint';
import { replayHistory } from './baseline';
import { findChanges } from './compare';
import { readGuard, readVersion } from './guard';
import { currentCutoff, editGuardRecord, entryKey, readGuardRecord, type GuardStart } from './record';
import { addWaiver, waiverFor, type Waiver } from './waivers';

/** For Initialize and Connect. Guarding starts from the current list, unless it has already started. */
export async function beginGuard(project: Project): Promise<void> {
  await recordStart(project, (repo, head) => uncommittedList(project, repo, head));
}

/** For a project that was set up in another clone, by hand, or by an earlier Baton. */
export async function keepGuarding(project: Project, isConnected = false): Promise<void> {
  if (isConnected || existsSync(path.join(project.root, CONFIG_FILE))) await recordStart(project);
}

type Uncommitted = Pick<GuardStart, 'draft'> & { changes?: Waiver[] };

async function recordStart(
  project: Project,
  uncommitted?: (repo: Repository, head: string | undefined) => Promise<Uncommitted>,
): Promise<void> {
  await withWritableRepo(project, async (repo) => {
    if ((await readGuardRecord(repo)).arrival) return;
    const cutoff = await currentCutoff(repo);
    const head = await headCommit(repo);

    const { draft, changes = [] } = (await uncommitted?.(repo, head)) ?? {};
    await editGuardRecord(repo, (record) => {
      record.arrival ??= { ...cutoff, head: head ?? null, draft };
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

/** Guards a command from its first run, even before it is committed. */
export async function pinCommand(project: Project, feature: Feature, command: string): Promise<void> {
  const { repo } = project;
  const key = entryKey(feature);
  if (!repo || (await readGuardRecord(repo)).pins[key] || (await isSwapped(project, feature))) return;
  const cutoff = await currentCutoff(repo);
  await editGuardRecord(repo, ({ pins }) => {
    pins[key] ??= { command: command.trim(), ...cutoff, title: feature.title };
  });
}

/** A command that the guard reports as a violation must not be pinned. */
async function isSwapped(project: Project, { id }: Feature): Promise<boolean> {
  const guard = await readGuard(project, await readStateFiles(project));
  return guard?.changes.some(({ violation, now }) => violation.kind === 'check-changed' && now?.id === id) ?? false;
}
