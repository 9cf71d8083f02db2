// A command that has run is guarded from then on, also before a commit holds it.
import type { Project } from '../../git/project';
import type { Feature } from '../../notes/features/feature';
import { readStateFiles } from '../../notes/state-files';
import { readGuard } from './guard';
import { editGuardRecord, entryKey, readGuardRecord, thisMoment } from './record';

export async function pinCommand(project: Project, feature: Feature, command: string): Promise<void> {
  const { repo } = project;
  const key = entryKey(feature);
  if (!repo || (await readGuardRecord(repo)).pins[key] || (await isSwapped(project, feature))) return;
  const moment = await thisMoment(repo);
  await editGuardRecord(repo, ({ pins }) => {
    pins[key] ??= { command: command.trim(), ...moment, title: feature.title };
  });
}

/** A command that the guard objects to must not become the one that it holds the feature to. */
async function isSwapped(project: Project, { id }: Feature): Promise<boolean> {
  const guard = await readGuard(project, await readStateFiles(project));
  return guard?.changes.some(({ violation, now }) => violation.kind === 'check-changed' && now?.id === id) ?? false;
}
