// What has passed between the user and the agent in a transcript. The user's text is whole, and is not masked.
import type { AgentId } from '../adapters/agent';
import type { SessionEvent } from '../adapters/events';
import { agentById } from '../adapters/registry';
import type { Step } from '../adapters/sessions';
import { ifExists } from '../base/errors';
import { HEAD_BYTES, isFromUser, READ_BYTES, type EventPosition } from './digest';
import { withQuestion } from './questions';

const KINDS: SessionEvent['kind'][] = ['prompt', 'reply', 'queue', 'given', 'interrupt'];

export interface Utterance extends EventPosition {
  text: string;
}

export interface Dialogue {
  /** What the model has received from the user, oldest first. */
  messages: Utterance[];
  /** Whether a message is still waiting in the agent's queue. */
  hasQueued: boolean;
  lastReply: Utterance | undefined;
  lastInterrupt: EventPosition | undefined;
}

type PlacedEvent = SessionEvent & EventPosition;

/** A transcript that has been deleted is an empty dialogue. */
export async function readDialogue(agent: AgentId, file: string): Promise<Dialogue> {
  const { transcript } = agentById(agent).sessions;
  const pick = ({ events, time = 0, offset }: Step): PlacedEvent[] =>
    events.filter(({ kind }) => KINDS.includes(kind)).map((event) => ({ ...event, time, offset }));
  const read = await ifExists(transcript.read(file, pick, { bytes: READ_BYTES }));
  const { shown = [], withdrawn = [], unreadStart } = read ?? {};
  const first = unreadStart && (await ifExists(transcript.findFirst(unreadStart, HEAD_BYTES, ({ prompt }) => prompt)));
  const events: PlacedEvent[] = first ? [{ kind: 'prompt', text: first, time: 0 }, ...shown] : shown;
  const sent = events.filter(({ kind }) => kind !== 'queue');
  const lastInput = events.findLast(({ kind }) => kind === 'queue' || kind === 'prompt');
  const reply = events.findLast(({ kind }) => kind === 'reply');
  // An agent may withdraw the turn that was cancelled.
  const interrupts = [...shown, ...withdrawn].filter(({ kind }) => kind === 'interrupt');
  return {
    messages: sent.flatMap((event, index) => {
      const text = fromUser(event, sent[index - 1]);
      return text === undefined ? [] : { text, time: event.time, offset: event.offset };
    }),
    hasQueued: lastInput?.kind === 'queue' && lastInput.text !== undefined && isFromUser(lastInput.text),
    lastReply: reply?.kind === 'reply' ? reply : undefined,
    lastInterrupt: interrupts.sort((a, b) => a.time - b.time).at(-1),
  };
}

function fromUser(event: SessionEvent, before: SessionEvent | undefined): string | undefined {
  if (event.kind === 'prompt' && isFromUser(event.text)) {
    return withQuestion(event.text, before?.kind === 'reply' ? before.text : undefined);
  }
  if (event.kind !== 'given') return undefined;
  const followsCommand = before?.kind === 'prompt' && before.text.startsWith('/') && isFromUser(before.text);
  return {
    plan: `(The user approved this plan.)\n${event.text}`,
    shell: `(The user ran this command themselves.)\n${event.text}`,
    'command-text': followsCommand ? `(That command stands for this.)\n${event.text}` : undefined,
  }[event.what];
}
