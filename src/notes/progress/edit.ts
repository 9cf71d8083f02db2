// Applies a note to the progress notes. Only moved or dropped items and Baton's earlier records are ever removed.
import { BatonError } from '../../base/errors';
import { msg, multiline } from '../../base/message';
import { clip, localDay, oneLine } from '../../base/text';
import { escapeLine, matchKey, plainText, withoutPercent } from '../outline/inline';
import { isProperHeading } from '../outline/node';
import { rewriteNode, spliceLines } from '../outline/splice';
import { isNone } from '../vocabulary';
import { wordingOf } from '../wording';
import type { Current } from './current';
import type { LogEntry } from './entries';
import { withoutOldRecords } from './handoff-records';
import { isUnfinished } from './item';
import { addToGroup, copyOf, dropStep, isDetailOf, removeItem, tickItem, type NewItem } from './lists';
import { escapeLabel, escapeMarks } from './marks';
import { matchPart, matchSame, OPEN_KINDS, stepAt } from './match';
import { carriedItems, openEntry } from './new-entry';
import { addSection, belongsInEntry, placeItem } from './placement';
import { readProgress, withOtherNotes, type Item, type ListKind, type NotesContext, type Progress } from './read';

export interface Note {
  goal?: string;
  done?: readonly string[];
  doing?: readonly string[];
  next?: readonly string[];
  /** `next` replaces all existing next steps. */
  replaceNext?: boolean;
  issues?: readonly string[];
  lessons?: readonly string[];
  drop?: readonly string[];
}

/** The result of a `done` or `drop`, reported because the text may or may not have matched an item. */
export interface Outcome {
  action: 'finished' | 'added-as-done' | 'dropped';
  text: string;
}

/** Replaces each step number in `done` and `drop` with that step's text. */
export function withStepsNamed(note: Note, current: Current): Note {
  const named = (texts: Note['done']): Note['done'] => texts?.map((text) => stepAt(current, text)?.raw ?? text);
  return { ...note, done: named(note.done), drop: named(note.drop) };
}

/** An edit in progress. The text is parsed again after each change, so positions are never stale. */
export class ProgressEdit {
  progress: Progress;
  readonly outcomes: Outcome[] = [];
  private entryIsOurs: boolean;

  constructor(
    private readonly file: string,
    public text: string,
    private readonly now: Date,
    private readonly around: NotesContext = {},
  ) {
    this.progress = readProgress(file, text, around.history);
    // Old entries are never changed. Only an entry that Baton opened today can be extended.
    const { newest } = this.progress.log;
    this.entryIsOurs = newest?.isOwn === true && newest.day === localDay(now);
  }

  replace(text: string): void {
    this.text = text;
    this.progress = readProgress(this.file, text, this.around.history);
  }

  openEntry(kind: 'note' | 'handoff' | 'merged', body: readonly NewItem[], suffix = ''): void {
    const title = wordingOf(this.progress.language)(kind) + suffix;
    this.keepingOpenItems(carriedItems(this.progress, 'doing', 'next', 'issues'), () => {
      this.replace(openEntry(this.text, this.progress, title, body, this.now));
      const shorter = withoutOldRecords(this.text, this.progress);
      if (shorter !== this.text) this.replace(shorter);
    });
    this.entryIsOurs = true;
  }

  apply(note: Note): void {
    const lines = (texts: readonly string[] = []): string[] =>
      [...new Set(texts.map(oneLine))].filter((text) => !isNone(text));
    // Step numbers refer to the list as it was shown, so resolve them all before anything moves.
    const { drop, done } = withStepsNamed(note, this.shown);
    for (const text of drop ?? []) this.drop(text);
    if (note.goal !== undefined) this.setGoal(escapeLabel(escapeLine(note.goal)));
    for (const text of lines(done)) this.finish(text);
    for (const text of lines(note.doing)) this.put('doing', text, ['doing', 'next']);
    for (const text of lines(note.issues)) this.put('issues', text, []);
    for (const text of lines(note.lessons)) this.put('lessons', text, []);
    if (note.replaceNext) this.replaceNext(lines(note.next));
    else for (const text of lines(note.next).reverse()) this.put('next', text, ['next']);
  }

