// The tools that are about the calling session.
import { BatonError } from '../../base/errors';
import { joinLines } from '../../base/lines';
import { levelOf } from '../../context/session';
import { completeHandoff, unreviewed } from '../../handoff/complete';
import { prepareHandoff } from '../../handoff/prepare';
import { handoffLines } from '../../handoff/report';
import type { Note } from '../../notes/progress/edit';
import { closingWords } from '../closing-words';
import { requireAllowed } from './allowed';
import { sessionsOf } from './calling-session';
import { tool } from './tool';

const LIST = { kind: 'texts' } as const;
export const NOTE = {
  goal: { kind: 'text' },
  done: LIST,
  doing: LIST,
  next: LIST,
  issue: LIST,
  lesson: LIST,
  drop: LIST,
} as const;

type NoteArguments = { goal: string | undefined } & Record<Exclude<keyof typeof NOTE, 'goal'>, string[] | undefined>;

export function noteOf({ goal, done, doing, next, issue, lesson, drop }: Partial<NoteArguments>): Note {
  return { goal, done, doing, next, issues: issue, lessons: lesson, drop };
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
  about: 'End the session’s work: run the check, update the notes, commit. Record decisions first.',
  parameters: {
    message: { kind: 'text', about: 'Commit subject' },
    why: { kind: 'text' },
    ...NOTE,
    session: { kind: 'text' },
  },
  async run(given, caller) {
    const { project, signal } = caller;
    const { session, sessions } = await sessionsOf(caller, given.session);
    if (project.config.check !== undefined) {
      const flags = Object.entries({ ...given, session: session?.id }).flatMap(([name, values = []]) =>
        [values].flat().flatMap((value) => [`--${name}`, value]),
      );
      await requireAllowed(project, project.config.check, ['handoff', ...flags]);
    }
    const request = { session, sessions, note: noteOf(given), subject: given.message, why: given.why, signal };
    const draft = await prepareHandoff(project, request);
    if (signal.aborted) throw new BatonError('failed', 'Cancelled. None of your files was changed.');
    const result = await completeHandoff(project, draft, unreviewed(draft));
    const lines = handoffLines(project, draft, result);
    const { failure } = result;
    if (failure) throw new BatonError(failure.kind, failure.message, joinLines([...lines, failure.output]).trimEnd());
    return [...lines, await closingWords(project, session, caller.isInRun)];
  },
});
