// The tools that are about the calling session.
import { BatonError } from '../../base/errors';
import { joinLines } from '../../base/message';
import { levelOf } from '../../context/session';
import { selectionOf } from '../../handoff/changes';
import { completeHandoff, unreviewed } from '../../handoff/complete';
import { prepareHandoff } from '../../handoff/prepare';
import { handoffLines } from '../../handoff/report';
import type { Note } from '../../notes/progress/edit';
import { closingWords } from '../closing-words';
import { sessionsOf } from './calling-session';
import { askAboutResembling } from './settle-steps';
import { boolean, optional, requireAllowed, string, strings, tool, type Arguments } from './tool';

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

export const context = tool({
  about: 'How full your context is.',
  parameters: {},
  readOnly: true,
  async run(_, caller) {
    const { session } = await sessionsOf(caller);
    if (session?.percent == null) return ['Baton cannot tell how full this session is.'];
    const { config } = caller.project;
    const advice =
      levelOf(session, config) === 'calm'
        ? `Carry on. A handoff is due at ${config.handoffAt}%.`
        : 'Hand off once this step is finished and verified. There is room for that.';
    return [`${session.percent}% used: ${session.tokens ?? 0} of ${session.window ?? 0} tokens. ${advice}`];
  },
});

export const handoff = tool({
  about: 'End the session: check, note, commit. Record decisions first.',
  parameters: {
    message: optional(string, 'Commit subject'),
    why: optional(string),
    ...NOTE,
    ...SELECTION,
    no_commit: FLAG,
    session: optional(string),
  },
  async run(given, caller) {
    const { project, signal } = caller;
    const { session, sessions } = await sessionsOf(caller, given.session);
    const note = noteOf(given);
    await askAboutResembling(project, session?.id, note);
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
    const result = await completeHandoff(project, draft, unreviewed(draft));
    const lines = handoffLines(draft, result);
    const { failure } = result;
    if (failure) throw new BatonError(failure.kind, failure.message, joinLines([...lines, failure.output]).trimEnd());
    return [...lines, await closingWords(project, session, caller.isInRun)];
  },
});
