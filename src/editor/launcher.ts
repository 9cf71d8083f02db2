// Makes `baton` available to agents: the extension's own folder changes with each version, so the CLI is copied out.
import path from 'node:path';
import { t } from '@vscode/l10n';
import type * as vscode from 'vscode';
import { messageOf } from '../base/errors';
import { installStableCli, launcherPath } from '../base/stable-cli';

export async function installLauncher(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Promise<string> {
  context.environmentVariableCollection.description = t('Puts the `baton` command on the PATH');
  context.environmentVariableCollection.append('PATH', path.delimiter + path.dirname(launcherPath()));
  try {
    await installStableCli(context.asAbsolutePath('dist'));
  } catch (error) {
    log.error(`The baton command could not be installed: ${messageOf(error)}`);
  }
  return launcherPath();
}
