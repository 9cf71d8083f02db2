import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { openProject } from '../../src/git/project';
import { appendEvent, journalFile, readJournal } from '../../src/journal/journal';
import { repoWith } from '../support/project';

const handoff = (session: string) => ({ session, tokens: null, dropped: [], commit: null, snapshot: null, files: [] });

async function journaled() {
  const repo = repoWith({ '.baton/config.json': '{"check": "touch ran"}' });
  const project = await openProject(repo.dir);
  await appendEvent(project, 'handoff', handoff('first'));
  const last = async () => (await readJournal(project)).latest('handoff')?.data.session;
  return { repo, project, file: journalFile(project), last };
}

describe('the journal', () => {
  it("is its owner's alone, and needs no cache", async () => {
    const { repo, file, last } = await journaled();
    appendFileSync(file, '\n'.repeat(20_000));
    await last();
    assert.equal(statSync(repo.path('.git/baton/journal.cache.json')).mode & 0o077, 0);
    rmSync(repo.path('.git/baton/journal.cache.json'));
    assert.equal(statSync(file).mode & 0o077, 0);
    assert.equal(await last(), 'first');
  });

  it('tolerates a torn record and an unknown type', async () => {
    const { project, file, last } = await journaled();
    appendFileSync(file, '{"v":1,"worktree":"main","type":"future"}\n\n{"v":1,"id":"to');
    await appendEvent(project, 'handoff', handoff('second'));
    assert.deepEqual([await last(), (await readJournal(project)).problems], ['second', []]);
  });

  it('reports other damage with its line', async () => {
    const { repo, file, last } = await journaled();
    appendFileSync(file, 'garbage\n');
    assert.deepEqual([await last(), repo.json('status').problems[0].line], ['first', 3]);
  });

  it('is left untouched, and nothing runs, if a newer Baton wrote it', async () => {
    const { repo, file } = await journaled();
    appendFileSync(file, '{"v":2}\n');
    const before = readFileSync(file, 'utf8');
    assert.match(repo.baton('check').stderr, /newer Baton/);
    assert.deepEqual([readFileSync(file, 'utf8'), repo.has('ran')], [before, false]);
    assert.match(repo.json('status').problems[0].message, /newer Baton/);
  });

  it('keeps worktrees apart', async () => {
    const { repo } = await journaled();
    repo.git('worktree', 'add', '-q', '../other');
    assert.equal((await readJournal(await openProject(repo.path('../other')))).latest('handoff'), undefined);
  });
});
