// Which uncommitted changes are a session's work: what changed since it began, plus what earlier sessions left, less
// what another live session changed. Edit tools name their files. A shell's changes are known by their times.
import { entryAt } from '../base/paths';
import { readActivity, type Activity } from '../context/activity';
import { sessionName, type Session } from '../context/session';
import { commitsWithFiles, recentCommits } from '../git/history';
import { findMoves } from '../git/moves';
import type { Project } from '../git/project';
import type { Repository } from '../git/repository';
import type { Change } from '../git/status';
import type { Journal } from '../journal/journal';
import { timeOfChange, type ChangeTime } from './change-times';
import { handoffOf, hasSaidItEnds, isOver } from './handed-off';
import { changedSinceStart } from './session-start';
import { hasNamed, isCertain, isInPause, isInTurn, TICK_MS } from './session-traces';

export interface Worker {
  session: Session;
  activity: Activity;
}

export async function readWorker({ root }: Project, session: Session): Promise<Worker> {
  return { session, activity: await readActivity(session, root) };
}

export interface Scene {
  project: Project;
  repo: Repository;
  journal: Journal | undefined;
  /** The folder's other sessions. */
  others: readonly Session[];
}

interface Timed extends Change, ChangeTime {}

/** For each change that is not the session's work, why not. */
export async function foreignChanges(
  scene: Scene,
  own: Worker,
  changes: readonly Change[],
): Promise<Map<string, string>> {
  const { project, journal } = scene;
  const foreign = new Map<string, string>();
  const unnamed = timed(
    project,
    changes.filter(({ path }) => !own.activity.edited.includes(path)),
  );
  if (unnamed.length === 0) return foreign;

  const earlier: Session[] = [];
  for (const session of scene.others) {
    if (await hasEnded(session, journal)) {
      earlier.push(session);
      continue;
    }
    const activity = await readActivity(session, project.root);
    for (const { path } of unnamed.filter((change) => isTheirs(change, activity, own.activity))) {
      foreign.set(path, `edited only by ${sessionName(session)}, which is live`);
    }
  }

  const made = new Set(await madeSinceStart(scene, own, unnamed));
  let rest = unnamed.filter((change) => !foreign.has(change.path) && !made.has(change));
  for (const session of earlier) {
    if (rest.length === 0) break;
    const left = await leftBy(scene, session, rest);
    rest = rest.filter((change) => !left.has(change));
  }
  for (const { path, unsure } of rest) {
    foreign.set(path, unsure === undefined ? 'changed outside this session' : 'deleted, perhaps before this session');
  }

  // A file keeps its time of modification when it is moved, but not its time of change.
  for (const [to, from] of await findMoves(scene.repo, changes, rest)) {
    const isRecent = (entryAt(project.root, to)?.ctimeMs ?? 0) >= (own.activity.began ?? 0);
    const isUnsure = rest.some(({ path, unsure }) => path === from && unsure !== undefined);
    if (!foreign.has(from) || (isRecent && isUnsure)) for (const name of [to, from]) foreign.delete(name);
  }
  return foreign;
}

/**
 * Those of the files that no session's edit tool wrote. People save files during a turn too, so a change at that time
 * counts only if one of the session's commands has the file's name.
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

function timed({ root }: Project, changes: readonly Change[]): Timed[] {
  return changes.map((change) => ({ ...change, ...timeOfChange(root, change) }));
}

/** Where both sessions were at work, a shell's change is that of the one which named the file. */
function isTheirs(change: Timed, theirs: Activity, own: Activity): boolean {
  if (theirs.edited.includes(change.path)) return true;
  if (!isInTurn(theirs, change)) return false;
  return !isInTurn(own, change) || (hasNamed(theirs, change.path) && !hasNamed(own, change.path));
}

/** It has gone quiet, its hook has said that it ends, or it has handed off. */
async function hasEnded(session: Session, journal: Journal | undefined): Promise<boolean> {
  return !session.live || hasSaidItEnds(session, journal) || isOver(session, await handoffOf(session, journal));
}

/** Whether the session itself has changed a file, committed since or not. */
export async function hasChangedFiles(scene: Scene, own: Worker, changes: readonly Change[]): Promise<boolean> {
  const { edited, turns } = own.activity;
  if (edited.length > 0) return true;
  const recent = await madeSinceStart(scene, own, timed(scene.project, changes));
  if ((await foreignChanges(scene, own, recent)).size < recent.length) return true;
  // Only a tool can have made a commit, and only during a turn.
  const times = (await recentCommits(scene.repo)).map(({ time }) => Date.parse(time));
  return turns.some(({ from, to, hasCalls }) => hasCalls && times.some((time) => from <= time && time <= to));
}

async function madeSinceStart(
  { repo, journal }: Scene,
  { session, activity }: Worker,
  changes: readonly Timed[],
): Promise<Timed[]> {
  const { began } = activity;
  const known = await changedSinceStart(
    repo,
    journal,
    session.id,
    changes.map(({ path }) => path),
  );
  return changes.filter((change) => {
    if (began === undefined) return known.get(change.path) ?? true;
    if (isInPause(activity, change.time) && !(change.unsure !== undefined && isCertain(activity, change))) return false;
    return known.get(change.path) ?? (change.time >= began - TICK_MS && isCertain(activity, change));
  });
}

/** Not what its handoff was told to leave out, nor a file of its that has been committed and changed again since. */
async function leftBy({ project, repo, journal }: Scene, session: Session, all: readonly Timed[]): Promise<Set<Timed>> {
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
