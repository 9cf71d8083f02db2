// `.baton/config.json`, and the personal defaults that it overrides.
import path from 'node:path';
import { findNodeAtLocation, getNodeValue } from 'jsonc-parser';
import { LEGACY_ENCODINGS, type LegacyEncoding } from './encoding';
import { FileError } from './errors';
import { DEFAULT_FORMATTING } from './formatting';
import { isRecord } from './json';
import { appendChild, parseJsonc, replaceValue } from './jsonc';
import { lineFinder } from './text';
import { readTextFile, type Place } from './text-file';

export const CONFIG_FILE = '.baton/config.json';
/** Overrides the config. Private mode writes here where the config is committed. */
export const LOCAL_CONFIG_FILE = '.baton/config.local.json';
export const STATE_KINDS = ['progress', 'decisions', 'features'] as const;
export type StateKind = (typeof STATE_KINDS)[number];

export interface Config {
  check?: string;
  /** Paths or globs: the JUnit XML that the check writes. */
  checkReport?: string | string[];
  checkTimeoutMinutes: number;
  /** Whether a handoff makes a commit. */
  commit: boolean;
  handoffAt: number;
  urgentAt: number;
  /** Tokens: one size for all, or sizes by model or agent id. */
  contextWindow?: number | Record<string, number>;
  /** For state files that are not Unicode. */
  encoding?: LegacyEncoding;
  files: Partial<Record<StateKind, string>>;
  /** Whether Baton takes snapshots of its own accord. One that guards a change to the user's files is always taken. */
  autoSnapshots: boolean;
  keepSnapshots: number;
  retentionDays: number;
  /** Ignored files and folders that a run's worktree needs, such as `.env`. */
  copyIgnored: string[];
}

export const DEFAULT_CONFIG: Config = {
  checkTimeoutMinutes: 30,
  commit: true,
  handoffAt: 60,
  urgentAt: 80,
  files: {},
  autoSnapshots: true,
  keepSnapshots: 100,
  retentionDays: 30,
  copyIgnored: [],
};

const isText = (value: unknown): value is string => typeof value === 'string' && value.trim() !== '';
const isFlag = (value: unknown): boolean => typeof value === 'boolean';
const between =
  (low: number, high: number) =>
  (value: unknown): boolean =>
    typeof value === 'number' && value >= low && value <= high;
const isTokens = between(1000, Number.MAX_SAFE_INTEGER);
const isLocalPath = (value: unknown): boolean =>
  isText(value) && !path.win32.isAbsolute(value) && !value.includes('\0');

const RULES: Record<keyof Config, [(value: unknown) => boolean, string]> = {
  check: [isText, 'a shell command, such as "npm test"'],
  checkReport: [(value) => [value].flat().every(isLocalPath), 'a relative path or glob, or an array of them'],
  checkTimeoutMinutes: [between(0.01, 1440), 'a number of minutes, at most 1440'],
  commit: [isFlag, 'true or false'],
  handoffAt: [between(1, 100), 'a percentage from 1 to 100'],
  urgentAt: [between(1, 100), 'a percentage from 1 to 100'],
  contextWindow: [
    (value) => (isRecord(value) ? Object.values(value) : [value]).every(isTokens),
    'a number of tokens from 1000, or such numbers by model or agent',
  ],
  encoding: [(value) => LEGACY_ENCODINGS.some((name) => name === value), `one of ${LEGACY_ENCODINGS.join(', ')}`],
  files: [
    (value) => isRecord(value) && STATE_KINDS.every((kind) => value[kind] === undefined || isLocalPath(value[kind])),
    'an object whose progress, decisions and features are relative paths',
  ],
  autoSnapshots: [isFlag, 'true or false'],
  keepSnapshots: [between(1, 10_000), 'a number from 1 to 10000'],
  retentionDays: [between(1, 3650), 'a number of days from 1 to 3650'],
  copyIgnored: [(value) => Array.isArray(value) && value.every(isLocalPath), 'an array of relative paths'],
};

/** The valid settings among `values`. Unknown keys are left for newer versions. */
export function validSettings(
  values: Record<string, unknown>,
  onInvalid?: (key: string, expected: string) => void,
): Partial<Config> {
  const valid = Object.entries(RULES).filter(([key, [accepts, expected]]) => {
    if (values[key] === undefined || values[key] === null) return false;
    if (!accepts(values[key])) onInvalid?.(key, expected);
    return accepts(values[key]);
  });
  return Object.fromEntries(valid.map(([key]) => [key, values[key]]));
}

export async function readConfig(place: Place): Promise<Partial<Config>> {
  const [shared, local] = [await readSettings(place, CONFIG_FILE), await readSettings(place, LOCAL_CONFIG_FILE)];
  return { ...shared, ...local, ...(local.files && { files: { ...shared.files, ...local.files } }) };
}

async function readSettings(place: Place, name: string): Promise<Partial<Config>> {
  const file = await readTextFile(place, name);
  if (!file) return {};
  const tree = parseJsonc(name, file.text);
  const values: unknown = getNodeValue(tree);
  if (!isRecord(values)) throw new FileError(name, 1, 'The config must be a JSON object.');
  return validSettings(values, (key, expected) => {
    throw new FileError(
      name,
      lineFinder(file.text)(findNodeAtLocation(tree, [key])?.offset ?? 0),
      `"${key}" must be ${expected}.`,
    );
  });
}

/** The config's text with one value set, at most two keys deep. */
export function withSetting(
  text: string | undefined,
  [key, inner]: [string, string?],
  value: unknown,
  formatting = DEFAULT_FORMATTING,
): string {
  const source = text ?? `{}${formatting.lineEnd}`;
  const tree = parseJsonc(CONFIG_FILE, source);
  const outer = findNodeAtLocation(tree, [key]);
  const whole = inner === undefined ? value : { [inner]: value };
  if (!outer) return appendChild(source, tree, whole, key, formatting);
  if (inner === undefined || outer.type !== 'object') return replaceValue(source, outer, whole, formatting);
  const existing = findNodeAtLocation(outer, [inner]);
  return existing
    ? replaceValue(source, existing, value, formatting)
    : appendChild(source, outer, value, inner, formatting);
}
