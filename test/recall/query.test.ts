import assert from 'node:assert/strict';
import { parseQuery } from '../../src/recall/query';

const wordsOf = (query: string) => parseQuery(query).map(({ text }) => text);

function match(query: string, text: string) {
  const [word] = parseQuery(query);
  const [found] = word.find(text);
  assert.ok(!found || word.mayBeIn(text));
  return found ? (found.isWhole ? 'whole' : 'prefix') : 'none';
}

describe('the words of a recall', () => {
  it('are those that a question is about', () => {
    assert.deepEqual(wordsOf('Did we try "Redis", and why not?'), ['Redis']);
    assert.deepEqual(wordsOf('why not'), ['why', 'not']);
    assert.deepEqual(wordsOf('--no-verify (C++) Vite’s Ｒｅｄｉｓ redis'), ['no-verify', 'C++', 'Vite', 'redis']);
    assert.deepEqual(wordsOf(' ?! * '), []);
  });

  it('are cut out of Chinese, also beside English', () => {
    assert.deepEqual(wordsOf('为什么不用Redis缓存？'), ['Redis', '缓存']);
    assert.deepEqual(wordsOf('我们试过数据库连接池吗'), ['数据库', '连接池']);
    assert.deepEqual(wordsOf('快取為什麼失效'), ['快取', '失效']);
    assert.deepEqual(wordsOf('锁 用例'), ['锁', '用例']);
  });

  const cases = {
    whole: [
      ['caching', 'It is cached.'],
      ['retry', 'Three retries'],
      ['libraries', 'a library'],
      ['migrate', 'the migration'],
      ['redis', 'new RedisClient()'],
      ['redis', 'set REDIS_URL'],
      ['server', 'an HTTPServer'],
      ['api', 'two APIs'],
      ['getUserById', 'get_user_by_id'],
      ['websocket', 'WebSockets'],
      ['WebSocket', 'websocket'],
      ['rate-limit', 'rate limiting'],
      ['orders/list.ts', '`src/orders/list.ts:41`'],
      ['postgres', 'PostgreSQL'],
      ['oauth', 'OAuth2'],
      ['c++', 'in C++ only'],
      ['größe', 'Die Größe'],
      ['redis', '改用Redis缓存'],
      ['锁', '分布式锁'],
      ['缓存', '本地缓\n  存'],
    ],
    prefix: [
      ['memc', 'Memcached'],
      ['auth', 'authentication'],
    ],
    none: [
      ['redis', 'a redirect'],
      ['log', 'the catalog'],
      ['go', 'a good one'],
      ['500', '5000 or 1500'],
      ['1.2', 'version 12'],
      ['c++', 'in C only'],
      ['缓存', '缓慢地存在'],
    ],
  };
  for (const [kind, pairs] of Object.entries(cases)) {
    it(`match as ${kind}`, () =>
      assert.deepEqual(
        pairs.filter(([query, text]) => match(query, text) !== kind),
        [],
      ));
  }
});
