// Read-only documents that exist only in the editor: the brief, a check's output, a stored version of a file.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { decodeLossy, encodingOf } from '../base/encoding';
import type { FileChange } from '../evidence/restore';
import { readBlob, type TreeEntry } from '../git/trees';
import type { Folder } from './folder';
import type { Workspace } from './workspace';

const SCHEME = 'baton';

/** A function is called again on each `refresh`, while its document is visible. */
type Content = string | (() => Promise<string>);

export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, Content>();
  /** The generated documents that have missed a `refresh`. */
  private readonly stale = new Set<string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.texts.delete(uri.toString())),
    vscode.window.onDidChangeVisibleTextEditors(() => this.refreshVisible()),
  );

  /** The file extension in `name` sets the language. */
  put(name: string, text: Content): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}` });
    this.texts.set(uri.toString(), text);
    this.stale.delete(uri.toString());
    this.changed.fire(uri);
    return uri;
  }

  async show(name: string, text: Content): Promise<void> {
    await vscode.window.showTextDocument(this.put(name, text), { preview: true });
  }

  refresh(): void {
    for (const [uri, text] of this.texts) if (typeof text === 'function') this.stale.add(uri);
    this.refreshVisible();
  }

  /** The editor keeps a document for minutes after its tab is closed, so being open is not enough. */
  private refreshVisible(): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      if (this.stale.delete(document.uri.toString())) this.changed.fire(document.uri);
    }
  }

  provideTextDocumentContent(uri: vscode.Uri): vscode.ProviderResult<string> {
    const text = this.texts.get(uri.toString());
    return typeof text === 'function' ? text() : text;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

const STORED_SCHEME = 'baton-stored';

export function provideStoredFiles(workspace: Workspace): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(STORED_SCHEME, {
    async provideTextDocumentContent({ query }) {
      const parameters = new URLSearchParams(query);
      const id = /^[0-9a-f]+$/.exec(parameters.get('id') ?? '')?.[0];
      const project = await workspace.folders.find(({ key }) => key === parameters.get('folder'))?.open();
      const bytes = project?.repo && id !== undefined ? await readBlob(project.repo, id) : undefined;
      if (!bytes) return t('(This version is not stored here.)');
      const text = await decodeLossy(bytes, encodingOf(project?.config.encoding, parameters.get('path') ?? ''));
      return text.includes('\0') ? t('(A binary file of {0} bytes.)', bytes.length) : text;
    },
  });
}

export async function showChanges(folder: Folder, title: string, changes: readonly FileChange[]): Promise<void> {
  const uriOf = (path: string, stored: TreeEntry | undefined): vscode.Uri | undefined => {
    if (!stored) return undefined;
    const query = new URLSearchParams({ id: stored.id, folder: folder.key, path }).toString();
    return folder.uriOf(path).with({ scheme: STORED_SCHEME, query });
  };
  await vscode.commands.executeCommand(
    'vscode.changes',
    title,
    changes.map(({ path, before, after }) => [folder.uriOf(path), uriOf(path, before), uriOf(path, after)]),
  );
}

/** Matches by label prefix, because the API exposes no input that identifies a multi-file diff. */
export async function closeTabs(title: string): Promise<void> {
  const { tabGroups } = vscode.window;
  await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs.filter(({ label }) => label.startsWith(title))));
}