  private drop(text: string): void {
    const candidates = (): Item[] => matchPart(this.progress, text);
    const here = candidates();
    const found = here.length > 0 ? here : matchPart(this.shown, text);
    const [first] = found;
    if (first && found.every((item) => item.text === first.text)) {
      this.take(candidates);
      if (here.length === 0 || candidates().length > 0) this.strikeOut(first);
      this.outcomes.push({ action: 'dropped', text: first.text });
      return;
    }
    const choices = (first ? found : this.shown.next).slice(0, 10).map((item) => `  ${clip(item.text, 200)}`);
    const given = clip(oneLine(text), 200);
    const cause = first
      ? msg`Nothing was changed: “${given}” matches several items. Use more words from one of them:`
      : choices.length > 0
        ? msg`Nothing was changed: “${given}” matches no open item. The next steps are:`
        : msg`Nothing was changed: “${given}” matches no open item.`;
    throw new BatonError('usage', multiline([cause, ...choices]));
  }

  private finish(text: string): void {
    if (/^\d+$/.test(text)) {
      throw new BatonError(
        'usage',
        msg`Nothing was changed: no step has the number ${text}. \`baton status\` lists them.`,
      );
    }
    const candidates = (): Item[] => matchSame(this.progress, OPEN_KINDS, text);
    const [here] = candidates();
    const match = here ?? matchSame(this.shown, OPEN_KINDS, text)[0];
    const ticked = here && !here.entry ? tickItem(this.text, this.progress, here) : undefined;
    const moved = ticked === undefined ? this.take(candidates) : undefined;
    const isListed = (): boolean =>
      this.progress.done.some(
        (item) => (!item.entry || item.entry === this.progress.log.newest) && item.text === plainText(escapeLine(text)),
      );
    if (ticked !== undefined) this.replace(ticked);
    else if (moved) this.add('done', { ...moved, raw: escapeLabel(withoutPercent(moved.raw)) });
    else if (match) this.add('done', { raw: escapeLabel(escapeLine(match.raw)), details: [] });
    else if (!isListed()) this.add('done', { raw: escapeLabel(escapeLine(text)), details: [] });
    const isStillOpen = here?.entry && candidates().some(({ entry }) => entry);
    if (here && isStillOpen) this.strikeOut(here);
    this.outcomes.push(match ? { action: 'finished', text: match.text } : { action: 'added-as-done', text });
  }

  /** Adds a struck-out copy, to close an item that cannot be edited: one in an old entry or another file. */
  private strikeOut({ raw }: Item): void {
    this.ownEntry();
    const item = { raw: `~~${escapeLabel(escapeLine(raw))}~~`, details: [] };
    this.replace(placeItem(this.text, this.progress, 'done', item, this.progress.log.newest));
  }

  /** Includes the items of the other notes. Those are never edited: a line in this file closes their items. */
  private get shown(): Progress {
    return withOtherNotes(this.progress, this.around);
  }

  /** Adds an item unless it exists. A matching item in one of the `from` lists is moved, with its detail. */
  private put(kind: ListKind, text: string, from: readonly ListKind[]): void {
    const raw = escapeLine(text);
    const existing = kind === 'next' ? this.progress.next.slice(0, 1) : this.progress[kind];
    if (existing.some((item) => item.text === plainText(raw))) return;
    const moved = this.take(() =>
      matchSame(this.progress, from, text).filter((item) => matchKey(item.text) === matchKey(plainText(raw))),
    );
    this.add(kind, { details: [], ...moved, raw });
  }

  /** A step that is listed again keeps its text, and moves only if the new order requires it. */
  private replaceNext(texts: readonly string[]): void {
    const steps = new Map(
      texts.map((text) => {
        const [kept] = matchSame(this.progress, ['next'], text);
        return [kept?.text ?? plainText(escapeLine(text)), kept?.raw ?? escapeLine(text)];
      }),
    );
    const wanted = [...steps.keys()];
    const elsewhere = this.shown.next.filter(({ file }) => file !== this.file);
    const shown = this.progress.next.map(({ text }) => text);
    // Add new steps before removing old ones, so that they can copy the existing list's style.
    const places = wanted.map((text) => shown.indexOf(text));
    const lastMoved = places.findLastIndex((place, index) => place < 0 || place > (places[index + 1] ?? Infinity));
    for (const [text, raw] of [...steps].slice(0, lastMoved + 1).reverse()) {
      const moved = this.take(() => this.progress.next.filter((item) => item.text === text));
      this.add('next', moved ?? { raw, details: [] });
    }

    const dropped = new Set<string>();
    const unwanted = (): Item[] => {
      const kept = this.progress.next.filter(({ text }) => steps.has(text) || !shown.includes(text));
      return this.progress.next.filter((item) => !kept.some((step) => step === item || isDetailOf(step, item)));
    };
    if (unwanted().some(({ entry }) => entry)) this.ownEntry();
    for (let item = unwanted().at(-1); item; item = unwanted().at(-1)) {
      dropped.add(item.text);
      const before = this.text;
      this.replace(dropStep(before, this.progress, item));
      if (this.text === before) throw this.unreadable();
    }
    for (const step of elsewhere.filter(({ text }) => !steps.has(text))) {
      this.strikeOut(step);
      this.outcomes.push({ action: 'dropped', text: step.text });
    }
    for (const text of new Set(shown)) if (dropped.has(text)) this.outcomes.push({ action: 'dropped', text });
  }

