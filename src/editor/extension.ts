import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { offerArchive } from './archive-offer';
import { registerCommands } from './commands/register';
import { Documents } from './documents';
import { FeatureTests } from './feature-tests';
import { loadCoreWords } from './language/core-words';
import { installLauncher } from './launcher';
import { watchListSaves } from './list-saves';
import { provideMcpServers } from './mcp-provider';
import { watchThresholds } from './meter/alerts';
import { Meter } from './meter/meter';
import { createStatusItem } from './meter/status-item';
import { Once } from './once';
import { pollWaits } from './poll-waits';
import { showProblems } from './problems';
import { ReportPanel } from './report/panel';
import { DraftBackup } from './review/draft-backup';
import { Reviews } from './review/reviews';
import type { Services } from './services';
import { Sidebar } from './sidebar/sidebar';
import { provideStoredFiles } from './stored-files';
import { watchWork } from './work-alerts';
import { Workspace } from './workspace';

/** What the tests inside the extension host look at. Other extensions get nothing. */
export type TestApi = Services & { statusItem: vscode.StatusBarItem };

export function activate(context: vscode.ExtensionContext): TestApi | undefined {
  if (vscode.l10n.bundle) l10n.config({ contents: vscode.l10n.bundle });
  loadCoreWords(context.extensionPath, vscode.env.language);
  const own = <T extends { dispose(): unknown }>(disposable: T): T => (
    context.subscriptions.push(disposable),
    disposable
  );
  const log = own(vscode.window.createOutputChannel('Baton', { log: true }));
  const workspace = own(new Workspace(log));
  const meter = own(new Meter(workspace, context.workspaceState, log));
  const documents = own(new Documents());
  const services: Services = {
    log,
    workspace,
    meter,
    documents,
    breaks: own(vscode.languages.createDiagnosticCollection('baton-prefix')),
    secrets: context.secrets,
    sidebar: own(new Sidebar(workspace, meter)),
    report: own(new ReportPanel(vscode.Uri.joinPath(context.extensionUri, 'media'))),
    tests: own(new FeatureTests(workspace)),
    reviews: own(
      new Reviews(workspace, documents, new DraftBackup(context.storageUri ?? context.globalStorageUri, log), log),
    ),
    cli: installLauncher(context, log),
  };
  const once = new Once(context.globalStorageUri.fsPath);
  const statusItem = createStatusItem(workspace, meter, context.subscriptions);
  context.subscriptions.push(
    registerCommands(services, context.extension),
    workspace.onDidChange(() => documents.refresh()),
    showProblems(workspace),
    provideStoredFiles(workspace),
    watchThresholds(meter, once, log),
    offerArchive(workspace, once),
    watchWork(workspace, once, log),
    watchListSaves(workspace),
    pollWaits(workspace, log),
    provideMcpServers(workspace, services.cli),
  );
  return context.extensionMode === vscode.ExtensionMode.Test ? { ...services, statusItem } : undefined;
}
