// Shows damaged state files and the guard's violations in the Problems panel, with their remedies as quick fixes.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Problem } from '../base/errors';
import type { Status } from '../handoff/status';
import { fromCore } from './language/core-words';
import type { Workspace } from './workspace';

const SOURCE = 'Baton';

interface Remedy {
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
      (folder.status && diagnostics.some(({ source }) => source === SOURCE) ? remediesOf(folder.status) : [])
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

function remediesOf({ problems, mergeable, guard }: Status): Remedy[] {
  return [
    ...problems
      .filter(({ code }) => code === 'encoding')
      .map(({ file, line }) => ({ file, line, title: t('Choose Encoding…'), command: 'baton.chooseEncoding' })),
    ...mergeable.map(({ file }) => ({ file, title: t('Keep Both'), command: 'baton.keepBoth' })),
    ...(guard?.violations.length
      ? [
          { file: guard.file, title: t('Repair the Feature List'), command: 'baton.repair' },
          { file: guard.file, title: t('Accept the Change as Meant'), command: 'baton.accept' },
        ]
      : []),
  ];
}

function diagnosticOf({ line, message, severity }: Problem): vscode.Diagnostic {
  const row = (line ?? 1) - 1;
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(row, 0, row, 1000),
    fromCore(message),
    severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning,
  );
  diagnostic.source = SOURCE;
  return diagnostic;
}
