// The flags that several commands share.
import { Option } from '@commander-js/extra-typings';
import { noteOf } from '../agent/tools/session-tools';
import type { Project } from '../git/project';
import { selectionOf, type Selection } from '../handoff/changes';
import type { Note } from '../notes/progress/edit';
import type { Cli } from './cli';

export function collect(value: string, previous: string[] | undefined): string[] {
  return [...(previous ?? []), value];
}

const LIST_FLAGS = {
  done: 'finished: an open step’s number or words, or something else',
  doing: 'under way',
  next: 'a next step; new ones go first',
  issue: 'a known issue',
  lesson: 'a lesson, or an approach that failed',
  drop: 'remove the open item with this number or these words',
};

export function addNoteFlags(command: {
  addOption(option: Option<string, undefined, undefined, string[]> | Option<string>): unknown;
}): void {
  command.addOption(new Option<string>('--goal <text>', 'the goal of the whole task'));
  for (const [name, help] of Object.entries(LIST_FLAGS)) {
    command.addOption(new Option<string>(`--${name} <text>`, `${help} (repeatable)`).argParser(collect));
  }
  command.addOption(new Option<string>('--replace-next', 'replace the list of next steps with those given by --next'));
}

/** The flags are added at run time, so the options’ type does not have them. */
export function noteFrom(options: object): Note {
  return { ...noteOf(options), replaceNext: 'replaceNext' in options };
}

export const INCLUDE = new Option('--include <path>', 'also commit this file or folder (repeatable)').argParser(
  collect,
);
export const EXCLUDE = new Option('--exclude <path>', 'leave this file or folder uncommitted (repeatable)').argParser(
  collect,
);
export const ALL = new Option('--all', 'commit every change, not only the session’s work');

/** Paths are from the folder in which the command was started, as they are for git. */
export async function selectionFrom(cli: Cli, { root }: Project, flags: Selection): Promise<Selection> {
  return selectionOf(root, await cli.startFolder(), flags);
}
