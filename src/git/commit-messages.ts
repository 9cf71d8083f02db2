// Reads commit messages. simple-git's log is not used, because it would cut a message at its separator, “ ò ”.
import { git, listPaths } from './exec';
import { PLAIN_LOG } from './history';
import { scope, type Repository } from './repository';

/** Limits the memory used for a very long history. */
const MOST_COMMITS = 50_000;
/** Baton's trailers, and those that only name a person. */
const TRAILER = /^(?:Baton-[\w-]+|[\w-]+-[bB]y): .*\n?/gm;

export interface CommitMessage {
  commit: string;
  /** The author date, which a rebase does not change. */
  time: string;
  message: string;
}

/** Newest first. In a monorepo, only the commits that changed the project's folder. */
export async function readCommitMessages(repo: Repository): Promise<CommitMessage[]> {
  const flags = ['-z', ...PLAIN_LOG, '--format=%H %aI%n%B', `--max-count=${MOST_COMMITS}`, '--ignore-missing'];
  const args = ['log', ...flags, 'HEAD', ...(repo.prefix ? scope(repo) : ['--'])];
  return (await listPaths(args, { cwd: repo.top })).map((record) => {
    const end = record.indexOf('\n');
    const [commit = '', time = ''] = record.slice(0, end).split(' ');
    return { commit, time, message: record.slice(end + 1).replace(TRAILER, '') };
  });
}

/** The commit's message and changes, as `git show` prints them. */
export function showCommit(repo: Repository, commit: string): Promise<string> {
  const flags = [...PLAIN_LOG, '--format=medium', '--stat', '--patch', '--no-ext-diff', '--no-textconv'];
  return git(['show', ...flags, commit, ...scope(repo)], { cwd: repo.top });
}
