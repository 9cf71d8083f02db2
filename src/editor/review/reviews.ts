// Opens and closes the review of a handoff. There is at most one at a time.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import type { HandoffResult } from '../../handoff/complete';
import type { HandoffDraft } from '../../handoff/prepare';
import { setContext } from '../context-keys';
import type { Documents } from '../documents';
import type { Folder } from '../folder';
import { violationRows } from '../sidebar/evidence-rows';
import { RowTree } from '../sidebar/row-tree';
import type { Workspace } from '../workspace';
import { DRAFT_SCHEME, DraftFiles, type DraftBackup } from './draft-storage';
import { Review } from './review';
import { reviewRows } from './review-rows';

export class Reviews implements vscode.Disposable {
  current: Review | undefined;
  readonly tree = new RowTree('baton.review', () => {
    const review = this.current;
    if (!review) return [];
    const { folder } = review;
    // The review hides the Features view, so show its violations here before they are committed.
    const violations = folder.status ? violationRows(folder.status) : [];
    return [...violations, ...reviewRows(review)].map((row) => ({ ...row, folder: folder.key }));
  });
  private isBusy = false;
  private isCompleting = false;
  /** Still true after "Don't Save", which reverts the draft. */
  private hasUnsavedText = false;
  private watching: vscode.Disposable | undefined;
  private onClose: (() => void) | undefined;
  private readonly files = new DraftFiles();
  private readonly subscriptions = vscode.Disposable.from(
    this.tree,
    vscode.workspace.registerFileSystemProvider(DRAFT_SCHEME, this.files, { isCaseSensitive: true }),
    this.tree.view.onDidChangeCheckboxState(({ items }) => {
      for (const [{ id = '', context }, state] of items) {
        const list = context === 'review.decision' ? 'decisions' : 'include';
        this.current?.tick(list, id, state === vscode.TreeItemCheckboxState.Checked);
      }
      this.tree.refresh();
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges, reason }) => {
      if (document !== this.current?.document) return;
      if (contentChanges.length > 0) this.backup.save(document.getText());
      if (document.isDirty || reason !== undefined) this.hasUnsavedText = document.isDirty;
    }),
    vscode.workspace.onDidSaveTextDocument((document) => {
      if (document === this.current?.document) this.hasUnsavedText = false;
    }),
    // Closing the diff is a way to cancel.
    vscode.window.tabGroups.onDidChangeTabs(async ({ closed }) => {
      if (!closed.some(isDraftTab) || draftTabs().length > 0) return;
      // The editor has already asked about unsaved text. A handoff whose commit failed still needs our own question.
      const wasAsked = this.hasUnsavedText && !this.current?.document.isDirty && !this.current?.failedCommit;
      await (wasAsked && !this.isCompleting ? this.close() : this.cancel());
    }),
  );

  constructor(
    private readonly workspace: Workspace,
    private readonly documents: Documents,
    private readonly backup: DraftBackup,
    private readonly log: vscode.LogOutputChannel,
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
    // The BOM keeps the editor from decoding the draft with another default encoding.
    const bom = vscode.workspace.getConfiguration('files', uri).get('encoding') === 'utf8' ? '' : '\ufeff';
    this.files.writeFile(uri, Buffer.from(bom + draft.after));
    const review = new Review(folder, draft, await vscode.workspace.openTextDocument(uri));
    this.current = review;
    this.hasUnsavedText = false;
    this.watching = watchWorkingTree(this.workspace, folder, () =>
      review.refresh().then(
        () => this.show(),
        (error: unknown) => this.log.warn(messageOf(error)),
      ),
    );
    this.show();
    // `vscode.diff` never resolves if the diff is closed while it loads, which would block every later handoff.
    await Promise.race([this.reveal(), new Promise<void>((resolve) => (this.onClose = resolve))]);
  }

  /** If the commit fails, the review stays open with all of the user's choices. */
  async complete(review: Review, withCommit: boolean): Promise<HandoffResult> {
    this.isCompleting = true;
    try {
      const result = await review.complete(withCommit);
      if (!result.failure) await this.close();
      // Save, so that a later "Don't Save" cannot revert to a text older than the written notes.
      else if (review.document.isDirty) await review.document.save();
      return result;
    } finally {
      this.isCompleting = false;
      this.show();
      if (draftTabs().length === 0) void this.reveal();
    }
  }

  async cancel(): Promise<void> {
    const review = this.current;
    if (!review || this.isCompleting) return;
    if (review.isEdited && !(await confirmDiscard(review))) await this.reveal();
    else if (review === this.current) await this.close();
  }

  show(): void {
    const review = this.current;
    if (!review) return;
    setContext({ reviewing: true, reviewCommits: review.commits });
    this.tree.view.message = review.failedCommit
      ? t('The notes are written, and nothing is committed. Your choices are kept.')
      : review.commits
        ? t('Edit the draft as you like, then choose Commit Handoff above it. Until then no file changes.')
        : t('Edit the draft as you like, then choose Save Handoff above it. Until then no file changes.');
    this.tree.refresh();
  }

  private async reveal(): Promise<void> {
    const review = this.current;
    if (!review) return;
    // The editor closes a document some time after its last tab has closed.
    if (review.document.isClosed) review.document = await vscode.workspace.openTextDocument(review.document.uri);
    const { draft, document } = review;
    // The view would take the focus once its rows have loaded, which can be after the draft has opened.
    await vscode.commands.executeCommand('baton.review.focus', { preserveFocus: true });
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
    this.watching?.dispose();
    this.onClose?.();
    this.backup.discard();
    // Clear the rows, or the next review would briefly show them and a click could hit the wrong one.
    this.tree.refresh();
    setContext({ reviewing: false });
    // Saving writes only to memory, and avoids the editor's question about unsaved changes.
    if (review.document.isDirty && draftTabs().length > 0) await review.document.save();
    await vscode.window.tabGroups.close(draftTabs());
    this.files.delete(review.document.uri);
  }

  dispose(): void {
    this.watching?.dispose();
    this.subscriptions.dispose();
  }
}

