// Registers the commands. This is the one place where their errors become messages.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError, FileError, messageOf } from '../../base/errors';
import { isRecord } from '../../base/json';
import { fromCore } from '../language/core-words';
import { notify, runs } from '../notify';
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
  // The commands are a third of the code, and a window that is only glanced at never loads them.
  const { READING, ACTING } = await import('./table');
  // A command that is hidden from menus can still be called.
  if (name in ACTING && !checkTrust()) return;
  try {
    // An editor's title bar passes its URI, which is no target.
    await (READING[name] ?? ACTING[name])?.(
      services,
      isRecord(argument) && !(argument instanceof vscode.Uri) ? argument : {},
    );
  } catch (error) {
    if (!(error instanceof Cancelled)) showError(services, error);
  }
  if (name in ACTING) await services.workspace.reload('guard');
}

function showError({ log, documents }: Services, error: unknown): void {
  if (!(error instanceof BatonError)) {
    log.error(error instanceof Error ? error : messageOf(error));
    notify('error', messageOf(error), { [t('Show Log')]: () => log.show() });
  } else if (error instanceof FileError) {
    const { file, line, code } = error.problem;
    notify('error', fromCore(error.message), {
      ...(code === 'encoding' && { [t('Choose Encoding…')]: runs('baton.chooseEncoding', { file, line }) }),
      [t('Open File')]: runs('baton.open', { file, line }),
    });
  } else {
    notify(
      'error',
      fromCore(error.message),
      error.output ? { [t('Show Output')]: () => documents.show('git.log', error.output) } : {},
    );
  }
}
