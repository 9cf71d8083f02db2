// What Baton knows about an agent. Each agent has a folder here, and `registry.ts` lists them.
import type { Text } from '../base/message';
import type { SessionReader } from './sessions';

/** As in `baton context --json`. */
export type AgentId = string;

/** Overrides for the agents' home folders. They take precedence over the environment. */
export type AgentHomes = Partial<Record<AgentId, string>>;

export interface Agent {
  id: AgentId;
  name: string;
  home: AgentHome;
  sessions: SessionReader;
  shell: AgentShell;
  files: ProjectFiles;
  /** How to start a fresh session with a first prompt, in a terminal. The prompt follows `promptFlags`. */
  terminal?: { command: string; promptFlags: string[] };
  /** How to do that in the editor. */
  panel?: Panel;
  /** Only the editor's own agent has this, to learn where its sessions are. It is called twice a second. */
  recordWindow?(window: EditorWindow): Promise<void>;
  /** Completes "ask the user to …", for a fresh session in the same place. */
  startAfresh: string;
  /** What the user types to compact, and whether that takes an instruction. */
  compact?: { command: string; takesInstruction: boolean };
  /** Identifies the session or the tool call behind an MCP request, from its metadata or the server's process. */
  mcpCaller?(meta: unknown, home: string): McpCaller;
  /** The folders in which Baton itself keeps this agent's sessions of a project. `prune --all` deletes them. */
  storedFor?(home: string, root: string): Promise<string[]>;
}

export interface AgentHome {
  /** The environment variable that moves the folder. */
  variable?: string;
  /** Its default place, relative to the user's home. */
  folder: string;
  /** The `baton.*` setting that stands in for the variable in the editor. */
  setting?: string;
}

/** The shell in which the agent runs its commands. */
export interface AgentShell {
  /** The variable that contains the session's id. */
  sessionVariable?: string;
  /** Without such a variable: the session whose shell this is, if any. */
  findSession?(home: string): string | undefined;
  /** Variables that only this shell has. One that a person's terminal can have too does not belong here. */
  variables: string[];
  /** Whether it is PowerShell on Windows. Otherwise it is Git Bash. */
  isPowerShell?(): boolean;
}

/** The agent's own files in a project. */
export interface ProjectFiles {
  /** Its settings and plans. One that exists shows that the agent is used in the project. */
  own: string[];
  /** The instructions that it reads, apart from AGENTS.md. */
  instructions?: string[];
  /** For an agent that reads AGENTS.md only if another file imports it. */
  importers?: Importers;
  /** A file that it reads in addition to the project's instructions, so that private mode need not edit those. */
  privateRoutine?: string;
  /** A folder in which its users keep notes, often untracked. */
  notesFolder?: string;
  /** The folder in which it creates git worktrees. */
  worktrees?: string;
  /** The files that can set variables in its shell. */
  environment?: string[];
}

export interface Importers {
  /** Initialize adds to the first. */
  files: [string, ...string[]];
  isAlwaysCreated: boolean;
  /** The other files that its settings make it read. */
  configured?(root: string): string[];
}

export interface McpCaller {
  session?: string | undefined;
  /** The id of the tool call, which the session's transcript contains. */
  callId?: string | undefined;
}

export interface Panel {
  label: Text;
  /** The name of a codicon. */
  icon: string;
  /** `possible` means that the editor has the panel, but the agent may be missing from it. */
  availability(editor: Editor): Promise<'installed' | 'possible' | 'absent'>;
  open(editor: Editor, prompt: string): Promise<unknown>;
  /** For an agent whose relays the editor starts. */
  relay?: PanelRelay;
}

export interface PanelRelay {
  /** Whether the session runs in the window that has this storage. */
  isInWindow(extensionStorage: string, session: string): boolean;
  /** What has become of the turn that was running at `time`, or of a later one. */
  turnAt(transcript: string, time: number): Promise<'running' | 'ended' | 'cancelled'>;
  /** Sees to it that the session which `open` starts next may do no more than this one. It throws if it cannot. */
  prepare(editor: Editor, transcript: string): Promise<void>;
}

export interface EditorWindow {
  /** The folder that the editor gives Baton for this workspace. */
  extensionStorage: string;
  /** The real paths of the workspace's folders, in order. */
  roots: string[];
}

/** What a panel needs of the editor. */
export interface Editor {
  hasExtension(id: string): boolean;
  hasCommand(id: string): Promise<boolean>;
  runCommand(id: string, ...args: unknown[]): Promise<unknown>;
  /** Calls an extension's URI handler. */
  openLink(extension: string, path: string, query: string): Promise<unknown>;
}
