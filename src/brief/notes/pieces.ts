// The part of the brief that quotes the progress notes. Lines compete by rank, and keep the headings above them.
import type { ArchivedLessons } from '../../notes/archived-lessons';
import { decisionsInNotes } from '../../notes/decisions/read';
import { isOld, type Age } from '../../notes/history/ages';
import { lineKey } from '../../notes/history/blame';
import { descendants, type Node } from '../../notes/outline/node';
import type { Progress } from '../../notes/progress/read';
import { notesInUse, type StateFiles } from '../../notes/state-files';
import { Queue, type Piece, type Priorities, type Share } from '../pack';
import {
  fileSection,
  FULL_BYTES,
  headingPiece,
  labelled,
  quotedBlock,
  quotedPiece,
  safeLine,
  SHORT_BYTES,
  shortenStep,
} from '../quote';
import { Freshness, NOUNS, omitLine, wordsOf, type Excerpt, type NotesFile, type Section } from './excerpt';
import { listSections, listsOf } from './lists';
import { restSections } from './rest';

export interface QuotedNotes {
  pieces: Piece[];
  /** Whether the pieces already include the decision at this line, counted from 1. */
  hasDecision: (file: string, line: number) => boolean;
}

type Ranked = Pick<Excerpt, 'text' | 'line' | 'age' | 'share' | 'rank' | 'freshRank'>;

/** Shorter lines, such as "Tests pass", are not duplicates: they mean something different under each heading. */
const DISTINCTIVE_LETTERS = 16;

/** The file that says what is next comes first. */
export function notesPieces(state: StateFiles, archives: readonly ArchivedLessons[]): QuotedNotes {
  const { current } = state;
  const leading = (current.next[0] ?? current.doing[0])?.file;
  const own = notesInUse(state).sort((a, b) => Number(b.file === leading) - Number(a.file === leading));
  const all = [...own, ...state.sharedNotes];
  const lists = listsOf(current);
  const listedApart = new Map<string, Node[]>();
  const files = all.map((notes) => {
    const isShared = !own.includes(notes);
    const source: NotesFile = {
      notes,
      freshness: new Freshness(notes, isShared ? [notes] : own),
      taken: new Set(),
      omitted: new Map(),
    };
    if (isShared) return { source, sections: listSections(source, lists).map(asOlder) };
    for (const { line, counts } of notes.skipped ?? []) {
      for (const noun of ['lesson', 'done', 'superseded', 'other'] as const) omitLine(source, noun, line, counts[noun]);
    }
    listedApart.set(notes.file, takeOlderDecisions(source));
    takeSuperseded(notes, source.taken);
    const sections = [...listSections(source, lists), ...restSections(source)];
    return { source, sections: sections.sort((a, b) => Number(a.isLast ?? false) - Number(b.isLast ?? false)) };
  });
  const skipped = all.map(({ file, skipped = [] }) => ({ file, lessons: skipped.flatMap(({ lessons }) => lessons) }));
  const archived = [...skipped, ...archives].map(({ file, lessons }) => ({
    file,
    lessons: lessons.map(({ raw, line, isRule }): Ranked => ({
      text: raw,
      line: line - 1,
      share: isRule ? 'rules' : 'lessons',
      rank: Number.MAX_VALUE,
      freshRank: undefined,
    })),
  }));
  const priorities = prioritize([
    ...files.flatMap(({ sections }) => sections.flatMap(({ excerpts }) => excerpts)),
    ...archived.flatMap(({ lessons }) => lessons),
  ]);

  const pieceOf = (file: string, excerpt: Ranked, lead: string, noun: Excerpt['noun']): Piece => {
    const { text, line, share, age } = excerpt;
    const rest = {
      noun: NOUNS[noun],
      place: { file, line: line + 1 },
      key: () => keyOf(text),
      ...priorities.get(excerpt),
    };
    if (text.includes('\n')) return quotedBlock(lead, text, rest);
    const shorten = ['doing', 'next', 'stillOpen'].includes(share) ? shortenStep : safeLine;
    const suffix = age === undefined ? '' : ` (${age})`;
    return quotedPiece(lead, text, rest, (words, bytes) => shorten(words, bytes) + suffix);
  };
  const ofNotes = files.map(({ source, sections }) => {
    const { file } = source.notes;
    const pieces = sections.flatMap((section) => {
      const unranked = section.excerpts.filter((excerpt) => !priorities.has(excerpt));
      for (const { noun, line } of unranked) omitLine(source, noun, line);
      const excerpts = section.excerpts.filter((excerpt) => priorities.has(excerpt));
      return nest(source, { ...section, excerpts }, (excerpt, lead) => pieceOf(file, excerpt, lead, excerpt.noun));
    });
    const counted = Array.from(source.omitted, ([noun, { count, line }]): Piece => ({
      full: () => '',
      noun: NOUNS[noun],
      place: { file, line: line + 1 },
      count,
    }));
    return fileSection(file, [...pieces, ...counted]);
  });
  const ofArchives = archived.map(({ file, lessons }) => {
    const pieces = labelled('Rules and lessons', lessons, (lesson, lead) => pieceOf(file, lesson, lead, 'lesson'));
    return fileSection(file, pieces, all.some((notes) => notes.file === file) ? 'Also from' : 'From');
  });
  return {
    pieces: [...ofNotes, ...ofArchives],
    hasDecision: (file, line) =>
      listedApart.get(file)?.every(({ first, end }) => line <= first || line > end + 1) ?? false,
  };
}

