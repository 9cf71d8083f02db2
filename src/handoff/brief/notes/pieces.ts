// The part of the brief that is quoted from the progress notes. Every line of them competes for it, by rank.
import type { ArchivedLessons } from '../../../notes/archived-lessons';
import { lineKey } from '../../../notes/history/match-lines';
import { descendants, type Node } from '../../../notes/outline/node';
import { notesInUse, type StateFiles } from '../../../notes/state-files';
import type { Piece } from '../pack';
import { fileSection, FULL_BYTES, labelled, quoted, quotedBlock, safe, SHORT_BYTES, shortenStep } from '../quote';
import { Queue, type Priorities, type Share } from '../shares';
import { NOUNS, omit, type Excerpt, type Source } from './excerpt';
import { Freshness } from './freshness';
import { listSections } from './list-sections';
import { listsOf } from './lists';
import { nest } from './nest';
import { restSections } from './rest';

export interface QuotedNotes {
  pieces: Piece[];
  /** Whether a decision at this place, from 1, is among them. */
  hasDecision: (file: string, line: number) => boolean;
}

type Ranked = Pick<Excerpt, 'text' | 'share' | 'rank' | 'freshRank'>;

/** Shorter lines, such as "Tests pass", say something new under each heading. */
const TELLING_LETTERS = 16;

/** The file that says what is next comes first. */
export function notesPieces(state: StateFiles, archives: readonly ArchivedLessons[]): QuotedNotes {
  const { current } = state;
  const leading = (current.next[0] ?? current.doing[0])?.file;
  const all = notesInUse(state).sort((a, b) => Number(b.file === leading) - Number(a.file === leading));
  const lists = listsOf(current);
  const listedApart = new Map<string, Node[]>();
  const files = all.map((notes) => {
    const source: Source = { notes, freshness: new Freshness(notes, all), taken: new Set(), omitted: new Map() };
    for (const { line, counts } of notes.skipped ?? []) {
      for (const noun of ['lesson', 'done', 'superseded', 'other'] as const) omit(source, noun, line, counts[noun]);
    }
    listedApart.set(notes.file, takeOlderDecisions(source));
    const sections = [...listSections(source, lists), ...restSections(source)];
    return { source, sections: sections.sort((a, b) => Number(a.isLast ?? false) - Number(b.isLast ?? false)) };
  });
  const skipped = all.map(({ file, skipped = [] }) => ({ file, lessons: skipped.flatMap(({ lessons }) => lessons) }));
  const archived = [...skipped, ...archives].map(({ file, lessons }) => ({
    file,
    lessons: lessons.map(({ raw, line, isRule }): Ranked & { line: number } => ({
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

  const pieceOf = (
    file: string,
    excerpt: Ranked & Pick<Excerpt, 'line' | 'age'>,
    lead: string,
    noun: Excerpt['noun'],
  ): Piece => {
    const { text, line, share, age } = excerpt;
    const rest = {
      noun: NOUNS[noun],
      place: { file, line: line + 1 },
      key: () => keyOf(text),
      ...priorities.get(excerpt),
    };
    if (text.includes('\n')) return quotedBlock(lead, text, rest);
    const shorten = ['doing', 'next', 'stillOpen'].includes(share) ? shortenStep : safe;
    return quoted(lead, text, rest, (words, bytes) => shorten(words, bytes) + (age === undefined ? '' : ` (${age})`));
  };
  const ofNotes = files.map(({ source, sections }) => {
    const { file } = source.notes;
    const pieces = sections.flatMap((section) => {
      for (const excerpt of section.excerpts) if (!priorities.has(excerpt)) omit(source, excerpt.noun, excerpt.line);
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
  const ofArchives = archived.map(({ file, lessons }) =>
    fileSection(
      file,
      labelled('Rules and lessons', lessons, (lesson, lead) => pieceOf(file, lesson, lead, 'lesson')),
      listedApart.has(file) ? 'Also from' : 'From',
    ),
  );
  return {
    pieces: [...ofNotes, ...ofArchives],
    hasDecision: (file, line) =>
      listedApart.get(file)?.every(({ first, end }) => line <= first || line > end + 1) ?? false,
  };
}

/** The sections of decisions that the last session left alone are listed with the decision log's. */
function takeOlderDecisions({ notes, freshness, taken }: Source): Node[] {
  const sections = notes.groups
    .filter(({ kind }) => kind === 'decisions')
    .map(({ node }) => node)
    .filter(({ first, end }) => !freshness.hasHistory || !freshness.isFresh({ first, last: end }));
  for (const section of sections) for (const node of [section, ...descendants(section)]) taken.add(node);
  return sections;
}

/** What the last session wrote also stands in a queue of its own. An excerpt too far back in its queues gets none. */
function prioritize(excerpts: Ranked[]): Map<Ranked, Priorities> {
  const queues = new Map<Share, { queue: Queue; texts: Set<string> }>();
  const found = new Map<Ranked, Priorities>();
  const enqueue = (share: Share, excerpt: Ranked): void => {
    const { queue, texts } = queues.get(share) ?? { queue: new Queue(share), texts: new Set() };
    if (!queues.has(share)) queues.set(share, { queue, texts });
    if (queue.isFull) return;
    // A line that is said again takes no room.
    const bytes =
      texts.has(excerpt.text) && excerpt.text.length > TELLING_LETTERS ? 0 : Buffer.byteLength(excerpt.text) + 5;
    texts.add(excerpt.text);
    found.set(
      excerpt,
      queue.next(
        {
          short: excerpt.text.includes('\n') ? bytes : Math.min(bytes, SHORT_BYTES),
          full: Math.min(bytes, FULL_BYTES),
        },
        found.get(excerpt),
      ),
    );
  };
  excerpts.sort((a, b) => a.rank - b.rank);
  const fresh = excerpts.filter(({ freshRank }) => freshRank !== undefined);
  for (const excerpt of fresh.sort((a, b) => (a.freshRank ?? 0) - (b.freshRank ?? 0))) enqueue('lastSession', excerpt);
  for (const excerpt of excerpts) {
    const isOfOlder = excerpt.share === 'standing' || excerpt.share === 'earlier';
    if (excerpt.freshRank === undefined || !isOfOlder) enqueue(excerpt.share, excerpt);
  }
  return found;
}

function keyOf(text: string): string {
  const letters = lineKey(text.slice(0, FULL_BYTES));
  return letters.length < TELLING_LETTERS ? '' : letters;
}
