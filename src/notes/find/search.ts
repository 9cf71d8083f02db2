// Finds the files that could be the project's notes, by their paths and by mentions in the agent instructions.
// It reads none of them, and never walks the tree.
import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { AGENTS, instructionFiles } from '../../adapters/registry';
import { CONFIG_FILE } from '../../base/config-defaults';
import { collectProblem } from '../../base/errors';
import { parentsOf, realName } from '../../base/paths';
import { stampOf } from '../../base/stamp';
import { readTextFile, type ProjectLocation } from '../../base/text-file';
import { GitError, listPaths } from '../../git/exec';
import { indexFile, type Repository } from '../../git/repository';
import { MANIFEST } from '../../git/screen';
import { memoize } from '../cache';
import { FOLDERS, RALPH_FOLDERS } from '../file-names';
import { isOtherDocument, isOutOfScope, notesName } from './names';

export interface NotesCandidate {
  file: string;
  /** The weight of the file's name. Undefined if the file is known only from the agent instructions. */
  weight: number | undefined;
  /** The agent instructions mention the file. */
  isNamed: boolean;
  /** What the content must show. The weaker the name and the mention, the more is required. */
  needs: 'text' | 'some-work' | 'mostly-work' | 'shape-of-notes';
  /** The file is in a folder that usually contains project-wide notes. */
  isAtTop: boolean;
  /** The file covers only one package or topic. */
  isPartial: boolean;
}

export interface Search {
  /** The likeliest first. */
  candidates: NotesCandidate[];
  /** The paths to watch: a change to one can change the result. */
  inputs: string[];
}

const MAX_CANDIDATES = 30;
const PACKAGE = /^(?:packages|apps|services|libs|crates|modules|plugins|projects)\/[^/]+$/;

/** `known` files are always candidates, and come first. */
export async function searchNotes(
  place: ProjectLocation & { repo?: Repository },
  known: readonly string[],
): Promise<Search> {
  const { root, repo } = place;
  const [nearby, tracked, mentions] = await Promise.all([
    notesInUsualFolders(root),
    repo ? trackedNotes(root, repo) : [],
    readMentions(place),
  ]);
  const listed = [...new Set([...known, ...nearby, ...tracked])];
  const mentioned = mentions.flatMap((mention) => {
    const { name } = mention;
    const files = resolveMention(mention, listed);
    const isPossible =
      hasNotesName(name) || (!isOutOfScope(name) && !isOtherDocument(name) && !name.endsWith('.jsonl'));
    return (files.length > 0 || !isPossible ? files : [name]).map((file) => ({ ...mention, file }));
  });
  const named = new Set(mentioned.map(({ file }) => file));
  const calledNotes = new Set(mentioned.filter(({ isCalledNotes }) => isCalledNotes).map(({ file }) => file));
  const likelihood = (file: string): number =>
    (notesName(file)?.weight ?? -2) + Number(named.has(file)) + Number(calledNotes.has(file)) - parentsOf(file).length;
  const guesses = [...new Set([...listed, ...named])].filter((file) => !known.includes(file));
  guesses.sort((a, b) => likelihood(b) - likelihood(a));

  const files = await distinctFiles(root, known, guesses);
  const rootNames = new Set(files.filter((file) => !file.includes('/')).map((file) => file.toLowerCase()));
  const describe = async (file: string): Promise<NotesCandidate> => {
    const name = notesName(file);
    const isNamed = named.has(file);
    const needsOfListed = name?.isAmbiguous && !isNamed ? 'some-work' : 'text';
    const needsOfUnlisted = calledNotes.has(file) ? 'mostly-work' : 'shape-of-notes';
    const isAtTop = known.includes(file) || USUAL_FOLDERS.includes(parentsOf(file).at(-1) ?? '');
    const isNested = async (): Promise<boolean> =>
      !isAtTop && (rootNames.has(path.posix.basename(file).toLowerCase()) || isInPackage(root, file));
    return {
      file,
      weight: name?.weight,
      isNamed,
      needs: name ? needsOfListed : needsOfUnlisted,
      isAtTop,
      isPartial: !known.includes(file) && !isNamed && (name?.isTopical === true || (await isNested())),
    };
  };
  const watched = [...USUAL_FOLDERS, ...instructionFiles(), ...files, ...[...named].slice(0, MAX_CANDIDATES)];
  return {
    candidates: await Promise.all(files.map(describe)),
    inputs: [...watched.map((name) => path.resolve(root, name)), ...(repo ? [indexFile(repo)] : [])],
  };
}

