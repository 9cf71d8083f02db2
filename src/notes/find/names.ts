// Judges from a path alone whether a file may contain a project's notes.
import path from 'node:path';
import { AGENTS, instructionFiles } from '../../adapters/registry';
import { defaultName } from '../file-names';

const BEADS_FILE = '.beads/issues.jsonl';

export interface NotesName {
  /** How likely the file is to describe the state of the work. A to-do list is below 1. */
  weight: number;
  /** Manuals also have pages with this name, so the content must show that the file tracks work. */
  isAmbiguous: boolean;
  /** The file is about one topic, such as `migration-progress.md`. */
  isTopical: boolean;
}

const COMMANDS = AGENTS.flatMap(({ terminal }) => terminal?.command ?? []).join('|');
const QUALIFIER = `(?:(?:${COMMANDS}|cursor|ralph|agents?|ai|project|session|current|next|dev|development|implementation|build|work|task) )`;

/** Weights by file name. A tool's plan or context file outranks the progress log beside it. */
const WEIGHTS: [RegExp, number][] = [
  [/^(?:active ?context|task plan)$/, 2.5],
  [new RegExp(`^${QUALIFIER}{0,2}(?:progress|hand ?(?:off|over))(?: (?:log|notes|tracker))?$`), 2],
  [new RegExp(`^${QUALIFIER}{0,2}(?:status|state)$`), 1.9],
  [/^implementation plan$/, 1.5],
  [/^(?:fix plan|next steps|(?:work|dev|session) ?log)$/, 1],
  [/^to ?dos?$/, 0.5],
];
const TOPICAL = /^(?:\S+ ){1,3}(?:progress|hand ?(?:off|over))$/;

/** Words that mark a file or folder as a template, an example or an old copy. */
const COPY =
  /\b(?:templates?|examples?|samples?|fixtures?|boilerplate|archives?|archived|backups?|bak|old|deprecated)\b/;
const OTHER_FOLDERS = [
  /^(?:node modules|bower components|site packages|vendor(?:ed|s)?|(?:third|3rd) ?party|externals?|deps|pods|dist)$/,
  /^(?:tests?|test ?data|snapshots|mocks|demos?|starters?|scaffolds?)$/,
  /^(?:history|completed|done)$/,
  /^(?:skills|commands|prompts|rules|references|workflows)$/,
  /^(?:content|posts|pages|public|static|versioned docs|i18n|locales)$/,
];
const MANUAL_FOLDER =
  /^(?:docs?|documentation|guides?|manuals?|man|book|wiki|(?:web)?site|www|api|reference|components?|src)$/i;
/** Documents with another purpose, even if they look like notes. */
const OTHER_DOCUMENT =
  /\b(?:readme|skill|prompt|contributing|change ?log|changes|releases?|decisions?|decision ?log|adr|specs?|prd|requirements|checklist)\b/;

const OWNERS = new Map([
  ['.beads', 'Beads'],
  ['.planning', 'GSD'],
  ['.taskmaster', 'Taskmaster'],
  ['.specify', 'spec-kit'],
  ['.kiro', 'Kiro'],
  ['.ralph', 'Ralph'],
  ['ralph', 'Ralph'],
]);

function wordsOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[-_.@ ]+/g, ' ')
    .trim();
}

function foldersOf(file: string): string[] {
  return file.split('/').slice(0, -1);
}

export function isBeads(file: string): boolean {
  return `/${file.toLowerCase()}`.endsWith(`/${BEADS_FILE}`);
}

/** Undefined if the name is not a typical name for notes. */
export function notesName(file: string): NotesName | undefined {
  if (isBeads(file)) return { weight: 1, isAmbiguous: false, isTopical: false };
  const [, stem] = /([^/]+)\.(?:md|txt)$/i.exec(file) ?? [];
  if (stem === undefined) return undefined;
  const words = wordsOf(stem);
  const weight = file === defaultName('progress') ? 3 : WEIGHTS.find(([pattern]) => pattern.test(words))?.[1];
  if (weight === undefined) return TOPICAL.test(words) ? { weight: 0, isAmbiguous: true, isTopical: true } : undefined;
  const isPlainWord = /^(?:progress|status|state|todos?|next steps)$/.test(words) && stem !== stem.toUpperCase();
  return {
    weight,
    isAmbiguous: isPlainWord && foldersOf(file).some((name) => MANUAL_FOLDER.test(name)),
    isTopical: false,
  };
}

/** Vendored code, a fixture, a template, an example, an archive, an agent's instructions or a site's page. */
export function isOutOfScope(file: string): boolean {
  const folders = foldersOf(file).map(wordsOf);
  return COPY.test(wordsOf(file)) || OTHER_FOLDERS.some((pattern) => folders.some((name) => pattern.test(name)));
}

export function isOtherDocument(file: string): boolean {
  const words = wordsOf(path.posix.basename(file));
  const isNamedLike = (name: string): boolean => ` ${words} `.includes(` ${wordsOf(path.posix.parse(name).name)} `);
  return OTHER_DOCUMENT.test(words) || instructionFiles().some(isNamedLike);
}

/** The tool whose folder contains the file. */
export function toolOf(file: string): string | undefined {
  return foldersOf(file)
    .map((name) => OWNERS.get(name.toLowerCase()))
    .find((tool) => tool !== undefined);
}
