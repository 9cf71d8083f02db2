// One handoff under review: its draft in an editable diff, and the choices made beside it.
import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError } from '../../base/errors';
import { commonEnds, splitLines } from '../../base/text';
import { readStateText } from '../../base/text-file';
import { takeSnapshot } from '../../evidence/snapshots';
import type { Project } from '../../git/project';
import { completeHandoff, unreviewed, type HandoffResult } from '../../handoff/complete';
import { mergeTexts } from '../../handoff/merge';
import { renumberLike } from '../../handoff/merge-numbers';
import { defaultSubject, refreshChanges, type HandoffDraft } from '../../handoff/prepare';
import { draftAgain } from '../../handoff/redraft-notes';
import { inert } from '../../notes/outline/inline';
import type { Item } from '../../notes/progress/read';
import { stateFileNames, withoutStateFiles } from '../../notes/state-files';
import type { Folder } from '../folder';
import { withQuote, type Quote } from './quotes';
import type { Choices, Fate, Rejection, ReviewState } from './review-rows';
import { asEdited, openSteps, settleStep } from './step-edits';

export class Review implements ReviewState {
  readonly choices: Choices;
  readonly steps: Item[];
  rejection: Rejection | undefined;
  hasOtherNotes = false;
  private readonly opened: HandoffDraft;
  /** The notes as this review last knew them on disk. */
  private notes: string | undefined;
  /** The user's own ticks. Every other file follows its default, which can change with the file. */
  private readonly ticks = new Map<string, boolean>();
  private readonly unseen = new Set<string>();
  /** The text on either side of a Finish or Drop, so that Keep can bring the step back as the user had it. */
  private readonly settled = new Map<string, { from: string; to: string }>();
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
      include: new Set(unreviewed(draft).include),
      fates: new Map(finished.map(({ raw }) => [raw, 'finish'])),
      decisions: new Set(draft.decisions?.items.map(({ title }) => title)),
    };
  }

  /** Whether closing it would lose anything. A draft by Claude was paid for. */
  get isEdited(): boolean {
    const { after, facts } = this.opened;
    return this.hasChosen || this.text !== after || this.choices.subject !== undefined || facts.claim !== undefined;
  }

  /** Until the user words it, it follows their choices, so that it names no file that stays out of the commit. */
  get subject(): string {
    const { choices, draft } = this;
    const { status } = this.folder;
    if (choices.subject !== undefined || !status) return choices.subject ?? draft.subject;
    return defaultSubject(status, { ...draft.facts, changed: this.changed });
  }

  /** Select All and one key would otherwise erase the project's notes. */
  get isEmptied(): boolean {
    const size = (text: string): number => text.replace(/\s/g, '').length;
    return size(this.text) < size(this.draft.after) / 10;
  }

  get commits(): boolean {
    return (this.draft.skipsCommit ?? this.draft.obstacle) === undefined;
  }

  tick(list: 'include' | 'decisions', id: string, isTicked: boolean): void {
    this.choices[list][isTicked ? 'add' : 'delete'](id);
    if (list === 'include') this.ticks.set(id, isTicked);
    this.hasChosen = true;
  }

  restore(): Promise<void> {
    return this.inTurn(() => replaceText(this.document, this.draft.after));
  }

  /** Scrolls to it, since the record is mostly out of sight. */
  quote(quote: Quote): Promise<void> {
    return this.inTurn(async () => {
      await replaceText(this.document, withQuote(this.draft, this.text, quote));
      const at = this.document.positionAt(this.document.getText().lastIndexOf(inert(quote.text)));
      vscode.window.visibleTextEditors
        .find(({ document }) => document === this.document)
        ?.revealRange(new vscode.Range(at, at), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    });
  }

  /** Catches up with the working tree. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      const project = await this.folder.open();
      this.list(await refreshChanges(project, this.draft));
      this.hasOtherNotes = (await this.readNotes(project)) !== this.notes;
    });
  }

  /** Call it as the user chooses to commit. A file that was not listed and ticked by then has not been reviewed. */
  async leaveOutUnseen(): Promise<void> {
    const { status } = this.folder;
    const seen = new Set([...this.choices.include, ...(status ? stateFileNames(status) : [])]);
    await this.refresh();
    for (const path of this.choices.include) if (!seen.has(path)) this.unseen.add(path);
    this.list(this.draft);
  }

  decide(step: string, fate: Fate): Promise<void> {
    return this.inTurn(async () => {
      const old = this.choices.fates.get(step) ?? 'keep';
      if (old === fate) return;
      if (old !== 'keep') await this.redraft(step, 'keep');
      if (fate !== 'keep') await this.redraft(step, fate);
    });
  }

  /** Writes the notes, and commits if that is what the user was offered. After a failure it can be called again. */
  complete(withCommit: boolean): Promise<HandoffResult> {
    return this.inTurn(async () => {
      const project = await this.folder.open();
      await this.recordFiles();
      const { text, subject, rejection } = this;
      const { include } = this.choices;
      const obstacle = withCommit ? undefined : this.draft.obstacle;
      const draft = { ...this.draft, skipsCommit: this.draft.skipsCommit ?? obstacle };
      const decisions = new Set(this.choices.decisions);
      // What an earlier attempt wrote is not written twice, unless the user has reverted the file since.
      const isWritten = rejection && (await this.readNotes(project)) !== draft.before;
      const result = await completeHandoff(
        project,
        isWritten ? { ...draft, before: rejection.text, after: rejection.text } : draft,
        {
          text,
          subject,
          include: new Set(include),
          byPerson: true,
          decisions: draft.decisions?.items.filter(({ title }) => decisions.has(title)),
        },
      );
      // Aborting a merge or rebase would discard the notes.
      if (obstacle !== undefined) await takeSnapshot(project, 'A handoff without a commit');
      if (result.failure) {
        this.rejection = { error: result.failure, text, decisions };
        this.notes = await this.readNotes(project);
        this.hasOtherNotes = false;
      }
      return result;
    });
  }

  /** Clicks and refreshes take turns, so that each builds on the last. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    return (this.pending = this.pending.then(work, work));
  }

  /** The session's work as the user has chosen it. */
  private get changed(): string[] {
    const { status } = this.folder;
    const files = new Set([...this.choices.include, ...this.draft.committed]);
    return status ? withoutStateFiles(status, files) : [...files];
  }

  /** The record names the files that were ticked in the end, unless the user has rewritten that line. */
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

  private list(draft: HandoffDraft): void {
    const changes = draft.changes.map((change) =>
      this.unseen.has(change.path) ? { ...change, leftOut: t('changed just now') } : change,
    );
    const ticked = changes.filter(({ path, leftOut }) => this.ticks.get(path) ?? leftOut === undefined);
    this.draft = { ...draft, changes };
    this.choices.include = new Set(ticked.map(({ path }) => path));
  }

  private async readNotes(project: Project): Promise<string | undefined> {
    return (await readStateText(project, this.draft.file))?.text;
  }

  /** Drafts again with the step's new fate, and keeps what the user has typed. */
  private async redraft(step: string, fate: Fate): Promise<void> {
    const { draft, text } = this;
    const fates = new Map([...this.choices.fates].filter(([other]) => other !== step)).set(step, fate);
    // A step that Claude finished stays its claim until the user decides on it.
    const claim = draft.facts.claim && {
      ...draft.facts.claim,
      done: draft.facts.claim.done.filter((other) => other !== step),
    };
    const stepsTo = (wanted: Fate): string[] =>
      [...fates].filter(([other, chosen]) => chosen === wanted && !claim?.done.includes(other)).map(([other]) => other);
    const facts = { ...draft.facts, claim, note: { done: stepsTo('finish'), drop: stepsTo('drop') } };
    const after = draftAgain(draft, draft.before, facts);
    const merged = fate === 'keep' ? this.withStepBack(step, after) : this.withStepSettled(step, fate, after);
    await replaceText(this.document, merged);
    if (fate !== 'keep') this.settled.set(step, { from: text, to: merged });
    this.draft = { ...this.draft, facts, after };
    this.choices.fates = fates;
    this.hasChosen = true;
  }

  private withStepSettled(step: string, fate: 'finish' | 'drop', after: string): string {
    const { draft, text } = this;
    const edited = asEdited(draft, draft.after, text, step);
    // A merge of lines would leave behind what the user has typed on the step and below it.
    const ours = edited === undefined ? undefined : settleStep(draft, text, edited, fate);
    const base = settleStep(draft, draft.after, step, fate);
    const merged =
      ours === undefined || base === undefined ? mergeTexts(draft.after, text, after) : mergeTexts(base, ours, after);
    return renumberLike(draft.after, merged);
  }

  private withStepBack(step: string, after: string): string {
    const { from, to } = this.settled.get(step) ?? { from: after, to: this.draft.after };
    return mergeTexts(to, this.text, from);
  }

  /** The editor gives a document one kind of line end. Lines that the user left alone get their own back. */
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

/** Touches only the part that differs, which leaves the cursor where it is. */
async function replaceText(document: vscode.TextDocument, text: string): Promise<void> {
  const old = splitLines(document.getText());
  const fresh = splitLines(text.replace(/\r\n?|\n/g, document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n'));
  const { head, tail } = commonEnds(old, fresh);
  const edit = new vscode.WorkspaceEdit();
  const range = new vscode.Range(head, 0, old.length - tail, 0);
  edit.replace(document.uri, range, fresh.slice(head, fresh.length - tail).join(''));
  if (!(await vscode.workspace.applyEdit(edit))) {
    throw new BatonError('failed', t('The draft was being edited just then, so nothing was changed. Try again.'));
  }
}
