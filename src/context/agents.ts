import os from 'node:os';
import path from 'node:path';
import { commaList, msg } from '../base/message';
import type { Agent, AgentHomes, AgentId } from './agent';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { gemini } from './gemini';
import { reported } from './reported';

export const AGENTS: Record<AgentId, Agent> = { 'claude-code': claudeCode, codex, 'gemini-cli': gemini, reported };

const NAMES = Object.values(AGENTS).flatMap(({ name, command }) => (command ? [name] : []));
/** "Claude Code, Codex or Gemini CLI": the agents whose transcripts Baton reads. */
export const AGENT_NAMES = msg`${commaList(NAMES.slice(0, -1))} or ${NAMES.at(-1) ?? ''}`;

/** The agent's home folder, resolved as the agent resolves it. */
export function homeOf(agent: Agent, homes: AgentHomes = {}): string {
  const named = homes[agent.id] || process.env[agent.home.variable];
  return named
    ? path.resolve(named.replace(/^~(?=$|[\\/])/, os.homedir()))
    : path.join(os.homedir(), agent.home.folder);
}

/** The ids of the sessions that started this process, according to the environment. */
export function sessionsOfThisShell(): string[] {
  return Object.values(AGENTS).flatMap(({ sessionVariable }) => process.env[sessionVariable] || []);
}

/** The agent that started this process, according to the environment. */
export function agentOfThisShell(): Agent | undefined {
  return Object.values(AGENTS).find(({ shellVariables }) => shellVariables.some((name) => process.env[name]));
}
