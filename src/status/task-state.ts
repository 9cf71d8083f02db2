// What the task is doing, in one word and one sentence.
import { editArguments, msg, type Text } from '../base/message';
import { quoted } from '../base/text';
import { sessionName, type Session } from '../context/session';
import { SessionFinder } from '../context/session-finder';
import { isHealthy } from '../evidence/check-result';
import { isClean } from '../evidence/guard/guard';
import { isVerifiedNow } from '../evidence/receipts';
import { isRetired } from '../notes/features/feature';
import { handoffOf, isIdleSinceHandoff } from '../sessions/handed-off';
import { needsPerson } from '../work/work';
import type { Status } from './status';

/** A session that replied this recently is still in conversation with its user. */
const RECENT_MS = 2 * 60_000;

export interface TaskState {
  state: 'idle' | 'working' | 'waiting-for-user' | 'waiting-for-result' | 'blocked' | 'paused' | 'done';
  reason: Text;
}

/** For a caller that does not already watch the sessions. */
export async function readTaskState(
  status: Status,
  finder = new SessionFinder(status.project.root),
): Promise<TaskState> {
  const live = (await finder.sessions(status.project.config)).filter((session) => session.live);
  const judged = live.map(async (session) => ({
    session,
    isOver: isIdleSinceHandoff(session, await handoffOf(session, status.journal, (own) => finder.epochOf(own))),
  }));
  return taskState(status, await Promise.all(judged));
}

/** `sessions` has the most recently active first. Whatever needs the user comes first, even while an agent works. */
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
  const waitingForUser = (reason: Text): TaskState => ({ state: 'waiting-for-user', reason });
  const quote = (text: Text): Text => msg`"${editArguments(text, (plain) => quoted(plain, 200).slice(1, -1))}"`;

  if (question) return waitingForUser(msg`There is a question: ${quote(question.text)}`);
  if (stuck?.state === 'unconfirmed') return waitingForUser(msg`Action ${stuck.key} is unconfirmed.`);
  if (stuck) return waitingForUser(msg`Action ${stuck.key} is awaiting approval.`);
  if (block) return { state: 'blocked', reason: msg`Something is missing: ${quote(block.text)}` };
  if (running) return { state: 'working', reason: msg`Action ${running.key} is running.` };
  if (busy) return { state: 'working', reason: msg`${sessionName(busy)} is in mid-turn.` };
  // If the user merged a run's branch manually, this checkout's code decides whether the task is done.
  const hasCaughtUp =
    (items.length > 0 && items.every(({ marked }) => marked)) || items.some(({ standing }) => standing === 'regressed');
  if (run && !run.merged && run.state !== 'stopped' && !(run.state === 'done' && hasCaughtUp)) {
    return { state: run.state, reason: msg`The run on ${run.plan.branch}: ${run.reason}` };
  }
  if (wait) return { state: 'waiting-for-result', reason: msg`Waiting for a result: ${quote(wait.text)}` };
  // A list that only claims to pass, or passed on older code, is not done.
  const isDoubted = (check?.outcome === 'failed' && !isHealthy(check)) || (guard !== undefined && !isClean(guard));
  if (items.length > 0 && items.every(isVerifiedNow) && !isDoubted) {
    return { state: 'done', reason: msg`Every feature is verified.` };
  }
  if (!last) return { state: 'idle', reason: msg`No session is live.` };
  const name = sessionName(last.session);
  if (last.isOver) return { state: 'paused', reason: msg`${name} has handed off, and no fresh session has begun.` };
  return Date.now() - Date.parse(last.session.lastActive) < RECENT_MS
    ? { state: 'working', reason: msg`${name} has just replied.` }
    : { state: 'idle', reason: msg`${name} has finished its turn.` };
}
