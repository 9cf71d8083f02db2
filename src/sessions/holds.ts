// Keeps sessions from working on the same feature. The one that takes a feature holds it, in every worktree, until it
// verifies it, hands off or goes quiet.
import path from 'node:path';
import type { AgentHomes } from '../adapters/agent';
import { collectProblem } from '../base/errors';
import { withLock } from '../base/lock';
import { atMost, english, listSome } from '../base/message';
import { clip, oneLine, quoted } from '../base/text';
import type { SessionFile } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import type { JudgedFeature } from '../evidence/receipts';
import { otherCheckouts } from '../git/checkouts';
import { hasWritableData, type Project } from '../git/project';
import type { HoldRecord } from '../journal/events';
import { readJournal, tryAppendEvent, type Journal } from '../journal/journal';
import { nextFeature, type Feature } from '../notes/features/feature';
import { branchOf } from '../notes/task/current';
import { DEFAULT_TASK, nameOfTask, type Task } from '../notes/task/files';
import { withCaller } from './choose-session';
import { isActive, isVerified, lastHoldOn, takeoverFrom, type Hold } from './hold-state';
import { mayBeLeft, staysOpen } from './left-open';
import { verifiedElsewhere, type UnmergedFeature } from './verified-elsewhere';

export interface Holder extends Pick<HoldRecord, 'agentName' | 'transcript' | 'process' | 'isRun'> {
  id: string;
}

export interface Assignment {
  next: JudgedFeature | undefined;
  /** What the other live sessions are on. */
  others: (HoldRecord & { isHere: boolean })[];
  unmerged: UnmergedFeature[];
}

export function holderOf({ id, agent, agentName, transcript }: SessionFile): Holder {
  return { id, agentName, transcript: { agent, file: transcript } };
}

interface Viewer {
  /** The ids that the session may have. */
  sessions?: readonly string[];
  /** The sessions that count as ended, although they have not said so. */
  ended?: readonly string[];
  homes?: AgentHomes;
}

/** A viewer that is no known session may be any of this checkout's, so it skips only what other worktrees hold. */
export async function assignFeature(
  project: Project,
  features: readonly JudgedFeature[],
  journal: Journal | undefined,
  { sessions = [], ended = [], homes }: Viewer = {},
): Promise<Assignment> {
  const all = journal?.all('hold') ?? [];
  const isHere = ({ worktree }: Hold): boolean => worktree === project.worktree;
  // A run holds its feature on behalf of its sessions.
  const isOwn = (hold: Hold): boolean =>
    sessions.length > 0 && project.owner === undefined ? sessions.includes(hold.key ?? '') : isHere(hold);
  const active = all.filter((hold) => journal && !ended.includes(hold.key ?? '') && isActive(hold, journal, homes));
  const stillHolds = (hold: Hold): boolean =>
    lastHoldOn(all, hold.data.feature?.key) === hold && !isVerified(hold, journal);
  const others = active
    .filter((hold) => !isOwn(hold))
    .map((hold) => ({ ...hold.data, feature: stillHolds(hold) ? hold.data.feature : null, isHere: isHere(hold) }));
  const unmerged = await verifiedElsewhere(project, features, journal);
  const skipped = new Set([
    ...others.map(({ feature }) => feature?.key),
    ...unmerged.flatMap(({ feature, isLeft }) => (isLeft ? [] : feature.key)),
  ]);
  const postponed = new Set(unmerged.map(({ feature }) => feature.key));
  const first =
    nextFeature(features, ({ key }) => skipped.has(key) || postponed.has(key)) ??
    nextFeature(features, ({ key }) => skipped.has(key));
  // When two sessions hand off, their successors must not swap their half-finished features.
  const [last, own] = [
    lastHoldOn(all, first?.key),
    all.find(isOwn) ?? all.find((hold) => isHere(hold) && !active.includes(hold)),
  ];
  const isTheirs = last !== undefined && own !== undefined && (!isHere(last) || (isOwn(own) && !isOwn(last)));
  const resumed = isTheirs
    ? nextFeature(features, ({ key }) => skipped.has(key) || key !== own.data.feature?.key)
    : undefined;
  return { next: resumed ?? first, others, unmerged };
}

