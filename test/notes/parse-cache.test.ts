import assert from 'node:assert/strict';
import { readdirSync, rmSync, statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { openProject } from '../../src/git/project';
import { parseOnce } from '../../src/notes/cache';
import { editList, listOf } from '../support/features';
import { repoWith, texts, type TestProject } from '../support/project';

const many = <T>(make: (index: number) => T) => Array.from({ length: 500 }, (_, index) => make(index));

function longProject() {
  return repoWith({
    'PROGRESS.md': many(
      (n) => `## Session ${n + 1}\n### Done\n- Moved **order ${n}**\n### Next\n- Page \`list ${n}\`\n  - by cursor\n`,
    ).join('\n'),
    'DECISIONS.md': many((n) => `## 2024-01-15: Cache list ${n}\n- Reason: it is read on every call.\n`).join('\n'),
    ...listOf(many((n) => ({ description: `Filter report ${n}`, steps: ['Open it'], passes: false }))),
  });
}

function cachesOf(repo: TestProject) {
  const folder = repo.path('.git/baton/main');
  return readdirSync(folder)
    .filter((name) => name.startsWith('parsed-'))
    .map((name) => path.join(folder, name));
}

describe('long state files @slow', () => {
  it('are parsed once for each text', async () => {
    const project = await openProject(repoWith().dir);
    let parses = 0;
    const read = (letter: string) => parseOnce(project, 'notes', letter.repeat(50_000), () => ++parses);
    assert.deepEqual([await read('a'), await read('a'), await read('b'), await read('b')], [1, 1, 2, 2]);
  });

  it('read the same from their cache, which is for its owner alone and may be damaged or deleted', () => {
    const repo = longProject();
    const all = () => [repo.json('status'), repo.ok('status'), repo.ok('brief')];
    const first = repo.json('status');
    assert.deepEqual(
      cachesOf(repo).map((file) => statSync(file).mode & 0o777),
      [0o600, 0o600, 0o600],
    );
    const cached = all();
    assert.deepEqual(cached[0], first);
    for (const spoil of [(file: string) => truncateSync(file, 5000), (file: string) => rmSync(file)]) {
      cachesOf(repo).forEach(spoil);
      assert.equal(repo.ok('brief'), cached[2]);
      assert.deepEqual(all(), cached);
    }
  });

  it('show an edit at once, also one that keeps their size', () => {
    const repo = longProject();
    repo.ok('status');
    repo.write({ 'PROGRESS.md': repo.read('PROGRESS.md').replace('list 499', 'list 777') });
    editList(repo, (list) => (list[1].description = 'Filter report X'));
    const { progress, violations } = repo.json('status');
    assert.deepEqual([texts(progress.next), violations.length], [['Page list 777'], 1]);
    repo.ok('guard', '--repair');
    assert.equal(repo.git('diff', 'feature_list.json'), '');
  });
});

describe('a long feature file that contains no list', () => {
  it('gets a warning', () => {
    const repo = repoWith({ 'feature_list.json': JSON.stringify({ data: 'x'.repeat(40_000) }) });
    assert.match(repo.json('status').problems[0].message, /^No list of features/);
  });
});
