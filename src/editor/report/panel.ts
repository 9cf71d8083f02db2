// The editor tab that shows a report.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { describeProblem } from '../../base/errors';
import { localize } from '../../base/localize';
import type { ProjectReport } from '../../report/report';
import { html } from './html';
import { costSection, featureSection } from './sections';
import { taskSection } from './task-section';

interface PageOptions {
  title: string;
  language: string;
  stylesheet: string;
  /** The origin from which the editor serves the stylesheet. */
  source: string;
}

/** The report as one page. It has no script, and may load nothing but its stylesheet. */
function reportPage(report: ProjectReport, { title, language, stylesheet, source }: PageOptions): string {
  const hasSessions = report.sessions.length > 0;
  const policy = `default-src 'none'; style-src ${source}; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
    <html lang="${language}">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="stylesheet" href="${stylesheet}" />
        <title>${title}</title>
      </head>
      <body>
        <main>
          <h1>${title}</h1>
          ${report.problems.map((problem) => html`<p>${localize(describeProblem(problem))}</p>`)} ${taskSection(report)}
          ${hasSessions ? costSection(report) : html`<p>${t('No agent session was found for this folder.')}</p>`}
          ${featureSection(report.features)}
        </main>
      </body>
    </html>`.markup;
}

export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(private readonly media: vscode.Uri) {}

  show(title: string, report: ProjectReport): void {
    const panel = (this.panel ??= this.open(title));
    const { webview } = panel;
    const stylesheet = webview.asWebviewUri(vscode.Uri.joinPath(this.media, 'report.css')).toString();
    panel.title = title;
    webview.html = reportPage(report, { title, language: vscode.env.language, stylesheet, source: webview.cspSource });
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
