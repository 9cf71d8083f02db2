// Turns a match into what the user sees: an excerpt, its source, and when it was first written.
import { sum } from '../base/aggregate';
import { maskTokens } from '../base/secrets';
import { clip, countMatches, localDay, oneLine } from '../base/text';
import { findDate, leadingDate } from '../notes/dates';
import type { Revision } from '../notes/history/blame';
import { fieldOf, indentOf, isItem } from '../notes/outline/blocks';
import { plainText } from '../notes/outline/inline';
import type { Corpus } from './documents';
import type { MatchGroup } from './duplicates';
import { matchingBlocks, type Match } from './matches';
import { readOldVersions, type OldLine, type OldVersion } from './old-version';
import { namesReason, parseNotes, withFollowUp, type NotePassage, type TextBlock } from './passages';
import type { QueryWord } from './query';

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
  /** Locates a deleted line's old version. It is not masked, so never show it. */
  old: OldLine | undefined;
}

interface Dated extends Pick<Match, 'document' | 'passage'> {
  line: number;
  written: Revision | undefined;
}

/** The place to show, and the place where the text was first written. */
interface Located {
  shown: Dated;
  first: Dated;
  old: OldLine | undefined;
}

/** How many characters around a deleted line are read for its headings and the rest of its item. */
const ABOVE = 5000;
const BELOW = 1500;
const OLD_CHARACTERS = 2.5e6;

