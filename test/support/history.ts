// A project whose notes have a past.
import { emptyRepo, type TestProject } from './project';

export function commitOn(repo: TestProject, day: string, message: string, files: Record<string, string> = {}) {
  repo.write(files).git('add', '-A');
  repo.git('commit', '-q', '--allow-empty', `--date=${day}T12:00:00`, '-m', message);
  return repo.git('rev-parse', 'HEAD');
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
