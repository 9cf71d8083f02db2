// Chooses the proxy that the environment names, and says why it failed. Its login is kept apart from its address.
import { unescape } from 'node:querystring';
import { getProxyForUrl } from 'proxy-from-env';
import { msg, type Text } from '../base/message';

export interface Proxy {
  /** Has no login, so it can be shown. */
  address: string;
  headers: Record<string, string>;
}

/** Its reason is not its `message`, because the SDK replaces an error that mentions a timeout. */
export class ProxyError extends Error {
  constructor(
    readonly reason: Text,
    readonly isTransient: boolean,
  ) {
    super('The proxy failed.');
  }
}

/** The SDK wraps what `fetch` throws. */
export function proxyErrorIn(error: unknown): ProxyError | undefined {
  if (error instanceof ProxyError) return error;
  return error instanceof Error ? proxyErrorIn(error.cause) : undefined;
}

export function proxyFor(target: string): Proxy | undefined {
  // The editor replaces `fetch` with one that follows its own proxy settings, and then these variables.
  if ('__vscodePatchedFetch' in globalThis) return undefined;
  const chosen = getProxyForUrl(target);
  // A SOCKS proxy for all protocols is meant for the programs that can use one.
  const isForOthers =
    chosen.startsWith('socks') &&
    ![process.env.HTTPS_PROXY, process.env.https_proxy, process.env.HTTP_PROXY, process.env.http_proxy].includes(
      chosen,
    );
  if (!chosen || isForOthers) return undefined;
  // The library gives a bare `host:port` the target's scheme, but curl and npm take it for http.
  const isBare = !Object.values(process.env).includes(chosen);
  const text = isBare ? chosen.replace(/^https:/, 'http:') : chosen;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // An unescaped `/`, `?` or `#` in a password would make the start of the login look like the address.
  if (!url || !/^https?:$/.test(url.protocol) || (url.pathname + url.search + url.hash).includes('@')) {
    const variable = target.startsWith('https:') ? 'HTTPS_PROXY' : 'HTTP_PROXY';
    throw new ProxyError(
      msg`Invalid proxy in ${variable} or ALL_PROXY. Use an http or https address such as http://proxy:8080, and percent-encode its login.`,
      false,
    );
  }
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
  return {
    address: url.origin,
    headers: url.username || url.password ? { 'Proxy-Authorization': `Basic ${login}` } : {},
  };
}

export function unreachable({ address }: Proxy, { origin }: URL, code: string): ProxyError {
  return new ProxyError(msg`Baton could not connect to ${origin} through the proxy ${address} (${code}).`, true);
}

export function refused(proxy: Proxy, target: URL, status: number): ProxyError {
  if (status >= 500 || [408, 429].includes(status)) return unreachable(proxy, target, String(status));
  return new ProxyError(
    status === 407
      ? msg`The proxy ${proxy.address} needs a valid login (407). Put it in the proxy’s address, as in http://user:password@proxy:8080.`
      : msg`The proxy ${proxy.address} refused to connect to ${target.origin} (${status}).`,
    false,
  );
}
