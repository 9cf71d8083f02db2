// The hook's slow path, which inspects the whole session. Each step fails separately, and never breaks the agent.
import { statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ifExists } from '../../base/errors';
import { withLock } from '../../base/lock';
import { english, msg } from '../../base/message';
import { stampSync } from '../../base/stamp';
import { readBrief } from '../../brief/brief';
import type { Session } from '../../context/session';
import { recordNotes } from '../../evidence/notes-record';
import { autoSnapshot } from '../../evidence/snapshots';
import type { Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import { listSmallTree } from '../../git/small-tree';
import { stampTree } from '../../git/tree-stamp';
import { compactInstruction } from '../../handoff/prompts';
import { routineUnseenBy } from '../../init/routine';
import { appendEvent, readJournal, type Journal } from '../../journal/journal';
import { readStateFiles } from '../../notes/state-files';
import { bindFreshSession } from '../../sessions/bindings';
import { relayInto, type Relay } from '../../sessions/relays';
import { recordStart } from '../../sessions/session-work';
import type { BriefCaller } from '../../status/last-session';
import { isInRun } from '../agents-shell';
import { batonInShell } from '../baton-command';
import { connectNewWorktrees } from '../connect/worktrees';
import { askToStartAfresh, handoffSteps, RELAY_ENDING } from '../handoff-instructions';
import { recordCompaction, takeBrief } from './brief-timing';
import { hookCacheFile, readHookCache, type HookCache } from './cache';
import { deleteOldHookCaches, inputsOf, snapshotOf, writeHookCache } from './cache-writer';
import { answerFormat, hasLostBrief, type HookCall } from './call';
import { agentOf, holderOfCall, isDuplicate, processOf, projectOf, sessionOf, withCaller } from './caller';
import { readFeatureListChanges } from './feature-list-changes';
import { logFailure } from './log';
import { dueNotice, takeUserUpdates, type Notice } from './notices';
import { afterBrief, dropRelay, holdRelay, receiveRelay, refuseReset, relayAtStop } from './relay';
import { warningsAtStop } from './stop-warnings';

const LOCK_TIMEOUT_MS = 10_000;

/** Returns the hook's output, and never throws. */
export async function answerHook(given: HookCall): Promise<string> {
  let folder = given.cwd;
  try {
    const call = await withCaller(given);
    const project = await projectOf(call);
    folder = project.root;
    if (await isDuplicate(call, project)) return '';
    if (call.moment === 'end') return await recordEnd(call, project).then(() => '');
    if (call.moment === 'reset') return formatted(call, [await refuseReset(project, call)]) ?? '';
    // Parallel tool calls cause parallel hooks, and only one of them may give a notice.
    const lock = path.join(os.tmpdir(), `baton-hook-${shortHash(hookCacheFile(call))}.lock`);
    const messages = await withLock(lock, () => inspectSession(call, project), LOCK_TIMEOUT_MS);
    const answer = formatted(call, messages) ?? (call.moment === 'stop' ? await relayAtStop(project, call) : undefined);
    const warnings = await warningsAtStop(call, project, answer === undefined).catch((error: unknown) =>
      logFailure(folder, call.event, error).then(() => []),
    );
    const output =
      warnings.length > 0 ? call.caller?.tellUser?.(`Baton: ${warnings.map(english).join(' ')}`, answer) : answer;
    return output === undefined ? '' : `${output}\n`;
  } catch (error) {
    await logFailure(folder, given.event, error);
    return '';
  }
}

function formatted(call: HookCall, messages: readonly (string | undefined)[]): string | undefined {
  const texts = messages.flatMap((text) => text?.trim() ?? []);
  return texts.length > 0 ? answerFormat(call)?.(texts.join('\n\n'), call.event) : undefined;
}

async function recordEnd(call: HookCall, project: Project): Promise<void> {
  await recordCall(call, project);
  await dropRelay(project, call.session);
}

async function recordCall(call: HookCall, project: Project): Promise<void> {
  const record = { agent: call.caller?.agent ?? 'unknown', event: call.event, process: processOf(call) };
  await appendEvent(project, 'hook', record, call.session);
}

/** Logs a step's failure, so that the other steps still run. */
type Attempt = <T>(work: Promise<T>) => Promise<T | undefined>;

async function inspectSession(call: HookCall, project: Project): Promise<string[]> {
  const attempt: Attempt = (work) =>
    work.catch((error: unknown) => logFailure(project.root, call.event, error).then(() => undefined));
  const { moment, transcript } = call;
  const known = readHookCache(call) ?? readHookCache({ session: call.session, subagent: undefined });
  const cache = known?.root === project.root ? known : undefined;
  if (moment === 'start') await attempt(deleteOldHookCaches());
  await attempt(connectNewWorktrees(project));
  await attempt(recordCompaction(project, call));

  const inputs = inputsOf(call, project);
  const { stamp, journal, arrival } = await openJournal(call, project, inputs, attempt);
  // In the middle of a turn, a new entry of the feature list is still a draft.
  await attempt(recordNotes(project, moment === 'tool' ? 'draft' : 'guard'));
  const awaited = transcript === undefined || call.subagent !== undefined ? [] : [transcript];
  const awaitedStamp = stampSync(awaited);
  const size = awaited.map((file) => statSync(file, { throwIfNoEntry: false })?.size)[0];
  const [state, session] = await Promise.all([readStateFiles(project), attempt(sessionOf(call, project))]);

  const agent = agentOf(call);
  const baton = batonInShell(agent);
  const news = await attempt(readFeatureListChanges(project, state, journal, cache?.seen, baton));
  const isLost = (await ifExists(hasLostBrief(call))) === true;
  const relay = isLost ? relayInto(call.session, journal) : arrival;
  const { notice, updates, briefing, isWaiting } = await takeMessages(
    call,
    project,
    journal,
    session,
    { isRelayed: relay !== undefined, isDue: arrival !== undefined || isLost },
    attempt,
  );
  const tree = await attempt(snapshotIfDue(call, project, cache));
  // A run gives the brief to each session itself.
  const reader = briefing && { ...briefing, holder: holderOfCall(call), isStarting: !briefing.isCompacted };
  const brief = reader && !isInRun() ? await attempt(readBrief(project, reader)) : undefined;

  const usage = session && (await attempt(snapshotOf(call, session, project, notice?.isFinal ? size : undefined)));
  // Until the transcript can be metered, any change to it must trigger the slow path.
  const watched =
    usage || awaited.length === 0
      ? { inputs, stamp }
      : { inputs: [...inputs, ...awaited], stamp: `${stamp},${awaitedStamp}` };
  // An empty stamp never matches, so the next hook takes the slow path. That follows a compaction too, which may show a
  // smaller window, but reaches the transcript only after its hooks.
  if (isWaiting || moment === 'compact' || call.isCompacted) watched.stamp = '';
  const seen = news?.seen ?? cache?.seen ?? { violations: [], claims: [] };
  await attempt(writeHookCache(call, { root: project.root, ...watched, usage, tree, seen }));

  const ending = isInRun() ? undefined : notice?.offersRelay ? RELAY_ENDING : askToStartAfresh(agent?.startAfresh);
  return [
    brief,
    brief && agent ? await attempt(routineUnseenBy(agent, project)) : undefined,
    moment === 'compact' ? compactInstruction(state) : undefined,
    // Changes between turns were made by the user, so the agent is not told to undo them.
    ...(moment === 'tool' ? (news?.messages ?? []) : []),
    updates,
    notice?.lead && notice.lead + handoffSteps(project, state, call.session, baton, ending),
    relay && (await attempt(afterBrief(relay, isLost))),
  ].filter((text) => text !== undefined);
}

/** Records a session's start, and what has become of a relay. The inputs are stamped before the journal is read, so that no change is missed. */
async function openJournal(
  call: HookCall,
  project: Project,
  inputs: readonly string[],
  attempt: Attempt,
): Promise<{ stamp: string; journal: Journal | undefined; arrival?: Relay | undefined }> {
  const read = async (): ReturnType<typeof openJournal> => ({
    stamp: stampSync(inputs),
    journal: await attempt(readJournal(project)),
  });
  const first = await read();
  const { journal } = first;
  if (!journal) return first;
  const arrival = await attempt(receiveRelay(project, journal, call));
  const hasYielded = !arrival && (await attempt(holdRelay(project, journal, call)));
  if (call.moment !== 'start' && journal.latest('hook', call.session)) {
    return arrival || hasYielded ? { ...(await read()), arrival } : first;
  }
  // Recorded so that the user can see that the hooks fire.
  await attempt(recordCall(call, project));
  await attempt(bindFreshSession(project, call.session, call.caller?.agent, arrival?.data.from));
  if (call.isFresh && !journal.latest('start', call.session)) await attempt(recordStart(project, call.session));
  return { ...(await read()), arrival };
}

interface FreshContext {
  isRelayed: boolean;
  /** The context has just been emptied with no hook for a start, so it needs the brief. */
  isDue: boolean;
}

interface Messages {
  notice?: Notice | undefined;
  updates?: string | undefined;
  /** Set if the brief is due. */
  briefing: BriefCaller | undefined;
  /** Something may be due, but has to wait for a later hook. */
  isWaiting: boolean;
}

/** These are given only once, so they are taken only at a moment at which the agent listens. */
async function takeMessages(
  call: HookCall,
  project: Project,
  journal: Journal | undefined,
  session: Session | undefined,
  { isRelayed, isDue }: FreshContext,
  attempt: Attempt,
): Promise<Messages> {
  if (call.subagent !== undefined) return { briefing: undefined, isWaiting: false };
  if (!answerFormat(call)) return { briefing: undefined, isWaiting: true };
  const briefFor = (isCompacted?: boolean): BriefCaller => ({
    sessions: [call.session],
    isCompacted: isCompacted && !isRelayed,
    isRelayed,
  });
  if (!journal) return { briefing: call.moment === 'start' ? briefFor(call.isCompacted) : undefined, isWaiting: false };

  // Until the first reply after a relay, a transcript may still show the size of the old context.
  const notice = isDue ? undefined : await attempt(dueNotice(project, journal, call, session));
  const timing = await attempt(takeBrief(project, journal, call, session));
  const briefing = isDue || timing?.when === 'now' ? briefFor(timing?.isCompacted) : undefined;
  const updates = await attempt(takeUserUpdates(project, journal, call, briefing !== undefined));
  return { notice, updates, briefing, isWaiting: notice?.isDeferred === true || timing?.when === 'later' };
}

/** Takes a snapshot if one is due. Returns the state that the next Stop hook compares the tree with. */
async function snapshotIfDue(
  { moment }: HookCall,
  project: Project,
  cache: HookCache | undefined,
): Promise<HookCache['tree']> {
  const { repo, root, config } = project;
  if (!repo || !config.autoSnapshots) return undefined;
  const before = cache?.tree?.stamp;
  if (moment === 'prompt' || moment === 'tool' || (moment === 'start' && before !== undefined)) {
    return { ...cache?.tree, top: repo.top, stamp: before };
  }
  const listing = await listSmallTree(repo, root).catch(() => undefined);
  const now = stampTree(repo.top, root);
  const hasChanged = before === undefined ? now?.isDirty : before !== now?.value;
  if (moment === 'compact') await autoSnapshot(project, msg`Before a compaction`);
  if (moment === 'stop' && hasChanged) await autoSnapshot(project, msg`After a turn`);
  return { top: repo.top, stamp: now?.value, listing: now && listing };
}
