// Applies a note to the text of the progress notes. Every line stays, but for an item that is moved or dropped,
// and Baton's earlier records.
import { BatonError } from '../../base/errors';
import { clip, localDay, oneLine } from '../../base/text';
import { inert, matchKey, plainText, withoutPercent } from '../outline/inline';
import { isProperHeading } from '../outline/node';
import { restyle, spliceLines } from '../outline/splice';
import { saysNothing } from '../vocabulary';
import { wordingOf } from '../wording';
import type { Current } from './current';
import type { Entry } from './entries';
import { isUnfinished } from './item';
import { addToGroup, copyOf, dropStep, isDetailOf, removeItem, tickItem, type NewItem } from './lists';
import { unlabelled, withoutOtherMark } from './marks';
import { matchPart, matchSame, OPEN_KINDS, stepAt } from './match';
import { openEntry, takenOver } from './new-entry';
import { withoutOldRecords } from './old-records';
import { belongsInEntry, placeItem } from './placement';
import { among, readProgress, type Item, type ListKind, type Progress, type Surroundings } from './read';
import { addSection } from './sections';

export interface Note {
  goal?: string;
  done?: readonly string[];
  doing?: readonly string[];
  next?: readonly string[];
  /** `next` is the whole list of next steps, and the others are dropped. */
  replaceNext?: boolean;
  issues?: readonly string[];
  lessons?: readonly string[];
  drop?: readonly string[];
}

/** What became of a `done` or a `drop`, which the writer cannot tell from what they typed. */
export interface Outcome {
  action: 'finished' | 'added-as-done' | 'dropped';
  text: string;
}

/** The note with each step's number in `done` and `drop` replaced by that step's words. */
export function withStepsNamed(note: Note, current: Current): Note {
  const named = (texts: Note['done']): Note['done'] => texts?.map((text) => stepAt(current, text)?.raw ?? text);
  return { ...note, done: named(note.done), drop: named(note.drop) };
}

/** The notes in mid-edit. Each step changes the text and reads it again, so no step works from stale positions. */
export class ProgressEdit {
  progress: Progress;
  readonly outcomes: Outcome[] = [];
  private entryIsOurs: boolean;

  constructor(
    private readonly file: string,
    public text: string,
    private readonly now: Date,
    private readonly around: Surroundings = {},
  ) {
    this.progress = readProgress(file, text, around.history);
    // Old entries are history. Only one that Baton opened today is added to.
    const { newest } = this.progress.log;
    this.entryIsOurs = newest?.isOwn === true && newest.day === localDay(now);
  }

  replace(text: string): void {
    this.text = text;
    this.progress = readProgress(this.file, text, this.around.history);
  }

  openEntry(title: 'note' | 'handoff', body: readonly NewItem[]): void {
    this.keepingOpenItems(takenOver(this.progress, 'doing', 'next', 'issues'), () => {
      this.replace(openEntry(this.text, this.progress, wordingOf(this.progress.language)(title), body, this.now));
      const shorter = withoutOldRecords(this.text, this.progress);
      if (shorter !== this.text) this.replace(shorter);
    });
    this.entryIsOurs = true;
  }

  apply(note: Note): void {
    const lines = (texts: readonly string[] = []): string[] =>
      [...new Set(texts.map(oneLine))].filter((text) => !saysNothing(text));
    // A number means a place in the list as it was shown, so all are looked up before anything moves.
    const { drop, done } = withStepsNamed(note, this.shown);
    for (const text of drop ?? []) this.drop(text);
    if (note.goal !== undefined) this.setGoal(unlabelled(inert(note.goal)));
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
    const choices = (first ? found : this.shown.next)
      .slice(0, 10)
      .map((item) => `\n  ${clip(item.text, 200)}`)
      .join('');
    const cause = first
      ? 'matches several items. Give more of one'
      : `matches no open item${choices && '. The next steps are'}`;
    throw new BatonError(
      'usage',
      `Nothing was changed: “${clip(oneLine(text), 200)}” ${cause}${choices ? `:${choices}` : '.'}`,
    );
  }

  private finish(text: string): void {
    if (/^\d+$/.test(text)) {
      throw new BatonError(
        'usage',
        `Nothing was changed: no step has the number ${text}. \`baton status\` lists them.`,
      );
    }
    const candidates = (): Item[] => matchSame(this.progress, OPEN_KINDS, text);
    const [here] = candidates();
    const match = here ?? matchSame(this.shown, OPEN_KINDS, text)[0];
    const ticked = here && !here.entry ? tickItem(this.text, this.progress, here) : undefined;
    const moved = ticked === undefined ? this.take(candidates) : undefined;
    const isListed = (): boolean =>
      this.progress.done.some(
        (item) => (!item.entry || item.entry === this.progress.log.newest) && item.text === plainText(inert(text)),
      );
    if (ticked !== undefined) this.replace(ticked);
    else if (moved) this.add('done', { ...moved, raw: unlabelled(withoutPercent(moved.raw)) });
    else if (match) this.add('done', { raw: unlabelled(inert(match.raw)), details: [] });
    else if (!isListed()) this.add('done', { raw: unlabelled(inert(text)), details: [] });
    const isStillOpen = here?.entry && candidates().some(({ entry }) => entry);
    if (here && isStillOpen) this.strikeOut(here);
    this.outcomes.push(match ? { action: 'finished', text: match.text } : { action: 'added-as-done', text });
  }

