import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import path from 'node:path';
import { promisify } from 'node:util';
import { createProxy } from 'proxy';
import { chooseBaseUrl } from '../../src/anthropic/base-url';
import { sendRequest } from '../../src/anthropic/request';
import { english } from '../../src/base/message';
import { classifyRejection } from '../../src/run/engines/api/requests';
import { ApiRun } from '../support/api-run';
import { Loopback } from '../support/model/loopback';
import { KEY, Service } from '../support/model/service';
import { CLI, eventually, repoWith } from '../support/project';
import { untilHalted } from '../support/runs';
import { scratchFolder } from '../support/scratch';
import { ClaudeTranscript } from '../support/transcripts';

const LOGIN = 'ann:open%40sesame';

class ProxyServer extends Loopback {
  readonly seen: string[] = [];
  readonly server = createProxy(createServer());
  /** Undefined leaves a request unanswered. */
  admits = ({ headers }: IncomingMessage): boolean | undefined =>
    headers['proxy-authorization'] === `Basic ${btoa(decodeURIComponent(LOGIN))}`;

  constructor() {
    super();
    this.server.authenticate = (request) => {
      this.seen.push(`${request.method} ${request.url}`);
      return this.admits(request) ?? new Promise(() => undefined);
    };
  }

  as(login = LOGIN) {
    return this.url.replace('//', `//${login}@`);
  }
}

class Api extends Loopback {
  constructor(protected readonly server: ReturnType<typeof createServer>) {
    super();
  }
}

