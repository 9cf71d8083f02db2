// Which uncommitted changes are a session's work: what changed since it began, plus what earlier sessions left, less
// what another live session changed. Edit tools name their files. A shell's changes are known by their times.
import { readActivity, type Activity } from '../context/activity';
import { LIVE_MS, sessionName, type Session } from '../context/session';
import { commitsWithFiles, recentCommits } from '../git/history';
import type { Project } from '../git/project';
import { fromProject, type Repository } from '../git/repository';
import { ask } from '../git/run';
import { readTreeStatus, type Change } from '../git/status';
import { appendEvent, type Journal } from '../journal/journal';
import { timeOfChange, type ChangeTime } from './change-times';
import { handoffOf, isOver } from './handed-off';

/** File times come from a clock that lags by up to one tick. */
const TICK_MS = 20;
/** An agent still writes to its transcript while it exits. */
const EXIT_MS = 10_000;
const MOST_RECORDED = 500;

export interface Worker {
  session: Session;
  activity: Activity;
}

export interface Scene {
  project: Project;
  repo: Repository;
  journal: Journal | undefined;
  /** The folder's other sessions. */
  others: readonly Session[];
}

interface Timed extends Change, ChangeTime {}

/** Where a hook sees a session begin, what was uncommitted then need not be told from times. */
export async function recordStart(project: Project, session: string): Promise<void> {
  const changes = project.repo && (await readTreeStatus(project.repo)).changes;
  if (!changes || changes.length > MOST_RECORDED) return;
  await appendEvent(project, 'start', { uncommitted: changes.map(({ path }) => path) }, session);
}

/** For each change that is not the session's work, why not. */
export async function foreignChanges(
  scene: Scene,
  own: Worker,
  changes: readonly Change[],
): Promise<Map<string, string>> {
  const { project, journal } = scene;
  const foreign = new Map<string, string>();
  const unnamed = changes
    .filter(({ path }) => !own.activity.edited.includes(path))
    .map((change) => ({ ...change, ...timeOfChange(project.root, change) }));
  if (unnamed.length === 0) return foreign;

  const earlier: Session[] = [];
  for (const session of scene.others) {
    if (await hasEnded(session, journal)) {
      earlier.push(session);
      continue;
    }
    const activity = await readActivity(session, project.root);
    for (const change of unnamed) {
      if (activity.edited.includes(change.path) || (isInTurn(activity, change) && !isInTurn(own.activity, change))) {
        foreign.set(change.path, `edited only by ${sessionName(session)}, which is live`);
      }
    }
  }

  const isOwn = madeSinceStart(own, journal);
  let rest = unnamed.filter((change) => !foreign.has(change.path) && !isOwn(change));
  for (const session of earlier) {
    if (rest.length === 0) break;
    const left = await leftBy(scene, session, rest);
    rest = rest.filter((change) => !left.has(change));
  }
  const deleted = changes.filter(
    ({ kind, path }) => kind === 'deleted' && !foreign.has(path) && !rest.some((change) => change.path === path),
  );
  const moved = await movedFrom(scene.repo, deleted, rest);
  for (const { path, unsure } of rest.filter((change) => !moved.has(change))) {
    foreign.set(path, unsure === undefined ? 'changed outside this session' : 'deleted, perhaps before this session');
  }
  return foreign;
}

/** It has gone quiet, its hook has said that it ends, or it has handed off. */
async function hasEnded(session: Session, journal: Journal | undefined): Promise<boolean> {
  const last = journal?.latest('hook', session.id);
  const hasSaidSo =
    last?.data.event === 'SessionEnd' && Date.parse(session.lastActive) < Date.parse(last.time) + EXIT_MS;
  return !session.live || hasSaidSo || isOver(session, await handoffOf(session, journal));
}

/** Whether the session itself has changed a file, committed since or not. */
export async function hasChangedFiles(scene: Scene, own: Worker, changes: readonly Change[]): Promise<boolean> {
  const { edited, calls, turns } = own.activity;
  if (edited.length > 0) return true;
  const isOwn = madeSinceStart(own, scene.journal);
  const recent = changes.filter((change) => isOwn({ ...change, ...timeOfChange(scene.project.root, change) }));
  if ((await foreignChanges(scene, own, recent)).size < recent.length) return true;
  // Only a tool can have made a commit, and only during a turn.
  const times = calls.length > 0 ? (await recentCommits(scene.repo)).map(({ time }) => Date.parse(time)) : [];
  return times.some((time) => turns.some(({ from, to }) => from <= time && time <= to));
}

function madeSinceStart({ session, activity }: Worker, journal: Journal | undefined): (change: Timed) => boolean {
  const { began, turns } = activity;
  const atStart = journal?.latest('start', session.id)?.data.uncommitted;
  // A session that was resumed did nothing while it was not live.
  const isInPause = (time: number): boolean =>
    turns.some(({ from }, index) => {
      const since = turns[index - 1]?.to ?? from;
      return from - since > LIVE_MS && since < time && time < from - TICK_MS;
    });
  return (change) => {
    if (began === undefined) return true;
    if (isInPause(change.time) && !(change.unsure !== undefined && isCertain(activity, change))) return false;
    if (atStart && !atStart.includes(change.path)) return true;
    if (atStart && change.kind === 'deleted') return false;
    return change.time >= began - TICK_MS && isCertain(activity, change);
  };
}

function isInTurn(activity: Activity, change: Timed): boolean {
  return (
    isCertain(activity, change) &&
    activity.turns.some(({ from, to }) => from - TICK_MS <= change.time && change.time <= to)
  );
}

/** A deletion whose time is unsure counts only for a session that has named the file. */
function isCertain({ calls }: Activity, { unsure }: ChangeTime): boolean {
  return (
    unsure === undefined ||
    calls.some(
      (call) => call.split(/[\s"'`/\\;&|()]+/).includes(unsure) || (unsure.includes(' ') && call.includes(unsure)),
    )
  );
}

/** A file that it edited, and that has been committed and changed again since, is no longer its work. */
async function leftBy(
  { project, repo, journal }: Scene,
  session: Session,
  changes: readonly Timed[],
): Promise<Set<Timed>> {
  const activity = await readActivity(session, project.root);
  const handoff = journal?.latest('handoff', session.id)?.data;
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

/** A file keeps its time when it is moved, so it is known by its content. */
async function movedFrom(repo: Repository, deleted: readonly Change[], changes: readonly Timed[]): Promise<Set<Timed>> {
  const added = changes.filter(({ kind, isSubmodule }) => kind === 'added' && !isSubmodule);
  if (deleted.length === 0 || added.length === 0) return new Set();
  const input = added
    .map(({ path }) => `"${fromProject(repo, path).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`)
    .join('');
  const ids = (await ask(['hash-object', '--stdin-paths'], { cwd: repo.top, input }))?.split('\n') ?? [];
  const gone = new Set(deleted.map(({ committed }) => committed ?? ''));
  return new Set(added.filter((_, index) => gone.has(ids[index] ?? 'unread')));
}
