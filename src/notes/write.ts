// The edits that people and agents make to state files. Each locks, reads again and replaces atomically.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { withSetting, type StateKind } from '../base/config';
import { CONFIG_FILE } from '../base/config-defaults';
import { namedEncoding, OTHER_FILES, type Encoding } from '../base/encoding';
import { BatonError, FileError, type Problem } from '../base/errors';
import { formattingOf, withProjectLineEnds } from '../base/formatting';
import { msg, type Text } from '../base/message';
import { maskTokens } from '../base/secrets';
import { readStateText, readTextFile, writeStateText, writeTextFile } from '../base/text-file';
import { mayWrite, settingsFile, withFilesLock, type Project } from '../git/project';
import { addFeature, setCommand, setPasses, type NewFeature } from './features/edit';
import type { Feature, FeatureRef } from './features/feature';
import { toolOf } from './find/names';
import { refuseConflicts } from './merge/conflicts';
import { editNotes, withStepsNamed, type Note, type Outcome } from './progress/edit';
import { readWithOtherNotes, type NotesContext, type Progress } from './progress/read';
import { fileFor, notesContextOf, notesInUse, readStateFiles, type StateFiles } from './state-files';
import { templateOf, withLinkTo } from './templates';
import type { Language } from './wording';

export interface Written {
  file: string;
  text: string;
  changed: boolean;
  /** Problems in the file, such as an ambiguous date. */
  warnings: Problem[];
}

/** The file to write for this kind. Throws if it is damaged, unrelated or owned by another tool. */
export function writableFile(state: StateFiles, kind: StateKind): string {
  const file = fileFor(state, kind);
  const { owner, isForeign } = state.sources[kind].file === file ? state.sources[kind] : {};
  if (owner) {
    throw new BatonError(
      'usage',
      msg`${file} belongs to ${owner}, so Baton only reads it. Make the change there, or name another file under "files" in ${CONFIG_FILE}.`,
    );
  }
  const damage = state.problems.find((problem) => problem.file === file && (problem.severity === 'error' || isForeign));
  if (damage) throw new FileError(file, damage.line, msg`${damage.message} Nothing was written.`, damage.code);
  return file;
}

/** The content of a new file of this kind. */
export function initialTextOf(
  state: StateFiles,
  kind: StateKind,
  language: Language | undefined = state.progress?.language,
): string {
  const template = templateOf(kind, language);
  const found = notesInUse(state)
    .map(({ file }) => file)
    .filter((file) => file !== state.ownNotes.file);
  return kind === 'progress' ? withLinkTo(found, template) : template;
}

/** Explains why Baton writes to a file other than the main notes. Undefined if the config chose that file. */
export function whyNotMainNotes({ config }: Project, { sources, ownNotes }: StateFiles): Text | undefined {
  const { file, owner } = sources.progress;
  if (file === undefined || file === ownNotes.file || config.files.progress !== undefined) return undefined;
  return owner
    ? msg`${file} belongs to ${owner}, so Baton only reads it, and writes to ${ownNotes.file}.`
    : msg`Baton only reads ${file}. To write to it instead of ${ownNotes.file}, set "files.progress" to "${file}" in ${CONFIG_FILE}.`;
}

/** Existing notes to offer as the file to write, before Baton creates its own file beside them. */
export async function notesToOffer(project: Project, state: StateFiles): Promise<string | undefined> {
  if (project.config.files.progress !== undefined || existsSync(path.join(project.root, state.ownNotes.file))) {
    return undefined;
  }
  const file = notesInUse(state).find((notes) => toolOf(notes.file) === undefined)?.file;
  return file !== undefined && (await mayWrite(project, file)) ? file : undefined;
}

/** Changes one state file, which starts from its template if it does not exist. */
export function editStateFile(
  project: Project,
  kindOf: StateKind | ((state: StateFiles) => StateKind),
  change: (text: string, file: string, state: StateFiles) => string | Promise<string>,
): Promise<Written> {
  return withFilesLock(project, async () => {
    const state = await readStateFiles(project);
    const kind = typeof kindOf === 'string' ? kindOf : kindOf(state);
    const file = writableFile(state, kind);
    const old = await readStateText(project, file);
    refuseConflicts(file, old?.text ?? '');
    const start = old?.text.trim() ? old.text : await withProjectLineEnds(project, file, initialTextOf(state, kind));
    const text = await change(start, file, state);
    const changed = text !== old?.text;
    if (changed) await writeStateText(project, file, old, text);
    return { file, text, changed, warnings: state.problems.filter((problem) => problem.file === file) };
  });
}

