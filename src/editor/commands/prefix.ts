// Checks a log of a harness's requests, and lists each break in the Problems panel.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { checkPrefixes } from '../../claude/prefix/log';
import { fromCore } from '../language/core-words';
import { notify } from '../notify';
import type { Command } from '../services';
import { orCancel } from './input';
import { inStatusBar } from './progress';

export const checkPrefix: Command = async ({ breaks: collection }) => {
  const uri = await chooseLog();
  const { breaks, requests } = await inStatusBar(t('Checking the requests'), checkPrefixes(uri.fsPath));
  collection.clear();
  collection.set(
    uri,
    breaks.map(({ line, path, cause, instead }) => {
      const message = t('{0}: {1} Instead: {2}', path, fromCore(cause), fromCore(instead));
      return Object.assign(new vscode.Diagnostic(new vscode.Range(line - 1, 0, line - 1, 1), message), {
        source: 'Baton prefix',
      });
    }),
  );
  if (breaks.length === 0) notify('info', t('None of the {0} requests breaks its prefix.', requests));
  else await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
};

/** The open file, if it is JSON Lines. */
async function chooseLog(): Promise<vscode.Uri> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme === 'file' && !document.isDirty && /\.(?:jsonl|ndjson)$/i.test(document.fileName)) {
    return document.uri;
  }
  const title = t('Choose a file with one request body on each line');
  return orCancel((await vscode.window.showOpenDialog({ title }))?.[0]);
}
