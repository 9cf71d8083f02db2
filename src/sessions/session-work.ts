// Decides which uncommitted changes are a session's work: what changed since it began, plus what earlier sessions left,
// minus what another live session changed. Edit tools name their files. A shell's changes are found by comparing with
// the record that a hook made at the session's start, or else by their times.
import { msg, type Text } from '../base/message';
import { entryAt } from '../base/paths';
import { readActivity, type Activity } from '../context/activity';
import { sessionName, type Session } from '../context/session';
import { commitsWithFiles, recentCommits } from '../git/history';
import { contentIds, findMoves } from '../git/moves';
import type { Project } from '../git/project';
import { fromProject, type Repository } from '../git/repository';
import { MAX_BYTES } from '../git/screen';
import { readTreeStatus, type WorkTreeChange } from '../git/status';
import { appendEvent, type Journal } from '../journal/journal';
import { hasNamed, isCertain, isInPause, isInTurn, TICK_MS, timeOfChange, type ChangeTime } from './change-times';
import { hasEnded } from './handed-off';

export interface Author {
  session: Session;
  activity: Activity;
}

export async function readAuthor({ root }: Project, session: Session): Promise<Author> {
  return { session, activity: await readActivity(session, root) };
}

export interface ChangeScope {
  project: Project;
  repo: Repository;
  journal: Journal | undefined;
  others: readonly Session[];
}

export interface TimedChange extends WorkTreeChange, ChangeTime {}

/** The changes that are not the session's work, each with the reason. */
export async function foreignChanges(
  scope: ChangeScope,
  own: Author,
  changes: readonly WorkTreeChange[],
): Promise<Map<string, Text>> {
  const { project, journal } = scope;
  const foreign = new Map<string, Text>();
  const unedited = changes.filter(({ path }) => !own.activity.edited.includes(path));
  const unnamed = timed(project, unedited);
  if (unnamed.length === 0) return foreign;

  const earlier: Session[] = [];
  for (const session of scope.others) {
    if (await hasEnded(session, journal)) {
      earlier.push(session);
      continue;
    }
    const activity = await readActivity(session, project.root);
    for (const { path } of unnamed.filter((change) => isTheirs(change, activity, own.activity))) {
      foreign.set(path, msg`edited only by ${sessionName(session)}, which is live`);
    }
  }

  const made = new Set(await madeSinceStart(scope, own, unnamed));
  let rest = unnamed.filter((change) => !foreign.has(change.path) && !made.has(change));
  for (const session of earlier) {
    if (rest.length === 0) break;
    const left = await leftBy(scope, session, rest);
    rest = rest.filter((change) => !left.has(change));
  }
  for (const { path, unsure } of rest) {
    const why = unsure === undefined ? msg`changed outside this session` : msg`deleted, perhaps before this session`;
    foreign.set(path, why);
  }

  // Moving a file keeps its mtime, but updates its ctime.
  for (const [to, from] of await findMoves(scope.repo, changes, rest)) {
    const isRecent = (entryAt(project.root, to)?.ctimeMs ?? 0) >= (own.activity.began ?? 0);
    const isUnsure = rest.some(({ path, unsure }) => path === from && unsure !== undefined);
    if (!foreign.has(from) || (isRecent && isUnsure)) for (const name of [to, from]) foreign.delete(name);
  }
  return foreign;
}

/**
 * The files that no session wrote. People also save files during a turn, so a change at that time counts for a session
 * only if one of its commands names the file.
 */
export async function writtenByNoSession(
  { root }: Project,
  sessions: readonly Session[],
  names: readonly string[],
): Promise<string[]> {
  let rest = names.map((path) => ({ path, time: entryAt(root, path)?.mtimeMs ?? 0 }));
  for (const session of sessions) {
    if (rest.length === 0) break;
    const activity = await readActivity(session, root);
    const edited = new Set(activity.edited);
    rest = rest.filter(
      (file) => !edited.has(file.path) && !(isInTurn(activity, file) && hasNamed(activity, file.path)),
    );
  }
  return rest.map(({ path }) => path);
}

export function timed({ root }: Project, changes: readonly WorkTreeChange[]): TimedChange[] {
  return changes.map((change) => ({ ...change, ...timeOfChange(root, change) }));
}

