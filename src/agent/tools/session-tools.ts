// The tools that depend on the calling session.
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError, ifExists } from '../../base/errors';
import { joinLines } from '../../base/message';
import { readRange, withFile } from '../../base/read-range';
import { clip, oneLine } from '../../base/text';
import { levelOf, thresholdsFor, type Session } from '../../context/session';
import { SessionFinder } from '../../context/session-finder';
import type { Project } from '../../git/project';
import { shortHash } from '../../git/repository';
import { selectionOf } from '../../handoff/changes';
import { completeHandoff, defaultReview } from '../../handoff/complete';
import { prepareHandoff, readNotes } from '../../handoff/prepare';
import { handoffLines } from '../../handoff/report';
import { readJournal, tryAppendEvent } from '../../journal/journal';
import { editNotes, withStepsNamed, type Note } from '../../notes/progress/edit';
import { matchSame, numberOf, OPEN_KINDS, similarSteps } from '../../notes/progress/match';
import { readWithOtherNotes } from '../../notes/progress/read';
import { readStateFiles } from '../../notes/state-files';
import { asSession, chooseSession, withCaller, type Sessions } from '../../sessions/choose-session';
import { instructionAfterHandoff } from '../handoff-instructions';
import { scheduleRelay } from '../relay/schedule';
import { boolean, optional, requireAllowed, string, strings, tool, type Arguments, type Caller } from './tool';

const LIST = optional(strings);
const FLAG = optional(boolean);
export const NOTE = {
  goal: optional(string),
  done: LIST,
  doing: LIST,
  next: LIST,
  issue: LIST,
  lesson: LIST,
  drop: LIST,
  replace_next: FLAG,
};
export const SELECTION = {
  include: LIST,
  exclude: LIST,
  all: optional(boolean, 'Not only yours'),
};

export function noteOf(given: Arguments<typeof NOTE>): Note {
  const { goal, done, doing, next, issue, lesson, drop, replace_next } = given;
  return { goal, done, doing, next, issues: issue, lessons: lesson, drop, replaceNext: replace_next };
}

export const contextTool = tool({
  about: 'Your context use.',
  parameters: {},
  readOnly: true,
  async run(_, caller) {
    const { session } = await sessionsOf(caller);
    if (session?.percent == null) return ['This session’s context usage is unknown.'];
    const { config } = caller.project;
    const advice =
      levelOf(session, config) === 'calm'
        ? `Continue. A handoff is due at ${thresholdsFor(session, config).handoffAt}%.`
        : 'Hand off once this step is finished and verified. There is room for that.';
    return [`${session.percent}% used: ${session.tokens ?? 0} of ${session.window ?? 0} tokens. ${advice}`];
  },
});

export const handoffTool = tool({
  about: 'End the session: check, note, commit.',
  parameters: {
    message: optional(string),
    why: optional(string),
    ...NOTE,
    ...SELECTION,
    no_commit: FLAG,
    no_relay: FLAG,
    session: optional(string),
  },
  async run(given, caller) {
    const { signal } = caller;
    const { session, sessions } = await sessionsOf(caller, given.session);
    const project = asSession(caller.project, session);
    const note = noteOf(given);
    await confirmSimilarSteps(project, session?.id, note);
    if (project.config.check !== undefined) {
      const flags = Object.entries({ ...given, session: session?.id }).flatMap(([name, values = []]) => {
        const flag = `--${name.replace('_', '-')}`;
        return [values].flat().flatMap((value) => (typeof value === 'string' ? [flag, value] : value ? [flag] : []));
      });
      await requireAllowed(project, project.config.check, ['handoff', ...flags]);
    }
    const draft = await prepareHandoff(project, {
      session,
      sessions,
      note,
      subject: given.message,
      why: given.why,
      ...(await selectionOf(project.root, project.root, given)),
      skipCommit: given.no_commit,
      signal,
    });
    if (signal.aborted) throw new BatonError('failed', 'Cancelled. None of your files was changed.');
    const result = await completeHandoff(project, draft, defaultReview(draft));
    const lines = handoffLines(draft, result);
    const { failure } = result;
    if (failure) throw new BatonError(failure.kind, failure.message, joinLines([...lines, failure.output]).trimEnd());
    const relay = session && (await scheduleRelay(project, session, { note, isRefused: given.no_relay }));
    return [...lines, await instructionAfterHandoff(project, session, relay, caller.isInRun)];
  },
});

