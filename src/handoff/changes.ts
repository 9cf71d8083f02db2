// Which of the uncommitted changes a handoff or a checkpoint takes.
import path from 'node:path';
import { CONFIG_FILE } from '../base/config';
import { BatonError } from '../base/errors';
import { entryAt, isWithin, parentsOf, relativeName, resolveLinks } from '../base/paths';
import { notCode } from '../evidence/code';
import { readOutputs } from '../evidence/outputs';
import { filesChanged, isHandoff } from '../git/history';
import type { Project } from '../git/project';
import { REASONS, type Skipped } from '../git/screen';
import { screenChanges } from '../git/screen-changes';
import { readTreeStatus, type Change } from '../git/status';
import { setupFiles } from './init/setup-files';
import { foreignChanges, type Scene, type Worker } from './session-work';
import type { Status } from './status';

/** What overrides the session's work. Each names a file or folder from the project's folder. */
export interface Selection {
  include?: readonly string[];
  exclude?: readonly string[];
  all?: boolean;
}

/** From paths as they were typed in the folder `start`. */
export async function selectionOf(
  root: string,
  start: string,
  { include = [], exclude = [], all }: Selection,
): Promise<Selection> {
  const nameOf = async (typed: string): Promise<string> => {
    if (typed === '') throw new BatonError('usage', 'A path to include or exclude is empty, so nothing was done.');
    const file = path.resolve(start, typed);
    return relativeName(root, path.join(await resolveLinks(path.dirname(file)), path.basename(file)));
  };
  return { include: await Promise.all(include.map(nameOf)), exclude: await Promise.all(exclude.map(nameOf)), all };
}

export interface ProposedChange extends Change {
  /** Why it stays uncommitted, unless the user includes it. */
  leftOut: string | undefined;
}

export interface Proposal {
  changes: ProposedChange[];
  /** What is never committed. */
  skipped: Skipped[];
}

/** Without a session every change is taken. So it is in a run, whose worktree nobody else works in. */
export async function proposeChanges(
  status: Status,
  own: Worker | undefined,
  sessions: Scene['others'],
  selection: Selection,
): Promise<Proposal> {
  const { project, git, journal } = status;
  const { repo } = project;
  if (!repo || !git) return { changes: [], skipped: [] };
  const screened = await screenChanges(repo, git, own?.activity.edited);
  const outputs = new Set((await readOutputs(repo)).files);
  const isOutput = ({ path, kind }: Change): boolean =>
    kind === 'added' && outputs.has(path) && choiceFor(path, selection) !== 'include';
  const changes = screened.changes.filter((change) => !isOutput(change));
  const reports = screened.changes.filter(isOutput).map(({ path }) => ({ path, reason: 'written by a test command' }));
  const skipped = [...screened.skipped, ...reports];
  const batons = new Set([CONFIG_FILE, ...(await notCode(project, status)), ...(await setupFiles(project, journal))]);
  const code = changes.filter(({ path }) => !isWithin(path, batons));
  const others = sessions.filter(({ id }) => id !== own?.session.id);
  const foreign =
    own && !selection.all && project.owner === undefined
      ? await foreignChanges({ project, repo, journal, others }, own, code)
      : undefined;
  const reasonFor = (name: string): string | undefined => {
    const choice = choiceFor(name, selection);
    return choice === undefined ? foreign?.get(name) : choice === 'exclude' ? 'excluded' : undefined;
  };
  return { changes: changes.map((change) => ({ ...change, leftOut: reasonFor(change.path) })), skipped };
}

/** The most specific path decides. */
export function choiceFor(name: string, { include = [], exclude = [] }: Selection): 'include' | 'exclude' | undefined {
  const named = ['', ...parentsOf(name), name].findLast((part) => include.includes(part) || exclude.includes(part));
  return named === undefined ? undefined : exclude.includes(named) ? 'exclude' : 'include';
}

/** A mistyped `--exclude` would commit the very file that was meant to stay. */
export async function requireKnownPaths(
  { root, repo }: Project,
  { include = [], exclude = [] }: Selection,
): Promise<void> {
  const named = [...include, ...exclude];
  if (!repo || named.length === 0) return;
  const changed = new Set((await readTreeStatus(repo)).changes.flatMap(({ path }) => [...parentsOf(path), path]));
  const unknown = named.find((name) => /^\.\.(?:\/|$)/.test(name) || !(changed.has(name) || entryAt(root, name)));
  if (unknown !== undefined) {
    throw new BatonError('usage', `${unknown} is not a file or folder of this project, so nothing was done.`);
  }
}

export function takenPaths(changes: readonly ProposedChange[]): string[] {
  return changes.filter(({ leftOut }) => leftOut === undefined).map(({ path }) => path);
}

/** Whether source that a check has seen is among what is never committed. */
export function holdsBackCode(skipped: readonly Skipped[]): boolean {
  return skipped.some(({ reason }) => reason === REASONS.key || reason === REASONS.submodule);
}

/** What stays uncommitted, and why. */
export function leftOutOf({ changes, skipped }: Proposal): Skipped[] {
  return [
    ...skipped,
    ...changes.flatMap(({ path, leftOut }) => (leftOut === undefined ? [] : [{ path, reason: leftOut }])),
  ];
}

/** The files of the commits since the last handoff on this branch. */
export async function committedSinceHandoff({ project: { repo }, git }: Status): Promise<string[]> {
  const last = git?.commits.find(isHandoff);
  return repo && git?.head && last ? filesChanged(repo, git.head, last.id) : [];
}
