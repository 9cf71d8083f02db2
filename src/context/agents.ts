import os from 'node:os';
import path from 'node:path';
import type { Agent, AgentHomes, AgentId } from './agent';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { gemini } from './gemini';
import { reported } from './reported';

export const AGENTS: Record<AgentId, Agent> = { 'claude-code': claudeCode, codex, 'gemini-cli': gemini, reported };

/** "Claude Code, Codex or Gemini CLI": those whose transcripts Baton reads. */
export const AGENT_NAMES = Object.values(AGENTS)
  .flatMap(({ name, command }) => (command ? [name] : []))
  .join(', ')
  .replace(/, (?!.*,)/, ' or ');

/** Found as the agent finds it. */
export function homeOf(agent: Agent, homes: AgentHomes = {}): string {
  const named = homes[agent.id] || process.env[agent.home.variable];
  return named
    ? path.resolve(named.replace(/^~(?=$|[\\/])/, os.homedir()))
    : path.join(os.homedir(), agent.home.folder);
}

/** The ids of the sessions in whose shells this process runs, going by the environment. */
export function sessionsOfThisShell(): string[] {
  return Object.values(AGENTS).flatMap(({ sessionVariable }) => process.env[sessionVariable] || []);
}

/** The agent whose shell this process runs in, going by the environment. */
export function agentOfThisShell(): Agent | undefined {
  return Object.values(AGENTS).find(({ shellVariables }) => shellVariables.some((name) => process.env[name]));
}
