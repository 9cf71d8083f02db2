// Decides which uncommitted changes a handoff or a checkpoint commits.
import path from 'node:path';
import { textOf } from '../adapters/common/files';
import { connectorFor } from '../adapters/connector';
import { CONNECTORS } from '../adapters/registry';
import { CONFIG_FILE } from '../base/config-defaults';
import { BatonError } from '../base/errors';
import { msg, type Text } from '../base/message';
import { batonHome, entryAt, isInside, isWithin, parentsOf, relativeName, resolveLinks } from '../base/paths';
import { nonCodeFiles, readOutputs } from '../evidence/fingerprint';
import { filesChanged } from '../git/history';
import type { Project } from '../git/project';
import { screenChanges, SKIP_REASONS, type SkippedFile } from '../git/screen';
import { isOutside, readTreeStatus, type WorkTreeChange } from '../git/status';
import { setupFiles } from '../init/setup-files';
import { archiveName } from '../notes/file-names';
import { choicesOf, handsOff, taskOf } from '../notes/task/current';
import { hasEnded } from '../sessions/handed-off';
import { changedOutsideBy } from '../sessions/outside-work';
import { foreignChanges, type Author, type ChangeScope } from '../sessions/session-work';
import type { Status } from '../status/status';

export const EXCLUDED = msg`excluded`;

/** The user's overrides. Each path is a file or folder, relative to the project's folder. */
export interface Selection {
  include?: readonly string[];
  exclude?: readonly string[];
  all?: boolean;
}

/** Resolves paths that the user typed in the folder `start`. */
export async function selectionOf(root: string, start: string, selection: Selection): Promise<Selection> {
  const { include = [], exclude = [], all } = selection;
  const nameOf = async (typed: string): Promise<string> => {
    if (typed === '') throw new BatonError('usage', msg`A path to include or exclude is empty, so nothing was done.`);
    const file = path.resolve(start, typed);
    return relativeName(root, path.join(await resolveLinks(path.dirname(file)), path.basename(file)));
  };
  return { include: await Promise.all(include.map(nameOf)), exclude: await Promise.all(exclude.map(nameOf)), all };
}

export interface ProposedChange extends WorkTreeChange {
  /** Why the change stays uncommitted, unless the user includes it. */
  leftOut: Text | undefined;
}

export interface ChangeProposal {
  changes: ProposedChange[];
  /** Files that are never committed. */
  skipped: SkippedFile[];
}

/** Includes every change if there is no session, and also in a run, which has a worktree to itself. */
export async function proposeChanges(
  status: Status,
  own: Author | undefined,
  sessions: ChangeScope['others'],
  selection: Selection,
): Promise<ChangeProposal> {
  const { project, git, journal } = status;
  const { repo } = project;
  if (!repo || !git) return { changes: [], skipped: [] };
  const screened = await screenChanges(
    repo,
    { ...git, changes: [...git.changes, ...git.outside] },
    own?.activity.edited,
  );
  const outputs = new Set((await readOutputs(repo)).files);
  const isOutput = ({ path, kind }: WorkTreeChange): boolean =>
    kind === 'added' && outputs.has(path) && choiceFor(path, selection) !== 'include';
  const local = localSettings(project);
  const reasonToSkip = (change: WorkTreeChange): Text | undefined => {
    if (change.kind === 'added' && local.includes(change.path)) return msg`names a path of this machine`;
    return isOutput(change) ? msg`written by a test command` : undefined;
  };
  const judged = screened.changes.map((change) => ({ change, reason: reasonToSkip(change) }));
  const changes = judged.flatMap(({ change, reason }) => (reason ? [] : change));
  const skipped = [
    ...screened.skipped,
    ...judged.flatMap(({ change, reason }) => (reason ? { path: change.path, reason } : [])),
  ];
  const ownFiles = new Set([
    CONFIG_FILE,
    ...(await nonCodeFiles(project, status)),
    ...(await setupFiles(project, journal)),
  ]);
  const code = changes.filter(({ path }) => !isWithin(path, ownFiles) && !isOutside(path));
  const outside = changes.filter(({ path }) => isOutside(path));
  const madeOutside = own && outside.length > 0 ? await changedOutsideBy(project, repo, own.session, outside) : [];
  const others = sessions.filter(({ id }) => id !== own?.session.id);
  const isSelective = own !== undefined && !selection.all && project.owner === undefined;
  const foreign = isSelective ? await foreignChanges({ project, repo, journal, others }, own, code) : undefined;
  const othersNotes = isSelective ? await notesOfOtherTasks(status, others) : [];
  const reasonFor = (name: string): Text | undefined => {
    const choice = choiceFor(name, selection);
    if (choice !== undefined) return choice === 'exclude' ? EXCLUDED : undefined;
    if (othersNotes.includes(name)) return msg`the notes of another session’s task`;
    return isOutside(name) && !madeOutside.includes(name)
      ? msg`outside this folder, and not this session’s work`
      : foreign?.get(name);
  };
  return { changes: changes.map((change) => ({ ...change, leftOut: reasonFor(change.path) })), skipped };
}

