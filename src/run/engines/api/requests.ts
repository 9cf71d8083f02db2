// Sends a conversation's next request and stores the reply, or chooses a fallback if the API rejects the request.
import type { BetaContentBlockParam, BetaMessage, BetaUsage } from '@anthropic-ai/sdk/resources/beta/messages';
import { classifyError, type EngineErrorKind } from '../../../adapters/headless';
import type { ApiRejection, ApiRequest } from '../../../anthropic/request';
import { FileError } from '../../../base/errors';
import { english, msg, type Text } from '../../../base/message';
import type { ConversationStore, Fallback, History } from './conversation';
import {
  describeDropped,
  MISMATCH,
  readTraffic,
  recordRequest,
  type RequestKind,
  type RequestStats,
  type TokenCounts,
} from './traffic';
import type { ApiTurn } from './turn';

const FALLBACK_NOTICES: Record<Fallback, Text> = {
  drop_block: msg`The service found a thinking block that does not match. From now on it may drop such blocks.`,
  'no-threads': msg`Threads are not supported here, so this session continues without them.`,
  'no-system-messages': msg`This model does not accept system messages, so notices are sent as user text.`,
};

export class Sender {
  /** Not stored: after a restart it is unknown whether the thread was already continued. */
  private thread: Thread | undefined;

  constructor(
    private readonly turn: ApiTurn,
    private readonly store: ConversationStore,
  ) {}

  /** Returns undefined once the reply is stored. Nothing is stored for an interrupted reply. */
  async send(): Promise<ApiRejection | undefined> {
    const { run, sdk, endpoint, signal, onEvent } = this.turn;
    const { history, file } = this.store;
    if (!history.extendsLastRequest()) {
      throw new FileError(file, null, msg`This conversation has been changed since its last request.`);
    }
    const { thread } = this;
    this.thread = undefined;
    const kind = kindOf(history, run.plan.api?.threads === true, thread);
    const request = requestOf(history, kind, thread);
    const outcome = await sdk.sendRequest(endpoint, request, signal, () => onEvent({ type: 'alive' }));
    if ('reply' in outcome) {
      await this.keep(outcome.reply);
      const dropped = (outcome.reply.input_transformations ?? []).filter(({ type }) => type === 'thinking_dropped');
      await this.record({ kind, ...outcome.timing, failure: null, tokens: billedOf(outcome.reply), dropped });
      return undefined;
    }

    const { rejection, timing } = outcome;
    const failure = isMismatch(rejection) ? MISMATCH : String(rejection.code ?? rejection.status ?? 'cut_short');
    await this.record({ kind, ...timing, failure, tokens: null, dropped: [] });
    const remedy = signal.aborted ? undefined : remedyFor(rejection, kind, history);
    if (remedy === undefined) return rejection;
    if (remedy !== 'replay') {
      await this.store.append({ type: 'change', change: remedy, because: run.mask(english(rejection.message)) });
      run.log(FALLBACK_NOTICES[remedy]);
    }
    return this.send();
  }

  private async keep(reply: BetaMessage): Promise<void> {
    const { history } = this.store;
    const { id, stop_reason: stop } = reply;
    const content = keptContent(reply);
    const digest = history.digestWith(content);
    await this.store.append({ type: 'reply', stop, tokens: contextOf(reply), content, digest });
    const matchesThread = COMPLETE.has(stop) && content.length > 0 && content.length === reply.content.length;
    if (matchesThread) this.thread = { id, count: history.messages.length };
  }

  private async record(request: Omit<RequestStats, 'session'>): Promise<void> {
    const { run, session } = this.turn;
    await recordRequest(run.home, run.id, { session, ...request });
    if (request.dropped.length === 0) return;
    const { dropped } = await readTraffic(run.home, run.id);
    if (describeDropped(dropped) === describeDropped(run.state.dropped ?? {})) return;
    run.log(msg`Thinking blocks dropped by the service so far: ${describeDropped(dropped)}.`);
    await run.save({ dropped });
  }
}

const BINDING_BETA = 'thinking-binding-controls-2026-08-01';
const THREADS_BETA = 'message-threads-2026-08-12';

/** The API stores the first `count` messages under this id. */
interface Thread {
  id: string;
  count: number;
}

function kindOf({ messages, fallbacks }: History, hasThreads: boolean, thread: Thread | undefined): RequestKind {
  if (!hasThreads || fallbacks.has('no-threads')) return 'whole';
  if (thread) return 'continued';
  return messages.some(({ role }) => role === 'assistant') ? 'replayed' : 'created';
}

