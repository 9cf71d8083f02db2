// What a draft by Claude would send, and where. Making a plan sends nothing.
import { ifExists } from '../../base/errors';
import { maskSecrets } from '../../base/secrets';
import { plural } from '../../base/text';
import { chooseBaseUrl, DEFAULT_MODEL, type Endpoint } from '../../claude/endpoint';
import type { Failure } from '../../claude/failure';
import type { Material } from '../../claude/material';
import { AGENTS } from '../../context/agents';
import { readConversation } from '../../context/conversation';
import { sessionName, type Session } from '../../context/session';
import type { Project } from '../../git/project';
import { readStateFiles } from '../../notes/state-files';

/** The user's own choices. None may come from the repository. */
export interface ClaudeOptions {
  key: string | undefined;
  /** Says how to set a key in this front end. */
  keyRemedy: string;
  model?: string;
  baseUrl?: string;
}

export interface ClaudePlan {
  endpoint: Endpoint;
  material: Material;
  /** For the user, before anything is sent. */
  disclosure: string;
}

export function hasConversation(session: Session): boolean {
  return 'narrator' in AGENTS[session.agent];
}

export async function planClaudeDraft(
  project: Project,
  session: Session | undefined,
  options: ClaudeOptions,
): Promise<ClaudePlan | Failure> {
  const key = options.key?.trim();
  if (!key) return { reason: 'no-key', message: `There is no API key for Claude. ${options.keyRemedy}` };
  const baseUrl = await chooseBaseUrl(project, options.baseUrl?.trim());
  if (typeof baseUrl !== 'string') return baseUrl;
  const mask = (text: string): string => maskSecrets(text, [key]);
  const conversation = session && (await ifExists(readConversation(session, mask)));
  if (!session || !conversation?.passages.length) {
    return { reason: 'no-transcript', message: 'There is no transcript for Claude to draft from.' };
  }

  const { progress, current, decisions } = await readStateFiles(project);
  const model = options.model?.trim() || DEFAULT_MODEL;
  const material = {
    ...conversation,
    language: progress?.language ?? 'en',
    openSteps: [...current.doing, ...current.next].map(({ text }) => mask(text)),
    decisions: decisions?.newestFirst.map(({ title }) => mask(title)) ?? [],
  };
  const kilobytes = Math.ceil(Buffer.byteLength(JSON.stringify(material)) / 1000);
  const disclosure = [
    `Baton will send up to ${kilobytes} KB to ${model} at ${baseUrl}, billed to your API key:`,
    `the transcript of ${mask(sessionName(session))} (your prompts, the agent’s replies, and excerpts of tool calls and results, which can hold source code),`,
    `${plural(material.openSteps.length, 'open step')} and ${plural(material.decisions.length, 'decision title')}.`,
    'Thinking and subagents are left out, and whatever looks like a secret is masked.',
  ].join(' ');
  return { endpoint: { key, baseUrl, model }, material, disclosure };
}
