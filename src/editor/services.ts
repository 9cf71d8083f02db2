import type * as vscode from 'vscode';
import type { Documents } from './documents';
import type { FeatureTests } from './feature-tests';
import type { Meter } from './meter/meter';
import type { ReportPanel } from './report/panel';
import type { Reviews } from './review/reviews';
import type { Target } from './sidebar/row';
import type { Sidebar } from './sidebar/sidebar';
import type { Workspace } from './workspace';

/** The long-lived parts of the extension, which every command receives. */
export interface Services {
  log: vscode.LogOutputChannel;
  workspace: Workspace;
  meter: Meter;
  sidebar: Sidebar;
  reviews: Reviews;
  documents: Documents;
  report: ReportPanel;
  tests: FeatureTests;
  /** The prefix breaks in the request log that was last checked. */
  prefixDiagnostics: vscode.DiagnosticCollection;
  /** The folder of the extension's stylesheets and scripts. */
  media: vscode.Uri;
  secrets: vscode.SecretStorage;
  /** The path of the `baton` launcher, once it is installed. */
  cli: Promise<string>;
}

export type Command = (services: Services, target: Target) => unknown;
