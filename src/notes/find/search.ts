// Gathers the files that could be the project's notes, by their names and places alone.
import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { CONFIG_FILE } from '../../base/config';
import { parentsOf, realName } from '../../base/paths';
import type { Place } from '../../base/text-file';
import { MANIFEST } from '../../git/generated-folders';
import type { Repository } from '../../git/repository';
import { hasNotesName, indexFile, notesInUsualFolders, trackedNotes, USUAL_FOLDERS } from './listing';
import { INSTRUCTION_FILES, meantBy, readMentions } from './mentions';
import { isOtherDocument, isOutOfScope, notesName } from './names';

export interface Candidate {
  file: string;
  /** That of its name. Undefined for a name that only the instructions give. */
  weight: number | undefined;
  /** The instructions for agents name it. */
  isNamed: boolean;
  /** The less its name and the instructions say of it, the more its content must show. */
  needs: 'text' | 'some-work' | 'mostly-work' | 'shape-of-notes';
  /** It stands where the notes of a whole project usually do. */
  isAtTop: boolean;
  /** It is about one package or one topic. */
  isPartial: boolean;
}

export interface Search {
  /** The likeliest first. */
  candidates: Candidate[];
  /** The files and folders in which a change may change the result. */
  inputs: string[];
}

const MOST_CANDIDATES = 30;
const PACKAGE = /^(?:packages|apps|services|libs|crates|modules|plugins|projects)\/[^/]+$/;

/** `known` files are candidates whatever their names. They come first. */
export async function searchNotes(place: Place & { repo?: Repository }, known: readonly string[]): Promise<Search> {
  const { root, repo } = place;
  const [nearby, tracked, mentions] = await Promise.all([
    notesInUsualFolders(root),
    repo ? trackedNotes(root, repo) : [],
    readMentions(place),
  ]);
  const listed = [...new Set([...known, ...nearby, ...tracked])];
  const meant = mentions.flatMap((mention) => {
    const { name } = mention;
    const files = meantBy(mention, listed);
    const isPossible =
      hasNotesName(name) || (!isOutOfScope(name) && !isOtherDocument(name) && !name.endsWith('.jsonl'));
    return (files.length > 0 || !isPossible ? files : [name]).map((file) => ({ ...mention, file }));
  });
  const named = new Set(meant.map(({ file }) => file));
  const calledNotes = new Set(meant.filter(({ isCalledNotes }) => isCalledNotes).map(({ file }) => file));
  const promise = (file: string): number =>
    (notesName(file)?.weight ?? -2) + Number(named.has(file)) + Number(calledNotes.has(file)) - parentsOf(file).length;
  const guesses = [...new Set([...listed, ...named])].filter((file) => !known.includes(file));
  guesses.sort((a, b) => promise(b) - promise(a));

  const files = await distinctFiles(root, known, guesses);
  const rootNames = new Set(files.filter((file) => !file.includes('/')).map((file) => file.toLowerCase()));
  const describe = async (file: string): Promise<Candidate> => {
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
  const watched = [...USUAL_FOLDERS, ...INSTRUCTION_FILES, ...files, ...[...named].slice(0, MOST_CANDIDATES)];
  return {
    candidates: await Promise.all(files.map(describe)),
    inputs: [...watched.map((name) => path.resolve(root, name)), ...(repo ? [indexFile(repo)] : [])],
  };
}

/** The known files, and the first guesses that are on disk, in this project, and no other name for an earlier one. */
async function distinctFiles(root: string, known: readonly string[], guesses: readonly string[]): Promise<string[]> {
  const files = [...known];
  const seen = new Set(guesses.length > 0 ? await Promise.all(known.map((file) => realName(root, file))) : []);
  for (const file of guesses) {
    if (files.length >= MOST_CANDIDATES) break;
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
