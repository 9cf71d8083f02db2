// What the user has said in a transcript, whole, and the agent's last reply. The text is not masked.
import type { AgentId } from '../adapters/agent';
import { CONTROL_COMMAND, FROM_BATON } from '../adapters/events';
import { agentById } from '../adapters/registry';
import type { Step } from '../adapters/sessions';
import { ifExists } from '../base/errors';
import { READ_BYTES, type EventPosition } from './digest';

const HEAD_BYTES = 1024 * 1024;

export interface Utterance extends EventPosition {
  text: string;
}

export interface Dialogue {
  /** The user's messages that the model has received, oldest first. */
  messages: Utterance[];
  /** Whether one is still waiting in the agent's queue. */
  hasQueued: boolean;
  lastReply: Utterance | undefined;
}

/** A transcript that has been deleted is an empty dialogue. */
export async function readDialogue(agent: AgentId, file: string): Promise<Dialogue> {
  const { transcript } = agentById(agent).sessions;
  const pick = ({ events, time = 0, offset }: Step): (Step['events'][number] & EventPosition)[] =>
    events
      .filter(({ kind }) => ['prompt', 'reply', 'queue'].includes(kind))
      .map((event) => ({ ...event, time, offset }));
  const { shown = [], unreadStart } = (await ifExists(transcript.read(file, pick, { bytes: READ_BYTES }))) ?? {};
  const first = unreadStart && (await ifExists(transcript.findFirst(unreadStart, HEAD_BYTES, ({ prompt }) => prompt)));
  const dialogue: Dialogue = {
    messages: first ? [{ text: first, time: 0 }] : [],
    hasQueued: false,
    lastReply: undefined,
  };
  for (const event of shown) {
    if (event.kind === 'prompt') dialogue.messages.push(event);
    if (event.kind === 'reply') dialogue.lastReply = event;
    else dialogue.hasQueued = event.kind === 'queue' && event.text !== undefined && isFromUser(event.text);
  }
  return { ...dialogue, messages: dialogue.messages.filter(({ text }) => isFromUser(text)) };
}

export function isFromUser(prompt: string): boolean {
  return !FROM_BATON.test(prompt) && !CONTROL_COMMAND.test(prompt);
}
