// A scripted model for the real agents. It keeps every request that it gets.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { APIS, type ModelRequest, type Reply } from './model-apis';

export type { Reply };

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
    const api = APIS[new URL(request.url ?? '', this.url).pathname.split(/[/:]/).at(-1) ?? ''];
    if (!api) {
      response.writeHead(404, { 'content-type': 'application/json' }).end('{"error":{"message":"Not scripted"}}');
      return;
    }
    const given: ModelRequest = JSON.parse(body);
    const isAside = api.isAside(given);
    if (!isAside) this.requests.push(body);
    const reply = (isAside ? undefined : this.next(body)) ?? { tokens: 1000, text: 'Unscripted.' };
    await reply.meanwhile?.();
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
    api.stream(reply, given.model, (data, type) => {
      const name = type === undefined ? '' : `event: ${type}\n`;
      response.write(`${name}data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`);
    });
    response.end();
  }
}
