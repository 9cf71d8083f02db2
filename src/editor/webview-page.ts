// The document around a webview's content. It may load nothing but its own stylesheet and script.
import * as vscode from 'vscode';
import { html, type Html } from './report/html';

export interface WebviewPage {
  title: string;
  body: Html;
  /** Both are names of files in the media folder. */
  stylesheet: string;
  script?: string;
}

export function showPage(webview: vscode.Webview, media: vscode.Uri, page: WebviewPage): void {
  const { title, body, stylesheet, script } = page;
  const uriOf = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
  const scripts = script === undefined ? '' : `script-src ${webview.cspSource}; `;
  const policy = `default-src 'none'; style-src ${webview.cspSource}; ${scripts}base-uri 'none'; form-action 'none'`;
  webview.html = html`<!doctype html>
    <html lang="${vscode.env.language}">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="stylesheet" href="${uriOf(stylesheet)}" />
        <title>${title}</title>
      </head>
      <body>
        ${body} ${script !== undefined && html`<script src="${uriOf(script)}"></script>`}
      </body>
    </html>`.markup;
}
