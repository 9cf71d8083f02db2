// Adds Claude's draft to a prepared handoff. On any failure the local draft stands.
import { BatonError } from '../../base/errors';
import { maskSecrets } from '../../base/secrets';
import { clip, oneLine } from '../../base/text';
import type { Failure } from '../../claude/failure';
import type { Project } from '../../git/project';
import { inert } from '../../notes/outline/inline';
import { unlabelled } from '../../notes/progress/marks';
import { matchSame, OPEN_KINDS } from '../../notes/progress/match';
import { readAmong } from '../../notes/progress/read';
import { readStateFiles } from '../../notes/state-files';
import { wordingOf } from '../../notes/wording';
import { draftNotes, orStart } from '../draft';
import type { HandoffDraft } from '../prepare';
import { canRecord, unrecorded } from './decisions';
import type { ClaudePlan } from './plan';

const ITEM_BYTES = 600;

export async function redraftWithClaude(
  project: Project,
  local: HandoffDraft,
  plan: ClaudePlan | Failure,
  signal: AbortSignal,
): Promise<{ draft: HandoffDraft; failure?: Failure }> {
  if ('reason' in plan) return { draft: local, failure: plan };
  const { requestDraft } = await import('../../claude/sdk');
  const reply = await requestDraft(plan.endpoint, plan.material, signal);
  if ('reason' in reply) return { draft: local, failure: reply };

  const { done, doing, next, decisions } = reply.answer;
  const text = orStart(local.before, local.start);
  const progress = readAmong(local.file, text, local.facts.around);
  const clean = (said: string): string =>
    withoutEmbeds(clip(oneLine(maskSecrets(said, [plan.endpoint.key])), ITEM_BYTES));
  // An open step keeps the wording that it has, by which the review knows it.
  const step = (said: string): string =>
    matchSame(progress, OPEN_KINDS, said)[0]?.raw ?? unlabelled(inert(clean(said)));
  const open = { doing: doing.map(step), next: next.map(step) };
  // A step that Claude calls both finished and open stays open.
  const finished = done.map(step).filter((said) => ![...open.doing, ...open.next].includes(said));
  const label = wordingOf(progress.language)('byClaude');
  const proposed = decisions.map(({ title, reason, rejected }) => ({
    title: clean(title),
    why: `${clean(reason)} (${label})`,
    rejected: rejected.map(clean),
  }));
  const state = await readStateFiles(project);
  const fresh = unrecorded(state, proposed);
  const logged = canRecord(state) ? fresh : undefined;
  const claim = { model: plan.endpoint.model, done: finished, ...open, unlogged: logged ? [] : fresh.items };
  const facts = { ...local.facts, claim };
  try {
    const after = draftNotes(local.file, text, facts);
    return { draft: { ...local, facts, after, decisions: logged } };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    const message = `Claude’s draft could not be added to ${local.file} in a way that reads back.`;
    return { draft: local, failure: { reason: 'invalid-output', message } };
  }
}

/** A transcript can steer the model, and a preview of the notes would fetch an image or render a tag that it wrote. */
function withoutEmbeds(text: string): string {
  return text.replace(/(?<![\\`])`[^`]+`(?!`)|\\.|(?<=!)\[|<(?=[a-z/])|`/gi, (found) =>
    found.length > 1 ? found : `\\${found}`,
  );
}
