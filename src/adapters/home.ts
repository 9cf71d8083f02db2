import os from 'node:os';
import path from 'node:path';
import type { AgentHome } from './agent';

/** An agent's home folder, resolved as the agent resolves it. `override` is the user's setting. */
export function resolveHome({ variable, folder }: AgentHome, override?: string): string {
  const named = override || (variable && process.env[variable]);
  return named ? path.resolve(named.replace(/^~(?=$|[\\/])/, os.homedir())) : path.resolve(os.homedir(), folder);
}
