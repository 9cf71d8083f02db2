// When a session is asked to hand off. Each occasion comes once for each stretch between compactions.
import { ifExists } from '../../base/errors';
import { AGENTS } from '../../context/agents';
import { isPast } from '../../context/reading';
import type { Session } from '../../context/session';
import { readEpoch, SessionFinder } from '../../context/session-finder';
import type { Project } from '../../git/project';
import { readTreeStatus } from '../../git/status';
import { handoffOf, isOver } from '../../handoff/handed-off';
import { hasChangedFiles, readWorker } from '../../handoff/session-work';
import { appendEvent, type Journal } from '../../journal/journal';
import requested from '../prompts/requested.md';
import sentBack from '../prompts/sent-back.md';
import threshold from '../prompts/threshold.md';
import type { HookCall } from './call';

export interface Notice {
  /** Opens the message. Undefined if there is nothing to say now. */
  lead: string | undefined;
  /** There will be no notice before the next compaction. */
  isSettled: boolean;
  /** The user's request waits until the agent may write. */
  isPutOff?: boolean;
}

/** The user wants this session to hand off. Its next hook tells it. */
export async function requestHandoff(project: Project, session: Session): Promise<void> {
  await appendEvent(project, 'request', { delivered: false }, session.id);
}

/** A notice is recorded before it is given: one that could not be recorded would be given for ever. */
export async function dueNotice(
  project: Project,
  journal: Journal,
  call: HookCall,
  session: Session | undefined,
): Promise<Notice> {
  if (call.moment === 'start' || call.moment === 'compact' || call.wasSentBack) {
    return { lead: undefined, isSettled: false };
  }
  if (await isPlanning(call)) {
    return {
      lead: undefined,
      isSettled: false,
      isPutOff: journal.latest('request', call.session)?.data.delivered === false,
    };
  }
  const request = (await takeRequest(project, journal, call)) ? requested : undefined;
  if (!session || !isPast(session.tokens ?? 0, session.window ?? 0, session.percent ?? 0, project.config.handoffAt)) {
    return { lead: request, isSettled: false };
  }

  const epoch = await readEpoch(session);
  const handoff = await handoffOf(session, journal, () => Promise.resolve(epoch));
  // A handoff from long before the threshold does not cover the work since.
  if ((handoff?.data.percent ?? 0) >= project.config.handoffAt) return { lead: request, isSettled: true };
  if (isOver(session, handoff)) return { lead: request, isSettled: false };

  // Being sent back says all that the notice would.
  const occasions = call.moment === 'stop' ? ['stop', 'threshold'] : ['threshold'];
  const fresh = occasions
    .map((name) => `${call.session} ${epoch} ${name}`)
    .filter((key) => !journal.latest('notice', key));
  if (call.moment === 'stop' && fresh.length > 0 && !(await hasWorkToHandOff(project, journal, session))) {
    return { lead: request, isSettled: false };
  }
  for (const key of fresh) await appendEvent(project, 'notice', { percent: session.percent }, key);
  const lead = call.moment === 'stop' ? sentBack : threshold;
  return { lead: request ?? (fresh.length > 0 ? lead : undefined), isSettled: true };
}

async function isPlanning({ isPlanning: isSaid, agent, transcript }: HookCall): Promise<boolean> {
  const asked = transcript === undefined ? undefined : AGENTS[agent].isPlanning?.(transcript);
  return isSaid || (asked !== undefined && (await ifExists(asked)) === true);
}

/** A session that has only read and answered is not sent back. */
async function hasWorkToHandOff(project: Project, journal: Journal, session: Session): Promise<boolean> {
  const { repo, root, config } = project;
  const worker = await readWorker(project, session);
  if (!repo) return worker.activity.edited.length > 0;
  const others = (await new SessionFinder(root).sessions(config)).filter(({ id }) => id !== session.id);
  return hasChangedFiles({ project, repo, journal, others }, worker, (await readTreeStatus(repo)).changes);
}

async function takeRequest(project: Project, journal: Journal, { session }: HookCall): Promise<boolean> {
  const request = journal.latest('request', session);
  if (!request || request.data.delivered) return false;
  await appendEvent(project, 'request', { delivered: true }, session);
  return (journal.latest('handoff', session)?.time ?? '') < request.time;
}
