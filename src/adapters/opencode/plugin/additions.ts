// Puts Baton's text into a request. The agent does not store it, and the prompt cache needs every request to start as
// the last one did, so each text is added to the same message again and again.
import type { Message, Part } from './host';

/** Text after a tool joins its result, because a provider may bill a message from the user as a new request. */
export function canCarry({ info, parts }: Message): boolean {
  return info.role === 'user' || parts.some(({ type }) => type === 'tool');
}

/** Returns a copy, since the request for a title may share the message. */
export function withText({ info, parts }: Message, text: string): Message {
  if (info.role === 'user') {
    const { id, sessionID } = info;
    const added: Part = { id: `prt_baton_${id}`, sessionID, messageID: id, type: 'text', text, synthetic: true };
    return { info, parts: [added, ...parts] };
  }
  const index = parts.findLastIndex(({ type }) => type === 'tool');
  const part = parts[index];
  if (part?.type !== 'tool') return { info, parts };
  const key = part.state.status === 'error' ? 'error' : 'output';
  const state = { ...part.state, [key]: `${part.state[key] ?? ''}\n\n${text}` };
  return { info, parts: parts.with(index, { ...part, state }) };
}
