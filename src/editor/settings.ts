// The user's `baton.*` settings.
import * as vscode from 'vscode';
import { validSettings, type Config } from '../base/config';
import type { Agent, AgentHomes } from '../context/agent';
import { homeOf } from '../context/agents';

/** Personal defaults, which `.baton/config.json` overrides. */
export function configDefaults(folder: vscode.Uri): Partial<Config> {
  const settings = vscode.workspace.getConfiguration('baton', folder);
  return validSettings(
    Object.fromEntries(['handoffAt', 'urgentAt', 'contextWindow'].map((key) => [key, settings.get(key)])),
  );
}

export function agentHomes(): AgentHomes {
  const settings = vscode.workspace.getConfiguration('baton');
  return {
    'claude-code': settings.get<string>('claudeConfigDir'),
    codex: settings.get<string>('codexHome'),
    'gemini-cli': settings.get<string>('geminiHome'),
  };
}

/** The environment variables that give agents the folders from the user's settings. */
export function agentVariables(agents: readonly Agent[]): Record<string, string> {
  const homes = agentHomes();
  return Object.fromEntries(
    agents.filter(({ id }) => homes[id]).map((agent) => [agent.home.variable, homeOf(agent, homes)]),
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