/** Reserves the sections of decisions that the last session did not write. They are listed with the decision log. */
function takeOlderDecisions({ notes, freshness, taken }: NotesFile): Node[] {
  const sections = notes.groups
    .filter(({ kind }) => kind === 'decisions')
    .map(({ node }) => node)
    .filter(({ first, end }) => !freshness.hasHistory || !freshness.isFresh({ first, last: end }));
  for (const section of sections) for (const node of [section, ...descendants(section)]) taken.add(node);
  return sections;
}

function takeSuperseded(notes: Progress, taken: Set<Node>): void {
  const old = decisionsInNotes(notes).filter(({ superseded }) => superseded);
  for (const node of old.length > 0 ? descendants(notes.outline.root) : []) {
    if (old.some(({ node: { first, end } }) => first <= node.first && node.first <= end)) taken.add(node);
  }
}

/** Another task's last session was not this one's. */
function asOlder(section: Section): Section {
  return { ...section, excerpts: section.excerpts.map((excerpt) => ({ ...excerpt, freshRank: undefined })) };
}

/** The last session's lines also join a queue of their own. An excerpt gets no priority if its queues are full. */
function prioritize(excerpts: Ranked[]): Map<Ranked, Priorities> {
  const queues = new Map<Share, { queue: Queue; texts: Set<string> }>();
  const found = new Map<Ranked, Priorities>();
  const enqueue = (share: Share, excerpt: Ranked): void => {
    const { queue, texts } = queues.get(share) ?? { queue: new Queue(share), texts: new Set() };
    if (!queues.has(share)) queues.set(share, { queue, texts });
    if (queue.isFull) return;
    // A repeated line takes no space.
    const bytes =
      texts.has(excerpt.text) && excerpt.text.length > DISTINCTIVE_LETTERS ? 0 : Buffer.byteLength(excerpt.text) + 5;
    texts.add(excerpt.text);
    const short = excerpt.text.includes('\n') ? bytes : Math.min(bytes, SHORT_BYTES);
    found.set(excerpt, queue.next({ short, full: Math.min(bytes, FULL_BYTES) }, found.get(excerpt)));
  };
  excerpts.sort((a, b) => a.rank - b.rank);
  const fresh = excerpts.filter(({ freshRank }) => freshRank !== undefined);
  for (const excerpt of fresh.sort((a, b) => (a.freshRank ?? 0) - (b.freshRank ?? 0))) enqueue('lastSession', excerpt);
  for (const excerpt of excerpts) {
    const isOfOlder = excerpt.share === 'general' || excerpt.share === 'earlier';
    if (excerpt.freshRank === undefined || !isOfOlder) enqueue(excerpt.share, excerpt);
  }
  return found;
}

