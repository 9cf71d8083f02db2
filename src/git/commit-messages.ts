// What the project's commits say. simple-git's log would cut a message at “ ò ”, which is its separator.
import { PLAIN_LOG } from './history';
import { scope, type Repository } from './repository';
import { git } from './run';

/** Bounds the memory that a very long history takes. */
const MOST_COMMITS = 50_000;
/** Baton's trailers, and those that only name a person. */
const TRAILER = /^(?:Baton-[\w-]+|[\w-]+-[bB]y): .*\n?/gm;

export interface CommitMessage {
  commit: string;
  /** When it was written, which a rebase does not change. */
  time: string;
  message: string;
}

/** Newest first. In a monorepo, only the commits that changed the project's folder. */
export async function readCommitMessages(repo: Repository): Promise<CommitMessage[]> {
  const flags = ['-z', ...PLAIN_LOG, '--format=%H %aI%n%B', `--max-count=${MOST_COMMITS}`, '--ignore-missing'];
  const log = await git(['log', ...flags, 'HEAD', ...(repo.prefix ? scope(repo) : ['--'])], { cwd: repo.top });
  return log
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const end = record.indexOf('\n');
      const [commit = '', time = ''] = record.slice(0, end).split(' ');
      return { commit, time, message: record.slice(end + 1).replace(TRAILER, '') };
    });
}

/** Its message and its changes, as `git show` prints them. */
export function showCommit(repo: Repository, commit: string): Promise<string> {
  const flags = [...PLAIN_LOG, '--format=medium', '--stat', '--patch', '--no-ext-diff', '--no-textconv'];
  return git(['show', ...flags, commit, ...scope(repo)], { cwd: repo.top });
}
