// Undoes what a session may not do.
import { BatonError } from '../base/errors';
import { realName } from '../base/paths';
import { atMost } from '../base/text';
import { isClean, readGuard } from '../evidence/guard/guard';
import { passingInBaseline } from '../evidence/guard/old-passes';
import { repairList } from '../evidence/guard/repair';
import { restore } from '../evidence/restore';
import { pointNamed } from '../evidence/restore-points';
import { listFeatures } from '../evidence/verify';
import type { Feature } from '../notes/features/feature';
import { readStateFiles } from '../notes/state-files';
import { markFeature } from '../notes/write';
import { baselineOf } from './commits';
import type { Run } from './run';

/** Puts back what is pinned, repairs the list and takes back new passes. Returns what the guard found, if anything. */
export async function enforceRules(run: Run): Promise<string | undefined> {
  const { project } = run;
  const baseline = baselineOf(run, 'commits');
  const point = await pointNamed(project, baseline.commit);
  if ((await restore(project, { ...point, only: ['.baton'] })).changes.length > 0) {
    run.log('Changes to .baton/ were undone.');
  }

  const guard = await readGuard(project, await readStateFiles(project), baseline);
  if (guard && !isClean(guard)) {
    await repairList(project, baseline).catch(async (error: unknown) => {
      if (!(error instanceof BatonError)) throw error;
      await restore(project, { ...point, only: [await realName(project.root, guard.file)] });
    });
  }
  for (const { id } of await takeBackPasses(run)) {
    run.log(`Feature ${id} is set back: only Baton’s own verification makes it pass.`);
  }
  if (!guard || isClean(guard)) return undefined;
  const found = guard.damage ? [guard.damage.message] : guard.violations.map(({ message }) => message);
  return [`${guard.file} was damaged, and Baton has repaired it:`, ...atMost(found, 8, '> ')].join('\n');
}

/** Only a pass that the baseline has stands. Returns the others. */
export async function takeBackPasses(run: Run): Promise<Feature[]> {
  const { project } = run;
  const features = await listFeatures(project);
  const standing = passingInBaseline(
    await readGuard(project, await readStateFiles(project), baselineOf(run)),
    features,
  );
  const claimed = features.filter((found) => found.marked && !standing.has(found));
  for (const feature of claimed) await markFeature(project, feature, false);
  return claimed;
}