function keyOf(text: string): string {
  const letters = lineKey(text.slice(0, FULL_BYTES));
  return letters.length < DISTINCTIVE_LETTERS ? '' : letters;
}

/** A node, or the header of a table. */
type Context = Node | readonly string[];

interface Level {
  context: Context;
  piece: Piece;
  /** The age of the newest line below this level. */
  age?: Age;
}

const CONTEXT_BYTES = 200;

export function nest(source: NotesFile, section: Section, pieceOf: (excerpt: Excerpt, lead: string) => Piece): Piece[] {
  const top: Piece[] = [];
  let open: Level[] = [];
  const append = (level: Level): void => {
    const parent = open.at(-1)?.piece;
    (parent ? (parent.children ??= []) : top).push(level.piece);
    open.push(level);
  };
  for (const excerpt of section.excerpts) {
    const { node } = excerpt;
    const above = ancestorsOf(source.notes.outline.root, node).filter(section.isContext);
    const path: Context[] = node.table?.header.length ? [...above, node.table.header] : above;
    const parted = open.findIndex(({ context }, depth) => context !== path[depth]);
    if (parted >= 0) open = open.slice(0, parted);
    for (const context of path.slice(open.length)) append(levelOf(source, section, context, open));
    const age = source.freshness.ageOf(node);
    for (const level of open) if (!level.age || age.order > level.age.order) level.age = age;
    append({ context: node, piece: pieceOf(excerpt, indentIn(open) + (excerpt.lead ?? markerOf(node, open))) });
  }
  return section.label === undefined ? top : [headingPiece(`> ${section.label}:`, top)];
}

function levelOf({ freshness, notes }: NotesFile, { isDated }: Section, context: Context, open: Level[]): Level {
  const indent = indentIn(open);
  const marker = 'type' in context ? markerOf(context, open) : '';
  const text = (): string => {
    if (!('type' in context)) return indent + safeLine(`| ${context.join(' | ')} |`, CONTEXT_BYTES);
    const entry = notes.log.entries.find(({ node }) => node === context);
    const age = entry ? notes.log.places.get(entry) : level.age;
    const isInEntry =
      !entry && notes.log.entries.some(({ node, end }) => node.first < context.first && context.first <= end);
    const note =
      isDated && context.type === 'heading' && !isInEntry && age && isOld(age) ? freshness.describe(age) : undefined;
    return `${indent}${marker}${safeLine(wordsOf(context), CONTEXT_BYTES)}${note === undefined ? '' : ` (${note})`}`;
  };
  const level: Level = { context, piece: { full: () => `> ${text()}` } };
  return level;
}

function indentIn(open: readonly Level[]): string {
  return '  '.repeat(Math.min(4, open.filter(({ context }) => 'type' in context && context.type !== 'heading').length));
}

function markerOf({ type, marker, raw }: Node, open: readonly Level[]): string {
  if (type === 'item') return `${/\d+/.exec(marker)?.[0].concat('.') ?? '-'} `;
  if (type !== 'heading' || /[:：]\W*$/.test(raw)) return type === 'code' ? '    ' : '';
  return `${'#'.repeat(1 + open.filter(({ context }) => 'type' in context && context.type === 'heading').length)} `;
}

function ancestorsOf(parent: Node, node: Node): Node[] {
  const child = parent.children.findLast(({ first }) => first <= node.first);
  return !child || child === node ? [] : [child, ...ancestorsOf(child, node)];
}
