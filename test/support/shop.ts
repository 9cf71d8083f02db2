// A small project in the middle of a long task, for the demo and the editor tests.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { CHECKOUT, copiesOf, TestProject } from './project';
import { scratchFolder } from './scratch';

/** It has notes, but Baton is not set up, and nothing is committed. */
export function bareShop(env: NodeJS.ProcessEnv = process.env, name = 'shop-api') {
  const shop = new TestProject(scratchFolder(name));
  shop.env = { ...env };
  cpSync(path.join(CHECKOUT, 'test', 'fixtures', 'shop'), shop.dir, { recursive: true });
  execFileSync('git', ['init', '-q'], { cwd: shop.dir, env });
  return shop;
}

export function createShop(env: NodeJS.ProcessEnv = process.env, name = 'shop-api') {
  const shop = bareShop(env, name);
  shop.ok('init', '--check', 'node --test');
  shop.ok('check');
  shop.ok('checkpoint', '-m', 'List and filter orders', '--why', 'The admin page needs both before refunds.');
  return shop;
}

export const copyOfShop = copiesOf(createShop);

/** The edit that the replayed session makes. It leaves one test failing. */
export const PAGINATION = {
  'src/paginate.js':
    'export function paginate(items, page, size = 20) {\n  const rows = items.slice((page - 1) * size, page * size);\n  return { rows, next: rows.at(-1).id };\n}\n',
  'test/paginate.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { paginate } from '../src/paginate.js';

test('a page holds its share', () => assert.equal(paginate([{ id: 1 }, { id: 2 }], 1, 1).rows.length, 1));
test('an empty page is no error', () => assert.deepEqual(paginate([], 1).rows, []));
`,
};
