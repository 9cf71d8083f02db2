// The flags that several commands share, and parsers for the values of options.
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { noteOf } from '../agent/tools/session-tools';
import { BatonError } from '../base/errors';
import { msg } from '../base/message';
import type { Project } from '../git/project';
import { selectionOf, type Selection } from '../handoff/changes';
import type { Note } from '../notes/progress/edit';
import type { Cli } from './cli';

export function collect(value: string, previous: string[] | undefined): string[] {
  return [...(previous ?? []), value];
}

export function parsePositive(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new BatonError('usage', msg`Invalid number “${text}”. Use a number above 0.`);
}

export function parseCount(text: string): number {
  if (Number.isSafeInteger(parsePositive(text))) return Number(text);
  throw new BatonError('usage', msg`Invalid number “${text}”. Use a whole number.`);
}

/** Flags that are added through this are missing from the type of the command's options. */
export interface OptionTarget {
  addOption(option: Option<string, undefined, undefined, unknown> | Option<string>): unknown;
}

export function addNoteFlags(command: OptionTarget): void {
  command.addOption(new Option('--goal <text>', t('the goal of the whole task')));
  addRepeatable(command, '--done <text>', t('finished work, or an open step’s number or text'));
  addRepeatable(command, '--doing <text>', t('work in progress'));
  addRepeatable(command, '--next <text>', t('a next step; new ones go first'));
  addRepeatable(command, '--issue <text>', t('a known issue'));
  addRepeatable(command, '--lesson <text>', t('a lesson, or an approach that failed'));
  addRepeatable(command, '--drop <text>', t('remove the open item with this number or text'));
  command.addOption(new Option('--replace-next', t('replace the list of next steps with those given by --next')));
}

export function noteFrom(options: object): Note {
  return { ...noteOf(options), replaceNext: 'replaceNext' in options };
}

export function addSelectionFlags(command: OptionTarget): void {
  addRepeatable(command, '--include <path>', t('also commit this file or folder'));
  addRepeatable(command, '--exclude <path>', t('leave this file or folder uncommitted'));
  command.addOption(new Option('--all', t('commit every change, not only the session’s work')));
}

/** As in git, paths are relative to the folder in which the command was started. */
export async function selectionFrom(cli: Cli, { root }: Project, options: object): Promise<Selection> {
  return selectionOf(root, await cli.startFolder(), options);
}

function addRepeatable(command: OptionTarget, flags: string, help: string): void {
  command.addOption(new Option(flags, t('{0} (repeatable)', help)).argParser(collect));
}
