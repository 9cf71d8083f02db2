// The user's `baton.*` settings.
import * as vscode from 'vscode';
import type { Agent, AgentHomes } from '../adapters/agent';
import { AGENTS, homeOf } from '../adapters/registry';
import { validSettings, type Config } from '../base/config';

/** Personal defaults, which `.baton/config.json` overrides. */
export function configDefaults(folder: vscode.Uri): Partial<Config> {
  const settings = vscode.workspace.getConfiguration('baton', folder);
  return validSettings(
    Object.fromEntries(['handoffAt', 'urgentAt', 'contextWindow'].map((key) => [key, settings.get(key)])),
  );
}

export function agentHomes(): AgentHomes {
  const settings = vscode.workspace.getConfiguration('baton');
  const chosen = AGENTS.map(({ id, home }) => [id, home.setting && settings.get<string>(home.setting)] as const);
  return Object.fromEntries(chosen);
}

/** The environment variables that give agents the folders from the user's settings. */
export function agentVariables(agents: readonly Agent[]): Record<string, string> {
  const homes = agentHomes();
  return Object.fromEntries(
    agents.flatMap((agent) =>
      homes[agent.id] && agent.home.variable ? [[agent.home.variable, homeOf(agent, homes)]] : [],
    ),
  );
}

/** These have machine scope, so a workspace cannot set them. */
export function claudeSettings(): { model?: string; baseUrl?: string; threads: boolean } {
  const settings = vscode.workspace.getConfiguration('baton.claude');
  return { model: settings.get('model'), baseUrl: settings.get('baseUrl'), threads: settings.get('threads', false) };
}

export function notificationsEnabled(): boolean {
  return vscode.workspace.getConfiguration('baton').get('notifications', true);
}
