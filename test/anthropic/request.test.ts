import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { sendRequest } from '../../src/anthropic/request';
import { english } from '../../src/base/message';
import { classifyRejection } from '../../src/run/engines/api/requests';

async function troubleWith(listener: RequestListener, key = 'dummy') {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = { baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, model: 'm', key };
  const request = { model: 'm', max_tokens: 1, messages: [] };
  const outcome = await sendRequest(endpoint, request, new AbortController().signal, () => undefined);
  server.close().closeAllConnections();
  assert.ok('rejection' in outcome);
  return `${classifyRejection(outcome.rejection)}: ${english(outcome.rejection.message)}`;
}

const STREAM = { 'content-type': 'text/event-stream' };
const failing =
  (type: string): RequestListener =>
  (_, response) =>
    response
      .writeHead(200, STREAM)
      .end(`event: error\ndata: ${JSON.stringify({ type: 'error', error: { type, message: 'No' } })}\n\n`);

describe('a request that fails', () => {
  it('is tried again after an overload or a closed socket in its stream', async () => {
    assert.match(await troubleWith(failing('overloaded_error')), /^busy/);
    assert.match(
      await troubleWith((_, response) => response.writeHead(200, STREAM).write(':\n\n', () => response.destroy())),
      /^busy: The reply was cut short/,
    );
  });

  it('is not tried again where waiting cannot help', async () => {
    assert.match(await troubleWith(failing('invalid_request_error')), /^other/);
    assert.match(await troubleWith((_, response) => response.end('<html>')), /^refused: .* does not answer as/);
    for (const key of ['sk-…', 'sk-a\nb']) assert.match(await troubleWith(failing(''), key), /^refused: The API key/);
  });
});
