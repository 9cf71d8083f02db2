// Read-only documents that exist only in the editor: the brief, a check's output, a commit.
import * as vscode from 'vscode';

const SCHEME = 'baton';

/** A function is asked again at each `refresh`. */
type Text = string | (() => Promise<string>);

export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, Text>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.texts.delete(uri.toString())),
  );

  /** The name's ending decides the language. */
  put(name: string, text: Text): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}` });
    this.texts.set(uri.toString(), text);
    this.changed.fire(uri);
    return uri;
  }

  async show(name: string, text: Text): Promise<void> {
    await vscode.window.showTextDocument(this.put(name, text), { preview: true });
  }

  refresh(): void {
    for (const [uri, text] of this.texts) if (typeof text !== 'string') this.changed.fire(vscode.Uri.parse(uri));
  }

  provideTextDocumentContent(uri: vscode.Uri): vscode.ProviderResult<string> {
    const text = this.texts.get(uri.toString());
    return typeof text === 'function' ? text() : text;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
