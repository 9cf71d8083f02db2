// Which project and session a hook is about.
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { BatonError, ifExists } from '../../base/errors';
import { isInside, resolveLinks } from '../../base/paths';
import { AGENTS } from '../../context/agents';
import type { Session } from '../../context/session';
import { readSession } from '../../context/session-finder';
import { openProject, type Project } from '../../git/project';
import { findRoot } from '../../notes/find-root';
import type { HookCall } from './call';

/** A `cd` in the agent's shell moves the hook's folder, but not the session's project. */
export async function projectOf({ agent, transcript, cwd }: HookCall): Promise<Project> {
  const here = await resolveLinks(path.resolve(cwd));
  const identity = transcript && (await ifExists(AGENTS[agent].identify(transcript)).catch(() => undefined));
  const begun = typeof identity === 'object' ? await resolveLinks(identity.cwd) : undefined;
  const named = agent === 'claude-code' ? process.env.CLAUDE_PROJECT_DIR || undefined : undefined;
  const start = begun !== undefined && isInside(begun, here) ? begun : (named ?? here);
  return openProject(await findRoot(await realpath(start)));
}

/** Undefined in a subagent, and while the transcript does not exist or say whose it is. */
export async function sessionOf({ subagent, transcript }: HookCall, { config }: Project): Promise<Session | undefined> {
  if (subagent !== undefined || transcript === undefined) return undefined;
  try {
    return await readSession(transcript, config);
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}
