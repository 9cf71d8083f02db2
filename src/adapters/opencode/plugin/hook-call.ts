// Runs `baton hook`.
import { execFile } from 'node:child_process';
import { launcherCommand } from '../../../base/stable-cli';
import type { AgentId } from '../../agent';

const TIMEOUT_MS = 30_000;

/** Resolves to the text for the model, which is empty if the hook has none or fails. */
export function callHook(agent: AgentId, input: object): Promise<string> {
  const { command, args } = launcherCommand(['hook', '--agent', agent]);
  return new Promise((resolve) => {
    const options = { env: process.env, timeout: TIMEOUT_MS, windowsHide: true };
    const { stdin } = execFile(command, args, options, (error, output) => resolve(error ? '' : output.trim()));
    stdin?.on('error', () => undefined).end(JSON.stringify(input));
  });
}
