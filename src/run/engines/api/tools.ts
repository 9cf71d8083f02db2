// The tools of the API engine: a shell, the SDK's file tools, and Baton's own. Each call is recorded before it runs, so
// that no effect is repeated after a crash.
import path from 'node:path';
import type { BetaToolResultBlockParam } from '@anthropic-ai/sdk/resources/beta/messages';
import * as z from 'zod/mini';
import { SESSION_VARIABLE } from '../../../adapters/reported/agent';
import { callTool, parseArguments, type Arguments } from '../../../agent/tools/tool';
import { TOOLS } from '../../../agent/tools/tools';
import type { OfferedTool, ToolCall, ToolResult } from '../../../anthropic/file-tools';
import { describeDuration } from '../../../base/duration';
import { arrayAt, stringAt } from '../../../base/json';
import type { Shape } from '../../../base/json-schema';
import { english, msg } from '../../../base/message';
import { maskKnown } from '../../../base/secrets';
import { runShell } from '../../../base/shell';
import { clipMiddle, withoutColour } from '../../../base/text';
import { requireProgram } from '../program';
import { requestApproval } from './approval';
import type { ConversationStore, ReplyEntry } from './conversation';
import { isHalting, type ApiTurn } from './turn';

export const SHELL = 'bash';
const SECONDS = { default: 120, max: 600 };
/** The limit of a command line on Windows. */
const MAX_COMMAND = 30_000;
const MAX_OUTPUT = 30_000;

/** The command is not converted in any way, so that what runs is the text that was approved. */
const SHELL_PARAMETERS = {
  command: z.string('a string').check(
    z.refine((text) => text.trim() !== '', 'a string that is not empty'),
    z.refine(
      (text) => Buffer.byteLength(text) <= MAX_COMMAND && !text.includes('\0'),
      `at most ${MAX_COMMAND} bytes with no NUL (for more, use the file tools)`,
    ),
  ),
  timeout: z
    .catch(z.optional(z.number()), undefined)
    .check(z.describe(`Seconds; ${SECONDS.default} by default, at most ${SECONDS.max}`)),
};

export function toolsOf(turn: ApiTurn): OfferedTool[] {
  const { root, worktree } = turn.run.plan;
  // A worktree's `.git` file points to the repository. An agent that edited it could substitute its own git hooks.
  const places = { workdir: root, allowedRoots: [worktree], readOnlyRoots: [path.join(worktree, '.git')] };
  return [shellTool(turn), ...turn.sdk.fileTools(places).map(withRequiredArguments), ...batonTools(turn)];
}

function commandIn({ name, input }: ToolCall): string | undefined {
  return name === SHELL ? stringAt(input, 'command') : undefined;
}

/** Validates a call's arguments before it runs. Invalid arguments give an error result. */
function checked<P extends Shape>(
  parameters: P,
  run: (given: Arguments<P>, signal: AbortSignal, call: ToolCall) => Promise<ToolResult>,
): OfferedTool['run'] {
  return async (call, signal) => {
    const given = parseArguments(parameters, call.input);
    return 'refusal' in given ? { content: given.refusal, isError: true } : run(given.values, signal, call);
  };
}

/** The SDK does not validate, and would empty a file if `content` were missing. Its required arguments are all text. */
function withRequiredArguments(tool: OfferedTool): OfferedTool {
  const required = arrayAt(tool.definition, 'input_schema', 'required').map(String);
  const parameters = Object.fromEntries(required.map((name) => [name, z.string('a string')]));
  return { ...tool, run: checked(parameters, (_, signal, call) => tool.run(call, signal)) };
}

