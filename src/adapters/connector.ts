// What Connect writes into a project, so that an agent calls Baton.
import type { Formatting } from '../base/formatting';
import type { Text } from '../base/message';
import type { AgentId } from './agent';

export interface Connector {
  /** Connect's records and the hooks' `--agent` contain it. */
  id: string;
  /** As in `baton connect WORD`. */
  word: string;
  name: string;
  /** The agents that read these files. */
  agents: AgentId[];
  /** The first has hooks. A file that several connectors list stays until the last of them is disconnected. */
  files: [SettingsFile, ...SettingsFile[]];
  /** Whether the agent gets Baton's MCP tools, and whether it asks the user before it calls one. */
  tools: 'approved' | 'asked' | 'absent';
  /** Absent if none of its agents can relay. */
  relay?: RelaySetup;
  /** What the user still has to do. */
  nextStep: Text;
  /** Why the hooks may not have fired. */
  troubleshooting: Text;
  /** The command that adds the MCP server to the user's own settings. `baton` is shell text that runs Baton. */
  addServer?(baton: string): string;
  /** Settings that keep the hooks from running, each with its remedy. */
  obstacles?(root: string): Text[];
  plugin?: AgentPlugin;
  /** For a connector whose files or advice depend on what the project already has. */
  forProject?(root: string): Connector;
}

export interface RelaySetup {
  /** How it works in this agent, and what that changes. */
  about: Text;
  /** It changes more of the agent than its context, so Set Up does not choose it by default. */
  hasSideEffects?: true;
  /** The names of those of the connector's files without which it cannot work. */
  needs: string[];
  /** Files that only the relay needs. They do nothing while it is off, so they stay until Disconnect. */
  files?: SettingsFile[];
}

/** Baton's plugin for the agent, which brings the hooks and the MCP server to projects that lack Connect's. */
export interface AgentPlugin {
  isEnabled(root: string): boolean;
  /** The files that can enable or disable it. */
  settingsFiles(root: string): string[];
  /** The shell command that switches it off in one project. */
  disableHere: string;
  /** Whether an agent that is started in this folder gets Baton's MCP server from its settings. */
  hasOtherServer(folder: string): boolean;
}

export function connectorFor(root: string, connector: Connector): Connector {
  return connector.forProject?.(root) ?? connector;
}

/** A file in the project. Each method throws a `FileError` if it cannot edit the text safely. */
export interface SettingsFile {
  name: string;
  provides: 'hooks' | 'tools' | 'instructions' | 'relay';
  /** The agent treats it as the user's own, so Connect may keep an existing one out of git. */
  isPersonal?: boolean;
  isExecutable?: boolean;
  /** In a linked worktree, the agent reads the main checkout's file instead. */
  isReadFromMain?: boolean;
  /** It only imports AGENTS.md, so Connect skips it unless that brings the agent a routine that it lacks. */
  isImport?: boolean;
  /** `added` records what Disconnect must undo. */
  add(old: string | undefined, options: EditOptions): { text: string; added: string[] };
  /** Without a record of what was added, it removes everything that looks like Baton's. */
  remove(old: string, added: readonly string[] | undefined): string;
  isInstalled(text: string): boolean;
}

export interface EditOptions {
  /** The file may be committed, so it must contain no path of this machine. */
  isPortable: boolean;
  formatting: Formatting;
  relay?: boolean;
  /** What the previous Connect added. */
  earlier: readonly string[] | undefined;
}
