// Shows damaged state files and the guard's violations in the Problems panel, with quick fixes.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Problem } from '../base/errors';
import { localize } from '../base/localize';
import type { Status } from '../status/status';
import type { Workspace } from './workspace';

const SOURCE = 'Baton';

interface QuickFix {
  file: string;
  line?: number | null;
  title: string;
  command: string;
}

export function showProblems(workspace: Workspace): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('baton');
  const update = (): void => {
    collection.clear();
    collection.set(
      workspace.folders.flatMap((folder) =>
        (folder.status ? problemsOf(folder.status) : []).map((problem): [vscode.Uri, vscode.Diagnostic[]] => [
          folder.uriOf(problem.file),
          [diagnosticOf(problem)],
        ]),
      ),
    );
  };
  const provideCodeActions = (
    { uri }: vscode.TextDocument,
    _: unknown,
    { diagnostics }: vscode.CodeActionContext,
  ): vscode.CodeAction[] =>
    workspace.folders.flatMap((folder) =>
      (folder.status && diagnostics.some(({ source }) => source === SOURCE) ? quickFixesOf(folder.status) : [])
        .filter(({ file }) => folder.uriOf(file).toString() === uri.toString())
        .map(({ file, line, title, command }) => {
          const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
          action.command = { command, title, arguments: [{ folder: folder.key, file, line }] };
          return action;
        }),
    );
  const stateFiles = ['markdown', 'plaintext', 'json', 'jsonc'].map((language) => ({ scheme: 'file', language }));
  return vscode.Disposable.from(
    collection,
    vscode.languages.registerCodeActionsProvider(stateFiles, { provideCodeActions }),
    workspace.onDidChange(update),
  );
}

function problemsOf({ problems, guard }: Status): Problem[] {
  const violations = guard?.violations.map(({ line, message }): Problem => ({
    file: guard.file,
    line,
    message,
    severity: 'error',
  }));
  return [...problems, ...(violations ?? [])];
}

function quickFixesOf({ problems, mergeable, guard }: Status): QuickFix[] {
  return [
    ...problems
      .filter(({ code }) => code === 'encoding')
      .map(({ file, line }) => ({ file, line, title: t('Choose Encoding…'), command: 'baton.chooseEncoding' })),
    ...mergeable.map((file) => ({ file, title: t('Keep Both'), command: 'baton.keepBoth' })),
    ...(guard?.violations.length
      ? [
          { file: guard.file, title: t('Repair the Feature List'), command: 'baton.repair' },
          { file: guard.file, title: t('Accept the Change'), command: 'baton.accept' },
        ]
      : []),
  ];
}

function diagnosticOf({ line, message, severity }: Problem): vscode.Diagnostic {
  const row = (line ?? 1) - 1;
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(row, 0, row, 1000),
    localize(message),
    severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning,
  );
  diagnostic.source = SOURCE;
  return diagnostic;
}
