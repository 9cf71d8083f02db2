// Chooses and reads a project's state files. An unreadable file is reported as a problem, and the rest are still read.
import { STATE_KINDS, type StateKind } from '../base/config';
import { collectProblem, type Problem } from '../base/errors';
import { entryAt, isWithin, realName } from '../base/paths';
import type { Project } from '../git/project';
import type { Repository } from '../git/repository';
import { ignoredAmong } from '../git/status';
import { chooseStateFile, type Choice, type ConfiguredPlace, type StateFileSource } from './choice';
import { adrFolders } from './decisions/adr';
import { runsNewestFirst } from './decisions/append';
import { decisionsInNotes, type Decision } from './decisions/read';
import type { Feature } from './features/feature';
import { RALPH_FILES, specKitFiles, TASKMASTER_FILE } from './features/other-tools';
import { archiveName, defaultName, findCandidates } from './file-names';
import { chooseNotes, type OwnNotes } from './find/choose';
import { toolOf } from './find/names';
import { notesInUsualFolders } from './find/search';
import type { Depth } from './history/read';
import type { Current } from './progress/current';
import { currentAmong, type NotesContext, type Progress } from './progress/read';
import { readDecisionFile, readFeatureFile, type DecisionList } from './readers';
import { currentTask } from './task/current';
import { listTasks, readTaskNotes, taskFilesIn, TASKS_FOLDER, type Task } from './task/files';

export interface StateFiles {
  /** Undefined for the default task, whose notes are the project's own. */
  task: Task | undefined;
  /** The open tasks whose files are here, whichever branch they belong to. */
  tasks: Task[];
  /** The main notes. Baton may have guessed the file. */
  progress: Progress | undefined;
  /** The other notes in use. */
  otherNotes: Progress[];
  /** The notes that Baton writes. */
  ownNotes: OwnNotes;
  /** The notes that Baton writes for the default task. */
  projectNotes: OwnNotes;
  /** The notes of the other tasks. Only their lessons, rules and decisions count. */
  sharedNotes: Progress[];
  /** What is current in all the notes together. */
  current: Current;
  /** Undefined if absent or unreadable. `items` are in file order. `newestFirst` goes by date if all have one, else by position. */
  decisions: { file: string; items: Decision[]; newestFirst: Decision[] } | undefined;
  features: { file: string; items: Feature[] } | undefined;
  sources: Record<StateKind, StateFileSource>;
  /** Every notes file, in use or not. */
  notesFound: string[];
  /** The paths to watch: a change to one can change which notes are in use. */
  searched: string[];
  problems: Problem[];
}

export async function readStateFiles(project: Project, depth: Depth = 'recent'): Promise<StateFiles> {
  const [state, tasks] = await Promise.all([readDefaultTask(project, depth), listTasks(project)]);
  const task = await currentTask(project, tasks);
  return tasks.length === 0 ? state : withTasks(project, { ...state, task, tasks }, depth);
}

/** Each task has its own goal, steps and issues. Lessons and decisions belong to the project, wherever they are. */
async function withTasks(project: Project, state: StateFiles, depth: Depth): Promise<StateFiles> {
  const { task, tasks, features, projectNotes } = state;
  const problems: Problem[] = [];
  const read = await Promise.all(
    tasks.map((one) => readTaskNotes(project, one, one === task ? depth : undefined, problems)),
  );
  const progress = task && read[tasks.indexOf(task)];
  const others = read.flatMap((notes) => (notes && notes !== progress ? notes : []));
  const all = [...(progress ? [progress] : []), ...notesInUse(state), ...others];
  const own = task && {
    progress,
    otherNotes: [],
    ownNotes: { file: task.file, progress },
    current: currentAmong(progress ? [progress] : [], features?.items),
    sources: { ...state.sources, progress: { file: task.file, others: [] } },
  };
  const { current } = own ?? state;
  // Another task's rules may be about that task alone.
  const rules = task ? [...current.rules, ...state.current.rules] : current.rules;
  return {
    ...state,
    ...own,
    current: { ...current, rules, lessons: currentAmong(all).lessons },
    sharedNotes: task ? [...notesInUse(state), ...others] : others,
    decisions: withDecisionsIn(state.decisions, read),
    notesFound: [...new Set([...state.notesFound, projectNotes.file])],
    problems: [...state.problems, ...problems],
  };
}

