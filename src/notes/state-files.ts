// Chooses and reads a project's state files. One that cannot be read is a problem, and the others are still read.
import path from 'node:path';
import type { StateKind } from '../base/config';
import { collectProblem, type Problem } from '../base/errors';
import { archiveName, findCandidates } from './candidates';
import { adrFolders } from './decisions/adr';
import { runsNewestFirst } from './decisions/append';
import { decisionsInNotes } from './decisions/in-notes';
import type { Decision } from './decisions/read';
import type { Feature } from './features/feature';
import { specKitFiles, TASKMASTER_FILE } from './features/other-tools';
import type { Depth } from './history/read';
import { currentOf, type Current } from './progress/current';
import type { Progress, Surroundings } from './progress/read';
import {
  readDecisionFile,
  readFeatureFile,
  readProgressFile,
  type ConfiguredPlace,
  type Content,
  type DecisionList,
  type Reader,
} from './readers';

export interface Source {
  /** The file or folder in use, even if it cannot be read. Undefined if the project has none. */
  file: string | undefined;
  /** The other files that could be meant. */
  others: string[];
  /** The tool that owns the file, which Baton therefore only reads. */
  owner?: string;
}

export interface StateFiles {
  /** The main notes. */
  progress: Progress | undefined;
  /** The further notes that the project keeps. */
  otherNotes: Progress[];
  /** What is current in all the notes together. */
  current: Current;
  /** `items` are in file order, and `newestFirst` has the same ones by age. */
  decisions: { file: string; items: Decision[]; newestFirst: Decision[] } | undefined;
  features: { file: string; items: Feature[] } | undefined;
  sources: Record<StateKind, Source>;
  problems: Problem[];
}

interface Choice<T> {
  source: Source;
  value: T | undefined;
  problems: Problem[];
}

export async function readStateFiles(place: ConfiguredPlace, depth: Depth = 'recent'): Promise<StateFiles> {
  const problems: Problem[] = [];
  const named = await findCandidates(place.root);
  const records = (await collectProblem(problems, () => adrFolders(place))) ?? [];
  const specs = (await collectProblem(problems, () => specKitFiles(place))) ?? [];
  const [progress, decisions, features] = await Promise.all([
    choose(place, 'progress', named.progress, (...args) => readProgressFile(...args, depth)),
    choose(place, 'decisions', [...named.decisions, ...records], readDecisionFile),
    choose(place, 'features', [...named.features, TASKMASTER_FILE, ...specs], readFeatureFile),
  ]);
  const { file } = features.source;
  return {
    progress: progress.value,
    otherNotes: [],
    current: currentOf(progress.value ? [progress.value] : [], features.value),
    decisions: allDecisions(decisions, progress.value),
    features: features.value && file !== undefined ? { file, items: features.value } : undefined,
    sources: { progress: progress.source, decisions: decisions.source, features: features.source },
    problems: [...problems, ...progress.problems, ...decisions.problems, ...features.problems],
  };
}

/** The config's choice; else the first candidate that has something in it or is damaged; else the first. */
async function choose<T>(
  place: ConfiguredPlace,
  kind: StateKind,
  candidates: string[],
  read: Reader<T>,
): Promise<Choice<T>> {
  const written = place.config.files[kind];
  const configured = written && path.posix.normalize(written.replaceAll('\\', '/')).replace(/\/$/, '');
  const found: { file: string; content: Content<T> | undefined; problems: Problem[] }[] = [];
  for (const file of new Set(configured ? [configured, ...candidates] : candidates)) {
    const problems: Problem[] = [];
    const content = await collectProblem(problems, () => read(place, file, problems));
    const isDamaged = problems.some(({ severity }) => severity === 'error');
    if (content || isDamaged || file === configured) found.push({ file, content, problems });
  }
  const chosen = found.find(({ file, content }) => file === configured || !content?.isEmpty) ?? found[0];
  const others = found.filter((candidate) => candidate !== chosen).map(({ file }) => file);
  return {
    source: { file: chosen?.file, others, owner: chosen?.content?.owner },
    value: chosen?.content?.value,
    problems: chosen?.problems ?? [],
  };
}

/** The log's decisions, and those that the notes hold. A log that cannot be read gives none, rather than too few. */
function allDecisions(
  { source, value }: Choice<DecisionList>,
  progress: Progress | undefined,
): StateFiles['decisions'] {
  const inNotes = progress ? decisionsInNotes(progress) : [];
  const file = source.file ?? inNotes[0]?.file;
  if (file === undefined || (source.file !== undefined && !value)) return undefined;
  const lists: DecisionList[] = [...(value ? [value] : []), { items: inNotes, newestFirst: runsNewestFirst(inNotes) }];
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
export function surroundingsOf({ progress, otherNotes, features }: StateFiles, file: string): Surroundings {
  const all = [progress ?? [], otherNotes].flat();
  return {
    history: all.find((notes) => notes.file === file)?.history,
    others: all.filter((notes) => notes.file !== file),
    features: features?.items,
  };
}

/** Each name once. */
export function withoutStateFiles(state: StateFiles, names: Iterable<string>): string[] {
  const own = stateFileNames(state);
  return [...new Set(names)].filter((name) => !own.includes(name));
}

/** The files whose changes are not changes to the code. */
export function stateFileNames({ sources }: StateFiles): string[] {
  const { file: notes } = sources.progress;
  return [
    ...Object.values(sources).flatMap(({ file }) => file ?? []),
    ...(notes === undefined ? [] : [archiveName(notes)]),
  ];
}