export async function hitsOf(
  corpus: Corpus,
  groups: readonly MatchGroup[],
  words: readonly QueryWord[],
): Promise<Hit[]> {
  const located = await Promise.all(groups.map((group) => locate(group, words)));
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

/** Old versions of long notes are slow to read. After the first few, only lines inside an item get one. */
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

async function locate(group: MatchGroup, words: readonly QueryWord[]): Promise<Located> {
  const [{ document: preferred }] = group;
  // A commit that quotes a line of the notes did not write it.
  const places = group.filter(({ document }) => (document.kind === 'commit') === (preferred.kind === 'commit'));
  const dated = await Promise.all(places.map((place) => withDate(place, words)));
  const earliest = (among: Dated[], timeOf: (place: Dated) => number): Dated =>
    among.reduce((one, other) => (timeOf(other) < timeOf(one) ? other : one));
  const timeOf = ({ written, passage }: Dated): number =>
    Date.parse(written?.time ?? statedDay(passage) ?? '') || Infinity;
  // History cannot distinguish identical lines, but the dates of their entries can.
  const shown = earliest(
    dated.filter(({ document }) => document.kind === preferred.kind && document.source === preferred.source),
    (place) => Date.parse(statedDay(place.passage) ?? '') || timeOf(place),
  );
  const { source: file, text, deleted } = shown.document;
  const { written, line } = shown;
  const old = deleted && written && { file, text: text.split('\n')[line] ?? '', written, deleted };
  return { shown, first: earliest(dated, timeOf), old };
}

async function withDate({ document, passage, matching: [best] }: Match, words: readonly QueryWord[]): Promise<Dated> {
  const line = best ? lineOf(best, words) : 0;
  return { document, passage, line, written: await document.writtenAt(line) };
}

function lineOf({ line, raw, isCode }: TextBlock, words: readonly QueryWord[]): number {
  const [found] = isCode ? words.flatMap((word) => word.find(raw)) : [];
  return line + countMatches(raw.slice(0, found?.start ?? 0), /\n/g);
}

/** Prefers a decision's own date if that is earlier, since it may have been written down long afterwards. */
function dayOf({ passage, written }: Dated): string | null {
  const day = written && localDay(new Date(written.time));
  const decided = passage.decision?.date;
  return day && !(decided && decided < day) ? day : (statedDay(passage) ?? null);
}

function statedDay({ decision, text, under }: NotePassage): string | undefined {
  const dates = [leadingDate(text), ...under.toReversed().map((heading) => findDate(heading))];
  return decision?.date ?? dates.find((date) => date !== undefined)?.day;
}

/** Finds the complete item in the old version, since a deleted line may be only a part of it. */
function passageAt(file: string, { text, offset }: OldVersion): NotePassage | undefined {
  const start = offset > ABOVE ? text.lastIndexOf('\n', offset - ABOVE) + 1 : 0;
  const end = text.indexOf('\n', offset + BELOW);
  const at = countMatches(text.slice(start, offset), /\n/g);
  const passages = parseNotes(text.slice(start, end < 0 ? undefined : end), file)(() => true);
  return passages.findLast(({ blocks }) => blocks.some(({ line }) => line <= at));
}

function statusOf({ decision, blocks: [title] }: NotePassage): Hit['status'] {
  if (decision?.superseded) return 'superseded';
  if (title?.raw.startsWith('~~')) return 'struck out';
  return title?.box === ' ' ? 'open' : title?.box?.toLowerCase() === 'x' ? 'done' : null;
}

const BYTES = 700;
const BLOCK_BYTES = 450;
const TITLE_BYTES = 200;
const HEADING_BYTES = 70;
/** The context that is kept before a word that is far into its block. */
const LEAD_CHARACTERS = 80;

/** The title, the blocks with the words, the reasons and whatever else fits, each on a line. */
function excerptOf(passage: NotePassage, words: readonly QueryWord[]): string {
  const all = withFollowUp(passage);
  const [title] = all;
  const matching = matchingBlocks(all, words);
  const wanted = new Set([...matching.slice(0, 1), ...all.slice(0, 1), ...reasonsIn(all), ...matching, ...all]);
  const shown = new Map<TextBlock, string>();
  let room = BYTES;
  for (const block of wanted) {
    const most = all.length === 1 ? BYTES : block === title && block !== matching[0] ? TITLE_BYTES : BLOCK_BYTES;
    const text = around(textOf(block), words, Math.min(most, room));
    shown.set(block, text);
    room -= Buffer.byteLength(text);
    if (room < LEAD_CHARACTERS) break;
  }
  return all.flatMap((block) => shown.get(block) || []).join('\n');
}

function headingOf({ under }: NotePassage): string | null {
  const nearest = under.slice(-2).map((raw) => clip(textOf({ line: 0, raw }), HEADING_BYTES));
  return nearest.join(' › ') || null;
}

/** If a label has no value, the next block is its value. */
function reasonsIn(blocks: readonly TextBlock[]): TextBlock[] {
  return blocks.flatMap(({ raw }, index) => {
    const field = fieldOf(raw);
    return namesReason(field?.label ?? raw) ? blocks.slice(index, index + (field?.value ? 1 : 2)) : [];
  });
}

/** Masks before and after removing markup, since either form can hide a secret from its pattern. */
function textOf({ raw, isCode, header }: TextBlock): string {
  if (isCode) return oneLine(maskTokens(raw).replace(/^\s*(?:`{3,}|~{3,})\S*$/gm, ''));
  const cells = raw.split(' · ');
  const named = cells.map((cell, index) => (header?.[index] && cell ? `${header[index]}: ${cell}` : cell));
  const text = cells.length === header?.length ? named.filter(Boolean).join(' · ') : raw;
  return maskTokens(plainText(maskTokens(text)));
}

/** At most `bytes` of the text, with the first of the words in it. */
function around(text: string, words: readonly QueryWord[], bytes: number): string {
  const whole = clip(text, bytes);
  const first = Math.min(...words.flatMap((word) => word.find(text)[0]?.start ?? []));
  const start = first - Math.min(LEAD_CHARACTERS, Math.floor(bytes / 8));
  if (whole === text || !Number.isFinite(first) || first < whole.length * 0.6 || start <= 0) return whole;
  return clip(`…${text.slice(start).replace(/^(?:[\udc00-\udfff]|[!-~]{0,9} )/, '')}`, bytes);
}
