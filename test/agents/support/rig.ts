// Runs the real agents in a project, with a scratch home and an environment that is built from nothing.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import type { TestProject } from '../../support/project';
import { scratchEnvironment, scratchFolder, writeFiles } from '../../support/scratch';
import type { ScriptedModel } from './model';

const AGENT_TIMEOUT_MS = 120_000;

export function agentEnvironment(model: ScriptedModel): NodeJS.ProcessEnv {
  const programs = process.env.BATON_TEST_AGENTS ?? assert.fail('Run these with `npm run test:agents`.');
  assert.deepEqual(Object.keys(os.networkInterfaces()), ['lo'], 'The agents must have no network but loopback.');
  const scratch = scratchEnvironment(scratchFolder('my home'));
  const temporary = scratchFolder('tmp');
  mkdirSync(scratch.CLAUDE_CONFIG_DIR);
  writeFiles(scratch.CODEX_HOME, { 'config.toml': codexConfig(model) });
  return {
    ...scratch,
    PATH: [programs, path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
    SHELL: '/bin/bash',
    TMPDIR: temporary,
    CLAUDE_CODE_TMPDIR: temporary,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy-key',
    SCRIPTED_API_KEY: 'dummy-key',
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
}

/** Call it inside `describe`, before `useEditor`: the editor gets this process's environment, and passes it on. */
export function useAgentEnvironment(model: ScriptedModel) {
  const ownEnvironment = { ...process.env };
  before(async () => {
    const { HOME = '', BATON_TEST_AGENTS = '' } = Object.assign(process.env, agentEnvironment(await model.start()));
    // The editor's login shell resets the PATH, so the agent goes where its installer puts it.
    const claude = BATON_TEST_AGENTS.split(path.delimiter)
      .map((folder) => `${folder}/claude`)
      .find(existsSync);
    mkdirSync(`${HOME}/.local/bin`, { recursive: true });
    symlinkSync(claude ?? assert.fail(), `${HOME}/.local/bin/claude`);
  });
  after(() => {
    model.stop();
    for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, ownEnvironment);
  });
}

function codexConfig({ url }: ScriptedModel) {
  return `model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
sandbox_workspace_write = { exclude_slash_tmp = true }
features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;
}

/** Returns its standard output. The model runs in this process, so nothing here may block. */
export async function runAgent({ dir, env }: TestProject, [program = '', ...args]: string[], input = '') {
  const child = spawn(program, args, { cwd: dir, env, timeout: AGENT_TIMEOUT_MS });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  assert.equal(code, 0, `${program} failed:\n${stdout}\n${stderr}`);
  return stdout;
}
