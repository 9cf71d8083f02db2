// The one editor tab that shows a report.
import * as vscode from 'vscode';
import type { Report } from '../../report/report';
import { reportPage } from './page';

export class ReportPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(private readonly media: vscode.Uri) {}

  show(title: string, report: Report): void {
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
