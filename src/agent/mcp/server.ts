// `baton mcp`: the tools, over standard input and output.
import { existsSync } from 'node:fs';
import { version } from '../../../package.json';
import type { AgentId } from '../../adapters/agent';
import { AGENTS, homeOf } from '../../adapters/registry';
import { fillTemplate } from '../../base/text';
import { findSessionAnywhere } from '../../context/session-finder';
import { openProject } from '../../git/project';
import { findRoot } from '../../notes/find-root';
import { isInRun } from '../agents-shell';
import { batonInShell } from '../baton-command';
import { connectNewWorktrees } from '../connect/worktrees';
import { readHookCache } from '../hook/cache';
import instructions from '../prompts/instructions.md';
import { callTool, type Caller } from '../tools/tool';
import { TOOLS } from '../tools/tools';
import type { McpRequest } from './sdk';

export interface ServerOptions {
  folder: string;
  /** The folder was given explicitly, so it applies even if the session moves. */
  isFixed: boolean;
  /** False for an agent whose sessions Baton cannot read, so that its calls are not attributed to another session. */
  hasSessions: boolean;
  /** The only agent that calls this server. A call that names none of its sessions is attributed to no session. */
  agent?: AgentId | undefined;
}

export async function serveMcp(options: ServerOptions): Promise<void> {
  const { serveTools } = await import('./sdk');
  // A check runs in a process group of its own, and must not outlive the agent.
  const ending = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      ending.abort();
      process.stdin.destroy();
    });
  }
  process.stdin.once('end', () => ending.abort());
  serveTools(
    version,
    fillTemplate(instructions, { baton: batonInShell() }).trim(),
    Object.entries(TOOLS).map(([name, tool]) => ({
      name,
      description: tool.about,
      parameters: tool.parameters,
      readOnly: tool.readOnly ?? false,
      call: (given, request) =>
        callTool(tool, given, () =>
          callerOf(options, { ...request, signal: AbortSignal.any([request.signal, ending.signal]) }),
        ),
    })),
  );
}

/** A server outlives `/clear` and a move into a worktree, so its own environment and folder are only fallbacks. */
async function callerOf(
  { folder, isFixed, hasSessions, agent: only }: ServerOptions,
  { meta, signal }: McpRequest,
): Promise<Caller> {
  const callers = AGENTS.filter(({ id }) => id === (only ?? id)).flatMap(
    (agent) => agent.mcpCaller?.(meta, homeOf(agent)) ?? [],
  );
  const named = await innermost([...new Set(callers.flatMap(({ session }) => session ?? []))], folder);
  const session = hasSessions ? (named ?? (only === undefined ? undefined : null)) : null;
  const followed = session && !isFixed ? readHookCache({ session, subagent: undefined })?.root : undefined;
  const root = followed && existsSync(followed) ? followed : await findRoot(folder);
  const callId = callers.find((caller) => caller.callId !== undefined)?.callId;
  const project = { ...(await openProject(root)), callers: session ? [session] : [] };
  await connectNewWorktrees(project);
  return { project, session, callId, isInRun: isInRun(), signal };
}

/** An agent inherits the variables of the agent that started it, but that one is silent while it waits. */
async function innermost(ids: readonly string[], folder: string): Promise<string | undefined> {
  if (ids.length < 2) return ids[0];
  const sessions = await Promise.all(ids.map((id) => findSessionAnywhere(id, folder, {})));
  return sessions.filter((session) => session !== undefined).sort((a, b) => b.lastActive.localeCompare(a.lastActive))[0]
    ?.id;
}
