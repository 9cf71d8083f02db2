// Opens and closes the review of a handoff. There is at most one at a time.

import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { HandoffDraft } from '../../handoff/prepare';
import { setContext } from '../context-keys';
import type { Documents } from '../documents';
import type { Folder } from '../folder';
import { violationRows } from '../sidebar/finding-rows';
import { RowTree } from '../sidebar/row-tree';
import type { DraftBackup } from './draft-backup';
import { DRAFT_SCHEME, DraftFiles } from './draft-files';
import { Review } from './review';
import { reviewRows } from './review-rows';

export class Reviews implements vscode.Disposable {
  current: Review | undefined;
  readonly tree = new RowTree('baton.review', () => {
    const review = this.current;
    if (!review) return [];
    const { draft, steps, choices, folder } = review;
    // The review hides the Features view, just when its violations are about to be committed.
    const violations = folder.status ? violationRows(folder.status) : [];
    return [...violations, ...reviewRows(draft, steps, choices)].map((row) => ({ ...row, folder: folder.key }));
  });
  private isBusy = false;
  private onClose: (() => void) | undefined;
  private readonly files = new DraftFiles();
  private readonly subscriptions = vscode.Disposable.from(
    this.tree,
    vscode.workspace.registerFileSystemProvider(DRAFT_SCHEME, this.files, { isCaseSensitive: true }),
    this.tree.view.onDidChangeCheckboxState(({ items }) => {
      for (const [{ id = '', context }, state] of items) {
        const ticked = this.current?.choices[context === 'review.decision' ? 'decisions' : 'include'];
        ticked?.[state === vscode.TreeItemCheckboxState.Checked ? 'add' : 'delete'](id);
      }
      this.tree.refresh();
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (document === this.current?.document && contentChanges.length > 0) this.backup.save(document.getText());
    }),
    // Closing the diff is a way to cancel.
    vscode.window.tabGroups.onDidChangeTabs(
      ({ closed }) => closed.some(isDraftTab) && draftTabs().length === 0 && this.close(),
    ),
  );

  constructor(
    private readonly documents: Documents,
    private readonly backup: DraftBackup,
  ) {
    backup.offer();
    // A draft does not survive a reload, but its tab would.
    if (draftTabs().length > 0) void vscode.window.tabGroups.close(draftTabs());
  }

  /** Starts a handoff, unless one is being prepared or reviewed. */
  async startOnce(start: () => Promise<void>): Promise<void> {
    await (this.current ? this.reveal() : this.exclusively(start));
  }

  /** A second click while `work` runs does nothing. */
  async exclusively(work: () => Promise<void>): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      await work();
    } finally {
      this.isBusy = false;
    }
  }

  async open(folder: Folder, draft: HandoffDraft): Promise<void> {
    const uri = vscode.Uri.from({ scheme: DRAFT_SCHEME, path: `/${draft.file}`, query: String(Date.now()) });
    // The mark keeps the editor from reading the draft in another default encoding.
    const mark = vscode.workspace.getConfiguration('files', uri).get('encoding') === 'utf8' ? '' : '\ufeff';
    this.files.writeFile(uri, Buffer.from(mark + draft.after));
    this.current = new Review(folder, draft, await vscode.workspace.openTextDocument(uri));
    setContext({ reviewing: true });
    this.tree.view.message = t(
      'Edit the draft as you like, then choose Commit Handoff above it. Until then no file changes.',
    );
    this.tree.refresh();
    // The editor never answers for a diff that is closed while it still loads, which would block every later handoff.
    await Promise.race([this.reveal(), new Promise<void>((resolve) => (this.onClose = resolve))]);
  }

  private async reveal(): Promise<void> {
    if (!this.current) return;
    const { draft, document } = this.current;
    await vscode.commands.executeCommand('baton.review.focus');
    await vscode.commands.executeCommand(
      'vscode.diff',
      this.documents.put(`before/${draft.file}`, draft.before ?? ''),
      document.uri,
      t('Handoff: {0}', draft.file),
      { preview: false },
    );
  }

  async close(): Promise<void> {
    const review = this.current;
    if (!review) return;
    this.current = undefined;
    this.onClose?.();
    this.backup.discard();
    setContext({ reviewing: false });
    // Saving only reaches memory, and spares the user a question about unsaved changes.
    if (review.document.isDirty && draftTabs().length > 0) await review.document.save();
    await vscode.window.tabGroups.close(draftTabs());
    this.files.delete(review.document.uri);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}

function isDraftTab({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === DRAFT_SCHEME;
}

function draftTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isDraftTab);
}
