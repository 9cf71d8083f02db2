// What the task is doing, in one word and one sentence.
import { quoted } from '../base/text';
import { sessionName, type Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import { isHealthy } from '../evidence/check-summary';
import { isClean } from '../evidence/guard/guard';
import { isVerifiedNow } from '../evidence/receipts';
import { isRetired } from '../notes/features/feature';
import { needsPerson } from '../work/work';
import { handoffOf, isOver } from './handed-off';
import type { Status } from './status';

/** A session that spoke this lately is still in conversation with its user. */
const RECENT_MS = 2 * 60_000;

export interface TaskState {
  state: 'idle' | 'working' | 'waiting-for-user' | 'waiting-for-result' | 'blocked' | 'paused' | 'done';
  reason: string;
}

/** For a caller that follows no sessions. */
export async function readTaskState(status: Status): Promise<TaskState> {
  const finder = new SessionFinder(status.project.root);
  const live = (await finder.sessions(status.project.config)).filter((session) => session.live);
  const judged = live.map(async (session) => ({
    session,
    isOver: isOver(session, await handoffOf(session, status.journal, (own) => finder.epochOf(own))),
  }));
  return taskState(status, await Promise.all(judged));
}

/** `sessions` are most recently active first. What needs the user comes before all else, even while an agent works on. */
export function taskState(
  { work, features, check, run, guard }: Status,
  sessions: readonly { session: Session; isOver: boolean }[],
): TaskState {
  const [[question], [block], [wait]] = [work.questions, work.blocks, work.waits];
  const stuck = work.actions.find(needsPerson);
  const running = work.actions.find(({ state }) => state === 'running');
  const live = sessions.filter(({ session }) => session.live);
  const busy = live.find((found) => found.session.busy && !found.isOver)?.session;
  const [last] = live;
  const items = features?.items.filter((feature) => feature.passes || !isRetired(feature)) ?? [];

  if (question) return { state: 'waiting-for-user', reason: `There is a question: ${quoted(question.text, 200)}` };
  if (stuck) return { state: 'waiting-for-user', reason: `Action ${stuck.key} is ${stuck.state.replace('-', ' ')}.` };
  if (block) return { state: 'blocked', reason: `Something is missing: ${quoted(block.text, 200)}` };
  if (running) return { state: 'working', reason: `Action ${running.key} is running.` };
  if (busy) return { state: 'working', reason: `${sessionName(busy)} is in mid-turn.` };
  // After a merge by hand, it is this checkout's code that is done or not.
  const hasCaughtUp =
    (items.length > 0 && items.every(({ marked }) => marked)) || items.some(({ standing }) => standing === 'regressed');
  if (run && !run.merged && run.state !== 'stopped' && !(run.state === 'done' && hasCaughtUp)) {
    return { state: run.state, reason: `The run on ${run.plan.branch}: ${run.reason}` };
  }
  if (wait) return { state: 'waiting-for-result', reason: `A result is awaited: ${quoted(wait.text, 200)}` };
  // A list that only claims to pass, or passed on older code, is not done.
  const isDoubted = (check?.outcome === 'failed' && !isHealthy(check)) || (guard !== undefined && !isClean(guard));
  if (items.length > 0 && items.every(isVerifiedNow) && !isDoubted) {
    return { state: 'done', reason: 'Every feature is verified.' };
  }
  if (!last) return { state: 'idle', reason: 'No session is live.' };
  const name = sessionName(last.session);
  if (last.isOver) return { state: 'paused', reason: `${name} has handed off, and no fresh session has begun.` };
  return Date.now() - Date.parse(last.session.lastActive) < RECENT_MS
    ? { state: 'working', reason: `${name} has just replied.` }
    : { state: 'idle', reason: `${name} has finished its turn.` };
}
