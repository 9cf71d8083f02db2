// Undoes what the guard reports, and keeps every other change.
import { writeAtomic } from '../../base/atomic-file';
import { BatonError, collectProblem, describeProblem } from '../../base/errors';
import { resolveInside } from '../../base/paths';
import { readTextFile, writeTextFile } from '../../base/text-file';
import { shortId } from '../../git/history';
import { withFilesLock, type Project } from '../../git/project';
import { readStateFiles } from '../../notes/state-files';
import { takeSnapshot } from '../snapshots';
import type { Baseline } from './baseline';
import { compareLists } from './compare';
import { readGuard, readVersion, type Guard } from './guard';
import { matchEntries } from './match';
import { mendList } from './mend';
import { parseVersion, type Version } from './version';

/** Returns what was wrong, and the snapshot that holds the list as it was. */
export function repairList(project: Project, since?: Baseline): Promise<(Guard & { snapshot?: string }) | undefined> {
  return withFilesLock(project, async () => {
    const guard = await readGuard(project, await readStateFiles(project), since);
    if (guard?.damage) throw unreadable(guard);
    if (!guard?.baseline || guard.violations.length === 0) return guard;
    const { file } = guard;
    const baseline = parseVersion(file, guard.baseline.text);
    const [old, now] = [await readTextFile(project, file), await readVersion(project, file)];
    const text = mendList(baseline, now);
    const mended = await collectProblem([], () => Promise.resolve(parseVersion(file, text)));
    if (
      !mended ||
      compareLists(baseline.items, mended.items).length > 0 ||
      added(baseline, mended) !== added(baseline, now)
    ) {
      throw new BatonError(
        'failed',
        `${file} has changed its shape too much to be repaired, so nothing was written. ${wayBack(guard)}`,
      );
    }
    const { id } = await takeSnapshot(project, 'Before a repair');
    if (old?.text.trim()) await writeTextFile(project, file, old, text);
    else await writeAtomic(await resolveInside(project.boundary, project.root, file), guard.baseline.bytes);
    return { ...guard, snapshot: id };
  });
}

export function unreadable(guard: Guard): BatonError {
  return new BatonError(
    'usage',
    `${guard.damage ? describeProblem(guard.damage) : ''} Mend that first. ${wayBack(guard)}`.trim(),
  );
}

function wayBack({ file, baseline }: Guard): string {
  return baseline ? `\`baton restore ${shortId(baseline.commit)} ${file}\` puts the whole earlier file back.` : '';
}

function added(baseline: Version, { items }: Version): number {
  return items.length - matchEntries(baseline.items, items).size;
}