describe('a proxy', () => {
  const environment = { ...process.env };
  const started: Loopback[] = [];
  let proxy: ProxyServer;
  let service: Service;

  function start<Server extends Loopback>(server: Server) {
    started.push(server);
    return server.start();
  }

  beforeEach(async () => {
    [proxy, service] = await Promise.all([start(new ProxyServer()), start(new Service())]);
  });
  afterEach(() => {
    for (const server of started.splice(0)) server.stop();
    for (const name of Object.keys(process.env)) if (!(name in environment)) Reflect.deleteProperty(process.env, name);
    Reflect.deleteProperty(globalThis, '__vscodePatchedFetch');
  });

  function send(env: object, baseUrl = service.url, signal = new AbortController().signal, onEvent = () => {}) {
    Object.assign(process.env, env);
    const request = { model: 'm', max_tokens: 1, messages: [{ role: 'user' as const, content: 'Hello' }] };
    return sendRequest({ baseUrl, model: 'm', key: KEY }, request, signal, onEvent);
  }

  async function troubleWith(...args: Parameters<typeof send>) {
    const outcome = await send(...args);
    assert.ok('rejection' in outcome);
    assert.doesNotMatch(JSON.stringify(outcome), /ann|sesame/);
    return `${classifyRejection(outcome.rejection)}: ${english(outcome.rejection.message)}`;
  }

  const secure = ({ url }: Loopback) => url.replace('http:', 'https:');
  const serving = (listener: RequestListener) => start(new Api(createServer(listener)));

  for (const name of ['HTTP_PROXY', 'http_proxy']) {
    it(`in ${name} carries a request, whose upload is timed`, async () => {
      const outcome = await send({ [name]: proxy.as() });
      assert.ok('reply' in outcome && outcome.timing.uploadMs !== null && outcome.timing.bytes > 0);
      assert.deepEqual(proxy.seen, [`POST ${service.url}/v1/messages`]);
    });
  }

  for (const name of ['NO_PROXY', 'no_proxy']) {
    it(`is not used for a host in ${name}`, async () => {
      assert.ok('reply' in (await send({ HTTP_PROXY: proxy.as(), [name]: 'example.test, 127.0.0.1' })));
      assert.deepEqual(proxy.seen, []);
    });
  }

  it('for SOCKS in ALL_PROXY is left to other programs', async () => {
    assert.ok('reply' in (await send({ ALL_PROXY: 'socks5://127.0.0.1:1' })));
  });

  it('is refused if the repository may have chosen it, and it could read the key', async () => {
    const settings = { HTTP_PROXY: proxy.url, NODE_TLS_REJECT_UNAUTHORIZED: '0' };
    const { dir: root } = repoWith({ '.claude/settings.json': JSON.stringify({ env: settings }) });
    const refusal = async (url: string) => {
      const chosen = await chooseBaseUrl({ root, boundary: root }, url);
      return typeof chosen === 'string' ? undefined : english(chosen.message).split(' ')[0];
    };
    process.env.HTTP_PROXY = settings.HTTP_PROXY;
    assert.deepEqual([await refusal(service.url), await refusal(secure(service))], ['HTTP_PROXY', undefined]);
    Object.assign(process.env, settings);
    assert.equal(await refusal(secure(service)), 'NODE_TLS_REJECT_UNAUTHORIZED');
  });

  it('is left to the editor’s own fetch', async () => {
    Object.assign(globalThis, { __vscodePatchedFetch: fetch });
    assert.ok('reply' in (await send({ HTTP_PROXY: proxy.as() })));
    assert.deepEqual(proxy.seen, []);
  });

  it('is named, without its login, when it refuses or cannot be reached', async () => {
    const env = { HTTP_PROXY: proxy.as('ann:sesame'), https_proxy: proxy.as('ann:sesame').replace('http://', '') };
    for (const url of [service.url, secure(service)]) {
      assert.ok((await troubleWith(env, url)).startsWith(`refused: The proxy ${proxy.url} needs a valid login (407)`));
    }
    const address = proxy.url;
    proxy.stop();
    for (const url of [service.url, secure(service)]) {
      const expected = `busy: Baton could not connect to ${url} through the proxy ${address} (ECONNREFUSED).`;
      assert.equal(await troubleWith(env, url), expected);
    }
  });

  it('is not bypassed when its variable is malformed', async () => {
    for (const value of ['http://ann:sesame@', 'socks5://127.0.0.1:1', 'http://ann:1/sesame@127.0.0.1', 'a b']) {
      assert.match(await troubleWith({ HTTP_PROXY: value }), /^refused: Invalid proxy in HTTP_PROXY/);
    }
    assert.deepEqual(service.requests, []);
  });

  it('follows no redirect, and survives a stream that breaks', async () => {
    const env = { HTTP_PROXY: proxy.as() };
    const moved = await serving((_, response) => response.writeHead(307, { location: service.url }).end());
    assert.match(await troubleWith(env, moved.url), /could not connect/);
    assert.deepEqual(service.requests, []);
    const broken = await serving((_, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n', () => response.destroy()),
    );
    assert.match(await troubleWith({ HTTP_PROXY: broken.url }), /^busy: The reply was cut short/);
  });

  it('streams a reply, and closes it when it is cancelled', async () => {
    const cancel = new AbortController();
    let isClosed = false;
    const endless = await serving((_, response) => {
      const event = { type: 'message_start', message: { content: [], usage: {} } };
      response.on('close', () => (isClosed = true)).writeHead(200, { 'content-type': 'text/event-stream' });
      response.write(`event: message_start\ndata: ${JSON.stringify(event)}\n\n`);
    });
    await troubleWith({ HTTP_PROXY: proxy.as() }, endless.url, cancel.signal, () => cancel.abort());
    await eventually(() => assert.ok(isClosed));
  });

  it('is let go when it has not answered and the request is cancelled', async () => {
    const cancel = new AbortController();
    proxy.admits = () => undefined;
    const sent = troubleWith({ HTTPS_PROXY: proxy.as() }, secure(service), cancel.signal);
    const [, socket] = await once(proxy.server, 'connect');
    const closed = once(socket.resume(), 'end');
    cancel.abort();
    assert.doesNotMatch(await sent, /proxy/);
    await closed;
    socket.destroy();
  });

  it('tunnels a draft to an https address, whose certificate is checked', async () => {
    const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(scratchFolder('tls'), name));
    const kind = 'req -x509 -nodes -newkey rsa:2048 -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ');
    execFileSync('openssl', [...kind, '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const text = JSON.stringify({ done: [], doing: [], next: ['Add refunds'], decisions: [] });
    service.model = () => ({ text });
    const files = { key: readFileSync(key), cert: readFileSync(cert) };
    const api = await start(
      new Api(createSecureServer(files, (...call) => service['server'].emit('request', ...call))),
    );
    const repo = repoWith();
    new ClaudeTranscript(repo.dir).prompt('Add pagination').reply(1000);
    const draftWith = async (more: object) => {
      const env = { ...repo.env, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: secure(api), ...more };
      const words = [CLI, 'handoff', '--draft', 'claude', '--no-check', '--dry-run', '--json'];
      const { stdout, stderr } = await promisify(execFile)(process.execPath, words, { cwd: repo.dir, env });
      assert.doesNotMatch(stdout + stderr, /sesame/);
      return JSON.parse(stdout).draft;
    };
    const { author, message } = await draftWith({ HTTPS_PROXY: proxy.as(), NODE_EXTRA_CA_CERTS: cert });
    assert.equal(author, 'claude', message);
    assert.deepEqual([...new Set(proxy.seen)], [`CONNECT ${new URL(api.url).host}`]);
    assert.match((await draftWith({ HTTPS_PROXY: proxy.as('ann:sesame') })).message, /needs a valid login/);
    assert.match(await troubleWith({ HTTPS_PROXY: proxy.as() }, secure(api)), /through the proxy .*SELF_SIGNED/);
  });

  it('carries a detached run, which stores no login @slow', async () => {
    const run = new ApiRun(service);
    run.repo.env.HTTP_PROXY = proxy.as();
    await run.start('--max-sessions', '1');
    await untilHalted(run.repo);
    assert.ok(service.requests.length > 0);
    assert.equal(proxy.seen.filter((line) => line.startsWith('POST')).length, service.requests.length);
    for (const folder of [run.repo.dir, run.repo.env.BATON_HOME ?? assert.fail()]) {
      const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(folder, name));
      for (const file of files) assert.ok(!statSync(file).isFile() || !readFileSync(file).includes(LOGIN), file);
    }
  });
});