async function confirmDiscard({ draft, failedCommit }: Review): Promise<boolean> {
  const discard: vscode.MessageItem = { title: t('Discard') };
  const detail = failedCommit
    ? t('{0} stays as it was written. Your commit subject and your choice of files will be lost.', draft.file)
    : t('The draft, and the choices that you made beside it, will be lost.');
  const answer = await vscode.window.showWarningMessage(t('Discard this handoff?'), { modal: true, detail }, discard, {
    title: t('Keep Editing'),
    isCloseAffordance: true,
  });
  return answer === discard;
}

function isDraftTab({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputTextDiff && input.modified.scheme === DRAFT_SCHEME;
}

function draftTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isDraftTab);
}

/** An agent edits in bursts, and each refresh runs git. */
const DELAY_MS = 400;

/** Calls `onChange` when the working tree or git's state may have changed. */
function watchWorkingTree(workspace: Workspace, folder: Folder, onChange: () => Promise<void>): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  let [isDue, isDisposed] = [false, false];

  function schedule(): void {
    isDue = true;
    if (timer || isDisposed) return;
    timer = setTimeout(() => {
      isDue = false;
      void onChange().finally(() => {
        timer = undefined;
        if (isDue) schedule();
      });
    }, DELAY_MS);
  }

  function onEdit({ path }: vscode.Uri): void {
    if (!/\/\.git(?:\/|$)/.test(path.slice(folder.workspaceFolder.uri.path.length))) schedule();
  }

  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder.workspaceFolder, '**/*'));
  // Files may have changed since the draft was prepared, for example while Claude was drafting.
  schedule();
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(onEdit),
    watcher.onDidChange(onEdit),
    watcher.onDidDelete(onEdit),
    workspace.onDidChange(schedule),
    {
      dispose() {
        isDisposed = true;
        clearTimeout(timer);
      },
    },
  );
}