const TAIL_BYTES = 256 * 1024;
/** An agent may write a reply to its transcript only after it starts to run the reply's tools. */
const LAG = { tries: 10, pauseMs: 100 };

/** The folder's sessions, and the one that made the call. `named` is an id prefix that the agent gave. */
export async function sessionsOf({ project, session: own, callId }: Caller, named?: string): Promise<Sessions> {
  const finder = new SessionFinder(project.root);
  let sessions: readonly Session[] = await finder.sessions(project.config);
  let caller: Session | undefined;
  for (let tries = 0; callId !== undefined && !caller && tries < LAG.tries; tries++) {
    if (tries > 0) await sleep(LAG.pauseMs);
    caller = await sessionWith(callId, sessions);
    sessions = await finder.sessions(project.config);
  }
  const id = caller?.id ?? own;
  sessions = await withCaller(project, sessions, [named ?? id ?? []].flat());
  if (named === undefined && id !== undefined) {
    return { session: sessions.find((session) => session.id === id), sessions };
  }
  const lastHandoff = (await readJournal(project)).latest('handoff');
  return { session: chooseSession(sessions, named, lastHandoff), sessions };
}

async function sessionWith(callId: string, sessions: readonly Session[]): Promise<Session | undefined> {
  for (const session of sessions.filter(({ live }) => live)) {
    const tail = await ifExists(
      withFile(session.transcript, async (handle) => {
        const { size } = await handle.stat();
        return readRange(handle, Math.max(0, size - TAIL_BYTES), size);
      }),
    );
    if (tail?.includes(callId)) return session;
  }
  return undefined;
}

/** Agents paraphrase, so a step that they report as done may stay open. This throws a question about it, once. */
export async function confirmSimilarSteps(
  project: Project,
  session: string | null | undefined,
  note: Note,
): Promise<void> {
  if (!note.done?.length) return;
  const state = await readStateFiles(project);
  const { file, text, around } = await readNotes(project, state);
  const progress = { ...readWithOtherNotes(file, text, around), ...state.current };
  // No question is needed for a step that the same call finishes, drops, replaces or repeats.
  const after = readWithOtherNotes(
    file,
    editNotes(file, text, withStepsNamed(note, state.current), around).text,
    around,
  );
  const open = new Set(OPEN_KINDS.flatMap((kind) => after[kind]).map((item) => item.text));
  const restated = [...(note.doing ?? []), ...(note.next ?? [])].flatMap((said) =>
    matchSame(progress, OPEN_KINDS, said),
  );
  const journal = await readJournal(project);
  const similar = note.done.flatMap((done) => {
    const [step] = similarSteps(progress, done);
    if (!step || !open.has(step.text) || restated.includes(step)) return [];
    const key = `${session ?? ''} ${shortHash(step.text)}`;
    return journal.latest('reminder', key) ? [] : [{ done, step, key }];
  });
  if (similar.length === 0) return;
  // If the question cannot be recorded, skip it. Otherwise it would be asked forever.
  for (const { key } of similar) if (!(await tryAppendEvent(project, 'reminder', {}, key))) return;
  const lines = similar.map(
    ({ done, step }) =>
      `“${clip(oneLine(done), 200)}” resembles open step ${numberOf(progress, step)}: ${clip(step.text, 200)}`,
  );
  throw new BatonError(
    'usage',
    'Nothing was written yet. If such a step is finished, call again with its number in `done`. If it is still open, repeat this call as it is.',
    lines.join('\n'),
  );
}
