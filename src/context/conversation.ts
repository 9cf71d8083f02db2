// A session's conversation, in a form that may be sent to a model: masked, and of bounded size.
import { maskSecrets } from '../base/secrets';
import { clipMiddle, withoutColour } from '../base/text';
import { AGENTS } from './agents';
import type { Passage } from './passage';
import type { Session } from './session';
import { readThread } from './thread';
import { firstPromptIn } from './transcript';

const MB = 1024 * 1024;
/** About what the largest window holds. */
const MOST_BYTES = 3 * MB;
/** How far back to read. The next is tried while there is room for more. */
const SPANS = [8 * MB, 64 * MB];
const HEAD_BYTES = 8 * MB;
/** Reasons are in what was said. Of a tool's input and output, the two ends are enough. */
const PASSAGE_BYTES: Record<Passage['kind'], number> = {
  user: 16_000,
  agent: 16_000,
  summary: 32_000,
  call: 1500,
  result: 1500,
};
/** Longer than any secret, a private key included. */
const SECRET_LENGTH = 8000;

type Mask = (text: string) => string;

export interface Conversation {
  /** The user's first request, where `passages` do not reach back to it. */
  opening: Passage | undefined;
  /** The newest, oldest first. */
  passages: Passage[];
}

export async function readConversation(
  { agent: id, transcript }: Session,
  mask: Mask = maskSecrets,
): Promise<Conversation> {
  const agent = AGENTS[id];
  let [tail, unreadStart]: [Tail, string | undefined] = [new Tail(), undefined];
  for (const span of SPANS) {
    const narrate = agent.narrator?.();
    const thread = await readThread(agent, transcript, span, (record) =>
      (narrate?.(record) ?? []).map((passage) => sendable(passage, mask)),
    );
    [tail, unreadStart] = [new Tail(), thread.unreadStart];
    tail.add(thread.shown);
    if (unreadStart === undefined || tail.isFull) break;
  }
  const { passages } = tail;
  if (unreadStart === undefined && !tail.isFull) return { opening: undefined, passages };
  const text = await firstPromptIn(agent, unreadStart ?? transcript, HEAD_BYTES);
  return { opening: text === undefined ? undefined : sendable({ kind: 'user', text }, mask), passages };
}

/** The newest passages that fit. */
class Tail {
  readonly passages: Passage[] = [];
  isFull = false;
  private bytes = 0;

  add(passages: readonly Passage[]): void {
    for (const passage of passages) {
      this.passages.push(passage);
      this.bytes += Buffer.byteLength(passage.text);
    }
    while (this.bytes > MOST_BYTES) {
      this.bytes -= Buffer.byteLength(this.passages.shift()?.text ?? '');
      this.isFull = true;
    }
  }
}

/** Masked before its last cut, since half a secret no longer looks like one. The first cut spares masking megabytes. */
function sendable({ kind, text }: Passage, mask: Mask): Passage {
  const bytes = PASSAGE_BYTES[kind];
  const masked = mask(withoutColour(clipMiddle(text, bytes + 2 * SECRET_LENGTH)));
  return { kind, text: clipMiddle(masked, bytes) };
}
