// Reads progress notes in three stages: a syntax tree; items with kind, status and age; and what of them is current.
import { putsDayFirst } from '../dates';
import type { Feature } from '../features/feature';
import { agesOf, type LineAges } from '../history/ages';
import type { FileHistory } from '../history/read';
import { descendants, isProperHeading, labelOf } from '../outline/node';
import { readOutline } from '../regroup';
import { languageOf } from '../wording';
import { currentOf, type Current } from './current';
import { findLog } from './entries';
import type { Group, Item, ParsedNotes } from './item';
import { findItems } from './items';
import type { Lesson } from './lessons';
import { datedItems, timelineOf, type Notes } from './timeline';

export type { Group, Item };

export type ListKind = 'goal' | 'done' | 'doing' | 'next' | 'issues' | 'lessons';

/** One file, and what is current in it. */
export interface Progress extends Notes, Current {
  /** What is current in this file, whatever other notes and the feature list say. */
  alone: Current;
  /** What stands where the outline has only blank lines, if the notes were read for the brief. */
  skipped?: Skipped[] | undefined;
}

/** What a run of old lines holds. */
export interface Skipped {
  /** From 0. */
  line: number;
  /** The latest first, each once. There are more than these only if no brief could hold them. */
  lessons: Lesson[];
  counts: Record<'lesson' | 'done' | 'superseded' | 'other', number>;
}

/** What the project has beside the text of one file of notes. */
export interface Surroundings {
  history?: FileHistory | undefined;
  others?: readonly Progress[];
  features?: readonly Feature[] | undefined;
}

/** `history` may be that of an earlier text: what is new since then is the newest. */
export function readProgress(file: string, text: string, history?: FileHistory): Progress {
  return withHistory(parseNotes(file, text), text, history);
}

/** The file's text, with what is current in all the project's notes: the steps and numbers that `status` shows. */
export function readAmong(file: string, text: string, around: Surroundings = {}): Progress {
  return among(readProgress(file, text, around.history), around);
}

export function among(progress: Progress, { others = [], features }: Surroundings): Progress {
  return { ...progress, ...currentAmong([progress, ...others], features) };
}

/** Only other notes and passing features can change what a file's own reading has found. */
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

/** `text` is that of `notes` with some lines left blank, so each line keeps its number and its age. */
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
