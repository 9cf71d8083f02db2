// The environment and settings of every git command.

/** When Baton is started by a git hook, these would point every command at that hook's repository and index. */
const LOCATING_VARIABLES = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_COMMON_DIR',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
];

/** Even commands that only read can start the repository's hooks or its file-system monitor. */
export const NO_HOOKS_CONFIG = ['core.hooksPath=/dev/null', 'core.fsmonitor=false'];
export const NO_HOOKS_ARGS = NO_HOOKS_CONFIG.flatMap((setting) => ['-c', setting]);

export const STATUS_FLAGS = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '-uall'];

export function gitEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING_VARIABLES.includes(name));
  // LANGUAGE makes git's messages English without changing the character set of the user's hooks.
  return { ...Object.fromEntries(inherited), LANGUAGE: 'en', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
}
