// A scripted Anthropic API on loopback. It refuses what current models refuse, and records what it was sent.
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Loopback } from './loopback';

export type Reply =
  | { text: string; stop?: string }
  | { status: number; type: string; message?: string; headers?: Record<string, string> }
  /** The reply begins, and then this happens. */
  | { midway: 'overload' | 'hang' | 'drop' };

export const ANSWER = {
  done: ['Pagination', 'Wrote src/paginate.js'],
  doing: ['The empty page, stopped at rows.at(-1)'],
  next: ['Guard rows.at(-1) in src/paginate.js', 'Run node --test'],
  decisions: [
    { title: 'Sort by id', reason: 'Dates are not unique', rejected: ['Sorting by date, which skips ties'] },
    { title: 'Cap a page at 100', reason: 'Larger pages time out', rejected: [] },
  ],
};

export const answering = (answer: object = {}): Reply => ({ text: JSON.stringify({ ...ANSWER, ...answer }) });

export class AnthropicApi extends Loopback {
  /** The last one is repeated. */
  replies: Reply[] = [answering()];
  window = 1_000_000;
  /** Whether the Models API and token counting are served. */
  hasLookups = true;
  readonly requests: { path: string; headers: IncomingHttpHeaders; body: string }[] = [];
  protected readonly server = createServer((request, response) => {
    void text(request).then((body) => {
      const path = request.url ?? '';
      this.requests.push({ path, headers: request.headers, body });
      this.serve(path, body, response);
    });
  });

  /** The bodies of the requests for a message. */
  get messages() {
    return this.requests.filter(({ path }) => path === '/v1/messages').map(({ body }) => JSON.parse(body));
  }

  /** Three ASCII characters make a token, and any other character makes one and a half. */
  static tokensOf({ system, messages }: { system: string; messages: { content: string }[] }) {
    const all = system + messages.map(({ content }) => content).join('');
    const wide = all.replace(/[\s!-~]/g, '').length;
    return Math.ceil((all.length - wide) / 3 + wide * 1.5);
  }

  private serve(path: string, body: string, response: ServerResponse): ServerResponse {
    const send = (value: object, status = 200, headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    const fail = (status: number, type: string, message = type, headers = {}) =>
      send({ type: 'error', error: { type, message } }, status, headers);
    if (path !== '/v1/messages' && !this.hasLookups) return fail(404, 'not_found_error');
    if (path.startsWith('/v1/models/')) return send({ max_input_tokens: this.window, max_tokens: 64_000 });

    const request = JSON.parse(body);
    const tokens = AnthropicApi.tokensOf(request);
    if (path === '/v1/messages/count_tokens') return send({ input_tokens: tokens });
    const refused = ['temperature', 'top_p', 'top_k', 'tool_choice', 'thinking'].find((name) => name in request);
    if (refused) return fail(400, 'invalid_request_error', `${refused} is not supported`);
    if (tokens > this.window) return fail(400, 'invalid_request_error', 'prompt is too long');
    const reply = (this.replies.length > 1 ? this.replies.shift() : this.replies[0]) ?? answering();
    if ('status' in reply) return fail(reply.status, reply.type, reply.message, reply.headers);

    const usage = { input_tokens: tokens, output_tokens: 1 };
    const message = { id: 'msg_1', type: 'message', role: 'assistant', model: request.model, content: [], usage };
    if (request.stream) return stream(response, message, reply);
    if ('midway' in reply) return fail(529, 'overloaded_error');
    return send({ ...message, content: [{ type: 'text', text: reply.text }], stop_reason: reply.stop ?? 'end_turn' });
  }
}

function stream(response: ServerResponse, message: object, reply: Exclude<Reply, { status: number }>) {
  const event = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  event('message_start', { message: { ...message, stop_reason: null } });
  event('content_block_start', { index: 0, content_block: { type: 'thinking', thinking: '', signature: 'x' } });
  event('content_block_stop', { index: 0 });
  if ('midway' in reply) {
    if (reply.midway === 'overload') event('error', { error: { type: 'overloaded_error', message: 'Overloaded' } });
    return reply.midway === 'hang' ? response : response.end();
  }
  event('content_block_start', { index: 1, content_block: { type: 'text', text: '' } });
  event('content_block_delta', { index: 1, delta: { type: 'text_delta', text: reply.text } });
  event('content_block_stop', { index: 1 });
  event('message_delta', { delta: { stop_reason: reply.stop ?? 'end_turn' }, usage: { output_tokens: 50 } });
  event('message_stop');
  return response.end();
}
