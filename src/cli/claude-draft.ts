// The command line's side of `handoff --draft claude`.
import type { Failure } from '../claude/failure';
import type { Session } from '../context/session';
import type { Project } from '../git/project';
import { planClaudeDraft } from '../handoff/claude/plan';
import { redraftWithClaude } from '../handoff/claude/redraft';
import type { HandoffDraft } from '../handoff/prepare';
import type { Cli } from './cli';

export interface Drafted {
  draft: HandoffDraft;
  /** Why the local draft stands in for Claude's. */
  failure?: Failure;
}

export async function draftWithClaude(
  cli: Cli,
  project: Project,
  session: Session | undefined,
  model: string | undefined,
  prepare: () => Promise<HandoffDraft>,
): Promise<Drafted> {
  const key = process.env.ANTHROPIC_API_KEY;
  const plan = await planClaudeDraft(project, session, { key, model, keyRemedy: 'Set ANTHROPIC_API_KEY.' });
  if ('disclosure' in plan) cli.warn(plan.disclosure);
  const local = await prepare();

  // Here Ctrl+C gives up on Claude, not on the handoff. A second one ends the process.
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  process.once('SIGINT', cancel);
  try {
    const drafted = await redraftWithClaude(project, local, plan, controller.signal);
    if (drafted.failure) cli.warn(`baton: ${drafted.failure.message} The local draft is used instead.`);
    return drafted;
  } finally {
    process.off('SIGINT', cancel);
  }
}

export function draftJson({ draft: { facts, decisions }, failure }: Drafted): object {
  return {
    draft: {
      author: facts.claim ? 'claude' : 'local',
      model: facts.claim?.model ?? null,
      reason: failure?.reason ?? null,
      message: failure?.message ?? null,
    },
    decisions: decisions?.items ?? [],
  };
}

export function draftLines({ facts: { claim }, decisions }: HandoffDraft): string[] {
  return [
    ...(claim ? [`Drafted by ${claim.model} from the transcript, and not checked.`] : []),
    ...(decisions?.items ?? []).flatMap(({ title, why, rejected = [] }) => [
      `Decision for ${decisions?.file ?? ''}: ${title}`,
      `  Reason: ${why}`,
      ...rejected.map((text) => `  Rejected: ${text}`),
    ]),
  ];
}
