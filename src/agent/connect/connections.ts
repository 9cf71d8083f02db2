// Which agents are connected to a project, and whether their hooks have really fired.
import path from 'node:path';
import { connectorFor, type Connector, type SettingsFile } from '../../adapters/connector';
import { CONNECTORS } from '../../adapters/registry';
import { collectProblem, type Problem } from '../../base/errors';
import { readTextFile } from '../../base/text-file';
import type { Project } from '../../git/project';
import type { Journal } from '../../journal/journal';
import { grantFile, readGrant } from './grant';
import { untouchableFiles } from './plan';
import { pluginInputs, pluginState } from './plugin';

export interface Connection {
  connector: Connector;
  /** Settings files that lack Baton's entries, or cannot be read. */
  missing: string[];
  /** Settings files that lack the entries because private mode does not write to them. */
  untouched: string[];
  problems: Problem[];
  /** False if the agent has only the plugin, so that there is nothing to disconnect. */
  isConnected: boolean;
  /** The hooks come from the agent's plugin, not from Connect. */
  isByPlugin: boolean;
  /** When a session last started to call the current version of the hooks. */
  firedAt: string | null;
  /** The agents that have called them. */
  firedBy: string[];
  /** Whether its sessions relay. */
  relays: boolean;
}

export async function readConnections(project: Project, journal: Journal | undefined): Promise<Connection[]> {
  const grant = await collectProblem([], () => readGrant(project));
  const connections: Connection[] = [];
  for (const connector of CONNECTORS.map((known) => connectorFor(project.root, known))) {
    const problems: Problem[] = [];
    const has = (file: SettingsFile): Promise<boolean | undefined> =>
      collectProblem(problems, () => isInstalled(project, file));
    const since = grant?.connected[connector.id];
    const [first, ...others] = connector.files;
    const hasFirst = await has(first);
    const isConnected = since !== undefined || hasFirst === true;
    const isByPlugin = !hasFirst && pluginState(connector, project.root) === 'active';
    if (!isConnected && !isByPlugin) continue;
    const present = [hasFirst, ...(await Promise.all(others.map(has)))];
    const calls = (journal?.all('hook') ?? []).filter(({ time }) => time >= (since ?? ''));
    const fired = calls.find(({ data }) => connector.agents.includes(data.agent));
    const firedBy = connector.agents.filter((id) => calls.some(({ data }) => data.agent === id));
    const lacking = connector.files.filter((_, index) => isConnected && !present[index]).map(({ name }) => name);
    const untouched = (await untouchableFiles(project, connector)).filter((name) => lacking.includes(name));
    const missing = lacking.filter((name) => !untouched.includes(name));
    const relays = grant?.relay.includes(connector.id) ?? false;
    connections.push({
      connector,
      missing,
      untouched,
      problems,
      isConnected,
      isByPlugin,
      firedAt: fired?.time ?? null,
      firedBy,
      relays,
    });
  }
  return connections;
}

/** The files that `readConnections` depends on, apart from the journal. */
export function connectionInputs(project: Project): string[] {
  const names = CONNECTORS.flatMap(({ files }) => files.map(({ name }) => name));
  return [
    grantFile(project),
    ...names.map((name) => path.join(project.root, name)),
    ...CONNECTORS.flatMap((connector) => pluginInputs(connector, project.root)),
  ];
}

/** Whether this session calls Baton's hooks. */
export function isHooked(session: string, connections: readonly Connection[], journal: Journal | undefined): boolean {
  const agent = journal?.latest('hook', session)?.data.agent ?? '';
  return connections.some((connection) => connection.connector.agents.includes(agent) && hasHooks(connection));
}

export function hasHooks({
  connector,
  missing,
  untouched,
  isByPlugin,
}: Pick<Connection, 'connector' | 'missing' | 'untouched'> & { isByPlugin?: boolean }): boolean {
  if (isByPlugin) return true;
  return !connector.files.some(
    ({ name, provides }) => provides === 'hooks' && [...missing, ...untouched].includes(name),
  );
}

export async function isInstalled(project: Project, settings: SettingsFile): Promise<boolean> {
  return settings.isInstalled((await readTextFile(project, settings.name))?.text ?? '');
}
