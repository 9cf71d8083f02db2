// Runs the real Copilot CLI against a scripted model.
import { randomUUID } from 'node:crypto';
import type { TestProject } from '../../support/project';
import { scratchFolder } from '../../support/scratch';
import type { Driver } from './drivers';
import type { ScriptedModel } from './model';
import { agentEnvironment, runAgent } from './rig';

export const COPILOT_WINDOW = 200_000;

/** Shell text that waits until it is in the transcript, which is written too late for a model that answers at once. */
const untilWritten = () => `until grep -qrs ${randomUUID()} ~/.copilot/session-state; do sleep 0.05; done`;

export const COPILOT_DRIVER: Driver = {
  below: 118_000,
  past: 121_000,
  shell: (command) => ({
    name: 'bash',
    input: { command: `${untilWritten()}; ${command}`, description: 'Run a command' },
  }),
  tool: (name, input) => ({ name: `baton-${name}`, input }),
};

/** It unpacks itself there, which takes seconds, so the tests of a file share one. */
let cache: string | undefined;

export function copilotEnvironment(model: ScriptedModel): NodeJS.ProcessEnv {
  return {
    ...agentEnvironment(model),
    XDG_CACHE_HOME: (cache ??= scratchFolder('cache')),
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy-key',
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '200000',
    COPILOT_MODEL: 'claude-sonnet-4.6',
  };
}

export function promptCopilot(project: TestProject, text: string) {
  const allowed = ['shell', 'write', 'baton'].map((kind) => `--allow-tool=${kind}`);
  return runAgent(project, ['copilot', '--trust-folder', '--allow-all-paths', ...allowed, '-p', text]);
}
