// The size at which the agent compacts.
import type { Config, Model } from './host';

/** The most that the agent allows a reply, unless a variable says otherwise. */
const REPLY_TOKENS = 32_000;
/** The most that it keeps free below a model's input limit, unless its config says otherwise. */
const RESERVED_TOKENS = 20_000;

/** Undefined if the model states no limit. */
export function windowOf({ limit }: Model, { compaction = {} }: Config, replyTokens?: number): number | undefined {
  if (!limit.context) return undefined;
  if (compaction.auto === false) return limit.input || limit.context;
  const reply = Math.min(limit.output || Infinity, replyTokens || REPLY_TOKENS);
  const reserved = compaction.reserved ?? Math.min(RESERVED_TOKENS, reply);
  const usable = limit.input ? limit.input - reserved : limit.context - reply;
  const size = Math.min(usable, Math.floor((limit.context * (compaction.threshold_percent ?? 100)) / 100));
  return size > 0 ? size : undefined;
}