/** Replaces the SDK's shell, which keeps state between calls. A crash would lose that, and `--allow` cannot see it. */
function shellTool({ run, sdk, env, session, onEvent }: ApiTurn): OfferedTool {
  return {
    definition: {
      name: SHELL,
      description: 'Run a command in the project’s folder. Nothing carries over from one call to the next.',
      input_schema: sdk.inputSchemaOf(SHELL_PARAMETERS),
    },
    readOnly: false,
    run: checked(SHELL_PARAMETERS, async ({ command, timeout = SECONDS.default }, signal) => {
      const timeoutMs = 1000 * Math.min(Math.max(timeout, 1), SECONDS.max);
      const { ending, exitCode, output } = await runShell(command, {
        cwd: run.plan.root,
        shell: await requireProgram(SHELL),
        env: { ...env, [SESSION_VARIABLE]: session },
        timeoutMs,
        signal,
        onOutput: () => onEvent({ type: 'alive' }),
        // On Linux the run finds its processes by their environment, so it need not record each in the journal.
        onStart: process.platform === 'linux' ? undefined : (pid) => run.track(pid),
      });
      const closing = {
        exited: `Exit ${exitCode ?? 'by a signal'}.`,
        'timed-out': `It was ended after ${english(describeDuration(timeoutMs))}, and may have done part of its work.`,
        cancelled: 'It was interrupted, so its outcome is unknown. Check what it has done before you run it again.',
      }[ending];
      return {
        content: `${clipMiddle(withoutColour(output).trimEnd(), MAX_OUTPUT)}\n${closing}`.trimStart(),
        isError: ending !== 'exited' || exitCode !== 0,
      };
    }),
  };
}

function batonTools({ run, sdk, session }: ApiTurn): OfferedTool[] {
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

const UNKNOWN_OUTCOME =
  'Baton was interrupted while this ran, so its outcome is unknown: it may have done all, part or none of its work. It was not run again. Check before you repeat it.';

export function callsIn({ content }: ReplyEntry): ToolCall[] {
  return content.filter((block) => block.type === 'tool_use');
}

export function resultBlock({ id }: ToolCall, { content, isError }: ToolResult): BetaToolResultBlockParam {
  // The API rejects an error result that has no content.
  const words = content.length > 0 ? content : '(no output)';
  return { type: 'tool_result', tool_use_id: id, content: words, ...(isError && { is_error: true }) };
}

/** Returns undefined if the run halts before every call has a result. */
export async function answerCalls(
  turn: ApiTurn,
  store: ConversationStore,
  tools: readonly OfferedTool[],
  reply: ReplyEntry,
): Promise<BetaToolResultBlockParam[] | undefined> {
  const blocks: BetaToolResultBlockParam[] = [];
  for (const call of callsIn(reply)) {
    let result = store.history.calls.get(call.id)?.result;
    if (!result) {
      const tool = tools.find(({ definition }) => definition.name === call.name);
      const fresh = isHalting(turn) ? undefined : await resultOf(turn, store, tool, call);
      if (!fresh) return undefined;
      result = withoutKey(fresh, turn.endpoint.key);
      await store.append({ type: 'result', call: call.id, result });
    }
    blocks.push(resultBlock(call, result));
  }
  return blocks;
}

async function resultOf(
  turn: ApiTurn,
  store: ConversationStore,
  tool: OfferedTool | undefined,
  call: ToolCall,
): Promise<ToolResult | undefined> {
  const { onEvent, signal } = turn;
  const { id, name, input } = call;
  const command = commandIn(call);
  const what = `${name} ${command ?? stringAt(input, 'file_path') ?? stringAt(input, 'pattern') ?? ''}`.trim();
  if (store.history.calls.get(id)?.hasBegun && !tool?.readOnly) {
    turn.run.log(msg`Not run again, because its outcome is unknown: ${what}`);
    return { content: UNKNOWN_OUTCOME, isError: true };
  }
  if (!tool) return { content: `There is no tool “${name}”.`, isError: true };
  const approval = command?.trim() ? await requestApproval(turn, store, id, command) : 'allowed';
  if (approval === 'interrupted') return undefined;
  if (approval !== 'allowed') {
    onEvent({ type: 'denied', what });
    return { content: approval.refusal, isError: true };
  }
  await store.append({ type: 'call', call: id });
  onEvent({ type: 'tool-began', id, what });
  const result = await tool.run(call, signal).finally(() => onEvent({ type: 'tool-ended', id }));
  return signal.aborted && tool.readOnly ? undefined : result;
}

/** Masks the API key, which a project file may contain. Other secrets stay, or the agent could not edit their files. */
function withoutKey(result: ToolResult, key: string): ToolResult {
  const { content } = result;
  return typeof content === 'string' ? { ...result, content: maskKnown(content, [key]) } : result;
}
