// What every git command runs with.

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
export const QUIET_CONFIG = ['core.hooksPath=/dev/null', 'core.fsmonitor=false'];
export const QUIETLY = QUIET_CONFIG.flatMap((setting) => ['-c', setting]);

export function gitEnvironment(): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATING_VARIABLES.includes(name));
  // LANGUAGE fixes git's messages without changing the character set that the user's hooks run under.
  return { ...Object.fromEntries(inherited), LANGUAGE: 'en', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
}
