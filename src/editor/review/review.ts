// One handoff under review: its draft in an editable diff, and the choices made beside it.
import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError } from '../../base/errors';
import { msg } from '../../base/message';
import { isWithin } from '../../base/paths';
import { commonEnds, splitLines } from '../../base/text';
import { readStateText } from '../../base/text-file';
import { takeSnapshot } from '../../evidence/snapshots';
import type { Project } from '../../git/project';
import { completeHandoff, defaultReview, type HandoffResult } from '../../handoff/complete';
import { mergeTexts, renumberLike } from '../../handoff/merge';
import { defaultSubject, refreshChanges, type HandoffDraft } from '../../handoff/prepare';
import { draftAgain } from '../../handoff/write-notes';
import { escapeLine } from '../../notes/outline/inline';
import type { Item } from '../../notes/progress/read';
import { stateFileNames, withoutStateFiles } from '../../notes/state-files';
import type { Folder } from '../folder';
import { closeStep, findEditedStep, openSteps, withQuote, type Quote } from './draft-edits';
import type { Choices, FailedCommit, ReviewState, StepAction } from './review-rows';

export class Review implements ReviewState {
  readonly choices: Choices;
  readonly steps: Item[];
  failedCommit: FailedCommit | undefined;
  hasOtherNotes = false;
  private readonly opened: HandoffDraft;
  /** The notes on disk, as this review last saw them. */
  private notes: string | undefined;
  /** The checkboxes that the user has changed. Other files follow their default, which can change with the file. */
  private readonly overrides = new Map<string, boolean>();
  private readonly unseen = new Set<string>();
  /** The text before and after a Finish or Drop, so that Keep can restore the step with the user's edits. */
  private readonly undoTexts = new Map<string, { from: string; to: string }>();
  private hasChosen = false;
  private pending: Promise<unknown> = Promise.resolve();

  constructor(
    readonly folder: Folder,
    public draft: HandoffDraft,
    public document: vscode.TextDocument,
  ) {
    this.opened = draft;
    this.notes = draft.before;
    this.steps = openSteps(draft, draft.before ?? '');
    const finished = this.steps.filter(({ raw }) => draft.facts.claim?.done.includes(raw));
    this.choices = {
      subject: undefined,
      include: new Set(defaultReview(draft).include),
      stepActions: new Map(finished.map(({ raw }) => [raw, 'finish'])),
      decisions: new Set(draft.decisions?.items.map(({ title }) => title)),
    };
  }

  /** Whether closing the review would lose anything. A draft by Claude counts, because the user paid for it. */
  get isEdited(): boolean {
    const { after, facts } = this.opened;
    return this.hasChosen || this.text !== after || this.choices.subject !== undefined || facts.claim !== undefined;
  }

  /** The default subject follows the user's choices, so that it never names a file that is not committed. */
  get subject(): string {
    const { choices, draft } = this;
    const { status } = this.folder;
    if (choices.subject !== undefined || !status) return choices.subject ?? draft.subject;
    return defaultSubject(status, { ...draft.facts, changed: this.changed });
  }

  /** Detects an accidental Select All and keystroke, which would erase the project's notes. */
  get isEmptied(): boolean {
    const size = (text: string): number => text.replace(/\s/g, '').length;
    return size(this.text) < size(this.draft.after) / 10;
  }

  get commits(): boolean {
    return (this.draft.skipsCommit ?? this.draft.obstacle) === undefined;
  }

  tick(list: 'include' | 'decisions', id: string, isSelected: boolean): void {
    this.choices[list][isSelected ? 'add' : 'delete'](id);
    if (list === 'include') this.overrides.set(id, isSelected);
    this.hasChosen = true;
  }

  restore(): Promise<void> {
    return this.enqueue(() => replaceText(this.document, this.draft.after));
  }

  /** Adds the quote and scrolls to it, because the handoff's record is usually off screen. */
  quote(quote: Quote): Promise<void> {
    return this.enqueue(async () => {
      await replaceText(this.document, withQuote(this.draft, this.text, quote));
      const at = this.document.positionAt(this.document.getText().lastIndexOf(escapeLine(quote.text)));
      vscode.window.visibleTextEditors
        .find(({ document }) => document === this.document)
        ?.revealRange(new vscode.Range(at, at), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    });
  }

  /** Reads the working tree's changes again. */
  refresh(): Promise<void> {
    return this.enqueue(async () => {
      const project = await this.folder.open();
      this.setDraft(await refreshChanges(project, this.draft));
      this.hasOtherNotes = (await this.readNotes(project)) !== this.notes;
    });
  }

  /** Call this when the user chooses to commit. It leaves out files that were not listed and selected by then. */
  async leaveOutUnseen(): Promise<void> {
    const { status } = this.folder;
    const seen = new Set([...this.choices.include, ...(status ? stateFileNames(status) : [])]);
    await this.refresh();
    for (const path of this.choices.include) if (!isWithin(path, seen)) this.unseen.add(path);
    this.setDraft(this.draft);
  }

  decide(step: string, action: StepAction): Promise<void> {
    return this.enqueue(async () => {
      const old = this.choices.stepActions.get(step) ?? 'keep';
      if (old === action) return;
      if (old !== 'keep') await this.redraft(step, 'keep');
      if (action !== 'keep') await this.redraft(step, action);
    });
  }

  /** Writes the notes, and commits if the user was offered a commit. It can be called again after a failure. */
  complete(withCommit: boolean): Promise<HandoffResult> {
    return this.enqueue(async () => {
      const project = await this.folder.open();
      await this.recordFiles();
      const { text, subject, failedCommit } = this;
      const { include } = this.choices;
      const obstacle = withCommit ? undefined : this.draft.obstacle;
      const draft = { ...this.draft, skipsCommit: this.draft.skipsCommit ?? obstacle };
      const decisions = new Set(this.choices.decisions);
      // Do not repeat what an earlier attempt wrote, unless the user has reverted the file since.
      const isWritten = failedCommit && (await this.readNotes(project)) !== draft.before;
      const result = await completeHandoff(
        project,
        isWritten ? { ...draft, before: failedCommit.text, after: failedCommit.text } : draft,
        {
          text,
          subject,
          include: new Set(include),
          byPerson: true,
          decisions: draft.decisions?.items.filter(({ title }) => decisions.has(title)),
        },
      );
      // Aborting a merge or rebase would discard the notes.
      if (obstacle !== undefined) await takeSnapshot(project, msg`A handoff without a commit`);
      if (result.failure) {
        this.failedCommit = { error: result.failure, text, decisions };
        this.notes = await this.readNotes(project);
        this.hasOtherNotes = false;
      }
      return result;
    });
  }

  /** Clicks and refreshes run one at a time, so that each sees the result of the previous one. */
  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    return (this.pending = this.pending.then(work, work));
  }

