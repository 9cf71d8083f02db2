// One handoff under review: its draft in an editable diff, and the choices made beside it.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { BatonError } from '../../base/errors';
import { splitLines } from '../../base/text';
import { unreviewed, type Review as Reviewed } from '../../handoff/complete';
import { draftNotes } from '../../handoff/draft';
import { mergeTexts } from '../../handoff/merge';
import type { HandoffDraft } from '../../handoff/prepare';
import { readProgress, type Item } from '../../notes/progress/read';
import { templateOf } from '../../notes/templates';
import type { Folder } from '../folder';
import type { Choices, Fate } from './review-rows';

export class Review {
  readonly choices: Choices;
  readonly steps: Item[];
  private deciding = Promise.resolve();

  constructor(
    readonly folder: Folder,
    public draft: HandoffDraft,
    readonly document: vscode.TextDocument,
  ) {
    const { doing, next } = readProgress(draft.file, draft.before ?? '');
    this.steps = [...doing, ...next];
    const finished = this.steps.filter(({ raw }) => draft.facts.claim?.done.includes(raw));
    this.choices = {
      subject: draft.subject,
      include: new Set(unreviewed(draft).include),
      fates: new Map(finished.map(({ raw }) => [raw, 'finish'])),
      decisions: new Set(draft.decisions?.items.map(({ title }) => title)),
    };
  }

  get result(): Reviewed {
    const { subject, include, decisions } = this.choices;
    return {
      text: this.text,
      subject,
      include,
      byPerson: true,
      decisions: this.draft.decisions?.items.filter(({ title }) => decisions.has(title)),
    };
  }

  /** Quick clicks take turns, so that each builds on the last. */
  decide(step: string, fate: Fate): Promise<void> {
    this.deciding = this.deciding.catch(() => undefined).then(() => this.redraft(step, fate));
    return this.deciding;
  }

  /** Drafts again with the step's new fate, and keeps what the user has typed. */
  private async redraft(step: string, fate: Fate): Promise<void> {
    const { draft, document } = this;
    const fates = new Map(this.choices.fates).set(step, fate);
    // A step that Claude finished stays its claim until the user decides on it.
    const claim = draft.facts.claim && {
      ...draft.facts.claim,
      done: draft.facts.claim.done.filter((text) => text !== step),
    };
    const stepsTo = (wanted: Fate): string[] =>
      [...fates].filter(([text, chosen]) => chosen === wanted && !claim?.done.includes(text)).map(([text]) => text);
    const facts = { ...draft.facts, claim, note: { done: stepsTo('finish'), drop: stepsTo('drop') } };
    const after = draftNotes(draft.file, draft.before ?? templateOf('progress'), facts);
    const merged = mergeTexts(draft.after, this.text, after);
    if (merged === undefined) {
      throw new BatonError(
        'usage',
        t('You have edited the lines around this step, so make this change in the draft too.'),
      );
    }
    await replaceText(document, merged);
    this.draft = { ...draft, facts, after };
    this.choices.fates = fates;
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

async function replaceText(document: vscode.TextDocument, text: string): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  await vscode.workspace.applyEdit(edit);
}
