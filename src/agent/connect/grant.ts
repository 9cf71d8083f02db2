// The permissions that the user has given a project. They are in `BATON_HOME`, so a repository cannot set them.
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { writeAtomic } from '../../base/atomic-file';
import { FileError, ifExists } from '../../base/errors';
import { arrayAt, at, isRecord, numberAt, tryParse } from '../../base/json';
import { msg } from '../../base/message';
import { projectHome } from '../../git/layout';
import type { Project } from '../../git/project';

const FORMAT = 1;

export interface Grant {
  /** When each agent's hooks were last written. */
  connected: Record<string, string>;
  /** The exact commands that hooks and MCP may run. */
  allowed: string[];
  /** The agents whose sessions relay. */
  relay: string[];
  /** What Connect added to each file. An empty string means that Connect created the file. */
  added: Record<string, string[]>;
  /** The settings that Connect put into the config. */
  settings: Record<string, unknown>;
  /** The agents that are connected only because another worktree's are. */
  inherited: string[];
  /** When each agent was disconnected from this worktree alone, which therefore does not inherit it. */
  declined: Record<string, string>;
}

export function grantFile({ root }: Pick<Project, 'root'>): string {
  return path.join(projectHome(root), 'connection.json');
}

/** A missing or damaged file grants nothing. */
export async function readGrant(project: Pick<Project, 'root'>): Promise<Grant> {
  const file = grantFile(project);
  const stored = tryParse((await ifExists(readFile(file, 'utf8'))) ?? '');
  if ((numberAt(stored, 'v') ?? 0) > FORMAT) {
    throw new FileError(file, null, msg`This was written by a newer Baton, and is left untouched. Update Baton.`);
  }
  const members = (key: string): [string, unknown][] => {
    const value = at(stored, key);
    return isRecord(value) ? Object.entries(value) : [];
  };
  const texts = (...keys: string[]): string[] => arrayAt(stored, ...keys).filter((text) => typeof text === 'string');
  const times = (key: string): Record<string, string> =>
    Object.fromEntries(members(key).map(([agent, time]) => [agent, String(time)]));
  return {
    connected: times('connected'),
    allowed: texts('allowed'),
    relay: texts('relay'),
    added: Object.fromEntries(members('added').map(([name]) => [name, texts('added', name)])),
    settings: Object.fromEntries(members('settings')),
    inherited: texts('inherited'),
    declined: times('declined'),
  };
}

export async function writeGrant(project: Pick<Project, 'root'>, grant: Grant): Promise<void> {
  const file = grantFile(project);
  if (Object.keys({ ...grant.connected, ...grant.declined }).length === 0) await rm(file, { force: true });
  else await writeAtomic(file, `${JSON.stringify({ v: FORMAT, root: project.root, ...grant }, null, 2)}\n`, 0o600);
}

export async function isAllowed(project: Project, command: string): Promise<boolean> {
  return (await readGrant(project)).allowed.includes(command);
}
