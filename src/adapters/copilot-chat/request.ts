// The facts in one request of a chat. A request is a whole turn: the prompt, and all that the agent did for it.
import { arrayAt, at, numberAt, stringAt } from '../../base/json';

const STATE = { pending: 0, cancelled: 2, needsInput: 4 };
/** How long a request may wait for Copilot or its MCP servers to start. */
const LONGEST_DELAY_MS = 10 * 60_000;

/** The tokens of the turn's last model call. Older editors store none, but Copilot adds its own for some models. */
export function tokensOf(request: unknown): number | undefined {
  const metadata = at(request, 'result', 'metadata');
  const prompt = numberAt(request, 'promptTokens') ?? numberAt(metadata, 'promptTokens');
  // Not the request's `completionTokens`, which is a sum over all calls of the turn.
  return prompt ? prompt + (numberAt(metadata, 'outputTokens') ?? 0) : undefined;
}

export function modelOf(request: unknown): string | undefined {
  return stringAt(request, 'modelId')?.replace(/^copilot\//, '');
}

/** Undefined for a request that a button or the editor has sent. */
export function promptOf(request: unknown): string | undefined {
  if (at(request, 'confirmation') || at(request, 'isSystemInitiated')) return undefined;
  return stringAt(request, 'message', 'text')?.trim() || undefined;
}

export function isRunning(request: unknown): boolean {
  const state = numberAt(request, 'modelState', 'value');
  if (state === undefined) return !at(request, 'result') && !at(request, 'isCanceled');
  return state === STATE.pending || state === STATE.needsInput;
}

export function isCancelled(request: unknown): boolean {
  return numberAt(request, 'modelState', 'value') === STATE.cancelled || at(request, 'isCanceled') === true;
}

/** The user has restored a checkpoint from before this request. It stays in the chat until the next one is sent. */
export function isUndone(request: unknown): boolean {
  const removal = at(request, 'shouldBeRemovedOnSend');
  return Boolean(removal) && !at(removal, 'afterUndoStop');
}

/** The editor gives a turn that was cut off, or stored by an older editor, the time at which its chat is next opened. */
export function endTimeOf(request: unknown): number | undefined {
  const [start, end] = [numberAt(request, 'timestamp'), numberAt(request, 'modelState', 'completedAt')];
  if (start === undefined || !at(request, 'result')) return start;
  const elapsed = numberAt(request, 'result', 'timings', 'totalElapsed') ?? 0;
  return end !== undefined && end < start + elapsed + LONGEST_DELAY_MS ? end : start + elapsed;
}

/** The summaries that replaced the earlier conversation during this turn. An attempt that failed has no text. */
export function summariesOf(request: unknown): unknown[] {
  const metadata = at(request, 'result', 'metadata');
  return [at(metadata, 'summaries') ?? at(metadata, 'summary')].flat().filter((summary) => stringAt(summary, 'text'));
}

export function requestsOf(chat: unknown): unknown[] {
  return arrayAt(chat, 'requests');
}
