// Which session is calling, and in which project. One server outlives `/clear` and a move into a worktree, so its own
// environment and folder are only the last resort.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { stringAt, tryParse } from '../../base/json';
import { AGENTS, homeOf } from '../../context/agents';
import { openProject } from '../../git/project';
import { findRoot } from '../../notes/find-root';
import { readMemo } from '../hook/memo';
import { isInRun } from '../in-run';
import type { Caller } from '../tools/tool';
import type { Request } from './sdk';

export interface ServerOptions {
  folder: string;
  /** The folder was named, and holds wherever the session goes. */
  isFixed: boolean;
  /** False for an agent whose sessions Baton cannot read, so that it is not taken for another. */
  hasSessions: boolean;
}

export async function callerOf(
  { folder, isFixed, hasSessions }: ServerOptions,
  { meta, signal }: Request,
): Promise<Caller> {
  const session = hasSessions ? (stringAt(meta, 'sessionId') ?? (await parentSession())) : null;
  const followed = session && !isFixed ? readMemo({ session, subagent: undefined })?.root : undefined;
  const root = followed && existsSync(followed) ? followed : await findRoot(folder);
  const callId = stringAt(meta, 'claudecode/toolUseId');
  return { project: await openProject(root), session, callId, isInRun: isInRun(), signal };
}

/** Claude Code keeps a file for each of its processes. */
async function parentSession(): Promise<string | undefined> {
  const file = path.join(homeOf(AGENTS['claude-code']), 'sessions', `${process.ppid}.json`);
  return stringAt(tryParse(await readFile(file, 'utf8').catch(() => '')), 'sessionId');
}
