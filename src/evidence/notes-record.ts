// State files that git ignores have no history there, so Baton records each version that it sees. The guard and the age
// of the notes then go by that record.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Problem } from '../base/errors';
import { realName } from '../base/paths';
import { encodeNewStateFile, readStateText } from '../base/text-file';
import { shortId } from '../git/history';
import { mayWrite, requireRepository, type Project } from '../git/project';
import { fromProject } from '../git/repository';
import { acceptText, addVersion, pointAt, readRecord, recordRef } from '../git/version-record';
import { defaultName, usualNames } from '../notes/candidates';
import { filesToRecord } from '../notes/ignored-files';
import { readStateFiles, type StateFiles } from '../notes/state-files';
import { wherePossible } from './code';
import { keepGuarding } from './guard/arrival';
import type { Change } from './guard/compare';
import { isClean, readGuard, readVersion, type Guard } from './guard/guard';
import { mendList } from './guard/mend';
import { approveCommand } from './guard/record';
import { parseVersion } from './guard/version';
import { waiverFor } from './guard/waivers';

/**
 * With `guard`, what was added to the feature list is guarded from now on, as after a commit. That is left out while
 * someone may still be typing: a new entry is a draft, which may be reworded.
 */
export async function recordNotes(project: Project, mode: 'guard' | 'draft'): Promise<void> {
  await keepGuarding(project);
  await wherePossible(project, async (repo) => {
    const files = await filesToRecord(project, repo);
    if (files.length === 0) return;
    const state = mode === 'guard' ? await readStateFiles(project) : undefined;
    const guard = state?.features && (await readGuard(project, state));
    const list = guard?.isRecorded && isClean(guard) && !(await isBaseline(project, guard)) ? guard.file : undefined;
    if (list !== undefined && files.includes(await realName(project.root, list))) {
      await pointAt(repo, 'accepted', await addVersion(repo, files, [accepted(list)]));
      return;
    }
    await addVersion(repo, files);
    if (list !== undefined) await promise(project, list, (await readVersion(project, list)).text);
    else if (guard?.isRecorded && guard.baseline && guard.violations.length > 0) {
      await promise(project, guard.file, guard.baseline.text);
    }
  });
}

function accepted(file: string): string {
  return `Baton-Accepted: ${file}`;
}

async function promise(project: Project, file: string, text: string): Promise<void> {
  const content = (await encodeNewStateFile(project, file, text)).toString();
  await acceptText(requireRepository(project), await realName(project.root, file), content, [accepted(file)]);
}

async function isBaseline(project: Project, { file, baseline, untold }: Guard): Promise<boolean> {
  return baseline !== undefined && untold.length === 0 && baseline.text === (await readStateText(project, file))?.text;
}

/** Takes these of the guard's changes into the baseline. Returns the id of the version that says so. */
export async function acceptRecorded(project: Project, guard: Guard, changes: readonly Change[]): Promise<string> {
  const repo = requireRepository(project);
  const { file, baseline } = guard;
  for (const { violation, old, now } of changes) {
    if (violation.kind === 'check-changed' && now) await approveCommand(project, old, now.verify);
  }
  const [files, name] = await Promise.all([filesToRecord(project, repo), realName(project.root, file)]);
  const isWhole = changes.length === guard.changes.length && files.includes(name);
  const trailers = ['Baton-Checkpoint: accept', ...(isWhole ? [accepted(name)] : [])];
  const id = await addVersion(repo, files, trailers);
  if (isWhole) await pointAt(repo, 'accepted', id);
  else {
    const meant = new Set(changes.map((change) => String(waiverFor(change))));
    const [old, now] = [parseVersion(file, baseline?.text ?? ''), await readVersion(project, file)];
    await promise(
      project,
      file,
      mendList(old, now, (change) => meant.has(String(waiverFor(change)))),
    );
  }
  return id;
}

/** Why the notes in use may not be the user's: ignored ones have gone, or a checkout has replaced private ones. */
export async function misplacedNotes(project: Project, { ownNotes }: StateFiles): Promise<Problem[]> {
  const { repo } = project;
  if (!repo) return [];
  const warning = (file: string, message: string): Problem => ({ file, line: null, message, severity: 'warning' });
  const { file } = ownNotes;
  if (project.config.files.progress === undefined && !existsSync(path.join(project.root, file))) {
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