function textsOf({ goal, done, doing, next, issues, lessons, drop }: Note): string[] {
  return [goal, done, doing, next, issues, lessons, drop].flat().filter((text) => text !== undefined);
}

/** Masks the tokens in a note. Throws if any of its texts is empty. */
export function checkedNote(note: Note): Note {
  if (textsOf(note).some((text) => text.trim() === '')) {
    throw new BatonError('usage', msg`A note’s text is empty, so nothing was changed. Enter the text to record.`);
  }
  const lists = (['done', 'doing', 'next', 'issues', 'lessons', 'drop'] as const).map(
    (kind) => [kind, note[kind]?.map(maskTokens)] as const,
  );
  return { ...note, ...Object.fromEntries(lists), goal: note.goal && maskTokens(note.goal) };
}

export async function recordNote(
  project: Project,
  given: Note,
): Promise<Written & { progress: Progress; outcomes: Outcome[]; elsewhere: Text | undefined }> {
  const note = checkedNote(given);
  if (textsOf(note).length === 0 && !note.replaceNext) {
    throw new BatonError(
      'usage',
      msg`There is nothing to note. Give at least one of --goal, --done, --doing, --next, --issue, --lesson and --drop.`,
    );
  }
  let outcomes: Outcome[] = [];
  let around: NotesContext = {};
  let elsewhere: Text | undefined;
  const written = await editStateFile(project, 'progress', (old, name, state) => {
    around = notesContextOf(state, name);
    elsewhere = whyNotMainNotes(project, state);
    const edit = editNotes(name, old, withStepsNamed(note, state.current), around);
    outcomes = edit.outcomes;
    return edit.text;
  });
  return { ...written, progress: await readBackNotes(project, written, around), outcomes, elsewhere };
}

/** The notes just written, with the step numbers that `status` now shows. A write can change the main file. */
export async function readBackNotes(
  project: Project,
  { file, text }: Pick<Written, 'file' | 'text'>,
  around: NotesContext = {},
): Promise<Progress> {
  const progress = readWithOtherNotes(file, text, around);
  return around.others?.length ? { ...progress, ...(await readStateFiles(project)).current } : progress;
}

export async function recordFeature(project: Project, feature: NewFeature): Promise<Written> {
  if (!feature.title.trim()) throw new BatonError('usage', msg`A feature needs a description.`);
  return editStateFile(project, 'features', async (text, file) =>
    addFeature(file, text, feature, await formattingOf(project, file)),
  );
}

export function markFeature(project: Project, feature: FeatureRef, passes: boolean): Promise<Written> {
  return editStateFile(project, 'features', async (text, file) =>
    setPasses(file, text, feature, passes, await formattingOf(project, file)),
  );
}

/** Writes each feature's `verify` field. Returns the features skipped because that field is not a command. */
export async function recordCommands(
  project: Project,
  commands: readonly { feature: Feature; command: string }[],
): Promise<Feature[]> {
  const left: Feature[] = [];
  await editStateFile(project, 'features', async (old, file) => {
    const formatting = await formattingOf(project, file);
    let text = old;
    // Edit from the bottom up, so that the remaining line numbers stay valid.
    for (const { feature, command } of commands.toSorted((a, b) => b.feature.line - a.feature.line)) {
      const changed = setCommand(file, text, feature, command, formatting);
      if (changed === undefined) left.push(feature);
      text = changed ?? text;
    }
    return text;
  });
  return left;
}

/** Sets one value in the project's config. */
export function saveSetting(project: Project, key: [string, string?], value: unknown): Promise<void> {
  return withFilesLock(project, async () => {
    const file = await settingsFile(project);
    const old = await readTextFile(project, file);
    await writeTextFile(project, file, old, withSetting(old?.text, key, value, await formattingOf(project, file)));
  });
}

/** Sets the encoding of one state file, and keeps that of the others. */
export async function saveEncoding(project: Project, file: string, encoding: Encoding): Promise<void> {
  const others = namedEncoding(project.config.encoding, OTHER_FILES);
  if (others !== undefined) await saveSetting(project, ['encoding', OTHER_FILES], others);
  await saveSetting(project, ['encoding', file], encoding);
}