  /** The session's changed files, according to the user's selection. */
  private get changed(): string[] {
    const { status } = this.folder;
    const files = new Set([...this.choices.include, ...this.draft.committed]);
    return status ? withoutStateFiles(status, files) : [...files];
  }

  /** Updates the handoff's record to name the selected files, unless the user has rewritten that line. */
  private async recordFiles(): Promise<void> {
    const { draft, text, changed } = this;
    if (isDeepStrictEqual(changed, draft.facts.changed)) return;
    const facts = { ...draft.facts, changed };
    const after = draftAgain(draft, draft.before, facts);
    const kept = new Set([...splitLines(after), ...splitLines(text)]);
    if (!splitLines(draft.after).every((line) => kept.has(line))) return;
    await replaceText(this.document, mergeTexts(draft.after, text, after));
    this.draft = { ...draft, facts, after };
  }

  private setDraft(draft: HandoffDraft): void {
    const changes = draft.changes.map((change) =>
      this.unseen.has(change.path) ? { ...change, leftOut: t('changed just now') } : change,
    );
    const selected = changes.filter(({ path, leftOut }) => this.overrides.get(path) ?? leftOut === undefined);
    this.draft = { ...draft, changes };
    this.choices.include = new Set(selected.map(({ path }) => path));
  }

  private async readNotes(project: Project): Promise<string | undefined> {
    return (await readStateText(project, this.draft.file))?.text;
  }

  /** Drafts again with the step's new action, and keeps what the user has typed. */
  private async redraft(step: string, action: StepAction): Promise<void> {
    const { draft, text } = this;
    const stepActions = new Map([...this.choices.stepActions].filter(([other]) => other !== step)).set(step, action);
    // A step that Claude marked as done remains Claude's claim until the user decides on it.
    const claim = draft.facts.claim && {
      ...draft.facts.claim,
      done: draft.facts.claim.done.filter((other) => other !== step),
    };
    const stepsTo = (wanted: StepAction): string[] =>
      [...stepActions]
        .filter(([other, chosen]) => chosen === wanted && !claim?.done.includes(other))
        .map(([other]) => other);
    const facts = { ...draft.facts, claim, note: { done: stepsTo('finish'), drop: stepsTo('drop') } };
    const after = draftAgain(draft, draft.before, facts);
    const merged = action === 'keep' ? this.withStepRestored(step, after) : this.withStepClosed(step, action, after);
    await replaceText(this.document, merged);
    if (action !== 'keep') this.undoTexts.set(step, { from: text, to: merged });
    this.draft = { ...this.draft, facts, after };
    this.choices.stepActions = stepActions;
    this.hasChosen = true;
  }

  private withStepClosed(step: string, action: 'finish' | 'drop', after: string): string {
    const { draft, text } = this;
    const edited = findEditedStep(draft, draft.after, text, step);
    // A line merge alone would leave behind what the user has typed on and below the step.
    const ours = edited === undefined ? undefined : closeStep(draft, text, edited, action);
    const base = closeStep(draft, draft.after, step, action);
    const merged =
      ours === undefined || base === undefined ? mergeTexts(draft.after, text, after) : mergeTexts(base, ours, after);
    return renumberLike(draft.after, merged);
  }

  private withStepRestored(step: string, after: string): string {
    const { from, to } = this.undoTexts.get(step) ?? { from: after, to: this.draft.after };
    return mergeTexts(to, this.text, from);
  }

  /** The editor normalizes a document's line endings, so restore the original endings of unchanged lines. */
  private get text(): string {
    const withoutEnd = (line: string): string => line.replace(/[\r\n]+$/, '');
    const originals = new Map<string, string[]>();
    for (const line of splitLines(this.draft.after).reverse()) {
      const same = originals.get(withoutEnd(line)) ?? [];
      if (line !== withoutEnd(line)) same.push(line);
      originals.set(withoutEnd(line), same);
    }
    return splitLines(this.document.getText())
      .map((line) => (line === withoutEnd(line) ? line : (originals.get(withoutEnd(line))?.pop() ?? line)))
      .join('');
  }
}

/** Replaces only the lines that differ, so that the cursor stays in place. */
async function replaceText(document: vscode.TextDocument, text: string): Promise<void> {
  const old = splitLines(document.getText());
  const fresh = splitLines(text.replace(/\r\n?|\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n'));
  const { head, tail } = commonEnds(old, fresh);
  const edit = new vscode.WorkspaceEdit();
  const range = new vscode.Range(head, 0, old.length - tail, 0);
  edit.replace(document.uri, range, fresh.slice(head, fresh.length - tail).join(''));
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new BatonError('failed', t('The draft was edited at the same time, so nothing was changed. Try again.'));
  }
}
