// The editor tab that shows a report.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { describeProblem } from '../../base/errors';
import { localize } from '../../base/localize';
import type { ProjectReport } from '../../report/report';
import { showPage } from '../webview-page';
import { html, type Html } from './html';
import { costSection, featureSection } from './sections';
import { taskSection } from './task-section';

function reportBody(title: string, report: ProjectReport): Html {
  const hasSessions = report.sessions.length > 0;
  return html`<main>
    <h1>${title}</h1>
    ${report.problems.map((problem) => html`<p>${localize(describeProblem(problem))}</p>`)} ${taskSection(report)}
    ${hasSessions ? costSection(report) : html`<p>${t('No agent session was found for this folder.')}</p>`}
    ${featureSection(report.features)}
  </main>`;
}

export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(private readonly media: vscode.Uri) {}

  show(title: string, report: ProjectReport): void {
    const panel = (this.panel ??= this.open(title));
    panel.title = title;
    showPage(panel.webview, this.media, { title, body: reportBody(title, report), stylesheet: 'report.css' });
    panel.reveal();
  }

  private open(title: string): vscode.WebviewPanel {
    const options = { localResourceRoots: [this.media], enableFindWidget: true };
    const panel = vscode.window.createWebviewPanel('baton.report', title, vscode.ViewColumn.Active, options);
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  dispose(): void {
    this.panel?.dispose();
  }
}
