// Registers the commands. This is the one place where their errors become messages.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError, FileError, textOfError } from '../../base/errors';
import { isRecord } from '../../base/json';
import { localize } from '../../base/localize';
import { commandAction, notify } from '../notify';
import type { Services } from '../services';
import { Cancelled } from './input';
import { checkTrust } from './preconditions';

export function registerCommands(services: Services, extension: vscode.Extension<unknown>): vscode.Disposable {
  const { contributes } = extension.packageJSON as { contributes: { commands: { command: string }[] } };
  return vscode.Disposable.from(
    ...contributes.commands.map(({ command }) =>
      vscode.commands.registerCommand(command, (argument: unknown) =>
        run(services, command.replace('baton.', ''), argument),
      ),
    ),
  );
}

async function run(services: Services, name: string, argument: unknown): Promise<void> {
  // The commands are a third of the code, so they are loaded on first use.
  const table = await import('./table');
  // A command that is hidden from menus can still be called.
  if (name in table.TRUSTED_COMMANDS && !checkTrust()) return;
  try {
    // A button in an editor's title bar passes the file's URI, which is not a target.
    const target = isRecord(argument) && !(argument instanceof vscode.Uri) ? argument : {};
    await (table.READ_ONLY_COMMANDS[name] ?? table.TRUSTED_COMMANDS[name])?.(services, target);
  } catch (error) {
    if (!(error instanceof Cancelled)) showError(services, error);
  }
  if (name in table.TRUSTED_COMMANDS) await services.workspace.reload('guard');
}

function showError({ log, documents }: Services, error: unknown): void {
  const message = localize(textOfError(error));
  if (!(error instanceof BatonError)) {
    log.error(error instanceof Error ? error : message);
    notify('error', message, { [t('Show Log')]: () => log.show() });
  } else if (error instanceof FileError) {
    const { file, line, code } = error.problem;
    notify('error', message, {
      ...(code === 'encoding' && { [t('Choose Encoding…')]: commandAction('baton.chooseEncoding', { file, line }) }),
      [t('Open File')]: commandAction('baton.open', { file, line }),
    });
  } else {
    notify('error', message, error.output ? { [t('Show Output')]: () => documents.show('git.log', error.output) } : {});
  }
}