  /** Closes an item that stands where nothing may be changed: in an old entry, or in another file. */
  private strikeOut({ raw }: Item): void {
    this.ownEntry();
    const item = { raw: `~~${unlabelled(inert(raw))}~~`, details: [] };
    this.replace(placeItem(this.text, this.progress, 'done', item, this.progress.log.newest));
  }

  /** With the items of the project's other notes. Those files are not changed: a line in this one closes their items. */
  private get shown(): Progress {
    return among(this.progress, this.around);
  }

  /** Adds an item, unless it is there. The same item under one of the kinds in `from` is moved, with its detail. */
  private put(kind: ListKind, text: string, from: readonly ListKind[]): void {
    const raw = inert(text);
    const standing = kind === 'next' ? this.progress.next.slice(0, 1) : this.progress[kind];
    if (standing.some((item) => item.text === plainText(raw))) return;
    const moved = this.take(() =>
      matchSame(this.progress, from, text).filter((item) => matchKey(item.text) === matchKey(plainText(raw))),
    );
    this.add(kind, { details: [], ...moved, raw });
  }

  /** A step that is named again stays as it was written, and is moved only if the new order calls for that. */
  private replaceNext(texts: readonly string[]): void {
    const steps = new Map(
      texts.map((text) => {
        const [kept] = matchSame(this.progress, ['next'], text);
        return [kept?.text ?? plainText(inert(text)), kept?.raw ?? inert(text)];
      }),
    );
    const wanted = [...steps.keys()];
    const elsewhere = this.shown.next.filter(({ file }) => file !== this.file);
    const shown = this.progress.next.map(({ text }) => text);
    // New steps go in before old ones go out, so that they have a list to take their manner from.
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

  /** Removes the matching items, but for those in old entries, and returns the first. */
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

  private add(kind: ListKind, given: NewItem): void {
    const item = { ...given, raw: withoutOtherMark(given.raw, kind) };
    const inEntry = belongsInEntry(this.progress, kind);
    if (inEntry) this.ownEntry();
    this.keepingOpenItems(this.unfinishedIn(this.progress.log.newest), () =>
      this.replace(placeItem(this.text, this.progress, kind, item, inEntry ? this.progress.log.newest : undefined)),
    );
    const wanted = matchKey(plainText(item.raw));
    const written = kind === 'next' ? this.progress.next.slice(0, 1) : this.progress[kind];
    if (!written.some((other) => matchKey(other.text).startsWith(wanted))) throw this.unreadable();
  }

  /** The new goal goes first. The old one stays below it, under a label that takes it out of the brief. */
  private setGoal(goal: string): void {
    const raw = withoutOtherMark(goal, 'goal');
    const { text, progress } = this;
    const say = wordingOf(progress.language);
    const group = progress.groups.find(({ kind, entry }) => kind === 'goal' && !entry);
    const [old] = progress.goal;
    if (old?.text === plainText(raw) || saysNothing(goal)) return;
    if (!group) this.replace(addSection(text, progress, say('goal'), [`- ${raw}`], 'top'));
    else if (group.node.field?.value) {
      this.replace(
        spliceLines(
          text,
          group.node.first,
          group.node.last - group.node.first + 1,
          [group.node.field.lead + raw, say('earlierGoal') + say('colon') + group.node.field.value].flatMap((line) =>
            restyle(progress.outline, group.node, line),
          ),
        ),
      );
    } else if (!old) this.replace(addToGroup(text, progress, group, 'goal', [{ raw, details: [] }]));
    else {
      this.replace(
        spliceLines(text, old.node.first, 0, [
          `- ${raw}`,
          '',
          isProperHeading(group.node) && group.node.rank < 6
            ? `${'#'.repeat(group.node.rank + 1)} ${say('earlierGoal')}`
            : `**${say('earlierGoal')}**`,
          '',
        ]),
      );
    }
  }

  private ownEntry(): void {
    if (!this.entryIsOurs) this.openEntry('note', []);
  }

  /**
   * Notes come in endless shapes. Where an edit would keep an unfinished item from being read, it is refused rather than
   * written. `logged` are those that the newest entry must have afterwards.
   */
  private keepingOpenItems(logged: readonly Item[], change: () => void): void {
    const keysOf = (items: readonly Item[]): string[] => items.map((item) => matchKey(item.text));
    const before = keysOf([...this.unfinishedIn(undefined), ...logged]);
    change();
    const after = keysOf([...this.unfinishedIn(undefined), ...this.unfinishedIn(this.progress.log.newest)]);
    const exact = new Set(after);
    if (!before.every((key) => exact.has(key) || after.some((other) => other.includes(key)))) throw this.unreadable();
  }

  private unfinishedIn(entry: Entry | undefined): Item[] {
    return this.progress.items.filter((item) => item.entry === entry && isUnfinished(item));
  }

  private unreadable(): BatonError {
    return new BatonError(
      'failed',
      `Baton could not add to ${this.file} in a way that reads back, so nothing was changed. Add a "## Next Steps" heading with a list below it, or edit the file by hand.`,
    );
  }
}

export function editNotes(file: string, text: string, note: Note, around?: Surroundings): ProgressEdit {
  const edit = new ProgressEdit(file, text, new Date(), around);
  edit.apply(note);
  return edit;
}
