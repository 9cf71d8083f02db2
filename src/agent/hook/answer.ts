// The hook's slow path, which inspects the whole session. Each step fails separately, and never breaks the agent.
import { statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { BatonError, ifExists } from '../../base/errors';
import { withLock } from '../../base/lock';
import { msg } from '../../base/message';
import { isInside, resolveLinks } from '../../base/paths';
import { stampSync } from '../../base/stamp';
import { readBrief } from '../../brief/brief';
import { AGENTS } from '../../context/agents';
import type { Session } from '../../context/session';
import { readSession } from '../../context/session-finder';
import { recordNotes } from '../../evidence/notes-record';
import { autoSnapshot } from '../../evidence/snapshots';
import { openProject, type Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import { stampTree } from '../../git/tree-stamp';
import { compactInstruction } from '../../handoff/prompts';
import { routineNotInAgentsFile } from '../../init/routine';
import { appendEvent, readJournal, type Journal } from '../../journal/journal';
import { findRoot } from '../../notes/find-root';
import { readStateFiles } from '../../notes/state-files';
import { recordStart } from '../../sessions/session-work';
import { isInRun } from '../agents-shell';
import { batonInShell } from '../baton-command';
import { handoffSteps } from '../handoff-instructions';
import { hookCacheFile, readHookCache, type HookCache } from './cache';
import { deleteOldHookCaches, inputsOf, writeHookCache } from './cache-writer';
import type { HookCall } from './call';
import { readFeatureListChanges } from './feature-list-changes';
import { logFailure } from './log';
import { dueNotice, takeUserUpdates } from './notices';

const LOCK_TIMEOUT_MS = 10_000;

/** Returns the hook's output, and never throws. */
export async function answerHook(call: HookCall): Promise<string> {
  let folder = call.cwd;
  try {
    const project = await projectOf(call);
    folder = project.root;
    if (call.moment === 'end') return await recordCall(call, project).then(() => '');
    // Parallel tool calls cause parallel hooks, and only one of them may give a notice.
    const lock = path.join(os.tmpdir(), `baton-hook-${shortHash(hookCacheFile(call))}.lock`);
    const messages = await withLock(lock, () => inspectSession(call, project), LOCK_TIMEOUT_MS);
    return messages.length === 0 ? '' : inAgentsFormat(call, messages.map((text) => text.trim()).join('\n\n'));
  } catch (error) {
    await logFailure(folder, call.event, error);
    return '';
  }
}

async function recordCall({ agent, event, session }: HookCall, project: Project): Promise<void> {
  await appendEvent(project, 'hook', { agent, event }, session);
}

function inAgentsFormat({ moment, event }: HookCall, text: string): string {
  if (moment === 'compact') return `${text}\n`;
  const output =
    moment === 'stop'
      ? { decision: 'block', reason: text }
      : { hookSpecificOutput: { hookEventName: event, additionalContext: text } };
  return `${JSON.stringify(output)}\n`;
}

async function inspectSession(call: HookCall, project: Project): Promise<string[]> {
  const attempt = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => logFailure(project.root, call.event, error).then(() => undefined));
  const { moment, transcript } = call;
  const known = readHookCache(call) ?? readHookCache({ session: call.session, subagent: undefined });
  const cache = known?.root === project.root ? known : undefined;
  if (moment === 'start') await attempt(deleteOldHookCaches());

  // Stamps are taken before reading, so that a change made meanwhile is seen by the next hook.
  const inputs = inputsOf(call, project);
  const read = async (): Promise<[string, Journal | undefined]> => [
    stampSync(inputs),
    await attempt(readJournal(project)),
  ];
  let [stamp, journal] = await read();
  if (journal && (moment === 'start' || !journal.latest('hook', call.session))) {
    // Recorded so that the user can see that the hooks fire.
    await attempt(recordCall(call, project));
    if (call.isFresh && !journal.latest('start', call.session)) await attempt(recordStart(project, call.session));
    [stamp, journal] = await read();
  }
  // In the middle of a turn, a new entry of the feature list is still a draft.
  await attempt(recordNotes(project, moment === 'tool' ? 'draft' : 'guard'));
  const awaited = transcript === undefined || call.subagent !== undefined ? [] : [transcript];
  const awaitedStamp = stampSync(awaited);
  const size = awaited.map((file) => statSync(file, { throwIfNoEntry: false })?.size)[0];
  const [state, session] = await Promise.all([readStateFiles(project), attempt(sessionOf(call, project))]);

  const baton = batonInShell(call.agent);
  const news = await attempt(readFeatureListChanges(project, state, journal, cache?.seen, baton));
  const notice =
    journal && call.subagent === undefined ? await attempt(dueNotice(project, journal, call, session)) : undefined;
  const updates =
    journal && call.subagent === undefined ? await attempt(takeUserUpdates(project, journal, call)) : undefined;
  const tree = await attempt(snapshotIfDue(call, project, cache));
  // A run gives the brief to each session itself.
  const briefOptions = { sessions: [call.session], isCompacted: call.isCompacted };
  const brief = moment === 'start' && !isInRun() ? await attempt(readBrief(project, briefOptions)) : undefined;

  const usage =
    session?.agent !== call.agent
      ? undefined
      : {
          agent: call.agent,
          model: session.model,
          window: session.window,
          handoffAt: project.config.handoffAt,
          settledAt: notice?.isFinal ? size : undefined,
        };
  // Until the transcript can be metered, any change to it must trigger the slow path.
  const watched =
    usage || awaited.length === 0
      ? { inputs, stamp }
      : { inputs: [...inputs, ...awaited], stamp: `${stamp},${awaitedStamp}` };
  // An empty stamp never matches, so the next hook takes the slow path.
  if (notice?.isDeferred) watched.stamp = '';
  const seen = news?.seen ?? cache?.seen ?? { violations: [], claims: [] };
  await attempt(writeHookCache(call, { root: project.root, ...watched, usage, tree, seen }));

  const steps = handoffSteps(project, state, call.session, baton, isInRun());
  return [
    brief,
    brief && call.agent === 'codex' ? await attempt(routineNotInAgentsFile(project)) : undefined,
    moment === 'compact' ? compactInstruction(state) : undefined,
    // Changes between turns were made by the user, so the agent is not told to undo them.
    ...(moment === 'tool' ? (news?.messages ?? []) : []),
    updates,
    notice?.lead && notice.lead + steps,
  ].filter((text) => text !== undefined);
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
    return { top: repo.top, stamp: before };
  }
  const now = stampTree(repo.top, root);
  const hasChanged = before === undefined ? now?.isDirty : before !== now?.value;
  if (moment === 'compact') await autoSnapshot(project, msg`Before a compaction`);
  if (moment === 'stop' && hasChanged) await autoSnapshot(project, msg`After a turn`);
  return { top: repo.top, stamp: now?.value };
}

/** A `cd` in the agent's shell changes the hook's folder, but not the session's project. */
export async function projectOf({ agent, transcript, cwd }: HookCall): Promise<Project> {
  const here = await resolveLinks(path.resolve(cwd));
  const identity = transcript && (await ifExists(AGENTS[agent].identify(transcript)).catch(() => undefined));
  const begun = typeof identity === 'object' ? await resolveLinks(identity.cwd) : undefined;
  const named = agent === 'claude-code' ? process.env.CLAUDE_PROJECT_DIR || undefined : undefined;
  const start = begun !== undefined && isInside(begun, here) ? begun : (named ?? here);
  return openProject(await findRoot(await realpath(start)));
}

/** Undefined in a subagent, and while the transcript is missing or has no header. */
export async function sessionOf({ subagent, transcript }: HookCall, { config }: Project): Promise<Session | undefined> {
  if (subagent !== undefined || transcript === undefined) return undefined;
  try {
    return await readSession(transcript, config);
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}
