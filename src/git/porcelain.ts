// The only module that uses simple-git. It is a separate bundle that loads on first use.
import { simpleGit } from 'simple-git';
import { gitEnvironment, NO_HOOKS_CONFIG } from './environment';

export interface DatedCommit {
  id: string;
  time: string;
}

/** The format must not include text that people write, because that could contain simple-git's separators. */
export async function logDates(
  binary: string,
  top: string,
  args: readonly string[],
  abort: AbortSignal | undefined,
): Promise<readonly DatedCommit[]> {
  const client = simpleGit({
    baseDir: top,
    binary,
    abort,
    config: NO_HOOKS_CONFIG,
    allowConfig: ['core.hooksPath', 'core.fsmonitor'],
    // By default it drops every GIT_* variable, through which the user may have marked the repository as safe.
    allowEnvironment: Object.keys(gitEnvironment()),
    // simple-git's check rejects the brackets of “Program Files (x86)”. The path is from the PATH, and no shell runs.
    unsafe: { allowUnsafeCustomBinary: true },
    // By default a timer outlives each git by 50 ms, and a command would wait for it.
    completion: { onClose: true, onExit: false },
    // By default a git that is killed without a message counts as a success.
    errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : new Error('it ended before it was done')),
  });
  const options = Object.fromEntries(args.map((arg) => [arg, null]));
  return (await client.log({ format: { id: '%H', time: '%cI' }, ...options })).all;
}
