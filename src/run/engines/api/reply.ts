// What is kept of a reply, and what it has used.
import type { BetaContentBlockParam, BetaMessage, BetaUsage } from '@anthropic-ai/sdk/resources/beta/messages';
import type { Tokens } from './traffic';

type Counts = Pick<
  BetaUsage,
  'input_tokens' | 'output_tokens' | 'cache_creation_input_tokens' | 'cache_read_input_tokens'
>;

/** What a reply that stopped for one of these reasons holds may be acted on. */
export const WHOLE = new Set<string | null>(['end_turn', 'stop_sequence', 'tool_use', 'pause_turn', 'compaction']);
/** It is kept, but its last tool call may lack half of its input. */
export const CUT_OFF = new Set<string | null>(['max_tokens', 'server_timeout']);

/** All of it, empty thinking too, but for what the service would not take back. */
export function keptContent({ stop_reason: stop, content }: BetaMessage): BetaContentBlockParam[] {
  if (!WHOLE.has(stop) && !CUT_OFF.has(stop)) return [];
  return content.filter(
    (block) => !(block.type === 'text' && !block.text.trim()) && !(block.type === 'thinking' && !block.signature),
  );
}

/** The top level sums the iterations, and so can overstate the context. */
export function contextOf({ usage }: BetaMessage): number {
  const last = usage.iterations?.filter(({ type }) => type === 'message' || type === 'fallback_message').at(-1);
  const { input, cacheWrite, cacheRead, output } = tokensOf([last ?? usage]);
  return input + cacheWrite + cacheRead + output;
}

/** The top level leaves compaction out. */
export function billedOf({ usage }: BetaMessage): Tokens {
  return tokensOf(usage.iterations?.length ? usage.iterations : [usage]);
}

function tokensOf(parts: readonly Counts[]): Tokens {
  const sum = (name: keyof Counts): number => parts.reduce((total, part) => total + (part[name] ?? 0), 0);
  return {
    input: sum('input_tokens'),
    cacheWrite: sum('cache_creation_input_tokens'),
    cacheRead: sum('cache_read_input_tokens'),
    output: sum('output_tokens'),
  };
}