/** The known files, then the first guesses that exist, belong to this project and are not links to earlier ones. */
async function distinctFiles(root: string, known: readonly string[], guesses: readonly string[]): Promise<string[]> {
  const files = [...known];
  const seen = new Set(guesses.length > 0 ? await Promise.all(known.map((file) => realName(root, file))) : []);
  for (const file of guesses) {
    if (files.length >= MAX_CANDIDATES) break;
    if (!(await stat(path.join(root, file)).catch(() => undefined))?.isFile()) continue;
    const real = await realName(root, file);
    const isInOtherProject = parentsOf(file).some((folder) => existsSync(path.join(root, folder, CONFIG_FILE)));
    if (!seen.has(real) && !isInOtherProject) files.push(file);
    seen.add(real);
  }
  return files;
}

async function isInPackage(root: string, file: string): Promise<boolean> {
  for (const folder of parentsOf(file)) {
    const names = await readdir(path.join(root, folder)).catch(() => []);
    if (PACKAGE.test(folder) || names.some((name) => MANIFEST.test(name))) return true;
  }
  return false;
}

/** Folders that are searched even for untracked notes. */
const USUAL_FOLDERS = [
  ...FOLDERS,
  ...RALPH_FOLDERS,
  ...['doc', 'notes', 'tasks', '.planning', '.beads', '.agent', '.agents', '.ai'],
  ...AGENTS.flatMap(({ files }) => files.notesFolder ?? []),
];

/** Listing a smaller index takes about as long as starting git, so it is not worth a cache file. */
const LARGE_INDEX = 256 * 1024;

export function hasNotesName(file: string): boolean {
  return notesName(file) !== undefined && !isOutOfScope(file);
}

export async function notesInUsualFolders(root: string): Promise<string[]> {
  const listings = await Promise.all(
    USUAL_FOLDERS.map(async (folder) => {
      const names = await readdir(path.join(root, folder)).catch(() => []);
      return names.sort().map((name) => path.posix.join(folder, name));
    }),
  );
  return listings.flat().filter(hasNotesName);
}

export async function hasLargeIndex(repo: Repository): Promise<boolean> {
  return ((await stat(indexFile(repo)).catch(() => undefined))?.size ?? 0) > LARGE_INDEX;
}

/** In a sparse checkout, some of these files are not on disk. */
export async function trackedNotes(root: string, repo: Repository): Promise<string[]> {
  const stamp = await stampOf([indexFile(repo)]);
  try {
    return await memoize({ root, repo }, 'tracked', stamp, async () => {
      const files = await listPaths(['ls-files', '-z', '--', '*.[mM][dD]', '*.[tT][xX][tT]', '*.jsonl'], { cwd: root });
      return { value: [...new Set(files.filter(hasNotesName))], wasCostly: await hasLargeIndex(repo) };
    });
  } catch (error) {
    // Git errors are reported by the status.
    if (error instanceof GitError) return [];
    throw error;
  }
}

const PATH = /[\p{L}\p{N}_.@/-]+/gu;
const TEXT_FILE = /^(.+\.(?:md|txt|jsonl))\.*$/i;
const ABOUT_NOTES =
  /\b(?:notes|progress|hand-?(?:off|over)|journal|work ?log|next steps|session|(?:current|project) (?:state|status))|[进進][度展]|交接|引き継ぎ/i;

export interface Mention {
  /** A path relative to the project, or only the end of one. */
  name: string;
  /** A line that mentions the file also talks about notes or sessions. */
  isCalledNotes: boolean;
}

/** The files that the agent instructions mention, in order and without duplicates. */
async function readMentions(place: ProjectLocation): Promise<Mention[]> {
  const files = await Promise.all(
    instructionFiles().map((file) => collectProblem([], () => readTextFile(place, file))),
  );
  const lines = files
    .flatMap((file) => file?.text.split('\n') ?? [])
    .filter((line) => /\.(?:md|txt|jsonl)/i.test(line));
  const mentions = new Map<string, boolean>();
  for (const line of lines) {
    for (const name of namesIn(line)) mentions.set(name, mentions.get(name) === true || ABOUT_NOTES.test(line));
  }
  return Array.from(mentions, ([name, isCalledNotes]) => ({ name, isCalledNotes }));
}

function namesIn(line: string): string[] {
  // Chinese and Japanese put no space before or after a name.
  const spaced = line.replace(/[^\0-\x7f]+/g, ' ');
  return [line, ...(spaced === line ? [] : [spaced])]
    .flatMap((text) => text.match(PATH) ?? [])
    .flatMap((word) => TEXT_FILE.exec(word)?.[1] ?? [])
    .map((name) => path.posix.normalize(name.replace(/^@/, '')).replace(/^(?:\.\.\/|\/)/, ''))
    .filter((name) => !name.startsWith('../'));
}

/** The files that a mention refers to: the exact path, else all paths that end with it. */
function resolveMention({ name }: Mention, files: readonly string[]): string[] {
  const wanted = name.toLowerCase();
  const exact = files.filter((file) => file.toLowerCase() === wanted);
  return exact.length > 0 ? exact : files.filter((file) => file.toLowerCase().endsWith(`/${wanted}`));
}
