// `fetch`, through a proxy if there is one. Node's own `fetch` takes a proxy only from undici, which would add 87 KB to
// the package, so such a request goes through `node:http`.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { Readable } from 'node:stream';
import { checkServerIdentity } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { proxyFor, refused, unreachable, type Proxy } from './proxy';

/** The limits of Node's `fetch`. */
const CONNECT_MS = 10_000;
const SILENCE_MS = 300_000;
const REDIRECTS = [301, 302, 303, 307, 308];

/** The body must be text. `onSent` is called when its last byte has gone to a proxy. */
export async function fetchWithProxy(
  input: string | URL | Request,
  init: RequestInit = {},
  onSent?: () => void,
): Promise<Response> {
  const url = new URL(input instanceof Request ? input.url : input);
  const proxy = proxyFor(url.href);
  if (!proxy) return fetch(input, init);
  const answer = await send(proxy, url, init, onSent);
  const { statusCode: status = 0, headersDistinct } = answer;
  try {
    if (status === 407) throw refused(proxy, url, status);
    if (REDIRECTS.includes(status)) throw new TypeError('unexpected redirect');
    const headers = Object.entries(headersDistinct).map(([name, values = []]) => [name, values.join(', ')]);
    return new Response(Readable.toWeb(answer), { status, headers });
  } catch (error) {
    answer.destroy();
    throw error;
  }
}

function send(proxy: Proxy, url: URL, init: RequestInit, onSent?: () => void): Promise<IncomingMessage> {
  const connection = new AbortController();
  const isSecure = url.protocol === 'https:';
  // The agent needs the signal too, because a request cannot close a socket that it has not been given yet.
  const options = { headers: proxy.headers, signal: connection.signal };
  const request = (isSecure ? httpsRequest : httpRequest)(url, {
    method: init.method,
    headers: { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' },
    agent: isSecure ? new HttpsProxyAgent(proxy.address, options) : new HttpProxyAgent(proxy.address, options),
    signal: init.signal ?? undefined,
    // For an IP address, the agent would check the certificate against “localhost”.
    checkServerIdentity: (_, certificate) => checkServerIdentity(url.hostname.replace(/[[\]]/g, ''), certificate),
  });
  const giveUp = (): void => connection.abort();
  const timer = setTimeout(giveUp, CONNECT_MS).unref();
  init.signal?.addEventListener('abort', giveUp, { once: true });
  return new Promise((resolve, reject) => {
    request
      .setTimeout(SILENCE_MS, giveUp)
      .on('socket', () => clearTimeout(timer))
      .on('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) reject(refused(proxy, url, statusCode));
      })
      .on('finish', () => onSent?.())
      .on('response', resolve)
      .on('error', (error: NodeJS.ErrnoException) => {
        const code = connection.signal.aborted ? 'ETIMEDOUT' : (error.code ?? error.message);
        reject(init.signal?.aborted ? error : unreachable(proxy, url, code));
      })
      .end(init.body);
  });
}
