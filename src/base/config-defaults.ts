// The config's files and default values, for code that must not load its schema.
export const CONFIG_FILE = '.baton/config.json';
/** Overrides the config. Private mode writes here where the config is committed. */
export const LOCAL_CONFIG_FILE = '.baton/config.local.json';

export const DEFAULT_CONFIG = {
  checkTimeoutMinutes: 30,
  commit: true,
  handoffAt: 60,
  urgentAt: 80,
  relayLimit: 10,
  files: {},
  autoSnapshots: true,
  keepSnapshots: 100,
  retentionDays: 30,
  copyIgnored: [] as string[],
};
