// The report as one page. It has no script, and may load nothing but its stylesheet.
import { t } from '@vscode/l10n';
import { describeProblem } from '../../base/errors';
import type { Report } from '../../report/report';
import { fromCore } from '../language/core-words';
import { contextSection } from './context-section';
import { costSection } from './cost-section';
import { featureSection } from './feature-section';
import { html } from './html';

export interface Frame {
  title: string;
  language: string;
  stylesheet: string;
  /** Where the editor serves the stylesheet from. */
  source: string;
}

export function reportPage(report: Report, { title, language, stylesheet, source }: Frame): string {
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
          ${report.problems.map((problem) => html`<p>${fromCore(describeProblem(problem))}</p>`)}
          ${hasSessions ? costSection(report) : html`<p>${t('No agent session was found for this folder.')}</p>`}
          ${featureSection(report.features)} ${hasSessions && contextSection(report)}
        </main>
      </body>
    </html>`.markup;
}
