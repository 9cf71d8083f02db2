// The tools of the API engine: a shell, the SDK's file tools, and Baton's own.
import path from 'node:path';
import * as z from 'zod/mini';
import { callTool, parseArguments, type Arguments } from '../../../agent/tools/tool';
import { TOOLS } from '../../../agent/tools/tools';
import { describeDuration } from '../../../base/duration';
import { arrayAt, stringAt } from '../../../base/json';
import type { Shape } from '../../../base/json-schema';
import { runShell } from '../../../base/shell';
import { clipMiddle, withoutColour } from '../../../base/text';
import type { OfferedTool, ToolCall, ToolResult } from '../../../claude/file-tools';
import { AGENTS } from '../../../context/agents';
import { requireProgram } from '../program';
import type { Setting } from './setting';

export const SHELL = 'bash';
const SECONDS = { usual: 120, most: 600 };
/** Windows takes no longer command line. */
const LONGEST_COMMAND = 30_000;
const LONGEST_OUTPUT = 30_000;

/** The command is not converted in any way, so that what runs is the text that was approved. */
const SHELL_PARAMETERS = {
  command: z.string('a string').check(
    z.refine((text) => text.trim() !== '', 'a string that is not empty'),
    z.refine(
      (text) => Buffer.byteLength(text) <= LONGEST_COMMAND && !text.includes('\0'),
      `at most ${LONGEST_COMMAND} bytes with no NUL (for more, use the file tools)`,
    ),
  ),
  timeout: z
    .catch(z.optional(z.number()), undefined)
    .check(z.describe(`Seconds; ${SECONDS.usual} by default, at most ${SECONDS.most}`)),
};

export function toolsOf(setting: Setting): OfferedTool[] {
  const { root, worktree } = setting.run.plan;
  // A worktree's `.git` is a file that says where the repository is, hooks and all.
  const places = { workdir: root, allowedRoots: [worktree], readOnlyRoots: [path.join(worktree, '.git')] };
  return [shellTool(setting), ...setting.sdk.fileTools(places).map(withRequiredArguments), ...batonTools(setting)];
}

export function commandIn({ name, input }: ToolCall): string | undefined {
  return name === SHELL ? stringAt(input, 'command') : undefined;
}

/** Answers a call whose arguments are bad with the reason, and runs any other. */
function checked<P extends Shape>(
  parameters: P,
  run: (given: Arguments<P>, signal: AbortSignal, call: ToolCall) => Promise<ToolResult>,
): OfferedTool['run'] {
  return async (call, signal) => {
    const given = parseArguments(parameters, call.input);
    return 'refusal' in given ? { content: given.refusal, isError: true } : run(given.values, signal, call);
  };
}

/** The SDK does not check, and would empty a file for want of its content. All that its tools require is text. */
function withRequiredArguments(tool: OfferedTool): OfferedTool {
  const required = arrayAt(tool.definition, 'input_schema', 'required').map(String);
  const parameters = Object.fromEntries(required.map((name) => [name, z.string('a string')]));
  return { ...tool, run: checked(parameters, (_, signal, call) => tool.run(call, signal)) };
}

/** The SDK's shell keeps its folder and functions between calls. A crash would lose those, and `--allow` cannot see them. */
function shellTool({ run, sdk, env, session, onEvent }: Setting): OfferedTool {
  return {
    definition: {
      name: SHELL,
      description: 'Run a command in the project’s folder. Nothing carries over from one call to the next.',
      input_schema: sdk.inputSchemaOf(SHELL_PARAMETERS),
    },
    readOnly: false,
    run: checked(SHELL_PARAMETERS, async ({ command, timeout = SECONDS.usual }, signal) => {
      const timeoutMs = 1000 * Math.min(Math.max(timeout, 1), SECONDS.most);
      const { ending, exitCode, output } = await runShell(command, {
        cwd: run.plan.root,
        shell: await requireProgram(SHELL),
        env: { ...env, [AGENTS.reported.sessionVariable]: session },
        timeoutMs,
        signal,
        onOutput: () => onEvent({ type: 'alive' }),
        // Elsewhere the run finds its processes by their environment, and a journal entry for each is not needed.
        onStart: process.platform === 'linux' ? undefined : (pid) => run.track(pid),
      });
      const closing = {
        exited: `Exit ${exitCode ?? 'by a signal'}.`,
        'timed-out': `It was ended after ${describeDuration(timeoutMs)}, and may have done part of its work.`,
        cancelled: 'It was interrupted, so its outcome is unknown. Check what it has done before you run it again.',
      }[ending];
      return {
        content: `${clipMiddle(withoutColour(output).trimEnd(), LONGEST_OUTPUT)}\n${closing}`.trimStart(),
        isError: ending !== 'exited' || exitCode !== 0,
      };
    }),
  };
}

function batonTools({ run, sdk, session }: Setting): OfferedTool[] {
  return Object.entries(TOOLS).map(([name, tool]) => ({
    definition: { name, description: tool.about, input_schema: sdk.inputSchemaOf(tool.parameters) },
    readOnly: tool.readOnly ?? false,
    async run({ input }, signal) {
      const caller = { project: run.project, session, isInRun: true, signal };
      const { text, isError } = await callTool(tool, input, () => Promise.resolve(caller));
      return { content: text, isError };
    },
  }));
}
