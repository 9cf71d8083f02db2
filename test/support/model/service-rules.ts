// The documented rules of the Messages API, written apart from Baton's own reading of them.
import { createHash } from 'node:crypto';

export const MISMATCH = 'The block is bound to a different conversation';

export const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
const isThinking = ({ type }) => type === 'thinking';

export function hashOf(value: unknown) {
  const plain = (part) =>
    Array.isArray(part)
      ? part.map(plain)
      : part && typeof part === 'object'
        ? Object.entries(part)
            .filter(([key]) => key !== 'cache_control')
            .sort(([a], [b]) => a.localeCompare(b))
            .map(([key, member]) => [key, plain(member)])
        : part;
  return createHash('sha256')
    .update(JSON.stringify(plain(value)))
    .digest('hex')
    .slice(0, 24);
}

function prefixOf({ system = null, tools = [] }, messages, thinking: string) {
  const said = messages.map((message) => [message.role, blocksOf(message).filter((block) => !isThinking(block))]);
  return hashOf([system, tools, said, thinking]);
}

/** It ties a block to all before it, and names the thinking block before it, so that a gap in the run shows. */
export function sign(request, thinking: string) {
  const previous = request.messages.flatMap(blocksOf).filter(isThinking).at(-1);
  return `${prefixOf(request, request.messages, thinking)}.${previous?.signature.split('.')[0] ?? ''}`;
}

/** The paths of the thinking blocks that do not fit where they are. */
export function unbound(request) {
  let previous: string | undefined;
  return request.messages.flatMap((message, index) =>
    blocksOf(message).flatMap((block, position) => {
      if (!isThinking(block)) return [];
      const [own, before] = block.signature.split('.');
      const fits =
        own === prefixOf(request, request.messages.slice(0, index), block.thinking) && (previous ?? before) === before;
      previous = own;
      return fits ? [] : [`messages.${index}.content.${position}`];
    }),
  );
}

/** Why the service would answer 400, apart from thinking. */
export function faultIn({ messages }, takesSystemMessages: boolean) {
  for (const [index, message] of messages.entries()) {
    const [before, after, blocks] = [messages[index - 1], messages[index + 1], blocksOf(message)];
    const idsIn = (other, type, key) => (other ? blocksOf(other).flatMap((b) => (b.type === type ? b[key] : [])) : []);
    const faults = {
      'role "system" is not supported by this model': message.role === 'system' && !takesSystemMessages,
      'a system message must follow a user turn, and be last or come before an assistant turn':
        message.role === 'system' && (before?.role !== 'user' || (after && after.role !== 'assistant')),
      'content must not be empty': blocks.length === 0 || blocks.some(({ text }) => text === ''),
      'a thinking block needs its signature': blocks.some((block) => isThinking(block) && !block.signature),
      'tool_use ids were found without tool_result blocks immediately after': idsIn(message, 'tool_use', 'id').some(
        (id) => !idsIn(after, 'tool_result', 'tool_use_id').includes(id),
      ),
      'unexpected tool_use_id in a tool_result': idsIn(message, 'tool_result', 'tool_use_id').some(
        (id) => !idsIn(before, 'tool_use', 'id').includes(id),
      ),
    };
    const [fault] = Object.entries(faults).find(([, isSo]) => isSo) ?? [];
    if (fault) return `messages.${index}: ${fault}`;
  }
  return undefined;
}

/** What a continued request must resend unchanged. */
export function fingerprintOf(request, betas: string[]) {
  const fixed = ['model', 'tool_choice', 'thinking', 'context_management', 'output_config', 'cache_control'];
  return hashOf([fixed.map((name) => request[name] ?? null), [...betas].sort()]);
}
