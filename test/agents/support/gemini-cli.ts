// Runs the real Gemini CLI against the scripted model.
import type { TestProject } from '../../support/project';
import { writeFiles } from '../../support/scratch';
import type { Driver } from './drivers';
import type { ScriptedModel } from './model';
import { agentEnvironment, runAgent } from './rig';

export const GEMINI: Driver = {
  below: 310_000,
  past: 316_000,
  shell: (command) => ({ name: 'run_shell_command', input: { command } }),
  tool: (name, input) => ({ name: `mcp_baton_${name}`, input }),
};

const SETTINGS = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  model: { name: 'gemini-2.5-pro' },
};

export function geminiEnvironment(model: ScriptedModel): NodeJS.ProcessEnv {
  const env = agentEnvironment(model);
  writeFiles(env.HOME ?? '', { '.gemini/settings.json': JSON.stringify(SETTINGS) });
  return {
    ...env,
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: 'dummy-key',
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    // It would otherwise start a second time, with a larger heap.
    GEMINI_CLI_NO_RELAUNCH: 'true',
  };
}

/** Only edits and its shell are allowed here, so Baton's tools work only if Connect has allowed them. */
export function prompt(project: TestProject, text: string, ...flags: string[]) {
  return runAgent(project, [
    'gemini',
    '--approval-mode=auto_edit',
    '--allowed-tools=run_shell_command',
    ...flags,
    '-p',
    text,
  ]);
}
