// A scripted model behind the two APIs that Claude Code and Codex speak. It keeps every request that it gets.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';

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
}

type Emit = (type: string, data: object) => void;

export class ScriptedModel {
  /** The bodies of the requests that took a reply, as text. */
  readonly requests: string[] = [];
  private next: (request: string) => Reply | undefined = () => undefined;
  private readonly server = createServer((request, response) => void this.answer(request, response));

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this;
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  /** Replaces the script, and forgets the requests so far. */
  play(...replies: Reply[]) {
    this.direct(() => replies.shift());
  }

  /** The same, with each reply chosen by its request. */
  direct(choose: (request: string) => Reply | undefined) {
    this.next = choose;
    this.requests.length = 0;
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    // An agent that is killed breaks its request off.
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const body = (request.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes).toString();
    const route = new URL(request.url ?? '', this.url).pathname.split('/').at(-1);
    if (route !== 'messages' && route !== 'responses') {
      response.writeHead(404, { 'content-type': 'application/json' }).end('{"error":{"message":"Not scripted"}}');
      return;
    }
    const { model, tools = [], text } = JSON.parse(body);
    // Both agents also ask for titles, which are no part of the conversation.
    const isAside = route === 'messages' ? tools.length === 0 : text?.format !== undefined;
    if (!isAside) this.requests.push(body);
    const reply = (isAside ? undefined : this.next(body)) ?? { tokens: 1000, text: 'Unscripted.' };
    if (reply.hangs) return;
    if (reply.error) {
      const error =
        reply.error === 401
          ? { type: 'authentication_error', message: 'invalid x-api-key' }
          : { type: 'rate_limit_error', message: 'Slow down' };
      response
        .writeHead(reply.error, { 'content-type': 'application/json' })
        .end(JSON.stringify({ type: 'error', error }));
      return;
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const emit: Emit = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    (route === 'messages' ? asAnthropic : asOpenAi)(reply, model, emit);
    response.end();
  }
}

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

function asOpenAi({ tokens, text, call }: Reply, model: string, emit: Emit) {
  const response = { id: newId('resp'), model };
  const item = call
    ? { type: 'custom_tool_call', id: newId('ctc'), call_id: newId('call'), ...call }
    : { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] };
  const usage = { input_tokens: tokens - 20, output_tokens: 20, total_tokens: tokens };
  emit('response.created', { response });
  emit('response.output_item.done', { output_index: 0, item });
  emit('response.completed', { response: { ...response, status: 'completed', usage } });
}
