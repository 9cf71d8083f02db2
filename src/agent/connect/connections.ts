// Which agents are connected to a project, and whether their hooks have really fired.
import path from 'node:path';
import { collectProblem, type Problem } from '../../base/errors';
import { readTextFile } from '../../base/text-file';
import type { Project } from '../../git/project';
import type { Journal } from '../../journal/journal';
import { CLIENTS, type Client, type SettingsFile } from './clients';
import { grantFile, readGrant } from './grant';
import { hasEntry, type JsonEntry } from './json-entries';
import { untouchableFiles } from './plan';
import { serverIn } from './toml-table';

export interface Connection {
  client: Client;
  /** Settings files that lack Baton's entries, or cannot be read. */
  missing: string[];
  /** Settings files that lack the entries because private mode does not write to them. */
  untouched: string[];
  problems: Problem[];
  /** When a session last started to call the current version of the hooks. */
  firedAt: string | null;
}

export async function readConnections(project: Project, journal: Journal | undefined): Promise<Connection[]> {
  const grant = await collectProblem([], () => readGrant(project));
  const connections: Connection[] = [];
  for (const client of Object.values(CLIENTS)) {
    const problems: Problem[] = [];
    const present = await Promise.all(client.files.map((file) => collectProblem(problems, () => isIn(project, file))));
    const since = grant?.connected[client.id];
    if (since === undefined && !present[0]) continue;
    const fired = journal?.all('hook').find(({ data, time }) => data.agent === client.id && time >= (since ?? ''));
    const lacking = client.files.filter((_, index) => !present[index]).map(({ name }) => name);
    const untouched = (await untouchableFiles(project, client)).filter((name) => lacking.includes(name));
    const missing = lacking.filter((name) => !untouched.includes(name));
    connections.push({ client, missing, untouched, problems, firedAt: fired?.time ?? null });
  }
  return connections;
}

/** The files that `readConnections` depends on, apart from the journal. */
export function connectionInputs(project: Project): string[] {
  const names = Object.values(CLIENTS).flatMap(({ files }) => files.map(({ name }) => name));
  return [grantFile(project), ...names.map((name) => path.join(project.root, name))];
}

/** Whether this session calls Baton's hooks. */
export function isHooked(session: string, connections: readonly Connection[], journal: Journal | undefined): boolean {
  const agent = journal?.latest('hook', session)?.data.agent;
  return connections.some((connection) => connection.client.id === agent && hasHooks(connection));
}

export function hasHooks({ client, missing, untouched }: Connection): boolean {
  return ![...missing, ...untouched].includes(client.files[0].name);
}

async function isIn(project: Project, settings: SettingsFile): Promise<boolean> {
  const text = (await readTextFile(project, settings.name))?.text ?? '';
  return 'entries' in settings
    ? settings.entries(true).every((entry) => isOptional(entry) || hasEntry(settings.name, text, entry))
    : serverIn(settings.name, text) !== undefined;
}

/** Users may remove the permission to be asked each time. Without `SessionEnd`, a session ends by inactivity. */
function isOptional({ path: [key, event] }: JsonEntry): boolean {
  return key === 'permissions' || event === 'SessionEnd';
}
