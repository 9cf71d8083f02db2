import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { generateSchema, SCHEMA_FILE } from '../../scripts/config-schema';
import { readConfig } from '../../src/base/config';
import { folderWith } from '../support/project';

function read(shared: object, local: object = {}) {
  const { dir } = folderWith({
    '.baton/config.json': JSON.stringify(shared, null, 2),
    '.baton/config.local.json': JSON.stringify(local),
  });
  return readConfig({ root: dir, boundary: dir });
}

describe('the config', () => {
  it('has a JSON schema that is up to date', async () =>
    assert.equal(readFileSync(SCHEMA_FILE, 'utf8'), await generateSchema(), 'Run `npm run schema`.'));

  it('may have unknown keys and nulls', async () =>
    assert.deepEqual(await read({ check: 'make', later: 1, handoffAt: null }), { check: 'make' }));

  for (const [key, value, expected] of [
    ['check', ' ', 'a shell command'],
    ['checkReport', ['a.xml', 'C:\\b.xml'], 'a relative path'],
    ['handoffAt', 101, 'a percentage'],
    ['contextWindow', { codex: 10 }, 'a number of tokens'],
    ['encoding', { 'PROGRESS.md': 'latin9' }, 'one of utf-8, gbk'],
    ['files', { progress: '/notes.md' }, 'an object whose'],
  ] as const) {
    it(`names the line and what is expected for a bad "${key}"`, () =>
      assert.rejects(read({ commit: true, [key]: value }), {
        message: new RegExp(`^\\.baton/config\\.json:3: "${key}" must be ${expected}`),
      }));
  }

  it('adds local encodings to the shared ones', async () =>
    assert.deepEqual(await read({ encoding: 'gbk' }, { encoding: { 'a.md': 'big5' } }), {
      encoding: { '*': 'gbk', 'a.md': 'big5' },
    }));
});
