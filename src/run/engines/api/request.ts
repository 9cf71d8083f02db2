// The next request of a conversation, and the way on when the service rejects it.
import type { Rejection, Request } from '../../../claude/exchange';
import { troubleOf, type Trouble } from '../engine';
import type { Change, History } from './history';
import type { RequestKind } from './traffic';

const BINDING_BETA = 'thinking-binding-controls-2026-08-01';
const THREADS_BETA = 'message-threads-2026-08-12';

/** The service holds the first `count` messages under this id. */
export interface Thread {
  id: string;
  count: number;
}

export function kindOf({ messages, changes }: History, hasThreads: boolean, thread: Thread | undefined): RequestKind {
  if (!hasThreads || changes.has('no-threads')) return 'whole';
  if (thread) return 'continued';
  return messages.some(({ role }) => role === 'assistant') ? 'replayed' : 'created';
}

export function requestOf(history: History, kind: RequestKind, thread: Thread | undefined): Request {
  const { start, messages, changes } = history;
  const { model, system, tools, thinks, maxTokens } = start;
  const behaviour = changes.has('drop_block') ? 'drop_block' : 'error';
  const betas = [...(thinks ? [BINDING_BETA] : []), ...(kind === 'whole' ? [] : [THREADS_BETA])];
  const fixed = {
    model,
    max_tokens: maxTokens,
    // At the top level the mark moves along by itself, and no message has to change.
    cache_control: { type: 'ephemeral' },
    ...(thinks && { thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: behaviour } } }),
    ...(betas.length > 0 && { betas }),
  } satisfies Partial<Request>;
  return thread && kind === 'continued'
    ? { ...fixed, thread: { type: 'continue', previous_message_id: thread.id }, messages: messages.slice(thread.count) }
    : { ...fixed, ...(kind !== 'whole' && { thread: { type: 'create' } }), system, tools, messages };
}

export function isMismatch({ status, message }: Rejection): boolean {
  // It has no error code.
  return status === 400 && message.includes('bound to a different conversation');
}

/** None is offered twice in a row: a replay continues no thread, and a change is made once. */
export function remedyFor(rejection: Rejection, kind: RequestKind, history: History): Change | 'replay' | undefined {
  const { status, code, message } = rejection;
  if (kind !== 'whole' && code === 'thread_unsupported_request') return 'no-threads';
  if (kind === 'continued' && code?.startsWith('thread_')) return 'replay';
  if (status !== 400 || troubleIn(rejection) !== 'other') return undefined;
  if (isMismatch(rejection)) return history.changes.has('drop_block') ? undefined : 'drop_block';
  // No API says which models take system messages.
  if (history.messages.at(-1)?.role === 'system' && /\b(?:system|role)\b/i.test(message)) return 'no-system-messages';
  // A gateway may not know `thread`, or drop it and then find half a conversation.
  return kind === 'continued' || (kind !== 'whole' && /thread/i.test(message)) ? 'no-threads' : undefined;
}

export function troubleIn({ status, message, isTransient, isHopeless }: Rejection): Trouble {
  if (isHopeless) return 'refused';
  if (status === 413 || /prompt is too long/i.test(message)) return 'spent';
  if (isTransient) return 'busy';
  return troubleOf(status ?? undefined, message) === 'refused' ? 'refused' : 'other';
}