/** The files of the other tasks that a live session is on. Its own handoff commits them, with its code. */
async function notesOfOtherTasks(status: Status, others: ChangeScope['others']): Promise<string[]> {
  const choices = await choicesOf(status.project, status);
  const files: string[] = [];
  for (const session of others) {
    const task = taskOf(choices, [session.id]);
    if (task && task.name !== status.task?.name && !(await hasEnded(session, status.journal))) {
      files.push(task.file, archiveName(task.file));
    }
  }
  return files;
}

/** Connect keeps these out of git, but cannot if it runs before `git init`. */
function localSettings({ root }: Project): string[] {
  // Each file quotes and escapes a path in its own way.
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');
  return CONNECTORS.flatMap((connector) => connectorFor(root, connector).files)
    .map(({ name }) => name)
    .filter((name) => letters(textOf(path.join(root, name))).includes(letters(path.resolve(batonHome()))));
}

/** The most specific path decides. */
export function choiceFor(name: string, { include = [], exclude = [] }: Selection): 'include' | 'exclude' | undefined {
  const named = [isOutside(name) ? [] : '', parentsOf(name), name]
    .flat()
    .findLast((part) => include.includes(part) || exclude.includes(part));
  return named === undefined ? undefined : exclude.includes(named) ? 'exclude' : 'include';
}

/** A mistyped `--exclude` would commit the file that the user wanted to leave out. */
export async function requireKnownPaths({ root, repo }: Project, { include, exclude }: Selection): Promise<void> {
  const named = [...(include ?? []), ...(exclude ?? [])];
  if (!repo || named.length === 0) return;
  const changed = new Set((await readTreeStatus(repo, [])).changes.flatMap(({ path }) => [...parentsOf(path), path]));
  const isInRepository = (name: string): boolean => isInside(repo.top, path.join(root, name));
  const unknown = named.find((name) => !isInRepository(name) || !(changed.has(name) || entryAt(root, name)));
  if (unknown !== undefined) {
    throw new BatonError('usage', msg`${unknown} is not a file or folder of this project, so nothing was done.`);
  }
}

export function includedPaths(changes: readonly ProposedChange[]): string[] {
  return changes.filter(({ leftOut }) => leftOut === undefined).map(({ path }) => path);
}

/** Whether the skipped files include source code that the check has run on. */
export function skipsCheckedCode(skipped: readonly SkippedFile[]): boolean {
  return skipped.some(({ reason }) => reason === SKIP_REASONS.key || reason === SKIP_REASONS.submodule);
}

export function leftOutOf({ changes, skipped }: ChangeProposal): SkippedFile[] {
  const unselected = changes.flatMap(({ path, leftOut }) => (leftOut === undefined ? [] : [{ path, reason: leftOut }]));
  return [...skipped, ...unselected];
}

export async function committedSinceHandoff({ project: { repo }, git, task }: Status): Promise<string[]> {
  const last = git?.commits.find((commit) => handsOff(task)(commit) || commit.id === task?.base);
  return repo && git?.head && last ? filesChanged(repo, git.head, last.id) : [];
}
