// Where the plugin keeps its records: BATON_HOME/AGENT/FOLDER/SESSION.jsonl, with a FOLDER for each working folder.
import path from 'node:path';
import { checksum } from '../../base/checksum';
import type { AgentId } from '../agent';
import { folderStem } from '../common/files';

export function recordsFolder(home: string, agent: AgentId, cwd: string): string {
  return path.resolve(home, agent, `${folderStem(cwd)}-${checksum(cwd)}`);
}

/** Contains the records of the session's subagents, and its `pidFile`. */
export function sessionFolder(transcript: string): string {
  return transcript.replace(/\.jsonl$/, '');
}

/** Contains the id of the last process that ran the session. */
export function pidFile(transcript: string): string {
  return path.join(sessionFolder(transcript), 'pid');
}

/** The plugin sets it in the agent's shell, to the session's id. */
export function sessionVariable(agent: AgentId): string {
  return `BATON_${agent.toUpperCase()}_SESSION`;
}

/** An MCP request does not name its session, so the plugin first writes the id to the file that this variable names. */
export const CALLER_VARIABLE = 'BATON_CALLER_FILE';
