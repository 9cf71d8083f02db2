// Reads a session's conversation as its user saw it, masked and limited in size, so that it may be sent to a model.
import type { TranscriptPassage } from '../adapters/events';
import { agentById } from '../adapters/registry';
import { maskSecrets } from '../base/secrets';
import { clipMiddle, withoutColour } from '../base/text';
import type { Session } from './session';
import { firstPromptIn } from './transcript';

const MB = 1024 * 1024;
/** About the size of the largest context window. */
const MOST_BYTES = 3 * MB;
/** How far back to read. The larger span is tried if the smaller one leaves room. */
const SPANS = [8 * MB, 64 * MB];
const HEAD_BYTES = 8 * MB;
/** Reasons are found in prompts and replies. For a tool's input and output, the start and the end are enough. */
const PASSAGE_BYTES: Record<TranscriptPassage['kind'], number> = {
  user: 16_000,
  agent: 16_000,
  summary: 32_000,
  call: 1500,
  result: 1500,
};
/** Longer than any secret, a private key included. */
const SECRET_LENGTH = 8000;

type Mask = (text: string) => string;

export interface MaskedConversation {
  /** The user's first request, if `passages` does not include it. */
  opening: TranscriptPassage | undefined;
  /** The most recent passages, oldest first. */
  passages: TranscriptPassage[];
}

export async function readConversation(
  { agent: id, transcript }: Session,
  mask: Mask = maskSecrets,
): Promise<MaskedConversation> {
  const agent = agentById(id);
  let passages: TranscriptPassage[] = [];
  let unreadStart: string | undefined;
  for (const span of SPANS) {
    const thread = await agent.sessions.transcript.read(
      transcript,
      (step) => step.passages().map((passage) => sendable(passage, mask)),
      { bytes: span },
    );
    passages = newestThatFit(thread.shown);
    unreadStart = thread.unreadStart;
    if (passages.length < thread.shown.length) break;
    if (unreadStart === undefined) return { opening: undefined, passages };
  }
  const text = await firstPromptIn(agent, unreadStart ?? transcript, HEAD_BYTES);
  return { opening: text === undefined ? undefined : sendable({ kind: 'user', text }, mask), passages };
}

function newestThatFit(passages: readonly TranscriptPassage[]): TranscriptPassage[] {
  let bytes = 0;
  const lastDropped = passages.findLastIndex(({ text }) => (bytes += Buffer.byteLength(text)) > MOST_BYTES);
  return passages.slice(lastDropped + 1);
}

/** Masks before the final clip, since half a secret is not recognized. The first clip avoids masking megabytes. */
function sendable({ kind, text }: TranscriptPassage, mask: Mask): TranscriptPassage {
  const bytes = PASSAGE_BYTES[kind];
  const masked = mask(withoutColour(clipMiddle(text, bytes + 2 * SECRET_LENGTH)));
  return { kind, text: clipMiddle(masked, bytes) };
}
