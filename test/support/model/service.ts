// A Messages API on loopback that enforces the documented rules by itself. Only its model is scripted.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Loopback } from './loopback';
import { faultIn, fingerprintOf, hashOf, MISMATCH, sign, unbound } from './service-rules';

export const KEY = 'dummy-key-for-loopback';
const THREAD_MS = 5 * 60_000;

export interface Answer {
  text?: string;
  calls?: { name: string; input: object }[];
  stop?: string;
  /** In context, where the true size will not do. */
  tokens?: number;
  /** The thinking block is cut off before its signature. */
  unsigned?: boolean;
  midway?: 'overload' | 'cut';
  error?: { status: number; message: string; code?: string };
}

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export class Service extends Loopback {
  /** It gets the whole conversation, also where a thread holds most of it. */
  model: (request) => Answer = () => ({ text: 'Done.' });
  /** Tests move it. */
  now = 0;
  window: number | null = 1_000_000;
  takesSystemMessages = true;
  threads: 'supported' | 'unsupported' | 'ignored' = 'supported';
  /** It finds fault with the first thinking block, however right that is. */
  isDistrustful = false;
  readonly requests: { body; whole?; bytes: number; refusal?: string }[] = [];
  dropped = 0;
  private readonly held = new Map<string, { request; fingerprint: string; time: number; isContinued: boolean }>();
  private readonly cached = new Set<string>();
  protected readonly server = createServer((request, response) => {
    text(request)
      .then((body) => this.serve(request, body, response))
      .catch((thrown: unknown) => {
        const { status = 500, message, code } = thrown as Partial<Refusal>;
        const type = { 401: 'authentication_error', 404: 'not_found_error' }[status] ?? 'invalid_request_error';
        const error = { type, message, details: code && { error_code: code } };
        response
          .writeHead(status, { 'content-type': 'application/json' })
          .end(JSON.stringify({ type: 'error', error }));
      });
  });

  get refusals() {
    return this.requests.flatMap(({ refusal }) => refusal ?? []);
  }

  /** The last conversation that the model saw. */
  get conversation() {
    return this.requests.filter(({ whole }) => whole).at(-1)?.whole;
  }

  private serve({ url = '', headers }: IncomingMessage, body: string, response: ServerResponse) {
    if (headers.authorization !== `Bearer ${KEY}`) throw new Refusal(401, 'invalid API key');
    if (url.startsWith('/v1/models/')) {
      if (this.window === null) throw new Refusal(404, 'Not found');
      const info = { max_input_tokens: this.window, max_tokens: 128_000, capabilities: null };
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(info));
      return;
    }
    const logged: Service['requests'][number] = { body: JSON.parse(body), bytes: Buffer.byteLength(body) };
    this.requests.push(logged);
    try {
      const betas = String(headers['anthropic-beta'] ?? '').split(',');
      const whole = this.unthread(logged.body, betas);
      const dropped = this.admit(whole, betas);
      logged.whole = whole;
      this.reply(whole, betas, dropped, response);
    } catch (error) {
      logged.refusal = error.code ?? error.message;
      throw error;
    }
  }

  private unthread(request, betas: string[]) {
    const { thread } = request;
    if (!thread || this.threads === 'ignored') return request;
    if (!betas.includes('message-threads-2026-08-12')) throw new Refusal(400, 'thread: Extra inputs are not permitted');
    if (this.threads === 'unsupported') throw new Refusal(400, 'Not with this request', 'thread_unsupported_request');
    if (thread.type === 'create') return request;
    if ('system' in request || 'tools' in request) throw new Refusal(400, 'system and tools are for create only');
    const held = this.held.get(thread.previous_message_id);
    if (!held || this.now - held.time > THREAD_MS) throw new Refusal(404, 'No such thread', 'thread_not_found');
    if (held.isContinued) throw new Refusal(400, 'Continued before', 'thread_already_continued');
    if (held.fingerprint !== fingerprintOf(request, betas)) {
      throw new Refusal(400, 'A fixed field has changed', 'thread_fingerprint_mismatch');
    }
    held.isContinued = true;
    return { ...held.request, ...request, messages: [...held.request.messages, ...request.messages] };
  }

  /** As if another client had continued every thread. */
  continueThreads() {
    for (const held of this.held.values()) held.isContinued = true;
  }

  /** Returns the thinking blocks that are dropped. */
  private admit(request, betas: string[]) {
    const behaviour = request.thinking?.block_binding?.prefix_mismatch_behavior;
    if (behaviour && !betas.includes('thinking-binding-controls-2026-08-01')) {
      throw new Refusal(400, 'thinking.block_binding: Extra inputs are not permitted');
    }
    const fault = faultIn(request, this.takesSystemMessages);
    if (fault) throw new Refusal(400, fault);
    const first = 'messages.1.content.0';
    const paths = [...unbound(request), ...(request.messages[1] && this.isDistrustful ? [first] : [])];
    if (paths.length > 0 && behaviour !== 'drop_block') throw new Refusal(400, `${paths[0]}: ${MISMATCH}.`);
    this.dropped += paths.length;
    return paths.map((path) => ({ type: 'thinking_dropped', path, reason: 'prefix_binding_mismatch' }));
  }

  private reply(request, betas: string[], dropped: object[], response: ServerResponse) {
    const { text: words, calls = [], stop, tokens, unsigned, midway, error } = this.model(request);
    if (error) throw new Refusal(error.status, error.message, error.code);
    const id = `msg_${this.requests.length}`;
    // Every other one is empty, as with thinking that is not displayed.
    const thinking = this.requests.length % 2 === 0 ? '' : 'What comes next?';
    const content = [
      ...(request.thinking ? [{ type: 'thinking', thinking, signature: unsigned ? '' : sign(request, thinking) }] : []),
      ...(words === undefined ? [] : [{ type: 'text', text: words }]),
      ...calls.map((call, index) => ({ type: 'tool_use', id: `toolu_${id}_${index}`, ...call })),
    ];
    const usage = this.usageOf(request, tokens);
    const message = { id, type: 'message', role: 'assistant', model: request.model, content: [], usage };
    const send = (type: string, data = {}) =>
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    send('message_start', { message: { ...message, stop_reason: null, input_transformations: dropped } });
    for (const [index, block] of content.entries()) {
      const [empty, ...deltas] = partsOf(block);
      send('content_block_start', { index, content_block: { ...block, ...empty } });
      for (const delta of deltas) send('content_block_delta', { index, delta });
      send('content_block_stop', { index });
    }
    if (midway === 'overload') send('error', { error: { type: 'overloaded_error', message: 'Overloaded' } });
    if (!midway) {
      const reason = stop ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
      send('message_delta', { delta: { stop_reason: reason }, usage: { output_tokens: 0 } });
      send('message_stop');
      const whole = { ...request, messages: [...request.messages, { role: 'assistant', content }] };
      const fingerprint = fingerprintOf(request, betas);
      if (request.thread) this.held.set(id, { request: whole, fingerprint, time: this.now, isContinued: false });
    }
    response.end();
  }

  /** Four bytes make a token. The longest prefix that an earlier request asked to cache is read from the cache. */
  private usageOf({ system, tools, messages, cache_control: caches }, stated?: number) {
    const prefixes = messages.map((_, index) => [system, tools, messages.slice(0, index + 1)]);
    const size = (prefix) => (prefix ? Math.ceil(JSON.stringify(prefix).length / 4) : 0);
    const total = stated ?? size(prefixes.at(-1));
    const read = Math.min(total, size(prefixes.findLast((prefix) => this.cached.has(hashOf(prefix)))));
    if (caches) this.cached.add(hashOf(prefixes.at(-1)));
    return {
      input_tokens: caches ? 0 : total - read,
      cache_creation_input_tokens: caches ? total - read : 0,
      cache_read_input_tokens: read,
      output_tokens: 0,
    };
  }
}

/** What a block starts as, and its deltas. */
function partsOf({ type, text: words, thinking, signature, input }: Record<string, unknown>) {
  if (type === 'text') return [{ text: '' }, { type: 'text_delta', text: words }];
  if (type === 'tool_use') return [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(input) }];
  return [
    { thinking: '', signature: '' },
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  ];
}
