// The flags with which `handoff` and `checkpoint` choose files.
import { Option } from '@commander-js/extra-typings';
import type { Project } from '../git/project';
import { selectionOf, type Selection } from '../handoff/changes';
import { startFolder } from './locate';
import type { Program } from './main';
import { collect } from './note-flags';

export const INCLUDE = new Option('--include <path>', 'also commit this file or folder (repeatable)').argParser(
  collect,
);
export const EXCLUDE = new Option('--exclude <path>', 'leave this file or folder uncommitted (repeatable)').argParser(
  collect,
);
export const ALL = new Option('--all', 'commit every change, not only the session’s work');

/** Paths are from the folder in which the command was started, as they are for git. */
export async function selectionFrom(program: Program, { root }: Project, flags: Selection): Promise<Selection> {
  return selectionOf(root, await startFolder(program), flags);
}
