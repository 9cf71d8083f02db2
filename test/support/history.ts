// A project whose notes have a past.
import { execFileSync } from 'node:child_process';
import { emptyRepo, type TestProject } from './project';

export function commitOn(repo: TestProject, day: string, message: string, files: Record<string, string> = {}) {
  repo.write(files).git('add', '-A');
  repo.git('commit', '-q', '--allow-empty', `--date=${day}T12:00:00`, '-m', message);
  return repo.git('rev-parse', 'HEAD');
}

/** Adds a commit to `main` for each set of files, with one git for them all, and checks the last one out. */
export function commitMany(repo: TestProject, count: number, filesOf: (index: number) => Record<string, string>) {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const committer = `committer Baton Test <test@example.invalid> ${Math.floor(Date.now() / 1000)} +0000\n`;
  const commits = Array.from({ length: count }, (_, index) => [
    `commit refs/heads/main\n${committer}${data('Work')}`,
    index === 0 ? 'from refs/heads/main^0\n' : '',
    ...Object.entries(filesOf(index)).map(([name, text]) => `M 100644 inline ${name}\n${data(text)}`),
  ]);
  execFileSync('git', ['fast-import', '--quiet'], { cwd: repo.dir, env: repo.env, input: commits.flat().join('') });
  repo.git('reset', '-q', '--hard');
  return repo;
}

/** Memcached is only in a deleted item, and Kafka only in a commit message. */
export function shopWithPast() {
  const repo = emptyRepo();
  const notes = (...lessons: string[]) =>
    `# Progress\n\n## Next steps\n\n- [ ] Page the orders\n\n## Lessons\n\n${lessons.join('\n')}\n`;
  const kept = '- Redis loses the cache at a restart\n  - So sessions stay in Postgres';
  const tried = '- Tried Memcached for the cache, and gave it up\n  because a value may hold only 1 MB';
  const first = commitOn(repo, '2026-03-02', 'Start the shop', { 'PROGRESS.md': notes(tried) });
  const second = commitOn(repo, '2026-03-05', 'Keep sessions', {
    'PROGRESS.md': notes(tried, kept),
    'DECISIONS.md':
      '# Decisions\n\n## 2026-03-04: Cache lists in the process (superseded)\n\n- Reason: one server is enough.\n- Rejected: Varnish, which cannot see the user.\n',
  });
  const third = commitOn(
    repo,
    '2026-03-09',
    'Drop the queue\n\nKafka needs a broker, and the cache does not.\n\nBaton-Checkpoint: handoff',
    { 'PROGRESS.md': notes(kept) },
  );
  return { repo, first, second, third };
}
