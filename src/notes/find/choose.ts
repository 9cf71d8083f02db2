// Chooses the notes to read, and the one notes file that Baton may write.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { stampOf } from '../../base/stamp';
import { memoize } from '../cache';
import {
  configuredFile,
  firstChoice,
  readCandidate,
  readCandidates,
  type Choice,
  type ConfiguredPlace,
  type Found,
} from '../choice';
import { defaultName } from '../file-names';
import type { Depth } from '../history/read';
import { descendants } from '../outline/node';
import type { ParsedNotes } from '../progress/item';
import type { Progress } from '../progress/read';
import { isManual, isSitePage, readProgressFile, tracksWork, withLineAges, type UndatedNotes } from '../readers';
import { linksIn, templateOf } from '../templates';
import type { SectionKind } from '../vocabulary';
import { isBeads, toolOf } from './names';
import { rankNotes, readUpdates, type Ranking } from './rank';
import { searchNotes, type NotesCandidate } from './search';

/** The configured file, else the first with a default name, else PROGRESS.md. Never a guessed file. */
export interface OwnNotes {
  file: string;
  /** Undefined if the file is absent or damaged. */
  progress: Progress | undefined;
}

export interface NotesChoice extends Choice<Progress> {
  /** The other notes in use, the likeliest first. */
  further: Progress[];
  own: OwnNotes;
  /** Every notes file, including those of packages. */
  found: string[];
  /** The paths to watch: a change to one can change the choice. */
  inputs: string[];
}

type Reading = Found<UndatedNotes>;

const MAX_IN_USE = 4;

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

  const filled = usual.filter(hasContent).map(({ file }) => file);
  const unknown = candidates.filter(({ file }) => !known.includes(file));
  const guesses = await filterNotes(place, unknown, read);
  const pool = [...candidates.filter(({ file }) => filled.includes(file)), ...guesses];
  const { live, abandoned } = await rank(place, pool, own?.content?.value?.parsed);

  // Omit files with the configured file's name, such as the tracked original of a private copy.
  const rest = live.filter((file) => configured === undefined || nameOf(file) !== nameOf(configured));
  // While the configured file is still empty, the project's existing notes rank first.
  const leads = configured !== undefined && (filled.includes(configured) || !rest.slice(0, 1).some(isGuess));
  const inUse = await Promise.all((leads ? [configured, ...rest] : rest).slice(0, MAX_IN_USE).map(read));
  const [main = own, ...further] = inUse;

  const wanted = [...new Set([...inUse, own ?? []].flat())];
  const dated = await Promise.all(
    wanted.map(async ({ content, problems }) => content?.value && withLineAges(place, content.value, problems, depth)),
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

/** Whether the file is damaged or contains more than the template. */
function hasContent({ content, problems }: Reading): boolean {
  if (!content?.value) return problems.length > 0;
  const { items, language } = content.value.parsed;
  return !content.isEmpty || items.some(({ raw }) => !templateOf('progress', language).includes(raw));
}

function nameOf(file: string): string {
  return path.posix.basename(file).toLowerCase();
}

/** Reads git history only if there are several files to choose from. */
async function rank(
  { root, repo }: ConfiguredPlace,
  pool: readonly NotesCandidate[],
  own: ParsedNotes | undefined,
): Promise<Ranking> {
  const files = pool.map(({ file }) => file);
  return rankNotes(pool, files.length > 1 ? await readUpdates(root, repo, files) : [], own ? linksIn(own) : []);
}

/** Less text is as fast to parse as its cache is to read. */
const MUCH_TEXT = 8 * 1024;
const WORK_SECTIONS: readonly SectionKind[] = ['state', 'done', 'doing', 'next', 'issues'];

/** The guesses whose content shows that they are notes. `read` is called only if a file has changed. */
export async function filterNotes(
  place: ConfiguredPlace,
  guesses: readonly NotesCandidate[],
  read: (file: string) => Promise<Found<UndatedNotes>>,
): Promise<NotesCandidate[]> {
  if (guesses.length === 0) return [];
  const paths = guesses.map(({ file }) => path.join(place.root, file));
  const stamp = `${JSON.stringify([guesses, place.config.encoding])} ${await stampOf(paths)}`;
  return memoize(place, 'notes', stamp, async () => {
    const verdicts = await Promise.all(guesses.map(async (guess) => isNotes(guess, await read(guess.file))));
    const sizes = await Promise.all(paths.map(async (file) => (await stat(file).catch(() => undefined))?.size ?? 0));
    return {
      value: guesses.filter((_, index) => verdicts[index]),
      wasCostly: guesses.length > 1 && sizes.reduce((sum, size) => sum + size) > MUCH_TEXT,
    };
  });
}

function isNotes({ needs, isNamed }: NotesCandidate, { content, problems }: Found<UndatedNotes>): boolean {
  const notes = content?.value?.parsed;
  // Keep a file with a typical name if it has an encoding error or a merge conflict, so that the problem is reported. A
  // symlink that leads out of the project is dropped silently.
  if (needs === 'some-work' && problems.some(({ code }) => code === 'encoding')) return true;
  if (!notes) return needs === 'text' && problems.some(({ line }) => line !== null);
  const { outline, log } = notes;
  if (!isNamed && isSitePage(outline)) return false;
  const hasWork = tracksWork(notes);
  if (needs === 'text') return hasWork || descendants(outline.root).some(({ type }) => type !== 'heading');
  if (isManual(outline)) return false;
  // Ignore a "Status" title, which a manual page can have too.
  const groups = notes.groups.filter(({ kind, node }) => kind !== 'state' || node.rank !== 1);
  // Require two kinds of section, because many guides end in "Next steps".
  const sections = new Set(groups.map(({ kind }) => kind).filter((kind) => WORK_SECTIONS.includes(kind)));
  const hasShape = sections.size > 1 || log.entries.length > 1;
  const share = shareOfWork({ ...notes, groups });
  if (needs === 'some-work') return hasShape || share > 1 / 3 || /\b20\d\d-\d\d-\d\d\b/.test(outline.lines.join('\n'));
  return hasWork && share > 1 / 2 && (hasShape || needs === 'mostly-work');
}

/** The share of the text that is log entries, sections about the work, or task lists. */
function shareOfWork({ outline: { root, lines }, groups, log }: ParsedNotes): number {
  const isWork = new Uint8Array(lines.length);
  const sections = groups
    .filter(({ kind }) => [...WORK_SECTIONS, 'goal', 'lessons'].includes(kind))
    .map(({ node }) => node);
  const tasks = descendants(root).filter(({ box }) => box !== undefined);
  for (const { first, end } of [...sections, ...tasks]) isWork.fill(1, first, end + 1);
  for (const { node, end } of log.entries) isWork.fill(1, node.first, end + 1);
  const body = lines.flatMap((line, index) => (line.trim() === '' || line.startsWith('#') ? [] : [isWork[index]]));
  return body.filter(Boolean).length / (body.length || 1);
}