export interface Taking extends Viewer {
  task: Task | undefined;
  /** By default it is looked up among `sessions`. */
  holder?: Holder | undefined;
  /** The user has just started or resumed the session. */
  isStarting?: boolean;
}

/** Assigns the next feature, and records that the session holds it. A caller that is no session only looks. */
export async function takeFeature(
  project: Project,
  features: readonly JudgedFeature[],
  taking: Taking,
): Promise<Assignment> {
  const { task, homes } = taking;
  const hasWork =
    task !== undefined || features.some(({ passes }) => !passes) || otherCheckouts(project.repo).length > 0;
  // A run chooses its own features.
  const holder =
    hasWork && project.owner === undefined ? (taking.holder ?? (await findHolder(project, taking))) : undefined;
  const look = async (): Promise<Assignment> => {
    const journal = await collectProblem([], () => readJournal(project));
    const yielding = holder && journal ? await yieldingTo(holder, project, journal, taking) : [];
    const ended = [...(taking.ended ?? []), ...yielding];
    return assignFeature(project, features, journal, {
      sessions: holder ? [holder.id] : taking.sessions,
      ended,
      homes,
    });
  };
  if (!holder || !(await hasWritableData(project))) return look();
  return withLock(path.join(project.dataDir, 'holds.lock'), async () => {
    const assignment = await look();
    await recordHold(project, holder, task, assignment.next ?? null);
    return assignment;
  });
}

/** A session that the user may have left gives way to one that starts, and to the one whose feature it has taken. */
async function yieldingTo(
  { id, transcript }: Holder,
  project: Project,
  journal: Journal,
  { isStarting = false }: Taking,
): Promise<string[]> {
  if (!transcript || !staysOpen(transcript)) return [];
  const isNew = isStarting || !journal.latest('hold', id);
  const taker = takeoverFrom(id, journal)?.key;
  if (!isNew && taker === undefined) return [];
  return (await new SessionFinder(project.root).sessions(project.config))
    .filter((other) => other.id !== id && (isNew || other.id === taker) && mayBeLeft(other, transcript.agent))
    .map((other) => other.id);
}

export async function recordHold(
  project: Project,
  { id, ...holder }: Holder,
  task: Task | undefined,
  taken: HoldRecord['feature'],
): Promise<void> {
  const feature = taken && { key: taken.key, id: taken.id, title: clip(taken.title, 200) };
  const branch = await branchOf(project);
  await tryAppendEvent(project, 'hold', { ...holder, branch, task: nameOfTask(task), feature }, id);
}

async function findHolder(project: Project, { sessions: ids = [] }: Viewer): Promise<Holder | undefined> {
  if (ids.length === 0) return undefined;
  const sessions = await withCaller(project, await new SessionFinder(project.root).sessions(project.config), ids);
  const session = sessions.find(({ id }) => ids.includes(id));
  return session && holderOf(session);
}

const SESSIONS_SHOWN = 5;

/** For the brief and the tools. Titles are quoted, since an agent wrote them. */
export function assignmentLines({ others, unmerged }: Assignment): string[] {
  const name = (text: string): string => clip(oneLine(text), 60);
  const featureName = ({ id, title }: Pick<Feature, 'id' | 'title'>): string =>
    `feature ${name(id)}, ${quoted(title, 80)}`;
  const sessions = others.flatMap(({ agentName, branch, task, feature, isHere }) => {
    if (isHere && !feature && task === DEFAULT_TASK) return [];
    const place = isHere
      ? 'in this folder'
      : `in another worktree${branch === null ? '' : `, on branch ${name(branch)}`}`;
    const work = [
      ...(task === DEFAULT_TASK ? [] : [`is on task ${name(task)}`]),
      ...(feature ? [`holds ${featureName(feature)}`] : []),
    ];
    // Not every end leaves a sign.
    const advice = ` Leave that feature to it${isHere ? ', unless the user says that it has ended' : ''}.`;
    return `Another session (${name(agentName)}, ${place}) ${work.join(' and ') || 'is live'}.${feature ? advice : ''}`;
  });
  const verified = unmerged.map(({ feature, branch }) => `${featureName(feature)} (${name(branch)})`);
  return [
    ...atMost(sessions, SESSIONS_SHOWN).map(english),
    ...(verified.length > 0
      ? [`Verified on a branch that is not merged here: ${english(listSome(verified, 4))}.`]
      : []),
  ];
}
