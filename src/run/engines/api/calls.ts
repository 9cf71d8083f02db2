// Answers a reply's tool calls, one by one. Each is on disk before it runs, so that no effect is repeated after a crash.
import type { BetaToolResultBlockParam } from '@anthropic-ai/sdk/resources/beta/messages';
import { stringAt } from '../../../base/json';
import { maskKnown } from '../../../base/secrets';
import type { OfferedTool, ToolCall, ToolResult } from '../../../claude/file-tools';
import { approve } from './approval';
import type { Reply } from './history';
import { isHalting, type Setting } from './setting';
import type { Store } from './store';
import { commandIn } from './tools';

const UNKNOWN_OUTCOME =
  'Baton was interrupted while this ran, so its outcome is unknown: it may have done all, part or none of its work. It was not run again. Check before you repeat it.';

export function callsIn({ content }: Reply): ToolCall[] {
  return content.filter((block) => block.type === 'tool_use');
}

export function resultBlock({ id }: ToolCall, { content, isError }: ToolResult): BetaToolResultBlockParam {
  // The service takes no error without words.
  const words = content.length > 0 ? content : '(no output)';
  return { type: 'tool_result', tool_use_id: id, content: words, ...(isError && { is_error: true }) };
}

/** Undefined if the run halts before the last. */
export async function answerCalls(
  setting: Setting,
  store: Store,
  tools: readonly OfferedTool[],
  reply: Reply,
): Promise<BetaToolResultBlockParam[] | undefined> {
  const blocks: BetaToolResultBlockParam[] = [];
  for (const call of callsIn(reply)) {
    let result = store.history.calls.get(call.id)?.result;
    if (!result) {
      const tool = tools.find(({ definition }) => definition.name === call.name);
      const fresh = isHalting(setting) ? undefined : await resultOf(setting, store, tool, call);
      if (!fresh) return undefined;
      result = withoutKey(fresh, setting.endpoint.key);
      await store.append({ type: 'result', call: call.id, result });
    }
    blocks.push(resultBlock(call, result));
  }
  return blocks;
}

async function resultOf(
  setting: Setting,
  store: Store,
  tool: OfferedTool | undefined,
  call: ToolCall,
): Promise<ToolResult | undefined> {
  const { onEvent, signal } = setting;
  const { id, name, input } = call;
  const command = commandIn(call);
  const what = `${name} ${command ?? stringAt(input, 'file_path') ?? stringAt(input, 'pattern') ?? ''}`.trim();
  if (store.history.calls.get(id)?.hasBegun && !tool?.readOnly) {
    setting.run.log(`Of unknown outcome, and not run again: ${what}`);
    return { content: UNKNOWN_OUTCOME, isError: true };
  }
  if (!tool) return { content: `There is no tool “${name}”.`, isError: true };
  const verdict = command?.trim() ? await approve(setting, store, id, command) : 'allowed';
  if (verdict === 'interrupted') return undefined;
  if (verdict !== 'allowed') {
    onEvent({ type: 'denied', what });
    return { content: verdict.refusal, isError: true };
  }
  await store.append({ type: 'call', call: id });
  onEvent({ type: 'tool-began', id, what });
  const result = await tool.run(call, signal).finally(() => onEvent({ type: 'tool-ended', id }));
  return signal.aborted && tool.readOnly ? undefined : result;
}

/** A file of the project's may hold it. Other secrets stay, since the agent could not edit a file that it saw masked. */
function withoutKey(result: ToolResult, key: string): ToolResult {
  const { content } = result;
  return typeof content === 'string' ? { ...result, content: maskKnown(content, [key]) } : result;
}
