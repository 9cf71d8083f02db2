// Chooses and reads a project's state files. One that cannot be read is a problem, and the others are still read.
import type { StateKind } from '../base/config';
import { collectProblem, type Problem } from '../base/errors';
import { archiveName, defaultName, findCandidates } from './candidates';
import { choose, type Choice, type ConfiguredPlace, type Source } from './choice';
import { adrFolders } from './decisions/adr';
import { runsNewestFirst } from './decisions/append';
import { decisionsInNotes } from './decisions/in-notes';
import type { Decision } from './decisions/read';
import type { Feature } from './features/feature';
import { RALPH_FILES, specKitFiles, TASKMASTER_FILE } from './features/other-tools';
import { chooseNotes, type OwnNotes } from './find/choose';
import type { Depth } from './history/read';
import type { Current } from './progress/current';
import { currentAmong, type Progress, type Surroundings } from './progress/read';
import { readDecisionFile, readFeatureFile, type DecisionList } from './readers';

export interface StateFiles {
  /** The main notes, which Baton may only have guessed at. */
  progress: Progress | undefined;
  /** The further notes that the project keeps. */
  otherNotes: Progress[];
  /** The notes that Baton writes. */
  ownNotes: OwnNotes;
  /** What is current in all the notes together. */
  current: Current;
  /** `items` are in file order, and `newestFirst` has the same ones by age. */
  decisions: { file: string; items: Decision[]; newestFirst: Decision[] } | undefined;
  features: { file: string; items: Feature[] } | undefined;
  sources: Record<StateKind, Source>;
  /** Every file of notes, in use or not. */
  notesFound: string[];
  /** The files and folders in which a change may change which notes are in use. */
  searched: string[];
  problems: Problem[];
}

export async function readStateFiles(place: ConfiguredPlace, depth: Depth = 'recent'): Promise<StateFiles> {
  const problems: Problem[] = [];
  const named = await findCandidates(place.root);
  const records = (await collectProblem(problems, () => adrFolders(place))) ?? [];
  const specs = (await collectProblem(problems, () => specKitFiles(place))) ?? [];
  const [progress, decisions, features] = await Promise.all([
    chooseNotes(place, named.progress, depth),
    choose(place, 'decisions', [...named.decisions, ...records], readDecisionFile),
    choose(place, 'features', [...named.features, TASKMASTER_FILE, ...specs, ...RALPH_FILES], readFeatureFile),
  ]);
  const { file } = features.source;
  const notes = { progress: progress.value, otherNotes: progress.further, ownNotes: progress.own };
  return {
    ...notes,
    current: currentAmong(notesInUse(notes), features.value),
    decisions: allDecisions(decisions, [progress.own.progress, ...notesInUse(notes)]),
    features: features.value && file !== undefined ? { file, items: features.value } : undefined,
    sources: { progress: progress.source, decisions: decisions.source, features: features.source },
    notesFound: progress.found,
    searched: progress.inputs,
    problems: [...problems, ...progress.problems, ...decisions.problems, ...features.problems],
  };
}

/** The log's decisions, and those that the notes hold. A log that cannot be read gives none, rather than too few. */
function allDecisions(
  { source, value }: Choice<DecisionList>,
  notes: readonly (Progress | undefined)[],
): StateFiles['decisions'] {
  const inNotes = [...new Set(notes)].map((progress) => (progress ? decisionsInNotes(progress) : []));
  const file = source.file ?? inNotes.flat()[0]?.file;
  if (file === undefined || (source.file !== undefined && !value)) return undefined;
  const lists: DecisionList[] = [
    ...(value ? [value] : []),
    ...inNotes.map((items) => ({ items, newestFirst: runsNewestFirst(items) })),
  ];
  const byAge = lists.flatMap(({ items, newestFirst }) => (newestFirst ? items : items.toReversed()));
  if (byAge.every(({ date }) => date !== null)) byAge.sort(newerFirst);
  return { file, items: lists.flatMap(({ items }) => items), newestFirst: byAge };
}

/** `localeCompare` would load a collator, which slows every command. */
function newerFirst(one: Decision, other: Decision): number {
  const [a, b] = [one.date ?? '', other.date ?? ''];
  return Number(a < b) - Number(a > b);
}

/** What an edit to the notes in `file` must know of the project. */
export function surroundingsOf(state: StateFiles, file: string): Surroundings {
  const all = notesInUse(state);
  return {
    history: [...all, state.ownNotes.progress].find((notes) => notes?.file === file)?.history,
    others: all.filter((notes) => notes.file !== file),
    features: state.features?.items,
  };
}

/** Each name once. */
export function withoutStateFiles(state: StateFiles, names: Iterable<string>): string[] {
  const own = stateFileNames(state);
  return [...new Set(names)].filter((name) => !own.includes(name));
}

/** The files whose changes are not changes to the code. All notes count, so that none is code by falling out of use. */
export function stateFileNames({ sources, ownNotes, notesFound }: StateFiles): string[] {
  const notes = notesFound.length === 0 ? [] : [...notesFound, ownNotes.file, archiveName(ownNotes.file)];
  return [...new Set([...Object.values(sources).flatMap(({ file }) => file ?? []), ...notes])];
}

/** The file of this kind that Baton and agents are to write, whether or not it exists. */
export function fileFor({ sources, ownNotes }: StateFiles, kind: StateKind): string {
  return kind === 'progress' ? ownNotes.file : (sources[kind].file ?? defaultName(kind));
}

/** The notes in use, the main ones first. */
export function notesInUse({ progress, otherNotes }: Pick<StateFiles, 'progress' | 'otherNotes'>): Progress[] {
  return [...(progress ? [progress] : []), ...otherNotes];
}
