import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { repoWith, type TestProject } from '../support/project';

const FILE = 'PROGRESS.md';
const SPECIAL: Record<number, string> = {
  3: '### Lessons\n- Never run the migrations against the shared database\n',
  200: '### Issues\n- The coupon total is rounded twice\n',
  399: '### Next\n- Page the refunds by cursor\n',
};
const entry = (session: number) =>
  `## Session ${session}\n### Done\n` +
  Array.from({ length: 10 }, (_, part) => `- Moved part ${part} of report ${session} into a module of its own\n`).join(
    '',
  ) +
  `${SPECIAL[session] ?? ''}\n`;
const log = (sessions: number) => `# Log\n\n${Array.from({ length: sessions }, (_, at) => entry(at)).join('')}`;

function longProject() {
  const repo = repoWith({ [FILE]: log(399) });
  return repo.write({ [FILE]: log(400) }).commit();
}

const remembersOldPart = (repo: TestProject) =>
  readdirSync(repo.path('.git/baton'), { recursive: true }).some((name) => name.includes('old-part-'));

describe('the brief of very long notes @slow', () => {
  it('is the same once their old part is remembered, with its lessons and open issues', () => {
    const repo = longProject();
    const first = repo.ok('brief');
    assert.ok(remembersOldPart(repo));
    assert.equal(repo.ok('brief'), first);
    for (const held of [/Page the refunds/, /Never run the migrations/, /rounded twice/]) assert.match(first, held);
  });

  it('shows an edit in the old part', () => {
    const repo = longProject();
    repo.ok('brief');
    repo.write({ [FILE]: log(400).replace('the shared database', 'the staging database') });
    const brief = repo.ok('brief');
    assert.match(brief, /the staging database/);
    assert.doesNotMatch(brief, /the shared database/);
  });

  it('names the right lines after an entry is put above the old part', () => {
    const repo = longProject();
    repo.ok('brief');
    const text = log(400).replace('# Log\n', '# Log\n\nThe shop sells tea.\nIt ships on Mondays.\n');
    const warm = repo.write({ [FILE]: text }).ok('brief');
    rmSync(repo.path('.git/baton'), { recursive: true });
    assert.equal(warm, repo.ok('brief'));
  });
});
