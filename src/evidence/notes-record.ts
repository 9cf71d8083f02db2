// Git has no history of ignored state files, so Baton records each version that it sees. The guard and the age of the
// notes use that record.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Problem } from '../base/errors';
import { msg, type Text } from '../base/message';
import { realName } from '../base/paths';
import { encodeNewStateFile, readStateText } from '../base/text-file';
import { shortId } from '../git/history';
import { mayWrite, requireRepository, type Project } from '../git/project';
import { fromProject } from '../git/repository';
import { acceptText, addVersion, readRecord, recordRef, updateRecordRef } from '../git/version-record';
import { defaultName, usualNames } from '../notes/file-names';
import { filesToRecord, readStateFiles, type StateFiles } from '../notes/state-files';
import { withWritableRepo } from './fingerprint';
import type { ListChange } from './guard/compare';
import { isClean, readGuard, readVersion, type Guard } from './guard/guard';
import { approveCommand } from './guard/record';
import { repairListText } from './guard/repair-text';
import { keepGuarding } from './guard/start';
import { parseVersion } from './guard/version';
import { waiverFor } from './guard/waivers';

/**
 * In `guard` mode, new entries in the feature list are guarded from now on, as after a commit. Use `draft` while
 * someone may still be typing, so that a new entry can be reworded.
 */
export async function recordNotes(project: Project, mode: 'guard' | 'draft'): Promise<void> {
  await keepGuarding(project);
  await withWritableRepo(project, async (repo) => {
    const files = await filesToRecord(project, repo);
    if (files.length === 0) return;
    const state = mode === 'guard' ? await readStateFiles(project) : undefined;
    const guard = state?.features && (await readGuard(project, state));
    const list = guard?.isRecorded && isClean(guard) && !(await isBaseline(project, guard)) ? guard.file : undefined;
    if (list !== undefined && files.includes(await realName(project.root, list))) {
      await updateRecordRef(repo, 'accepted', await addVersion(repo, files, [acceptedTrailer(list)]));
      return;
    }
    await addVersion(repo, files);
    if (list !== undefined) await setBaseline(project, list, (await readVersion(project, list)).text);
    else if (guard?.isRecorded && guard.baseline && guard.violations.length > 0) {
      await setBaseline(project, guard.file, guard.baseline.text);
    }
  });
}

function acceptedTrailer(file: string): string {
  return `Baton-Accepted: ${file}`;
}

async function setBaseline(project: Project, file: string, text: string): Promise<void> {
  const content = (await encodeNewStateFile(project, file, text)).toString();
  await acceptText(requireRepository(project), await realName(project.root, file), content, [acceptedTrailer(file)]);
}

async function isBaseline(project: Project, { file, baseline, pendingWaivers }: Guard): Promise<boolean> {
  return (
    baseline !== undefined &&
    pendingWaivers.length === 0 &&
    baseline.text === (await readStateText(project, file))?.text
  );
}

/** Accepts `changes` into the baseline. Returns the id of the version that records the acceptance. */
export async function acceptRecorded(project: Project, guard: Guard, changes: readonly ListChange[]): Promise<string> {
  const repo = requireRepository(project);
  const { file, baseline } = guard;
  for (const { violation, old, now } of changes) {
    if (violation.kind === 'check-changed' && now) await approveCommand(project, old, now.verify);
  }
  const [files, name] = await Promise.all([filesToRecord(project, repo), realName(project.root, file)]);
  const acceptsAll = changes.length === guard.changes.length && files.includes(name);
  const trailers = ['Baton-Checkpoint: accept', ...(acceptsAll ? [acceptedTrailer(name)] : [])];
  const id = await addVersion(repo, files, trailers);
  if (acceptsAll) await updateRecordRef(repo, 'accepted', id);
  else {
    const acceptedKeys = new Set(changes.map((change) => String(waiverFor(change))));
    const [old, now] = [parseVersion(file, baseline?.text ?? ''), await readVersion(project, file)];
    const text = repairListText(old, now, (change) => acceptedKeys.has(String(waiverFor(change))));
    await setBaseline(project, file, text);
  }
  return id;
}

/** Warns if ignored notes were deleted, or a checkout has replaced private notes. */
export async function misplacedNotes(project: Project, { ownNotes }: StateFiles): Promise<Problem[]> {
  const { repo } = project;
  if (!repo) return [];
  const warning = (file: string, message: Text): Problem[] => [{ file, line: null, message, severity: 'warning' }];
  const { file } = ownNotes;
  if (project.config.files.progress === undefined && !existsSync(path.join(project.root, file))) {
    const names = usualNames('progress').map((name) => fromProject(repo, name));
    const selection = ['--max-count=1', '--diff-filter=AM', recordRef(repo, 'latest')];
    const [last] = await readRecord(repo, selection, names);
    if (!last) return [];
    const message = msg`The notes are missing. Run \`baton restore ${shortId(last.id)}\` to restore the state files.`;
    return warning(defaultName('progress'), message);
  }
  if (await mayWrite(project, file)) return [];
  return warning(
    file,
    msg`Git sees this file, so these are not your private notes. Run \`baton init --private\` to use your private notes.`,
  );
}
