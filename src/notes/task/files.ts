// Each task but the default one has a file of notes. A comment in the file says where and when the task began.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { decodeLossy } from '../../base/encoding';
import { BatonError, collectProblem, type Problem } from '../../base/errors';
import { stringAt, tryParse } from '../../base/json';
import { msg } from '../../base/message';
import { clip, oneLine } from '../../base/text';
import { readBytes, readStateText, type ProjectLocation } from '../../base/text-file';
import type { ConfiguredPlace } from '../choice';
import type { Depth } from '../history/read';
import { refuseConflicts } from '../merge/conflicts';
import { parseNotes, readProgress, type Progress } from '../progress/read';
import { withLineAges } from '../readers';
import { wordingOf, type Language } from '../wording';

export const TASKS_FOLDER = '.baton/tasks';
/** A finished task moves here, so that reading the open ones costs the same however many there have been. */
export const FINISHED_FOLDER = `${TASKS_FOLDER}/finished`;
export const DEFAULT_TASK = 'default';

export interface Task extends TaskOrigin {
  name: string;
  file: string;
}

/** Each field is null if it is unknown, as in a file that a person has created. */
export interface TaskOrigin {
  branch: string | null;
  /** The commit that was checked out. */
  base: string | null;
  started: string | null;
}

export const ORIGIN_MARK = '<!-- baton-task';

export function nameOfTask(task: Task | undefined): string {
  return task?.name ?? DEFAULT_TASK;
}

export function fileOfTask(name: string, folder = TASKS_FOLDER): string {
  return `${folder}/${name}.md`;
}

/** Names that differ only in case or Unicode form are one file on many disks. */
export function isSameName(one: string, other: string): boolean {
  return one.normalize().toLowerCase() === other.normalize().toLowerCase();
}

const NAME = /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}_. -]{0,58}[\p{L}\p{M}\p{N}])?$/u;
const RESERVED = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)|-archive$|^readme$/i;

function isReserved(name: string): boolean {
  return isSameName(name, DEFAULT_TASK) || RESERVED.test(name);
}

/** The name becomes a file's, so it must be valid on every system. */
export function requireTaskName(name: string): void {
  if (isReserved(name)) {
    throw new BatonError('usage', msg`The name “${name}” is reserved. Choose another.`);
  }
  if (!NAME.test(name)) {
    const message = msg`Invalid task name “${clip(oneLine(name), 100)}”. Use up to 60 letters and digits, with “-”, “_”, “.” or spaces between them.`;
    throw new BatonError('usage', message);
  }
}

export async function taskFilesIn(root: string, folder: string): Promise<string[]> {
  const names = await readdir(path.join(root, folder)).catch(() => []);
  return names
    .filter((name) => name.endsWith('.md') && !isReserved(path.basename(name, '.md')))
    .map((name) => `${folder}/${name}`);
}

/** The oldest first. A damaged file is still a task: reading its notes reports the damage. */
export async function listTasks(place: ProjectLocation, folder = TASKS_FOLDER): Promise<Task[]> {
  const tasks = (await taskFilesIn(place.root, folder)).map(async (file): Promise<Task> => {
    const bytes = await collectProblem([], () => readBytes(place, file));
    return { name: path.posix.basename(file, '.md'), file, ...originIn(bytes ? await decodeLossy(bytes) : '') };
  });
  const order = ({ started, name }: Task): string => `${started ?? ''} ${name}`;
  return (await Promise.all(tasks)).sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

export function originIn(text: string): TaskOrigin {
  const origin = tryParse(new RegExp(`^${ORIGIN_MARK} (.*) -->`, 'm').exec(text)?.[1] ?? '');
  const [branch = null, base = null, started = null] = ['branch', 'base', 'started'].map((key) =>
    stringAt(origin, key),
  );
  return { branch, base: /^[0-9a-f]+$/.test(base ?? '') ? base : null, started };
}

export function newTaskText(origin: TaskOrigin, language: Language = 'en'): string {
  // A branch's name may contain the end of a comment.
  const comment = `${ORIGIN_MARK} ${JSON.stringify(origin).replaceAll('>', '\\u003e')} -->`;
  const say = wordingOf(language);
  const sections = (['goal', 'done', 'doing', 'issues', 'next'] as const).map((kind) => `## ${say(kind)}`);
  return `${[`# ${say('taskNotes')}`, comment, ...sections].join('\n\n')}\n`;
}

/** Without a `depth`, the lines have no ages. Undefined if the file is damaged, which is added to `problems`. */
export function readTaskNotes(
  place: ConfiguredPlace,
  { file }: Task,
  depth: Depth | undefined,
  problems: Problem[],
): Promise<Progress | undefined> {
  return collectProblem(problems, async () => {
    const text = (await readStateText(place, file))?.text ?? '';
    refuseConflicts(file, text);
    return depth
      ? withLineAges(place, { text, parsed: parseNotes(file, text), skipped: undefined }, problems, depth)
      : readProgress(file, text);
  });
}
