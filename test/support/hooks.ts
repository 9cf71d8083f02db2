// Calls the hook as an agent does: a process, with JSON on its standard input.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { CLI, HANG_MS, type TestProject } from './project';

export interface Caller {
  id: string;
  file: string;
}

export function hookInput(repo: TestProject, { id, file }: Caller, event: string, extra: object = {}) {
  return JSON.stringify({ session_id: id, transcript_path: file, cwd: repo.dir, hook_event_name: event, ...extra });
}

/** What it prints. It must succeed, with nothing on standard error. */
export function rawHook(repo: TestProject, input: string | Buffer, cli = CLI) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [cli, 'hook'], {
    cwd: repo.dir,
    env: repo.env,
    input,
    encoding: 'utf8',
    timeout: HANG_MS,
  });
  assert.deepEqual([status, stderr], [0, '']);
  return stdout;
}

/** What reaches the model; empty if nothing does. */
export function hook(repo: TestProject, caller: Caller, event = 'PostToolUse', extra: object = {}): string {
  const printed = rawHook(repo, hookInput(repo, caller, event, extra));
  if (printed === '' || event === 'PreCompact') return printed;
  const output = JSON.parse(printed);
  assert.equal(
    event === 'Stop' ? output.decision : output.hookSpecificOutput.hookEventName,
    event === 'Stop' ? 'block' : event,
  );
  return output.reason ?? output.hookSpecificOutput.additionalContext;
}
