import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { hook } from '../../test/support/hooks';
import { CLI, emptyRepo, folderWith, type TestProject } from '../../test/support/project';
import { ClaudeTranscript } from '../../test/support/transcripts';
import { compare, run } from './compare';

const TOPICS = ['orders', 'refunds', 'invoices', 'coupons', 'parcels', 'reviews', 'accounts'];
const secondOf = (session: number) => 1.6e9 + session * 86_400;
const topicOf = (session: number) => `${TOPICS[session % TOPICS.length]} of report ${session}`;

/** About 670 bytes. */
function entry(session: number) {
  return [
    `## ${new Date(secondOf(session) * 1000).toISOString().slice(0, 10)}: session ${session}`,
    '### Done',
    ...['list', 'filter', 'export', 'search', 'totals'].map(
      (part) => `- [x] Moved the **${part}** for the ${topicOf(session)} into \`src/${part}.js\`, with tests`,
    ),
    '### Lessons',
    `- The ${topicOf(session)} arrive out of order, so sort them by id and never by their time.`,
    '- Run the linter before each commit, since the hook on the server rejects what it would have found.',
    '\n',
  ].join('\n');
}

/** Every session writes this part anew, so these lines are deleted by the next. */
function head(session: number) {
  return [
    '# Progress\n\n## Next steps',
    `- [ ] Page through the ${topicOf(session)} without loading them all`,
    `- [ ] Try ${session === 700 ? 'Memcached' : 'an index'} for the ${topicOf(session)}, which are slow`,
    '\n',
  ].join('\n');
}

/** The input of `git fast-import`. The notes come first, since it stores each blob as a change to the one before. */
function* importOf(sessions: number, revisions: number) {
  const entries = Array.from({ length: sessions }, (_, session) => entry(session));
  const log = Buffer.from(entries.join(''));
  const first = sessions - revisions;
  let length = entries.slice(0, first).join('').length;
  for (let session = first; session < sessions; session++) {
    length += entries[session].length;
    yield `blob\nmark :${session + 1}\ndata ${head(session).length + length}\n${head(session)}`;
    yield log.subarray(0, length);
  }
  for (let session = first; session < sessions; session++) {
    yield (
      `commit refs/heads/main\ncommitter A <a@example.invalid> ${secondOf(session)} +0000\n` +
      `data <<E\nRework the ${topicOf(session)}\n\nThey were loaded whole, which took too long.\nE\n` +
      `M 644 :${session + 1} PROGRESS.md\nM 644 inline src/part-${session % 100}.js\ndata <<E\n// ${session}\nE\n`
    );
  }
}

export async function projectWithHistory(megabytes: number, revisions: number) {
  const repo = emptyRepo();
  const git = spawn('git', ['fast-import', '--quiet'], { cwd: repo.dir, stdio: ['pipe', 'inherit', 'inherit'] });
  const [[code]] = await Promise.all([once(git, 'exit'), pipeline(importOf(1500 * megabytes, revisions), git.stdin)]);
  assert.equal(code, 0);
  repo.git('reset', '-q', '--hard');
  assert.ok(repo.bytes('PROGRESS.md').length >= 1e6 * megabytes);
  return repo;
}

const emptyCache = (repo: TestProject) => rmSync(repo.path('.git/baton'), { recursive: true, force: true });

async function benchTimes() {
  const repo = await projectWithHistory(1, 1500);
  const node = { 'node -e 0': () => run(repo, process.execPath, ['-e', '0']) };
  const baton =
    (expected: RegExp, ...args: string[]) =>
    () =>
      assert.match(run(repo, process.execPath, [CLI, ...args]), expected);
  const brief = baton(/Page through the \w+ of report 1499/, 'brief');
  const start = () =>
    assert.match(hook(repo, new ClaudeTranscript(repo.dir, repo.env), 'SessionStart', { source: 'startup' }), /1499/);

  const cold = { ...node, 'baton brief': brief, 'The SessionStart hook': start };
  await compare('The first look at 1 MB of notes with 1,500 revisions', 3, cold, () => emptyCache(repo));

  brief();
  let edits = 0;
  await compare('The same notes, just after an edit', 9, { ...node, 'baton brief': brief }, () =>
    appendFileSync(repo.path('PROGRESS.md'), `- Edit ${++edits} changed nothing else.\n`),
  );

  const recalls = {
    'baton recall, for a word in one deleted line': baton(/deleted [^]*Try Memcached/, 'recall', 'memcached'),
    'baton recall, for words in a seventh of the lines': baton(/coupons/, 'recall', 'slow', 'coupons'),
    'baton recall, for a word in most lines': baton(/report/, 'recall', 'report'),
  };
  await compare('The first recall, which reads every version', 1, {
    ...node,
    'baton recall': baton(/./, 'recall', 'slow'),
  });
  await compare('A warm recall', 9, { ...node, ...recalls });
}

async function benchPeakMemory() {
  const repo = await projectWithHistory(5, 20);
  const probe = folderWith({ 'peak.cjs': "process.on('exit', () => console.log(process.resourceUsage().maxRSS));" });
  const peakOf = (...args: string[]) =>
    Number(/\d+\n$/.exec(run(repo, process.execPath, ['--require', probe.path('peak.cjs'), ...args]))?.[0]) / 1024;
  const peaks = {
    'node -e 0': peakOf('-e', '0'),
    'baton brief, at the first look': peakOf(CLI, 'brief'),
    'baton brief, warm': peakOf(CLI, 'brief'),
  };
  console.log('\nPeak memory on 5 MB of notes');
  for (const [name, peak] of Object.entries(peaks)) {
    console.log(
      `${(peak / peaks['node -e 0']).toPrecision(3).padStart(7)}  ${peak.toFixed(0).padStart(7)} MB  ${name}`,
    );
  }
}

export async function benchHistory() {
  await benchTimes();
  await benchPeakMemory();
}
