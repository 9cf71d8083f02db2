// Reads a session's conversation as its user saw it: including the history of a fork, and without rewound turns.
// `readConversation` also masks it and limits its size, so that it may be sent to a model.
import { ifExists } from '../base/errors';
import { maskSecrets } from '../base/secrets';
import { clipMiddle, withoutColour } from '../base/text';
import type { Agent } from './agent';
import { AGENTS } from './agents';
import { Branches, type TranscriptPassage, type TurnNode } from './events';
import type { Session } from './session';
import { firstPromptIn } from './transcript';
import { visitRecords, withFile } from './transcript-files';

export interface ConversationThread<T> {
  shown: T[];
  /** The values from turns that were rewound or rolled back. */
  withdrawn: T[];
  /** The file in which the conversation starts, if that start was not read. */
  unreadStart: string | undefined;
}

/** Collects what `pick` returns for each record in the last `bytes` bytes. `offset` is where the record ends. */
export async function readThread<T>(
  agent: Agent,
  transcript: string,
  bytes: number,
  pick: (record: unknown, file: string, offset: number) => readonly T[],
): Promise<ConversationThread<T>> {
  const segments = [...((await agent.listBases?.(transcript)) ?? []), { file: transcript, end: Infinity }];
  const ranges: { file: string; start: number; end: number }[] = [];
  let room = bytes;
  for (const segment of segments.toReversed()) {
    const size = await ifExists(withFile(segment.file, async (handle) => (await handle.stat()).size));
    const end = Math.min(segment.end, size ?? 0);
    if (room > 0) ranges.unshift({ file: segment.file, start: Math.max(0, end - room), end });
    room -= end;
  }

  const branches = new Branches();
  const follow = agent.turnTracker?.(branches) ?? (() => branches.head);
  const found: { turn: TurnNode; value: T }[] = [];
  for (const { file, start, end } of ranges) {
    const visit = (record: unknown, offset: number): void => {
      const turn = follow(record);
      if (turn) for (const value of pick(record, file, offset)) found.push({ turn, value });
    };
    await ifExists(withFile(file, (handle) => visitRecords(handle, start, end, visit)));
  }
  const shown = branches.shown();
  return {
    shown: found.filter(({ turn }) => shown.has(turn)).map(({ value }) => value),
    withdrawn: found.filter(({ turn }) => !shown.has(turn)).map(({ value }) => value),
    unreadStart: room < 0 ? segments[0]?.file : undefined,
  };
}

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
  const agent = AGENTS[id];
  let passages: TranscriptPassage[] = [];
  let unreadStart: string | undefined;
  for (const span of SPANS) {
    const passagesOf = agent.passageReader?.();
    const thread = await readThread(agent, transcript, span, (record) =>
      (passagesOf?.(record) ?? []).map((passage) => sendable(passage, mask)),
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