function requestOf(history: History, kind: RequestKind, thread: Thread | undefined): ApiRequest {
  const { start, messages, fallbacks } = history;
  const { model, system, tools, thinks, maxTokens } = start;
  const behaviour = fallbacks.has('drop_block') ? 'drop_block' : 'error';
  const betas = [...(thinks ? [BINDING_BETA] : []), ...(kind === 'whole' ? [] : [THREADS_BETA])];
  const fixed = {
    model,
    max_tokens: maxTokens,
    // A top-level cache breakpoint moves by itself, so no message has to change.
    cache_control: { type: 'ephemeral' },
    ...(thinks && { thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: behaviour } } }),
    ...(betas.length > 0 && { betas }),
  } satisfies Partial<ApiRequest>;
  return thread && kind === 'continued'
    ? { ...fixed, thread: { type: 'continue', previous_message_id: thread.id }, messages: messages.slice(thread.count) }
    : { ...fixed, ...(kind !== 'whole' && { thread: { type: 'create' } }), system, tools, messages };
}

function isMismatch({ status, message }: ApiRejection): boolean {
  // The API has no error code for this.
  return status === 400 && english(message).includes('bound to a different conversation');
}

/** Retries cannot loop: a replay continues no thread, and each fallback is adopted once. */
function remedyFor(rejection: ApiRejection, kind: RequestKind, history: History): Fallback | 'replay' | undefined {
  const { status, code } = rejection;
  const message = english(rejection.message);
  if (kind !== 'whole' && code === 'thread_unsupported_request') return 'no-threads';
  if (kind === 'continued' && code?.startsWith('thread_')) return 'replay';
  if (status !== 400 || classifyRejection(rejection) !== 'other') return undefined;
  if (isMismatch(rejection)) return history.fallbacks.has('drop_block') ? undefined : 'drop_block';
  // No API says which models take system messages.
  if (history.messages.at(-1)?.role === 'system' && /\b(?:system|role)\b/i.test(message)) return 'no-system-messages';
  // A gateway may reject `thread`, or ignore it and then see only half a conversation.
  return kind === 'continued' || (kind !== 'whole' && /thread/i.test(message)) ? 'no-threads' : undefined;
}

export function classifyRejection({ status, message, isTransient, isFatal }: ApiRejection): EngineErrorKind {
  if (isFatal) return 'refused';
  if (status === 413 || /prompt is too long/i.test(english(message))) return 'spent';
  if (isTransient) return 'busy';
  return classifyError(status ?? undefined, message) === 'refused' ? 'refused' : 'other';
}

type Counts = Pick<
  BetaUsage,
  'input_tokens' | 'output_tokens' | 'cache_creation_input_tokens' | 'cache_read_input_tokens'
>;

/** The stop reasons of a complete reply, whose content is safe to act on. */
const COMPLETE = new Set<string | null>(['end_turn', 'stop_sequence', 'tool_use', 'pause_turn', 'compaction']);
/** The stop reasons of a reply that is kept, but whose last tool call may have incomplete input. */
export const CUT_OFF = new Set<string | null>(['max_tokens', 'server_timeout']);

/** Every block, including empty thinking, except those that the API would reject in a later request. */
function keptContent({ stop_reason: stop, content }: BetaMessage): BetaContentBlockParam[] {
  if (!COMPLETE.has(stop) && !CUT_OFF.has(stop)) return [];
  return content.filter(
    (block) => !(block.type === 'text' && !block.text.trim()) && !(block.type === 'thinking' && !block.signature),
  );
}

/** Uses the last iteration, because the top-level usage sums all iterations and can overstate the context. */
function contextOf({ usage }: BetaMessage): number {
  const last = usage.iterations?.filter(({ type }) => type === 'message' || type === 'fallback_message').at(-1);
  const { input, cacheWrite, cacheRead, output } = tokensOf([last ?? usage]);
  return input + cacheWrite + cacheRead + output;
}

/** Sums the iterations, because the top-level usage omits compaction. */
function billedOf({ usage }: BetaMessage): TokenCounts {
  return tokensOf(usage.iterations?.length ? usage.iterations : [usage]);
}

function tokensOf(parts: readonly Counts[]): TokenCounts {
  const sum = (name: keyof Counts): number => parts.reduce((total, part) => total + (part[name] ?? 0), 0);
  return {
    input: sum('input_tokens'),
    cacheWrite: sum('cache_creation_input_tokens'),
    cacheRead: sum('cache_read_input_tokens'),
    output: sum('output_tokens'),
  };
}
