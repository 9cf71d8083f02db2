// Computes what Connect and Disconnect would write, and writes it once the user has agreed.
import { existsSync } from 'node:fs';
import { rm, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { withEntries, withoutEntries, type JsonEntry } from '../../adapters/common/settings/json-entries';
import { connectorFor, type Connector, type SettingsFile } from '../../adapters/connector';
import { agentById, CONNECTORS } from '../../adapters/registry';
import { readConfig } from '../../base/config';
import { BatonError } from '../../base/errors';
import { formattingOf } from '../../base/formatting';
import { msg, type Text } from '../../base/message';
import { parentsOf, realName } from '../../base/paths';
import { readTextFile, writeTextFile, type TextFile } from '../../base/text-file';
import { cannotFail } from '../../evidence/cannot-fail';
import { beginGuard } from '../../evidence/guard/start';
import { judgeFeatures } from '../../evidence/receipts';
import { canExclude, excludedNames, setExcluded } from '../../git/exclude';
import { requireValidConfig, requireWritableData, settingsFile, withFilesLock, type Project } from '../../git/project';
import { isIgnored } from '../../git/status';
import { needsImport } from '../../init/routine';
import { readJournal } from '../../journal/journal';
import { readStateFiles } from '../../notes/state-files';
import { readGrant, writeGrant, type Grant } from './grant';

const WHOLE_FILE = '';

export interface FileStep {
  file: string;
  old: TextFile | undefined;
  /** Undefined if the file is to be deleted. */
  text: string | undefined;
  /** Whether the file is to be listed in `.git/info/exclude`. */
  excluded: boolean;
  isExecutable?: boolean | undefined;
}

export interface ConnectPlan {
  connector: Connector;
  steps: FileStep[];
  grant: Grant;
  /** The commands that were not allowed before. */
  newlyAllowed: string[];
  /** The settings files that private mode does not write to. */
  untouched: string[];
}

export function isChange({ old, text }: FileStep): boolean {
  return old?.text !== text;
}

/** The check, and every command that verifies a feature. */
export async function commandsOf(project: Project): Promise<string[]> {
  const { features } = await readStateFiles(project);
  const commands = judgeFeatures(features?.items ?? [], await readJournal(project), null).flatMap(({ command }) =>
    command === null || cannotFail(command) ? [] : [command],
  );
  return [...new Set([project.config.check ?? [], commands].flat())];
}

export interface ConnectOptions {
  /** By default it stays as it is. */
  relay?: boolean | undefined;
}

export async function planConnect(
  project: Project,
  chosen: Connector,
  asked: ConnectOptions = {},
): Promise<ConnectPlan> {
  const connector = connectorFor(project.root, chosen);
  requireValidConfig(project);
  const before = await readGrant(project);
  const grant = structuredClone(before);
  const steps: FileStep[] = [];
  const step = (
    file: string,
    old: TextFile | undefined,
    { text, added }: ReturnType<typeof withEntries>,
    { excluded, isExecutable }: Pick<FileStep, 'excluded' | 'isExecutable'> = { excluded: false },
  ): void => {
    steps.push({ file, old, text, excluded, isExecutable });
    grant.added[file] = [...new Set([...(grant.added[file] ?? []), ...(old ? [] : [WHOLE_FILE]), ...added])];
  };

  const untouched = await untouchableFiles(project, connector);
  const obstacle = relayObstacle(connector, untouched);
  if (asked.relay && obstacle) throw new BatonError('usage', obstacle);
  const relay = !obstacle && (asked.relay ?? before.relay.includes(connector.id));
  grant.relay = [...before.relay.filter((id) => id !== connector.id), ...(relay ? [connector.id] : [])];
  const files = [...connector.files, ...((relay && connector.relay?.files) || [])];
  for (const settings of files.filter(({ name }) => !untouched.includes(name))) {
    const { name } = settings;
    if (settings.isImport && !(await needsImport(agentById(connector.id), project))) continue;
    const old = await readTextFile(project, name);
    const privacy = await privacyOf(project, settings, old !== undefined);
    const options = {
      isPortable: privacy === 'shared',
      formatting: await formattingOf(project, name),
      earlier: before.added[name],
      relay,
    };
    const edit = settings.add(old?.text, options);
    // Private mode keeps a backup of each file that Baton has excluded.
    step(name, old, edit, {
      excluded: privacy === 'excluded' || project.isPrivate,
      isExecutable: settings.isExecutable,
    });
  }
  const settings = await personalSettings(project);
  if (Object.keys(settings).length > 0) {
    const file = await settingsFile(project);
    const old = await readTextFile(project, file);
    step(file, old, withEntries(file, old?.text, settingEntries(settings, true), await formattingOf(project, file)));
    Object.assign(grant.settings, settings);
  }
  // Rewritten hooks have not fired yet, and an agent may require a new review of them.
  const hooks = steps.find(({ file }) => file === connector.files[0].name);
  if (!grant.connected[connector.id] || (hooks && isChange(hooks))) {
    grant.connected[connector.id] = new Date().toISOString();
  }
  grant.inherited = grant.inherited.filter((id) => id !== connector.id);
  grant.declined = without(grant.declined, [connector.id]);
  grant.allowed = await commandsOf(project);
  const newlyAllowed = grant.allowed.filter((command) => !before.allowed.includes(command));
  return { connector, steps, grant, newlyAllowed, untouched };
}

/** Why the relay cannot be turned on for this agent. `untouched` are the files that private mode does not write to. */
export function relayObstacle({ name, relay }: Connector, untouched: readonly string[]): Text | undefined {
  if (!relay) return msg`${name} cannot relay. After a handoff, it asks you to start a fresh session.`;
  const file = relay.needs.find((needed) => untouched.includes(needed));
  return file && msg`${name} cannot relay here: private mode leaves ${file} alone, since git sees it.`;
}

export async function planDisconnect(project: Project, chosen: Connector): Promise<ConnectPlan> {
  const connector = connectorFor(project.root, chosen);
  const { connected, added, ...rest } = await readGrant(project);
  const isLast = Object.keys(connected).every((id) => id === connector.id);
  const untouched = await untouchableFiles(project, connector);
  const others = CONNECTORS.filter(({ id }) => id !== connector.id && id in connected);
  const kept = [...untouched, ...others.flatMap(({ files }) => files.map(({ name }) => name))];
  const files: Pick<SettingsFile, 'name' | 'remove'>[] = [...connector.files, ...(connector.relay?.files ?? [])].filter(
    ({ name }) => !kept.includes(name),
  );
  const config = await settingsFile(project);
  const removeSettings: SettingsFile['remove'] = (old, pointers) =>
    withoutEntries(config, old, settingEntries(rest.settings, false), pointers);
  if (isLast) files.push({ name: config, remove: removeSettings });

  const steps: FileStep[] = [];
  for (const settings of files) {
    const { name } = settings;
    const old = await readTextFile(project, name);
    // Without a record, as after the folder was moved, every entry that looks like Baton's is removed.
    const wasAdded = (pointer: string): boolean => added[name]?.includes(pointer) ?? true;
    const text = old && settings.remove(old.text, added[name]);
    const isEmptied = text !== old?.text && wasAdded(WHOLE_FILE) && /^\s*(?:\{\s*\}\s*)?$/.test(text ?? '');
    steps.push({ file: name, old, text: isEmptied ? undefined : text, excluded: false });
  }
  const names = files.map(({ name }) => name);
  const grant = {
    connected: without(connected, [connector.id]),
    added: without(added, names),
    allowed: isLast ? [] : rest.allowed,
    relay: rest.relay.filter((id) => id !== connector.id),
    settings: isLast ? {} : rest.settings,
    inherited: rest.inherited.filter((id) => id !== connector.id),
    declined: without(rest.declined, [connector.id]),
  };
  return { connector, steps, grant, newlyAllowed: [], untouched };
}

function without<T>(record: Record<string, T>, keys: string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}

/** In private mode, the settings files whose changes git would see. */
export async function untouchableFiles(project: Project, { files }: Connector): Promise<string[]> {
  const names: string[] = [];
  for (const settings of project.isPrivate ? files : []) {
    const exists = existsSync(path.join(project.root, settings.name));
    if ((await privacyOf(project, settings, exists)) === 'shared') names.push(settings.name);
  }
  return names;
}

/** Local paths may be written only to a file that git ignores. One that the user created and git sees is never excluded. */
async function privacyOf(
  { repo, root, isPrivate }: Project,
  { name, isPersonal, provides }: SettingsFile,
  exists: boolean,
): Promise<'shared' | 'ignored' | 'excluded'> {
  if (!repo) return 'ignored';
  // Instructions have no path, and users add to them. A merge would overwrite a file that git ignores.
  if (provides === 'instructions' && !isPrivate) return 'shared';
  if ((await realName(root, name)) !== name || !(await canExclude(repo, name))) return 'shared';
  if (excludedNames(repo, 'connection').includes(name)) return 'excluded';
  // Another branch may lack the rule that ignores it.
  return !exists || isPersonal || (await isIgnored(repo, name)) ? 'excluded' : 'shared';
}

/** Editor settings that affect the threshold. Hooks can only see them if they are copied into the config. */
async function personalSettings(project: Project): Promise<Record<string, unknown>> {
  const own = await readConfig(project);
  const { handoffAt, contextWindow } = project.config;
  return {
    ...(own.handoffAt === undefined && { handoffAt }),
    ...(own.contextWindow === undefined && contextWindow !== undefined && { contextWindow }),
  };
}

/** A value that the user has changed since Connect is no longer recognized, so it is kept. */
function settingEntries(settings: Record<string, unknown>, replacesNull: boolean): JsonEntry[] {
  return Object.entries(settings).map(([key, value]) => ({
    path: [key],
    inArray: false,
    value,
    recognises: (found) => (replacesNull && found === null) || isDeepStrictEqual(found, value),
  }));
}

/** Writes exactly what the user saw, or nothing. Files are excluded first, so a kill cannot expose a local path. */
export async function applyPlan(project: Project, { connector, steps, grant }: ConnectPlan): Promise<void> {
  const { repo, root } = project;
  const isConnecting = connector.id in grant.connected;
  await requireWritableData(project);
  await withFilesLock(project, async () => {
    for (const { file, old } of steps) {
      if ((await readTextFile(project, file))?.text !== old?.text) {
        throw new BatonError('blocked', msg`${file} has changed meanwhile, so nothing was written. Try again.`);
      }
    }
    if (isConnecting) await beginGuard(project);
    if (isConnecting) await writeGrant(project, grant);
    for (const step of steps) {
      const { file, old, text, excluded, isExecutable } = step;
      const mode = isExecutable ? 0o777 : undefined;
      if (repo && excluded) await setExcluded(repo, 'connection', file, true);
      if (isChange(step)) {
        await (text === undefined ? remove(root, file) : writeTextFile(project, file, old, text, mode));
      }
      if (repo && !excluded) await setExcluded(repo, 'connection', file, false);
    }
    if (!isConnecting) await writeGrant(project, grant);
  });
}

async function remove(root: string, name: string): Promise<void> {
  await rm(path.join(root, name), { force: true });
  // `rmdir` fails if a folder contains other files, which is intended.
  for (const folder of parentsOf(name).toReversed()) await rmdir(path.join(root, folder)).catch(() => undefined);
}
