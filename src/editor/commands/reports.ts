// The report on sessions, and the check of a request log.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { localize } from '../../base/localize';
import { checkPrefixes } from '../../prefix/log';
import { readReport } from '../../report/report';
import { notify } from '../notify';
import type { Command } from '../services';
import { agentHomes } from '../settings';
import { chooseFolder } from './choose';
import { orCancel } from './input';
import { inStatusBar } from './progress';

export const showReport: Command = async (services, target) => {
  const folder = await chooseFolder(services, target);
  const report = await inStatusBar(
    t('Reading the transcripts and the history'),
    readReport(await folder.open(), agentHomes()),
  );
  services.report.show(t('Report: {0}', folder.name), report);
};

/** Checks a log of a harness's requests, and lists each break in the Problems panel. */
export const checkPrefix: Command = async ({ prefixDiagnostics }) => {
  const uri = await chooseLog();
  const { breaks, requests } = await inStatusBar(t('Checking the requests'), checkPrefixes(uri.fsPath));
  prefixDiagnostics.clear();
  prefixDiagnostics.set(
    uri,
    breaks.map(({ line, path, cause, instead }) => {
      const message = t('{0}: {1} Instead: {2}', path, localize(cause), localize(instead));
      return Object.assign(new vscode.Diagnostic(new vscode.Range(line - 1, 0, line - 1, 1), message), {
        source: 'Baton prefix',
      });
    }),
  );
  if (breaks.length === 0) notify('info', t('None of the {0} requests breaks its prefix.', requests));
  else await vscode.commands.executeCommand('workbench.panel.markers.view.focus');
};

/** The active file if it is JSON Lines, or else the user's choice. */
async function chooseLog(): Promise<vscode.Uri> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.uri.scheme === 'file' && !document.isDirty && /\.(?:jsonl|ndjson)$/i.test(document.fileName)) {
    return document.uri;
  }
  const title = t('Choose a file with one request body on each line');
  return orCancel((await vscode.window.showOpenDialog({ title }))?.[0]);
}
