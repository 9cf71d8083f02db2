// State files that git ignores have no history there, so Baton records each version that it sees. The guard and the age
// of the notes then go by that record.
import type { Problem } from '../base/errors';
import { readTextFile } from '../base/text-file';
import { shortId } from '../git/history';
import { mayWrite, requireRepository, type Project } from '../git/project';
import { fromProject } from '../git/repository';
import { addVersion, pointAt, readRecord, recordRef } from '../git/version-record';
import { defaultName, usualNames } from '../notes/candidates';
import { ignoredStateFiles } from '../notes/ignored-files';
import { readStateFiles, type StateFiles } from '../notes/state-files';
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

/** Why the notes in use may not be the user's: ignored ones have gone, or a checkout has replaced private ones. */
export async function misplacedNotes(project: Project, { sources }: StateFiles): Promise<Problem[]> {
  const { repo } = project;
  if (!repo) return [];
  const warning = (file: string, message: string): Problem => ({ file, line: null, message, severity: 'warning' });
  const { file } = sources.progress;
  if (file === undefined) {
    const names = usualNames('progress').map((name) => fromProject(repo, name));
    const selection = ['--max-count=1', '--diff-filter=AM', recordRef(repo, 'latest')];
    const [last] = await readRecord(repo, selection, names);
    return last
      ? [
          warning(
            defaultName('progress'),
            `The notes are gone. \`baton restore ${shortId(last.id)}\` brings the state files back.`,
          ),
        ]
      : [];
  }
  if (await mayWrite(project, file)) return [];
  return [
    warning(
      file,
      'Git sees this file, so these are not your private notes. Run `baton init --private` to go on with those.',
    ),
  ];
}
