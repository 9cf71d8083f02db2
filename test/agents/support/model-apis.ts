// The streaming APIs that the agents speak, as far as a scripted model needs them.
import { randomUUID } from 'node:crypto';

export interface Reply {
  /** The context that this reply reports. */
  tokens: number;
  text?: string;
  /** A string is the input of Codex's `exec` tool. */
  call?: { name: string; input: object | string };
  /** An HTTP status to fail with instead. */
  error?: 401 | 429;
  /** No reply ever comes. */
  hangs?: true;
  /** What the user does while the agent waits for this reply. */
  meanwhile?: () => Promise<unknown>;
}

/** Sends one server-sent event. */
type Send = (data: object | string, type?: string) => void;
type Emit = (type: string, data: object) => void;

export interface ModelRequest {
  model: string;
  tools?: unknown[];
  text?: { format?: unknown };
}

interface Api {
  /** Agents also ask for titles and the like, which are no part of the conversation. */
  isAside(request: ModelRequest): boolean;
  stream(reply: Reply, model: string, send: Send): void;
}

const hasNoTools = ({ tools = [] }: ModelRequest) => tools.length === 0;
const named =
  (stream: (reply: Reply, model: string, emit: Emit) => void): Api['stream'] =>
  (reply, model, send) =>
    stream(reply, model, (type, data) => send({ type, ...data }, type));

/** By the last word of the request's path. */
export const APIS: Partial<Record<string, Api>> = {
  messages: { isAside: hasNoTools, stream: named(asAnthropic) },
  responses: { isAside: ({ text }) => text?.format !== undefined, stream: named(asResponses) },
  completions: { isAside: hasNoTools, stream: asChatCompletion },
  streamGenerateContent: { isAside: hasNoTools, stream: asGemini },
};

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

function asAnthropic({ tokens, text, call }: Reply, model: string, emit: Emit) {
  const usage = { input_tokens: tokens, cache_creation_input_tokens: 0, cache_read_input_tokens: 0, output_tokens: 20 };
  const [block, delta] = call
    ? [
        { type: 'tool_use', id: newId('toolu'), name: call.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  emit('message_start', {
    message: { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], stop_reason: null, usage },
  });
  emit('content_block_start', { index: 0, content_block: block });
  emit('content_block_delta', { index: 0, delta });
  emit('content_block_stop', { index: 0 });
  emit('message_delta', { delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage });
  emit('message_stop', {});
}

function asResponses({ tokens, text, call }: Reply, model: string, emit: Emit) {
  const response = { id: newId('resp'), model };
  const tool =
    typeof call?.input === 'object'
      ? { type: 'function_call', name: call.name, arguments: JSON.stringify(call.input) }
      : { type: 'custom_tool_call', ...call };
  const item = call
    ? { ...tool, id: newId('ctc'), call_id: newId('call') }
    : { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] };
  const usage = { input_tokens: tokens - 20, output_tokens: 20, total_tokens: tokens };
  emit('response.created', { response });
  emit('response.output_item.done', { output_index: 0, item });
  emit('response.completed', { response: { ...response, status: 'completed', usage } });
}

function asChatCompletion({ tokens, text, call }: Reply, model: string, send: Send) {
  const chunk = { id: newId('chatcmpl'), object: 'chat.completion.chunk', created: 1, model };
  const tool = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const content = tool
    ? { tool_calls: [{ index: 0, id: newId('call'), type: 'function', function: tool }] }
    : { content: text };
  send({ ...chunk, choices: [{ index: 0, delta: { role: 'assistant', ...content }, finish_reason: null }] });
  send({ ...chunk, choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }] });
  send({ ...chunk, choices: [], usage: { prompt_tokens: tokens, completion_tokens: 20, total_tokens: tokens + 20 } });
  send('[DONE]');
}

function asGemini({ tokens, text, call }: Reply, _model: string, send: Send) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
  send({
    candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: tokens, candidatesTokenCount: 20, totalTokenCount: tokens + 20 },
  });
}