/** If both sessions were in a turn, a change by a shell command belongs to the session that named the file. */
export function isTheirs(change: TimedChange, theirs: Activity, own: Activity): boolean {
  if (theirs.edited.includes(change.path)) return true;
  if (!isInTurn(theirs, change)) return false;
  return !isInTurn(own, change) || (hasNamed(theirs, change.path) && !hasNamed(own, change.path));
}

/** Whether the session itself has changed a file, committed since or not. */
export async function hasChangedFiles(
  scope: ChangeScope,
  own: Author,
  changes: readonly WorkTreeChange[],
): Promise<boolean> {
  const { edited, turns } = own.activity;
  if (edited.length > 0) return true;
  const recent = await madeSinceStart(scope, own, timed(scope.project, changes));
  if ((await foreignChanges(scope, own, recent)).size < recent.length) return true;
  // Only a tool can have made a commit, and only during a turn.
  const times = (await recentCommits(scope.repo)).map(({ time }) => Date.parse(time));
  return turns.some(({ from, to, hasCalls }) => hasCalls && times.some((time) => from <= time && time <= to));
}

async function madeSinceStart(scope: ChangeScope, own: Author, changes: TimedChange[]): Promise<TimedChange[]> {
  const { session, activity } = own;
  const { began } = activity;
  const names = changes.map(({ path }) => path);
  const known = await changedSinceStart(scope.repo, scope.journal, session.id, names);
  return changes.filter((change) => {
    if (began === undefined) return known.get(change.path) ?? true;
    if (isInPause(activity, change.time) && !(change.unsure !== undefined && isCertain(activity, change))) return false;
    return known.get(change.path) ?? (change.time >= began - TICK_MS && isCertain(activity, change));
  });
}

/** The changes that an earlier session left, except those that its handoff excluded or that follow a later commit. */
async function leftBy(scope: ChangeScope, session: Session, all: readonly TimedChange[]): Promise<Set<TimedChange>> {
  const { project, repo, journal } = scope;
  const activity = await readActivity(session, project.root);
  const handoff = journal?.latest('handoff', session.id)?.data;
  const changes = all.filter(({ path }) => !handoff?.excluded?.includes(path));
  const known = new Set([...activity.edited, ...(handoff?.commit === null ? handoff.files : [])]);
  const named = changes.filter(({ path }) => known.has(path));
  const committed = named.length > 0 ? await committedSince(repo, activity.began ?? 0) : new Set();
  return new Set([
    ...changes.filter((change) => isInTurn(activity, change)),
    ...named.filter(({ path, time }) => !committed.has(path) || time <= (activity.turns.at(-1)?.to ?? 0)),
  ]);
}

async function committedSince(repo: Repository, time: number): Promise<Set<string>> {
  const commits = await commitsWithFiles(repo, ['--ignore-missing', 'HEAD', `--max-age=${Math.ceil(time / 1000)}`]);
  return new Set(commits.flatMap(({ files }) => files));
}

const MAX_RECORDED = 500;

export async function recordStart(project: Project, session: string): Promise<void> {
  const { repo, root } = project;
  const names = repo && (await readTreeStatus(repo)).changes.map(({ path }) => path);
  if (!repo || !names || names.length > MAX_RECORDED) return;
  const smallFiles = names.filter((name) => (entryAt(root, name)?.size ?? 0) <= MAX_BYTES);
  const ids = await contentIds(repo, smallFiles);
  const uncommitted = names.map((path) => ({ path, id: ids.get(path) ?? null }));
  await appendEvent(project, 'start', { uncommitted }, session);
}

/** Whether each file has changed since the session began. Files that the record cannot decide are left out. */
async function changedSinceStart(
  repo: Repository,
  journal: Journal | undefined,
  session: string,
  names: readonly string[],
): Promise<Map<string, boolean>> {
  const recorded = journal?.latest('start', session)?.data.uncommitted;
  if (!recorded) return new Map();
  const before = new Map(recorded.map(({ path, id }) => [path, id]));
  const hashed = names.filter((name) => before.get(name));
  const now = await contentIds(repo, hashed);
  return new Map(
    names.flatMap((name): [string, boolean][] => {
      const id = before.get(name);
      if (id !== null) return [[name, id === undefined || id !== now.get(name)]];
      // The record has no id for a file that was already deleted, a symbolic link or a large file.
      return entryAt(repo.top, fromProject(repo, name)) ? [] : [[name, false]];
    }),
  );
}
