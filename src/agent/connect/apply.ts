// Carries a plan out.
import { rm, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { BatonError } from '../../base/errors';
import { readTextFile, writeTextFile } from '../../base/text-file';
import { beginGuard } from '../../evidence/guard/arrival';
import { setExcluded } from '../../git/exclude';
import { requireWritableData, withFilesLock, type Project } from '../../git/project';
import { writeGrant } from './grant';
import { isChange, type Plan } from './plan';

/** Exactly what the user was shown is written, or nothing. In this order a kill leaves no path for a commit to take. */
export async function applyPlan(project: Project, { client, steps, grant }: Plan): Promise<void> {
  const { repo, root } = project;
  const isConnecting = client.id in grant.connected;
  await requireWritableData(project);
  await withFilesLock(project, async () => {
    for (const { file, old } of steps) {
      if ((await readTextFile(project, file))?.text !== old?.text) {
        throw new BatonError('blocked', `${file} has changed meanwhile, so nothing was written. Try again.`);
      }
    }
    if (isConnecting) await beginGuard(project);
    if (isConnecting) await writeGrant(project, grant);
    for (const step of steps) {
      const { file, old, text, excluded } = step;
      if (repo && excluded) await setExcluded(repo, 'connection', file, true);
      if (isChange(step)) await (text === undefined ? remove(root, file) : writeTextFile(project, file, old, text));
      if (repo && !excluded) await setExcluded(repo, 'connection', file, false);
    }
    if (!isConnecting) await writeGrant(project, grant);
  });
}

async function remove(root: string, name: string): Promise<void> {
  const file = path.join(root, name);
  await rm(file, { force: true });
  // It fails, rightly, if the folder holds anything else.
  if (path.dirname(file) !== root) await rmdir(path.dirname(file)).catch(() => undefined);
}
