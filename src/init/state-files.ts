// Where Initialize puts the state files.
import path from 'node:path';
import { STATE_KINDS, type Config, type StateKind } from '../base/config';
import { collectProblem } from '../base/errors';
import { realName } from '../base/paths';
import { readStateText } from '../base/text-file';
import { backupFolder } from '../git/private-backups';
import { beginPrivateMode, PRIVATE_FOLDER } from '../git/private-mode';
import { mayWrite, requireRepository, requireWritableData, settingsFile, type Project } from '../git/project';
import { readJournal } from '../journal/journal';
import { decisionTarget } from '../notes/decisions/record';
import { archiveName, defaultName } from '../notes/file-names';
import { fileFor, readStateFiles, type StateFiles } from '../notes/state-files';
import { DEFAULT_TASK } from '../notes/task/files';
import type { TemplateLanguage } from '../notes/templates';
import { initialTextOf } from '../notes/write';
import { isAbsent, setupFiles, type InitStep } from './setup-files';

/** `moved` lists the files that get a private copy, because git would see changes to the originals. */
export async function planStateFiles(
  project: Project,
  state: StateFiles,
  language: TemplateLanguage,
): Promise<{ names: Record<StateKind, string>; moved: Config['files']; steps: InitStep[] }> {
  const names = { progress: '', decisions: '', features: '' };
  const moved: Config['files'] = {};
  const steps: InitStep[] = [];
  for (const kind of STATE_KINDS) {
    const home = kind === 'decisions' ? decisionTarget(state) : kind;
    const file = fileFor(state, home);
    const owner = home === 'progress' ? undefined : state.sources[home].owner;
    // Another tool's decision records are tracked files, so private decisions need a log of their own.
    const needsOwnLog = project.isPrivate && kind === 'decisions' && owner !== undefined;
    const template = initialTextOf(state, kind, language);
    if (home !== kind) {
      names[kind] = names[home];
    } else if (needsOwnLog) {
      const log = (moved[kind] = names[kind] = `${PRIVATE_FOLDER}/${defaultName(kind)}`);
      if (isAbsent(project, log)) steps.push({ file: log, role: kind, old: undefined, text: template });
    } else if (owner !== undefined || (await mayWrite(project, file))) {
      names[kind] = file;
      if (isAbsent(project, file)) steps.push({ file, role: kind, old: undefined, text: template });
    } else {
      const copy = (moved[kind] = names[kind] = `${PRIVATE_FOLDER}/${path.posix.basename(file)}`);
      const text = (await privateText(project, file)) ?? template;
      if (isAbsent(project, copy)) steps.push({ file: copy, role: kind, old: undefined, text, copyOf: file });
    }
  }
  return { names, moved, steps };
}

/** Prefers the spare copy, which exists if a checkout has replaced a private file with a tracked one. */
async function privateText(project: Project, file: string): Promise<string | undefined> {
  const folder = backupFolder(requireRepository(project));
  const spare = await readStateText({ ...project, root: folder, boundary: folder }, file);
  return (spare ?? (await readStateText(project, file)))?.text;
}

/** Hides Baton's files from git, including existing ones and those that a later note may create. */
export async function hideOwnFiles(opened: Project): Promise<void> {
  const project = { ...opened, task: DEFAULT_TASK, isPrivate: true };
  await requireWritableData(project);
  const state = await readStateFiles(project);
  const files = STATE_KINDS.filter((kind) => kind === 'progress' || !state.sources[kind].owner).map((kind) =>
    fileFor(state, kind),
  );
  const earlier = await setupFiles(project, await collectProblem([], () => readJournal(project)));
  const hidden: string[] = [];
  for (const file of [...files, ...earlier, archiveName(state.ownNotes.file), await settingsFile(project)]) {
    if (await mayWrite(project, file)) hidden.push(await realName(project.root, file));
  }
  await beginPrivateMode(requireRepository(project), hidden);
}
