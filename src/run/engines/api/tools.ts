// The tools of the API engine: a shell, the SDK's file tools, and Baton's own.
import path from 'node:path';
import { callTool } from '../../../agent/tools/call';
import { schemaOf } from '../../../agent/tools/tool';
import { TOOLS } from '../../../agent/tools/tools';
import { describeDuration } from '../../../base/duration';
import { numberAt, stringAt } from '../../../base/json';
import { runShell } from '../../../base/shell';
import { clipMiddle, withoutColour } from '../../../base/text';
import type { OfferedTool, ToolCall } from '../../../claude/file-tools';
import { AGENTS } from '../../../context/agents';
import { requireProgram } from '../program';
import type { Setting } from './setting';

export const SHELL = 'bash';
const SECONDS = { usual: 120, most: 600 };
/** Windows takes no longer command line. */
const LONGEST_COMMAND = 30_000;
const LONGEST_OUTPUT = 30_000;

export function toolsOf(setting: Setting): OfferedTool[] {
  const { root, worktree } = setting.run.plan;
  // A worktree's `.git` is a file that says where the repository is, hooks and all.
  const places = { workdir: root, allowedRoots: [worktree], readOnlyRoots: [path.join(worktree, '.git')] };
  return [shellTool(setting), ...setting.sdk.fileTools(places), ...batonTools(setting)];
}

export function commandIn({ name, input }: ToolCall): string | undefined {
  return name === SHELL ? stringAt(input, 'command') : undefined;
}

/** The SDK's shell keeps its folder and functions between calls. A crash would lose those, and `--allow` cannot see them. */
function shellTool({ run, env, session, onEvent }: Setting): OfferedTool {
  const timeout = { type: 'number', description: `Seconds; ${SECONDS.usual} by default, at most ${SECONDS.most}` };
  return {
    definition: {
      name: SHELL,
      description: 'Run a command in the project’s folder. Nothing carries over from one call to the next.',
      input_schema: { type: 'object', properties: { command: { type: 'string' }, timeout }, required: ['command'] },
    },
    readOnly: false,
    async run(call, signal) {
      const command = commandIn(call);
      if (!command?.trim()) return { content: '"command" must be a string, so nothing was done.', isError: true };
      if (Buffer.byteLength(command) > LONGEST_COMMAND || command.includes('\0')) {
        return {
          content: 'This command is too long, or holds a NUL, so nothing was done. Use the file tools.',
          isError: true,
        };
      }
      const timeoutMs = 1000 * Math.min(Math.max(numberAt(call.input, 'timeout') ?? SECONDS.usual, 1), SECONDS.most);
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
    },
  };
}

function batonTools({ run, session }: Setting): OfferedTool[] {
  return Object.entries(TOOLS).map(([name, tool]) => ({
    definition: { name, description: tool.about, input_schema: { ...schemaOf(tool), type: 'object' } },
    readOnly: tool.readOnly ?? false,
    async run({ input }, signal) {
      const caller = { project: run.project, session, isInRun: true, signal };
      const { text, isError } = await callTool(tool, input, () => Promise.resolve(caller));
      return { content: text, isError };
    },
  }));
}
