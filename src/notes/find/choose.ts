// Chooses the notes to read, and the one file of notes that Baton may write.
import path from 'node:path';
import { defaultName } from '../candidates';
import {
  configuredFile,
  firstChoice,
  readCandidate,
  readCandidates,
  type Choice,
  type ConfiguredPlace,
  type Found,
} from '../choice';
import type { Depth } from '../history/read';
import type { ParsedNotes } from '../progress/item';
import type { Progress } from '../progress/read';
import { dateNotes, readProgressFile, type UndatedNotes } from '../readers';
import { templateOf } from '../templates';
import { linksIn } from './link';
import { isBeads, toolOf } from './names';
import { rankNotes, type Ranking } from './rank';
import { searchNotes, type Candidate } from './search';
import { readUpdates } from './updates';
import { notesAmong } from './vet';

/** The config's file, else the first under a usual name, else PROGRESS.md. Never one that Baton guessed at. */
export interface OwnNotes {
  file: string;
  /** Undefined if the file is absent or damaged. */
  progress: Progress | undefined;
}

export interface NotesChoice extends Choice<Progress> {
  /** The other notes in use, the likeliest first. */
  further: Progress[];
  own: OwnNotes;
  /** Every file of notes, a package's too. */
  found: string[];
  /** The files and folders in which a change may change the choice. */
  inputs: string[];
}

type Reading = Found<UndatedNotes>;

const MOST_IN_USE = 4;

/** `usualNames` are the files that Baton writes to without asking. */
export async function chooseNotes(
  place: ConfiguredPlace,
  usualNames: readonly string[],
  depth: Depth,
): Promise<NotesChoice> {
  const configured = configuredFile(place, 'progress');
  const known = [...new Set([configured ?? [], usualNames].flat())];
  const [usual, { candidates, inputs }] = await Promise.all([
    readCandidates(place, configured, usualNames, readProgressFile),
    searchNotes(place, known),
  ]);
  const read = readerOnce(place, usual);
  const isGuess = (file: string): boolean => !known.includes(file) || isBeads(file);
  const own = firstChoice(
    usual.filter(({ file }) => !isBeads(file)),
    configured,
  );

  const filled = usual.filter(saysSomething).map(({ file }) => file);
  const guesses = await notesAmong(
    place,
    candidates.filter(({ file }) => !known.includes(file)),
    read,
  );
  const pool = [...candidates.filter(({ file }) => filled.includes(file)), ...guesses];
  const { live, abandoned } = await rank(place, pool, own?.content?.value?.parsed);

  // Of two files with one name, such as the tracked notes and their private copy, the config has chosen one.
  const rest = live.filter((file) => configured === undefined || nameOf(file) !== nameOf(configured));
  // Until the config's file has something in it, the notes that it was begun beside say more.
  const leads = configured !== undefined && (filled.includes(configured) || !rest.slice(0, 1).some(isGuess));
  const inUse = await Promise.all((leads ? [configured, ...rest] : rest).slice(0, MOST_IN_USE).map(read));
  const [main = own, ...further] = inUse;

  const wanted = [...new Set([...inUse, own ?? []].flat())];
  const dated = await Promise.all(
    wanted.map(async ({ content, problems }) => content?.value && dateNotes(place, content.value, problems, depth)),
  );
  const progressOf = (found: Reading | undefined): Progress | undefined => found && dated[wanted.indexOf(found)];
  const all = new Set([...usual.map(({ file }) => file), ...live, ...abandoned]);
  return {
    source: {
      file: main?.file,
      others: [...all].filter((file) => file !== main?.file),
      owner: main && isGuess(main.file) ? toolOf(main.file) : undefined,
    },
    value: progressOf(main),
    further: further.flatMap((found) => progressOf(found) ?? []),
    own: { file: own?.file ?? defaultName('progress'), progress: progressOf(own) },
    problems: wanted.flatMap(({ problems }) => problems),
    found: [...usual, ...guesses].map(({ file }) => file),
    inputs,
  };
}

function readerOnce(place: ConfiguredPlace, read: readonly Reading[]): (file: string) => Promise<Reading> {
  const readings = new Map(read.map((found) => [found.file, Promise.resolve(found)]));
  return (file) => {
    const reading = readings.get(file) ?? readCandidate(place, file, readProgressFile);
    readings.set(file, reading);
    return reading;
  };
}

/** It is damaged, or has more than a template has. */
function saysSomething({ content, problems }: Reading): boolean {
  if (!content?.value) return problems.length > 0;
  const { items, language } = content.value.parsed;
  return !content.isEmpty || items.some(({ raw }) => !templateOf('progress', language).includes(raw));
}

function nameOf(file: string): string {
  return path.posix.basename(file).toLowerCase();
}

/** With no choice to make, git is not asked. */
async function rank(
  { root, repo }: ConfiguredPlace,
  pool: readonly Candidate[],
  own: ParsedNotes | undefined,
): Promise<Ranking> {
  const files = pool.map(({ file }) => file);
  return rankNotes(pool, files.length > 1 ? await readUpdates(root, repo, files) : [], own ? linksIn(own) : []);
}
