// Opening a state file, switching to another, and choosing a file's encoding.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { STATE_KINDS } from '../../base/config';
import { BatonError } from '../../base/errors';
import { clip, oneLine } from '../../base/text';
import { previewEncodings } from '../../base/text-file';
import { settingsFile, type Project } from '../../git/project';
import { toolOf } from '../../notes/find/names';
import { fileFor, readStateFiles } from '../../notes/state-files';
import { notesToOffer, saveEncoding, saveSetting } from '../../notes/write';
import { withoutIcons } from '../escape';
import type { Folder } from '../folder';
import { notify, showSuccess } from '../notify';
import type { Command } from '../services';
import { chooseFolder } from './choose';
import { pick } from './input';
import { requireSaved } from './preconditions';

export const openSource: Command = async (services, target) => {
  if (target.file === undefined) return;
  const line = (target.line ?? 1) - 1;
  const uri = (await chooseFolder(services, target)).uriOf(target.file);
  await vscode.commands.executeCommand('vscode.open', uri, {
    selection: new vscode.Range(line, 0, line, 0),
    preview: true,
    preserveFocus: true,
  });
};

export const chooseFile: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const settings = await settingsFile(await folder.open());
  const names = { progress: t('progress notes'), decisions: t('decision log'), features: t('feature list') };
  const items = (target.kind ? [target.kind] : STATE_KINDS).flatMap((kind) => {
    const { file, others = [] } = folder.status?.sources[kind] ?? {};
    // Choosing a notes file lets Baton write to it, so another tool's notes are not offered.
    const found = [file ?? [], others].flat().filter((name) => kind !== 'progress' || toolOf(name) === undefined);
    const inUse = folder.status && fileFor(folder.status, kind);
    const candidates = found.some((name) => name !== inUse) ? found : [];
    return candidates.map((name) => ({
      label: withoutIcons(name),
      description: name === inUse ? t('{0}, in use', names[kind]) : names[kind],
      stateKind: kind,
      name,
    }));
  });
  if (items.length === 0) {
    notify(
      'info',
      t('There is no other file to choose. To use one from elsewhere, name it under "files" in {0}.', settings),
    );
    return;
  }
  const { stateKind, name } = await pick(items, {
    title: t('Switch State File'),
    placeHolder: t('The choice is saved in {0}', settings),
  });
  await requireSaved(folder, [settings]);
  await saveSetting(await folder.open(), ['files', stateKind], name);
  showSuccess(t('Now using {0}', name));
};

/** Opens the file first, because fixing a stray byte is better than switching to another encoding. */
export const chooseEncoding: Command = async (services, target) => {
  const { file } = target;
  if (file === undefined) return;
  const folder = await chooseFolder(services, target);
  await openSource(services, { ...target, folder: folder.key });
  const project = await folder.open();
  const scripts = {
    'utf-8': 'Unicode',
    gbk: t('Simplified Chinese'),
    big5: t('Traditional Chinese'),
    shift_jis: t('Japanese'),
    'windows-1252': t('Western European'),
  };
  const items = (await previewEncodings(project, file)).map(({ encoding, line }) => ({
    label: encoding.toUpperCase(),
    description: scripts[encoding],
    detail: withoutIcons(clip(oneLine(line), 200)),
    encoding,
  }));
  if (items.length === 0) throw new BatonError('usage', t('No encoding fits {0}. Save it as UTF-8.', file));
  const settings = await settingsFile(project);
  const { encoding } = await pick(items, {
    title: t('Choose the Encoding of {0}', file),
    placeHolder: t('Choose the encoding that shows the text correctly. It is saved in {0}', settings),
  });
  await requireSaved(folder, [settings]);
  await saveEncoding(await folder.open(), file, encoding);
};

/** Undefined if there is nothing to ask. */
export async function askWhereToWrite(project: Project, title: string): Promise<string | undefined> {
  const state = await readStateFiles(project);
  const found = await notesToOffer(project, state);
  if (found === undefined) return undefined;
  const own = state.ownNotes.file;
  const items = [
    { name: own, detail: withoutIcons(t('A new file. Baton still reads {0}, and never changes it.', found)) },
    { name: found, detail: t('The project’s existing notes. Baton adds to them in the same style.') },
  ].map((item) => ({ ...item, label: withoutIcons(item.name) }));
  return (await pick(items, { title, placeHolder: t('Where should Baton write its notes?') })).name;
}

/** Call this before writing to the notes. The answer is saved, so the user is asked only once. */
export async function ensureNotesFile(folder: Folder, title: string): Promise<void> {
  const project = await folder.open();
  const file = await askWhereToWrite(project, title);
  if (file === undefined) return;
  await requireSaved(folder, [await settingsFile(project)]);
  await saveSetting(project, ['files', 'progress'], file);
  await folder.reload();
}
