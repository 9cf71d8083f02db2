// Turns a finding into what the user is shown: its text, its source, and when it was first written.
import { sum } from '../../base/numbers';
import { countMatches, localDay } from '../../base/text';
import { findDate, leadingDate } from '../../notes/dates';
import type { Revision } from '../../notes/history/blame';
import { indentOf, isItem } from '../../notes/outline/blocks';
import type { Corpus } from './documents';
import { excerptOf, headingOf } from './excerpt';
import { cutNotes } from './formats';
import type { Candidate } from './narrow';
import { readOldVersions, type OldLine, type OldVersion } from './old-version';
import type { Block, Passage } from './passages';
import type { Word } from './query';
import type { Finding } from './repeats';

export interface Hit {
  /** With secrets masked. An item's details and a commit's body have lines of their own. */
  text: string;
  /** The file's path, or "commit" for a commit message. */
  source: string;
  /** Null for text that is only in history. */
  line: number | null;
  /** The commit that first wrote it. Null if it is not committed. */
  commit: string | null;
  /** The day when it was first written, or null if that is not known. */
  date: string | null;
  heading: string | null;
  status: 'open' | 'done' | 'struck out' | 'superseded' | null;
  /** The day when it was deleted from its file. */
  deleted: string | null;
  /** By this its old version can be read. It is not masked, so it is not for showing. */
  old: OldLine | undefined;
}

interface Dated extends Pick<Candidate, 'document' | 'passage'> {
  line: number;
  written: Revision | undefined;
}

/** The place to show, and the one where it was first written. */
interface Located {
  shown: Dated;
  first: Dated;
  old: OldLine | undefined;
}

/** How many characters around a deleted line are read for its headings and the rest of its item. */
const ABOVE = 5000;
const BELOW = 1500;
const OLD_CHARACTERS = 2.5e6;

export async function hitsOf(corpus: Corpus, findings: readonly Finding[], words: readonly Word[]): Promise<Hit[]> {
  const located = await Promise.all(findings.map((finding) => locate(finding, words)));
  const versions = await readOldVersions(corpus.project, worthReading(corpus, located));
  return located.map(({ shown, first, old }) => {
    const { source, kind, firstLine = 0, deleted } = shown.document;
    const version = old && versions.get(old);
    const passage = (version && passageAt(source, version)) ?? shown.passage;
    return {
      text: excerptOf(passage, words),
      source,
      line: kind === 'file' ? firstLine + shown.line + 1 : null,
      commit: first.written?.commit ?? null,
      date: dayOf(first),
      heading: headingOf(passage),
      status: statusOf(passage),
      deleted: deleted ? localDay(new Date(deleted.time)) : null,
      old,
    };
  });
}

/** The versions of long notes are slow to read. Past the first few, only a line that does not begin an item needs one. */
function worthReading({ documents }: Corpus, located: readonly Located[]): OldLine[] {
  const files = documents.filter(({ kind }) => kind === 'file');
  let room = OLD_CHARACTERS;
  return located
    .flatMap(({ old }) => old ?? [])
    .filter(({ file, text }) => {
      room -= sum(files.filter(({ source }) => source === file).map((chunk) => chunk.text.length));
      return room >= 0 || !isItem(text) || indentOf(text) > 0;
    });
}

async function locate(finding: Finding, words: readonly Word[]): Promise<Located> {
  const [{ document: preferred }] = finding;
  // A commit that quotes a line of the notes did not write it.
  const places = finding.filter(({ document }) => (document.kind === 'commit') === (preferred.kind === 'commit'));
  const dated = await Promise.all(places.map((place) => withDate(place, words)));
  const earliest = (among: Dated[], timeOf: (place: Dated) => number): Dated =>
    among.reduce((one, other) => (timeOf(other) < timeOf(one) ? other : one));
  const timeOf = ({ written, passage }: Dated): number =>
    Date.parse(written?.time ?? statedDay(passage) ?? '') || Infinity;
  // History cannot tell equal lines apart, but the dates of their entries can.
  const shown = earliest(
    dated.filter(({ document }) => document.kind === preferred.kind && document.source === preferred.source),
    (place) => Date.parse(statedDay(place.passage) ?? '') || timeOf(place),
  );
  const { source: file, text, deleted } = shown.document;
  const { written, line } = shown;
  const old = deleted && written && { file, text: text.split('\n')[line] ?? '', written, deleted };
  return { shown, first: earliest(dated, timeOf), old };
}

async function withDate({ document, passage, matching: [best] }: Candidate, words: readonly Word[]): Promise<Dated> {
  const line = best ? lineOf(best, words) : 0;
  return { document, passage, line, written: await document.writtenAt(line) };
}

function lineOf({ line, raw, isCode }: Block, words: readonly Word[]): number {
  const [found] = isCode ? words.flatMap((word) => word.find(raw)) : [];
  return line + countMatches(raw.slice(0, found?.start ?? 0), /\n/g);
}

/** A decision may be written down long after the day that it names. */
function dayOf({ passage, written }: Dated): string | null {
  const day = written && localDay(new Date(written.time));
  const decided = passage.decision?.date;
  return day && !(decided && decided < day) ? day : (statedDay(passage) ?? null);
}

function statedDay({ decision, text, under }: Passage): string | undefined {
  const dates = [leadingDate(text), ...under.toReversed().map((heading) => findDate(heading))];
  return decision?.date ?? dates.find((date) => date !== undefined)?.day;
}

/** A deleted line may be only a part of its item, which the old version has whole. */
function passageAt(file: string, { text, offset }: OldVersion): Passage | undefined {
  const start = offset > ABOVE ? text.lastIndexOf('\n', offset - ABOVE) + 1 : 0;
  const end = text.indexOf('\n', offset + BELOW);
  const at = countMatches(text.slice(start, offset), /\n/g);
  const passages = cutNotes(text.slice(start, end < 0 ? undefined : end), file)(() => true);
  return passages.findLast(({ blocks }) => blocks.some(({ line }) => line <= at));
}

function statusOf({ decision, blocks: [title] }: Passage): Hit['status'] {
  if (decision?.superseded) return 'superseded';
  if (title?.raw.startsWith('~~')) return 'struck out';
  return title?.box === ' ' ? 'open' : title?.box?.toLowerCase() === 'x' ? 'done' : null;
}
