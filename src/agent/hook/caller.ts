// What the slow path can find out about a hook's caller: its agent, its project and its session.
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import type { Agent } from '../../adapters/agent';
import type { Hooks } from '../../adapters/hooks';
import { agentById, CONNECTORS } from '../../adapters/registry';
import type { Identity } from '../../adapters/sessions';
import { ancestorNamed } from '../../base/ancestors';
import { BatonError, collectProblem } from '../../base/errors';
import { isInside, resolveLinks } from '../../base/paths';
import { identityOf } from '../../base/process';
import type { Session } from '../../context/session';
import { readSession } from '../../context/session-finder';
import { openProject, type Project } from '../../git/project';
import { findRoot } from '../../notes/find-root';
import type { Holder } from '../../sessions/holds';
import { isInstalled } from '../connect/connections';
import type { HookCall } from './call';

export function agentOf({ caller }: HookCall): Agent | undefined {
  return caller && agentById(caller.agent);
}

async function identify({ agent }: Hooks, transcript: string | undefined): Promise<Identity | undefined> {
  const identity =
    transcript &&
    (await agentById(agent)
      .sessions.identify(transcript)
      .catch(() => undefined));
  return typeof identity === 'object' ? identity : undefined;
}

/** If the input does not show the agent, its transcript may. */
export async function withCaller(call: HookCall): Promise<HookCall> {
  for (const caller of call.candidates) {
    if ((await identify(caller, call.transcript))?.id === call.session) return { ...call, caller };
  }
  return call;
}

/** A `cd` in the agent's shell changes the hook's folder, but not the session's project. */
export async function projectOf({ caller, transcript, cwd, startFolder, session }: HookCall): Promise<Project> {
  const here = await resolveLinks(path.resolve(cwd));
  const identity = caller && (await identify(caller, transcript));
  const begun = identity && (await resolveLinks(identity.cwd));
  const start = begun !== undefined && isInside(begun, here) ? begun : (startFolder ?? here);
  return { ...(await openProject(await findRoot(await realpath(start)))), callers: [session] };
}

/** An agent that runs both its own hooks and another agent's must be answered only once. */
export async function isDuplicate({ caller, isBorrowed }: HookCall, project: Project): Promise<boolean> {
  const own = isBorrowed ? CONNECTORS.find(({ id }) => id === caller?.connector)?.files[0] : undefined;
  return own !== undefined && (await collectProblem([], () => isInstalled(project, own))) === true;
}

/** Undefined in a subagent, for an unknown agent, and while the transcript is missing or has no header. */
export async function sessionOf(
  { caller, subagent, transcript }: HookCall,
  { config }: Project,
): Promise<Session | undefined> {
  if (!caller || subagent !== undefined || transcript === undefined) return undefined;
  try {
    return await readSession(transcript, config, { agents: [agentById(caller.agent)] });
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}

/** The identity of the agent's process, for an agent that keeps no record of it. */
export function processOf(call: HookCall): string | undefined {
  const agent = agentOf(call);
  const pid = agent?.terminal && !agent.sessions.processOf ? ancestorNamed(agent.terminal.command)?.pid : undefined;
  return pid === undefined ? undefined : identityOf(pid);
}

/** A new session has no transcript yet, so the call is all that is known of it. */
export function holderOfCall(call: HookCall): Holder {
  const [agent, file] = [agentOf(call), call.transcript];
  return {
    id: call.session,
    agentName: agent?.name ?? 'an agent',
    transcript: agent && file !== undefined ? { agent: agent.id, file } : null,
  };
}