  /** Removes the matching items, except those in old entries, and returns the first. */
  private take(candidates: () => Item[]): NewItem | undefined {
    if (candidates().some(({ entry }) => entry)) this.ownEntry();
    const [first] = candidates();
    const taken = first && copyOf(this.progress, first);
    for (let left = candidates().length; left > 0; left--) {
      const item = candidates().find(({ entry }) => !entry || entry === this.progress.log.newest);
      if (item) this.replace(removeItem(this.text, this.progress, item));
    }
    return taken;
  }

  add(kind: ListKind, given: NewItem): void {
    const item = { ...given, raw: escapeMarks(given.raw, kind) };
    const inEntry = belongsInEntry(this.progress, kind);
    if (inEntry) this.ownEntry();
    this.keepingOpenItems(this.unfinishedIn(this.progress.log.newest), () =>
      this.replace(placeItem(this.text, this.progress, kind, item, inEntry ? this.progress.log.newest : undefined)),
    );
    const wanted = matchKey(plainText(item.raw));
    const written = kind === 'next' ? this.progress.next.slice(0, 1) : this.progress[kind];
    if (!written.some((other) => matchKey(other.text).startsWith(wanted))) throw this.unreadable();
  }

  /** The new goal goes first. The old one stays below it as "Earlier goal", which the brief omits. */
  private setGoal(goal: string): void {
    const raw = escapeMarks(goal, 'goal');
    const { text, progress } = this;
    const say = wordingOf(progress.language);
    const group = progress.groups.find(({ kind, entry }) => kind === 'goal' && !entry);
    const [old] = progress.goal;
    if (old?.text === plainText(raw) || isNone(goal)) return;
    if (!group) this.replace(addSection(text, progress, say('goal'), [`- ${raw}`], 'top'));
    else if (group.node.field?.value) {
      const { lead, value } = group.node.field;
      const earlier = say('earlierGoal') + say('colon') + value;
      this.replace(rewriteNode(text, progress.outline, group.node, lead + raw, earlier));
    } else if (!old) this.replace(addToGroup(text, progress, group, 'goal', [{ raw, details: [] }]));
    else {
      const canNest = isProperHeading(group.node) && group.node.rank < 6;
      const heading = canNest
        ? `${'#'.repeat(group.node.rank + 1)} ${say('earlierGoal')}`
        : `**${say('earlierGoal')}**`;
      this.replace(spliceLines(text, old.node.first, 0, [`- ${raw}`, '', heading, '']));
    }
  }

  private ownEntry(): void {
    if (!this.entryIsOurs) this.openEntry('note', []);
  }

  /**
   * Runs `change`, and throws if an unfinished item can no longer be read afterwards, which can happen in unusual
   * layouts. `logged` are the items that the newest entry must still contain.
   */
  private keepingOpenItems(logged: readonly Item[], change: () => void): void {
    const keysOf = (items: readonly Item[]): string[] => items.map((item) => matchKey(item.text));
    const before = keysOf([...this.unfinishedIn(undefined), ...logged]);
    change();
    const after = keysOf([...this.unfinishedIn(undefined), ...this.unfinishedIn(this.progress.log.newest)]);
    const exact = new Set(after);
    if (!before.every((key) => exact.has(key) || after.some((other) => other.includes(key)))) throw this.unreadable();
  }

  private unfinishedIn(entry: LogEntry | undefined): Item[] {
    return this.progress.items.filter((item) => item.entry === entry && isUnfinished(item));
  }

  private unreadable(): BatonError {
    return new BatonError(
      'failed',
      msg`Baton could not safely add to ${this.file}, so nothing was changed. Add a "## Next Steps" heading with a list below it, or edit the file manually.`,
    );
  }
}

export function editNotes(file: string, text: string, note: Note, around?: NotesContext): ProgressEdit {
  const edit = new ProgressEdit(file, text, new Date(), around);
  edit.apply(note);
  return edit;
}
