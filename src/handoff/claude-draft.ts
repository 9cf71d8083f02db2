// Plans a draft by Claude, which sends nothing, and adds the reply to a handoff. On a failure the local draft is used.
import { agentById } from '../adapters/registry';
import { chooseBaseUrl } from '../anthropic/base-url';
import type { DraftFailure, DraftInput } from '../anthropic/draft-request';
import { DEFAULT_MODEL, type Endpoint } from '../anthropic/endpoint';
import { BatonError, ifExists } from '../base/errors';
import { editText, msg, plural, sentences, type Text } from '../base/message';
import { maskSecrets } from '../base/secrets';
import { clip, oneLine } from '../base/text';
import { readConversation } from '../context/conversation';
import { sessionName, type Session } from '../context/session';
import type { Project } from '../git/project';
import { escapeLine } from '../notes/outline/inline';
import { escapeLabel } from '../notes/progress/marks';
import { matchSame, OPEN_KINDS } from '../notes/progress/match';
import { readWithOtherNotes } from '../notes/progress/read';
import { readStateFiles } from '../notes/state-files';
import { wordingOf } from '../notes/wording';
import { draftNotes, orStart } from './draft';
import { canRecord, newDecisions } from './drafted-items';
import type { HandoffDraft } from './prepare';

/** The user's own settings. They must never come from the repository. */
export interface ClaudeOptions {
  key: string | undefined;
  /** Says how to set a key in this front end. */
  keyRemedy: Text;
  model?: string;
  baseUrl?: string;
}

export interface ClaudePlan {
  endpoint: Endpoint;
  input: DraftInput;
  /** Tells the user what will be sent, and where. */
  disclosure: Text;
}

export function hasConversation(session: Session): boolean {
  return agentById(session.agent).sessions.transcript.hasConversation;
}

export async function planClaudeDraft(
  project: Project,
  session: Session | undefined,
  options: ClaudeOptions,
): Promise<ClaudePlan | DraftFailure> {
  const key = options.key?.trim();
  if (!key) return { reason: 'no-key', message: msg`There is no API key for Claude. ${options.keyRemedy}` };
  const baseUrl = await chooseBaseUrl(project, options.baseUrl?.trim());
  if (typeof baseUrl !== 'string') return baseUrl;
  const mask = (text: string): string => maskSecrets(text, [key]);
  const conversation = session && (await ifExists(readConversation(session, mask)));
  if (!session || !conversation?.passages.length) {
    return { reason: 'no-transcript', message: msg`There is no transcript for Claude to draft from.` };
  }

  const { progress, current, decisions } = await readStateFiles(project);
  const model = options.model?.trim() || DEFAULT_MODEL;
  const input = {
    ...conversation,
    language: progress?.language ?? 'en',
    openSteps: [...current.doing, ...current.next].map(({ text }) => mask(text)),
    decisions: decisions?.newestFirst.map(({ title }) => mask(title)) ?? [],
  };
  const kilobytes = Math.ceil(Buffer.byteLength(JSON.stringify(input)) / 1000);
  const steps = plural(input.openSteps.length, 'open step');
  const titles = plural(input.decisions.length, 'decision title');
  const disclosure = sentences(
    msg`Baton will send up to ${kilobytes} KB to ${model} at ${baseUrl}, billed to your API key: the transcript of ${editText(sessionName(session), mask)} (your prompts, the agent’s replies, and excerpts of tool calls and results, which can contain source code), ${steps} and ${titles}.`,
    msg`Thinking and subagents are left out, and whatever looks like a secret is masked.`,
  );
  return { endpoint: { key, baseUrl, model }, input, disclosure };
}

const ITEM_BYTES = 600;

export async function redraftWithClaude(
  project: Project,
  local: HandoffDraft,
  plan: ClaudePlan | DraftFailure,
  signal: AbortSignal,
): Promise<{ draft: HandoffDraft; failure?: DraftFailure }> {
  if ('reason' in plan) return { draft: local, failure: plan };
  const { requestDraft } = await import('../anthropic/sdk');
  const reply = await requestDraft(plan.endpoint, plan.input, signal);
  if ('reason' in reply) return { draft: local, failure: reply };

  const { done, doing, next, decisions } = reply.answer;
  const text = orStart(local.before, local.start);
  const progress = readWithOtherNotes(local.file, text, local.facts.around);
  const clean = (said: string): string =>
    withoutEmbeds(clip(oneLine(maskSecrets(said, [plan.endpoint.key])), ITEM_BYTES));
  // An open step keeps its wording, because the review identifies steps by their text.
  const step = (said: string): string =>
    matchSame(progress, OPEN_KINDS, said)[0]?.raw ?? escapeLabel(escapeLine(clean(said)));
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
  const fresh = newDecisions(state, proposed);
  const logged = canRecord(state) ? fresh : undefined;
  const claim = { model: plan.endpoint.model, done: finished, ...open, unlogged: logged ? [] : fresh.items };
  const facts = { ...local.facts, claim };
  try {
    const after = draftNotes(local.file, text, facts);
    return { draft: { ...local, facts, after, decisions: logged } };
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    const message = msg`Claude’s draft could not be added to ${local.file}, because Baton could not read the result correctly.`;
    return { draft: local, failure: { reason: 'invalid-output', message } };
  }
}

/** Escapes images and HTML tags. A transcript can steer the model, and a Markdown preview would load them. */
function withoutEmbeds(text: string): string {
  return text.replace(/(?<![\\`])`[^`]+`(?!`)|\\.|(?<=!)\[|<(?=[a-z/])|`/gi, (found) =>
    found.length > 1 ? found : `\\${found}`,
  );
}
