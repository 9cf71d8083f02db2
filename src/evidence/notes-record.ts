// State files that git ignores have no history there, so Baton records each version that it sees. The guard and the age
// of the notes then go by that record.
import { readTextFile } from '../base/text-file';
import { requireRepository, type Project } from '../git/project';
import { addVersion, pointAt } from '../git/version-record';
import { ignoredStateFiles } from '../notes/ignored-files';
import { readStateFiles } from '../notes/state-files';
import { wherePossible } from './code';
import { isClean, readGuard, type Guard } from './guard/guard';

/**
 * With `guard`, an undamaged feature list also becomes the baseline, as a commit would make it. That is left out while
 * someone may still be typing: a new entry is a draft, which may be reworded.
 */
export async function recordNotes(project: Project, mode: 'guard' | 'draft'): Promise<void> {
  await wherePossible(project, async (repo) => {
    const files = await ignoredStateFiles(project, repo);
    if (files.length === 0) return;
    const state = mode === 'guard' ? await readStateFiles(project) : undefined;
    const guard = state?.features && (await readGuard(project, state));
    const list = guard?.isRecorded && isClean(guard) && !(await isBaseline(project, guard)) ? guard.file : undefined;
    if (list === undefined) await addVersion(repo, files);
    else await pointAt(repo, 'accepted', await addVersion(repo, files, [`Baton-Accepted: ${list}`]));
  });
}

async function isBaseline(project: Project, { file, baseline }: Guard): Promise<boolean> {
  return baseline !== undefined && baseline.text === (await readTextFile(project, file))?.text;
}

/** Makes the list the baseline although it is damaged, or gone. Returns the id of that version. */
export async function acceptRecorded(project: Project, list: string): Promise<string> {
  const repo = requireRepository(project);
  const trailers = ['Baton-Checkpoint: accept', `Baton-Accepted: ${list}`];
  const id = await addVersion(repo, await ignoredStateFiles(project, repo), trailers);
  await pointAt(repo, 'accepted', id);
  return id;
}
