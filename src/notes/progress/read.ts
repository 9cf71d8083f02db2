// Reads progress notes in three stages: the syntax tree, items with kind, status and age, and the current items.
import { putsDayFirst } from '../dates';
import type { Feature } from '../features/feature';
import { agesOf, type LineAges } from '../history/ages';
import type { FileHistory } from '../history/read';
import { descendants, isProperHeading, labelOf } from '../outline/node';
import { readOutline } from '../regroup';
import { languageOf } from '../wording';
import { findItems } from './classify';
import { currentOf, type Current, type Lesson } from './current';
import { findLog } from './entries';
import type { Group, Item, ParsedNotes } from './item';
import { datedItems, timelineOf, type Notes } from './timeline';

export type { Group, Item };

export type ListKind = 'goal' | 'done' | 'doing' | 'next' | 'issues' | 'lessons';

/** One file, and what is current in it. */
export interface Progress extends Notes, Current {
  /** What is current in this file alone, ignoring other notes and the feature list. */
  alone: Current;
  /** Summaries of the old lines that were blanked, if the notes were abridged for the brief. */
  skipped?: SkippedLines[] | undefined;
}

/** A summary of a range of old lines. */
export interface SkippedLines {
  /** The first line, from 0. */
  line: number;
  /** Latest first, without duplicates. Limited to more than any brief can contain. */
  lessons: Lesson[];
  counts: Record<'lesson' | 'done' | 'superseded' | 'other', number>;
}

/** The rest of the project, as it affects one notes file. */
export interface NotesContext {
  history?: FileHistory | undefined;
  others?: readonly Progress[];
  features?: readonly Feature[] | undefined;
  /** The lessons in the notes of other tasks. */
  sharedLessons?: readonly Item[];
}

/** `history` may belong to an earlier text. Lines added since then count as the newest. */
export function readProgress(file: string, text: string, history?: FileHistory): Progress {
  return withHistory(parseNotes(file, text), text, history);
}

/** Reads one file, with the steps and numbers that `status` shows for all the project's notes. */
export function readWithOtherNotes(file: string, text: string, around: NotesContext = {}): Progress {
  return withOtherNotes(readProgress(file, text, around.history), around);
}

export function withOtherNotes(progress: Progress, around: NotesContext): Progress {
  const { others = [], features, sharedLessons = [] } = around;
  const current = currentAmong([progress, ...others], features);
  return { ...progress, ...current, lessons: [...current.lessons, ...sharedLessons] };
}

/** Reuses a single file's result, which only other notes or passing features can change. */
export function currentAmong(notes: readonly Progress[], features: readonly Feature[] = []): Current {
  const [first] = notes;
  return first && notes.length === 1 && !features.some(({ passes }) => passes)
    ? first.alone
    : currentOf(notes, features);
}

export function parseNotes(file: string, text: string): ParsedNotes {
  const outline = readOutline(file, text);
  const log = findLog(outline.root, putsDayFirst(text) ?? false);
  const { groups, items } = findItems(outline, log);
  const nodes = descendants(outline.root);
  const boxes = nodes.filter((node) => node.box && node.marker.trim()).map((node) => node.box?.toLowerCase());
  const headings = groups.length > 0 ? groups.map(({ node }) => node) : nodes.filter(isProperHeading);
  return {
    file,
    outline,
    items,
    groups,
    log,
    checked: boxes.filter((box) => box === 'x').length,
    unchecked: boxes.filter((box) => box === ' ').length,
    language: languageOf(
      headings.map((node) => labelOf(node) ?? ''),
      text,
    ),
  };
}

export function withHistory(parsed: ParsedNotes, text: string, history: FileHistory | undefined): Progress {
  return withAges(parsed, { ...agesOf(text, history), history });
}

/** `text` is the text of `notes` with some lines blanked, so each line keeps its number and age. */
export function readBlanked(notes: Notes, text: string): Progress {
  const { lastOrder, ageAt, writtenAt, history } = notes;
  return withAges(parseNotes(notes.file, text), { lastOrder, ageAt, writtenAt, history });
}

function withAges(parsed: ParsedNotes, ages: LineAges & Pick<Notes, 'history'>): Progress {
  const log = timelineOf(parsed, ages);
  return withCurrent({ ...parsed, ...ages, log, items: datedItems(parsed, log, ages) });
}

export function withCurrent(notes: Notes): Progress {
  const alone = currentOf([notes]);
  return { ...notes, ...alone, alone };
}

/** Whether new sessions are written as entries, rather than only into sections. */
export function isLog({ log }: Progress): boolean {
  return log.entries.some((entry) => !entry.isRecord);
}
