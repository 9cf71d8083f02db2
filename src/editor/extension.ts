import * as l10n from '@vscode/l10n';
import * as vscode from 'vscode';
import { installLauncher, provideMcpServers } from './agent-access';
import { AlertHistory, offerArchive, watchThresholds, watchWork } from './alerts';
import { registerCommands } from './commands/register';
import { Documents, provideStoredFiles } from './documents';
import { FeatureTests } from './feature-tests';
import { Meter } from './meter/meter';
import { createStatusItem } from './meter/status-item';
import { ParallelWork } from './parallel-work';
import { showProblems } from './problems';
import { startPanelRelays } from './relay/panel-relays';
import { ReportPanel } from './report/panel';
import { DraftBackup } from './review/draft-storage';
import { Reviews } from './review/reviews';
import type { Services } from './services';
import { Sidebar } from './sidebar/sidebar';
import { pollWaits, watchListSaves, Workspace } from './workspace';

/** Exposed only to the tests in the extension host, not to other extensions. */
export type TestApi = Services & { statusItem: vscode.StatusBarItem };

export function activate(context: vscode.ExtensionContext): TestApi | undefined {
  if (vscode.l10n.bundle) l10n.config({ contents: vscode.l10n.bundle });
  const own = <T extends { dispose(): unknown }>(disposable: T): T => {
    context.subscriptions.push(disposable);
    return disposable;
  };
  const log = own(vscode.window.createOutputChannel('Baton', { log: true }));
  const workspace = own(new Workspace(log));
  const meter = own(new Meter(workspace, context.workspaceState, context.storageUri, log));
  const parallel = own(new ParallelWork(workspace, meter, log));
  const documents = own(new Documents());
  const backup = new DraftBackup(context.storageUri ?? context.globalStorageUri, log);
  const media = vscode.Uri.joinPath(context.extensionUri, 'media');
  const services: Services = {
    log,
    workspace,
    meter,
    documents,
    media,
    prefixDiagnostics: own(vscode.languages.createDiagnosticCollection('baton-prefix')),
    secrets: context.secrets,
    sidebar: own(new Sidebar(workspace, meter, parallel)),
    report: own(new ReportPanel(media)),
    tests: own(new FeatureTests(workspace)),
    reviews: own(new Reviews(workspace, documents, backup, log)),
    cli: installLauncher(context, log),
  };
  const alerts = new AlertHistory(context.globalStorageUri.fsPath);
  const statusItem = createStatusItem(workspace, meter, context.subscriptions);
  context.subscriptions.push(
    registerCommands(services, context.extension),
    workspace.onDidChange(() => documents.refresh()),
    showProblems(workspace),
    provideStoredFiles(workspace),
    watchThresholds(meter, alerts, log),
    startPanelRelays(meter, alerts, context.storageUri, log),
    offerArchive(workspace, alerts),
    watchWork(workspace, alerts, log),
    watchListSaves(workspace),
    pollWaits(workspace, log),
    provideMcpServers(workspace, services.cli),
  );
  return context.extensionMode === vscode.ExtensionMode.Test ? { ...services, statusItem } : undefined;
}
