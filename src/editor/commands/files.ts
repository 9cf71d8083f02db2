// Opening a state file, and choosing between several.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { STATE_KINDS } from '../../base/config';
import { settingsFile } from '../../git/project';
import { saveSetting } from '../../notes/write';
import { withoutIcons } from '../escape';
import { mention, notify } from '../notify';
import { chooseFolder } from './choose';
import { pick } from './input';
import { requireSaved } from './preconditions';
import type { Command } from './table';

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
    const candidates = file === undefined || others.length === 0 ? [] : [file, ...others];
    return candidates.map((name) => ({
      label: withoutIcons(name),
      description: name === file ? t('{0}, in use', names[kind]) : names[kind],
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
  mention(t('Now using {0}', name));
};