function withDecisionsIn(
  known: StateFiles['decisions'],
  notes: readonly (Progress | undefined)[],
): StateFiles['decisions'] {
  const added = allDecisions({ source: { file: undefined, others: [] }, value: undefined, problems: [] }, notes);
  if (!known || !added) return known ?? added;
  return {
    ...known,
    items: [...known.items, ...added.items],
    newestFirst: [...added.newestFirst, ...known.newestFirst],
  };
}

async function readDefaultTask(place: ConfiguredPlace, depth: Depth): Promise<StateFiles> {
  const problems: Problem[] = [];
  const named = await findCandidates(place.root);
  const records = (await collectProblem(problems, () => adrFolders(place))) ?? [];
  const specs = (await collectProblem(problems, () => specKitFiles(place))) ?? [];
  const [progress, decisions, features] = await Promise.all([
    chooseNotes(place, named.progress, depth),
    chooseStateFile(place, 'decisions', [...named.decisions, ...records], readDecisionFile),
    chooseStateFile(place, 'features', [...named.features, TASKMASTER_FILE, ...specs, ...RALPH_FILES], readFeatureFile),
  ]);
  const { file } = features.source;
  const notes = { progress: progress.value, otherNotes: progress.further, ownNotes: progress.own };
  return {
    ...notes,
    task: undefined,
    tasks: [],
    projectNotes: progress.own,
    sharedNotes: [],
    current: currentAmong(notesInUse(notes), features.value),
    decisions: allDecisions(decisions, [progress.own.progress, ...notesInUse(notes)]),
    features: features.value && file !== undefined ? { file, items: features.value } : undefined,
    sources: { progress: progress.source, decisions: decisions.source, features: features.source },
    notesFound: progress.found,
    searched: progress.inputs,
    problems: [...problems, ...progress.problems, ...decisions.problems, ...features.problems],
  };
}

/** Decisions from the log and the notes. Undefined if the log is unreadable, since the list would be partial. */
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

/** The project context needed to edit the notes in `file`. */
export function notesContextOf(state: StateFiles, file: string): NotesContext {
  const all = notesInUse(state);
  return {
    history: [...all, state.ownNotes.progress].find((notes) => notes?.file === file)?.history,
    others: all.filter((notes) => notes.file !== file),
    features: state.features?.items,
    sharedLessons: state.current.lessons.filter((lesson) =>
      state.sharedNotes.some((notes) => notes.file === lesson.file),
    ),
  };
}

/** Also removes duplicates. */
export function withoutStateFiles(state: StateFiles, names: Iterable<string>): string[] {
  const own = new Set(stateFileNames(state));
  return [...new Set(names)].filter((name) => !isWithin(name, own));
}

/** The files and folders that do not count as code. Unused notes are included, so that a file never turns into code. */
export function stateFileNames({ sources, projectNotes: { file: own }, notesFound }: StateFiles): string[] {
  const notes = notesFound.length === 0 ? [] : [...notesFound, own, archiveName(own)];
  return [...new Set([...Object.values(sources).flatMap(({ file }) => file ?? []), ...notes, TASKS_FOLDER])];
}

/** The file of this kind that Baton and agents write. It may not exist yet. */
export function fileFor({ sources, ownNotes }: StateFiles, kind: StateKind): string {
  return kind === 'progress' ? ownNotes.file : (sources[kind].file ?? defaultName(kind));
}

/** The notes in use, the main ones first. */
export function notesInUse({ progress, otherNotes }: Pick<StateFiles, 'progress' | 'otherNotes'>): Progress[] {
  return [...(progress ? [progress] : []), ...otherNotes];
}

/** The state files that git ignores. No file is read, so this is fast when there are none. */
export async function ignoredStateFiles(
  project: Project,
  repo: Repository,
  more: readonly string[] = [],
): Promise<string[]> {
  const { root, config } = project;
  const found = await findCandidates(root);
  const names = STATE_KINDS.flatMap((kind) => [config.files[kind]?.replaceAll('\\', '/') ?? [], found[kind]].flat());
  names.push(...(await taskFilesIn(root, TASKS_FOLDER)));
  const real = await Promise.all([...names, ...names.map(archiveName), ...more].map((name) => realName(root, name)));
  const files = [...new Set(real)].filter((name) => !name.startsWith('../') && entryAt(root, name)?.isFile());
  return files.length > 0 ? ignoredAmong(repo, files) : [];
}

/** Also includes guessed notes, which get their line ages from Baton's record but are in no snapshot. */
export async function filesToRecord(project: Project, repo: Repository): Promise<string[]> {
  const guesses = (await notesInUsualFolders(project.root)).filter((file) => toolOf(file) === undefined);
  return ignoredStateFiles(project, repo, guesses);
}
