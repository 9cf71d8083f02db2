// `.baton/config.json`, and the personal defaults that it overrides.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { findNodeAtLocation, getNodeValue } from 'jsonc-parser';
import * as z from 'zod/mini';
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from './config-defaults';
import { ENCODINGS, encodingsByPath } from './encoding';
import { FileError } from './errors';
import { DEFAULT_FORMATTING } from './formatting';
import { isRecord } from './json';
import { appendChild, parseJsonc, replaceValue } from './jsonc';
import { msg, type Text } from './message';
import { lineFinder } from './text';
import { readTextFile, type ProjectLocation } from './text-file';

export const STATE_KINDS = ['progress', 'decisions', 'features'] as const;
export type StateKind = (typeof STATE_KINDS)[number];

interface Setting {
  /** Built on demand: most configs set few keys, and building all would slow every command by a few milliseconds. */
  schema: () => z.ZodMiniType;
  /** Shown by the editor, through the JSON schema. */
  description: string;
  examples?: unknown[];
  /** Completes the error message “"key" must be …”. */
  expected: Text;
}

const nonBlank = (): z.ZodMiniString => z.string().check(z.regex(/\S/));
const between = (min: number, max: number): z.ZodMiniNumber => z.number().check(z.gte(min), z.lte(max));
const relativePath = (): z.ZodMiniString =>
  nonBlank().check(z.refine((name) => !path.win32.isAbsolute(name) && !name.includes('\0')));
const tokens = (): z.ZodMiniNumber => z.number().check(z.gte(1000));

/** `npm run schema` generates `schemas/config.json` from this. */
export const SETTINGS = {
  check: {
    schema: nonBlank,
    description: 'The shell command that tells whether the project is healthy.',
    expected: msg`a shell command, such as "npm test"`,
    examples: ['npm test'],
  },
  checkReport: {
    schema: () => z.union([relativePath(), z.array(relativePath())]),
    description: 'The JUnit XML that the check writes: a relative path or glob, or a list of them.',
    expected: msg`a relative path or glob, or an array of them`,
    examples: ['.baton/junit.xml', '**/target/surefire-reports/TEST-*.xml'],
  },
  checkTimeoutMinutes: {
    schema: () => between(0.01, 1440),
    description: 'A check or verify command that runs longer is stopped and counts as failed.',
    expected: msg`a number of minutes, at most 1440`,
  },
  commit: {
    schema: () => z.boolean(),
    description: 'Whether a handoff makes a commit. With false it does everything else.',
    expected: msg`true or false`,
  },
  handoffAt: {
    schema: () => between(1, 100),
    description: 'The percentage of the context window at which to hand off.',
    expected: msg`a percentage from 1 to 100`,
  },
  urgentAt: {
    schema: () => between(1, 100),
    description: 'The percentage at which Baton warns once more.',
    expected: msg`a percentage from 1 to 100`,
  },
  relayLimit: {
    schema: () => between(1, 1000),
    description: 'How many relays may follow each other with no word from you.',
    expected: msg`a number from 1 to 1000`,
  },
  contextWindow: {
    schema: () => z.union([tokens(), z.record(z.string(), tokens())]),
    description:
      'The context window in tokens: one number, or numbers by model or by agent, as `baton context --json` names them.',
    expected: msg`a number of tokens from 1000, or such numbers by model or agent`,
  },
  encoding: {
    schema: () => z.union([z.enum(ENCODINGS), z.record(z.string(), z.enum(ENCODINGS))]),
    description: 'The encoding of state files that have no BOM: one name, or names by path, with "*" for the others.',
    expected: msg`one of ${ENCODINGS.join(', ')}, or such names by path`,
    examples: [{ 'PROGRESS.md': 'gbk' }],
  },
  files: {
    schema: () =>
      z.partial(z.object({ progress: relativePath(), decisions: relativePath(), features: relativePath() })),
    description: 'The state files, relative to the project, where they are not found or there are several.',
    expected: msg`an object whose progress, decisions and features are relative paths`,
  },
  autoSnapshots: {
    schema: () => z.boolean(),
    description: 'Whether Baton takes snapshots automatically. It always takes one before a restore or a repair.',
    expected: msg`true or false`,
  },
  keepSnapshots: {
    schema: () => between(1, 10_000),
    description: 'How many snapshots are kept for each worktree.',
    expected: msg`a number from 1 to 10000`,
  },
  copyIgnored: {
    schema: () => z.array(relativePath()),
    description: "Ignored files and folders that are copied into a run's worktree, such as .env.",
    expected: msg`an array of relative paths`,
  },
  retentionDays: {
    schema: () => between(1, 3650),
    description: 'Older logs and snapshots are pruned.',
    expected: msg`a number of days from 1 to 3650`,
  },
} satisfies Record<string, Setting>;

type Settings = { [Key in keyof typeof SETTINGS]: z.infer<ReturnType<(typeof SETTINGS)[Key]['schema']>> };
type WithoutDefault = 'check' | 'checkReport' | 'contextWindow' | 'encoding';
export type Config = Omit<Settings, WithoutDefault> & Partial<Pick<Settings, WithoutDefault>>;

/** Whether the folder has a config of its own, as it does after Initialize. */
export function hasConfig(folder: string): boolean {
  return [CONFIG_FILE, LOCAL_CONFIG_FILE].some((name) => existsSync(path.join(folder, name)));
}

/** The valid settings among `values`. Unknown keys are ignored, because a newer version may define them. */
export function validSettings(
  values: Record<string, unknown>,
  onInvalid?: (key: string, expected: Text) => void,
): Partial<Config> {
  const valid = Object.entries(SETTINGS).flatMap(([key, { schema, expected }]) => {
    if (values[key] == null) return [];
    const { success, data } = schema().safeParse(values[key]);
    if (!success) onInvalid?.(key, expected);
    return success ? [[key, data] as const] : [];
  });
  return Object.fromEntries(valid);
}

export async function readConfig(place: ProjectLocation): Promise<Partial<Config>> {
  const [shared, local] = [await readSettings(place, CONFIG_FILE), await readSettings(place, LOCAL_CONFIG_FILE)];
  const config = { ...shared, ...local };
  if (local.files) config.files = { ...shared.files, ...local.files };
  if (typeof local.encoding === 'object') config.encoding = { ...encodingsByPath(shared.encoding), ...local.encoding };
  return config;
}

async function readSettings(place: ProjectLocation, name: string): Promise<Partial<Config>> {
  const file = await readTextFile(place, name);
  return file ? parseSettings(name, file.text) : {};
}

/** Throws a `FileError` for invalid JSON or an invalid value. */
export function parseSettings(name: string, text: string): Partial<Config> {
  const tree = parseJsonc(name, text);
  const values: unknown = getNodeValue(tree);
  if (!isRecord(values)) throw new FileError(name, 1, msg`The config must be a JSON object.`);
  return validSettings(values, (key, expected) => {
    const line = lineFinder(text)(findNodeAtLocation(tree, [key])?.offset ?? 0);
    throw new FileError(name, line, msg`"${key}" must be ${expected}.`);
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
  const outerValue = inner === undefined ? value : { [inner]: value };
  if (!outer) return appendChild(source, tree, outerValue, key, formatting);
  if (inner === undefined || outer.type !== 'object') return replaceValue(source, outer, outerValue, formatting);
  const existing = findNodeAtLocation(outer, [inner]);
  return existing
    ? replaceValue(source, existing, value, formatting)
    : appendChild(source, outer, value, inner, formatting);
}
