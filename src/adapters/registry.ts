// The one list of agents. Nothing else outside their folders names one. Each aspect has a table of its own, so that a
// bundle contains only the aspects that it uses.
import { orList, type Text } from '../base/message';
import type { Agent, AgentHomes, AgentId } from './agent';
import { claudeCode } from './claude-code/agent';
import { claudeConnector } from './claude-code/connector';
import { claudeHeadless } from './claude-code/headless';
import { claudeHooks } from './claude-code/hooks';
import { claudeRelay } from './claude-code/relay';
import { cline } from './cline/agent';
import { clineConnector } from './cline/connector';
import { clineHooks } from './cline/hooks';
import { codex } from './codex/agent';
import { codexConnector } from './codex/connector';
import { codexHeadless } from './codex/headless';
import { codexHooks } from './codex/hooks';
import { codexRelay } from './codex/relay';
import type { Connector } from './connector';
import { copilotChat } from './copilot-chat/agent';
import { copilotChatHooks } from './copilot-chat/hooks';
import { copilotChatRelay } from './copilot-chat/relay';
import { copilotCli } from './copilot-cli/agent';
import { copilotConnector } from './copilot-cli/connector';
import { copilotCliHooks } from './copilot-cli/hooks';
import { geminiCli } from './gemini-cli/agent';
import { geminiConnector } from './gemini-cli/connector';
import { geminiHooks } from './gemini-cli/hooks';
import { geminiRelay } from './gemini-cli/relay';
import type { Headless } from './headless';
import { resolveHome } from './home';
import type { Hooks } from './hooks';
import { kilo } from './kilo/agent';
import { kiloConnector } from './kilo/connector';
import { kiloHooks } from './kilo/hooks';
import { opencode } from './opencode/agent';
import { opencodeConnector } from './opencode/connector';
import { opencodeHooks } from './opencode/hooks';
import type { RelayRoute } from './relay';
import { reported } from './reported/agent';

export const AGENTS: readonly Agent[] = [
  claudeCode,
  codex,
  copilotChat,
  copilotCli,
  geminiCli,
  opencode,
  kilo,
  cline,
  reported,
];

/** The first that recognises a call answers it. */
export const HOOKS: readonly Hooks[] = [
  opencodeHooks,
  kiloHooks,
  clineHooks,
  codexHooks,
  copilotChatHooks,
  copilotCliHooks,
  geminiHooks,
  claudeHooks,
];

export const CONNECTORS: readonly Connector[] = [
  claudeConnector,
  codexConnector,
  copilotConnector,
  geminiConnector,
  opencodeConnector,
  kiloConnector,
  clineConnector,
];

export const RELAY_ROUTES: readonly RelayRoute[] = [claudeRelay, codexRelay, copilotChatRelay, geminiRelay];

export const HEADLESS: readonly Headless[] = [claudeHeadless, codexHeadless];

export function agentById(id: AgentId): Agent {
  const agent = AGENTS.find((known) => known.id === id);
  if (!agent) throw new Error(`No agent has the id ${id}.`);
  return agent;
}

/** The agents whose transcripts Baton reads, as a phrase. */
export function agentNames(): Text {
  return orList(AGENTS.filter((agent) => agent !== reported).map(({ name }) => name));
}

/** The files in a project from which agents take their instructions. */
export function instructionFiles(): string[] {
  return [...new Set(['AGENTS.md', ...AGENTS.flatMap(({ files }) => files.instructions ?? [])])];
}

export function homeOf(agent: Agent, homes: AgentHomes = {}): string {
  return resolveHome(agent.home, homes[agent.id]);
}

/** The id that the environment gives for a session of this agent. */
function sessionOfThisShell(agent: Agent): string | undefined {
  const { shell } = agent;
  return (shell.sessionVariable && process.env[shell.sessionVariable]) || shell.findSession?.(homeOf(agent));
}

/** The ids of the sessions that started this process, according to the environment. */
export function sessionsOfThisShell(): string[] {
  return AGENTS.flatMap((agent) => sessionOfThisShell(agent) ?? []);
}

/** The agent that started this process, according to the environment. */
export function agentOfThisShell(): Agent | undefined {
  return AGENTS.find(({ shell }) => shell.variables.some((name) => process.env[name]));
}
