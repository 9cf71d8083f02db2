// The hook's full look at a session. Its parts fail apart, and no failure reaches the agent.
import { statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { withLock } from '../../base/lock';
import { stampNow } from '../../base/stamp';
import { recordNotes } from '../../evidence/notes-record';
import { autoSnapshot } from '../../evidence/snapshots';
import type { Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import { stampTree } from '../../git/tree-stamp';
import { readBrief } from '../../handoff/brief/brief';
import { routineNotInAgentsFile } from '../../handoff/init/routine';
import { compactInstruction } from '../../handoff/prompts';
import { recordStart } from '../../handoff/session-start';
import { appendEvent, readJournal, type Journal } from '../../journal/journal';
import { readStateFiles } from '../../notes/state-files';
import { batonInShell } from '../baton-command';
import { handoffSteps } from '../handoff-steps';
import { isInRun } from '../in-run';
import type { HookCall } from './call';
import { listNews } from './list-news';
import { logFailure } from './log';
import { memoFile, readMemo, type Memo } from './memo';
import { dueNotice } from './notices';
import { forgetOldSessions, inputsOf, writeMemo } from './remember';
import { projectOf, sessionOf } from './setting';
import { workNews } from './work-news';

const PATIENCE_MS = 10_000;

/** What to print. It never throws. */
export async function answerHook(call: HookCall): Promise<string> {
  let folder = call.cwd;
  try {
    const project = await projectOf(call);
    folder = project.root;
    if (call.moment === 'end') return await recordCall(call, project).then(() => '');
    // Tools that run side by side end in hooks that do, and only one of them may give a notice.
    const lock = path.join(os.tmpdir(), `baton-hook-${shortHash(memoFile(call))}.lock`);
    const said = await withLock(lock, () => look(call, project), PATIENCE_MS);
    return said.length === 0 ? '' : inAgentsFormat(call, said.map((text) => text.trim()).join('\n\n'));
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

async function look(call: HookCall, project: Project): Promise<string[]> {
  const attempt = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => logFailure(project.root, call.event, error).then(() => undefined));
  const { moment, transcript } = call;
  const known = readMemo(call) ?? readMemo({ session: call.session, subagent: undefined });
  const memo = known?.root === project.root ? known : undefined;
  if (moment === 'start') await attempt(forgetOldSessions());

  // Stamps are taken before reading, so that a change made meanwhile is seen by the next hook.
  const inputs = inputsOf(call, project);
  const read = async (): Promise<[string, Journal | undefined]> => [
    stampNow(inputs),
    await attempt(readJournal(project)),
  ];
  let [stamp, journal] = await read();
  if (journal && (moment === 'start' || !journal.latest('hook', call.session))) {
    // So that the user can see that the hooks really fire.
    await attempt(recordCall(call, project));
    if (call.isFresh && !journal.latest('start', call.session)) await attempt(recordStart(project, call.session));
    [stamp, journal] = await read();
  }
  // In the middle of a turn, a new entry of the feature list is still a draft.
  await attempt(recordNotes(project, moment === 'tool' ? 'draft' : 'guard'));
  const awaited = transcript === undefined || call.subagent !== undefined ? [] : [transcript];
  const awaitedStamp = stampNow(awaited);
  const size = awaited.map((file) => statSync(file, { throwIfNoEntry: false })?.size)[0];
  const [state, session] = await Promise.all([readStateFiles(project), attempt(sessionOf(call, project))]);

  const baton = batonInShell(call.agent);
  const news = await attempt(listNews(project, state, journal, memo?.seen, baton));
  const notice =
    journal && call.subagent === undefined ? await attempt(dueNotice(project, journal, call, session)) : undefined;
  const answers = journal && call.subagent === undefined ? await attempt(workNews(project, journal, call)) : undefined;
  const tree = await attempt(keepTree(call, project, memo));
  // A run opens each session with the brief itself.
  const brief = moment === 'start' && !isInRun() ? await attempt(briefFor(call, project)) : undefined;

  const gauge =
    session?.agent !== call.agent
      ? undefined
      : {
          agent: call.agent,
          model: session.model,
          window: session.window,
          handoffAt: project.config.handoffAt,
          settledAt: notice?.isSettled ? size : undefined,
        };
  // Until the transcript can be metered, any change to it calls for another look.
  const watched =
    gauge || awaited.length === 0
      ? { inputs, stamp }
      : { inputs: [...inputs, ...awaited], stamp: `${stamp},${awaitedStamp}` };
  // No stamp equals this one, so the next hook looks again.
  if (notice?.isPutOff) watched.stamp = '';
  const seen = news?.seen ?? memo?.seen ?? { violations: [], claims: [] };
  await attempt(writeMemo(call, { root: project.root, ...watched, gauge, tree, seen }));

  const steps = handoffSteps(project, state, call.session, baton, isInRun());
  return [
    brief,
    brief && call.agent === 'codex' ? await attempt(routineNotInAgentsFile(project)) : undefined,
    moment === 'compact' ? compactInstruction(state) : undefined,
    // What changed between turns was the user's doing, and is not for the agent to undo.
    ...(moment === 'tool' ? (news?.messages ?? []) : []),
    answers,
    notice?.lead && notice.lead + steps,
  ].filter((text) => text !== undefined);
}

async function briefFor({ session, isCompacted }: HookCall, project: Project): Promise<string> {
  return readBrief(project, { sessions: [session], isCompacted });
}

/** Takes the snapshot that is due, and says what the next Stop compares the tree with. */
async function keepTree({ moment }: HookCall, project: Project, memo: Memo | undefined): Promise<Memo['tree']> {
  const { repo, root, config } = project;
  if (!repo || !config.autoSnapshots) return undefined;
  const before = memo?.tree?.stamp;
  if (moment === 'prompt' || moment === 'tool' || (moment === 'start' && before !== undefined)) {
    return { top: repo.top, stamp: before };
  }
  const now = stampTree(repo.top, root);
  const hasChanged = before === undefined ? now?.isDirty : before !== now?.value;
  if (moment === 'compact') await autoSnapshot(project, 'Before a compaction');
  if (moment === 'stop' && hasChanged) await autoSnapshot(project, 'After a turn');
  return { top: repo.top, stamp: now?.value };
}
