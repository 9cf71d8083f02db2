// The SDK's file tools. The SDK confines them to a folder, and checks symbolic links too.
import { runRunnableTool } from '@anthropic-ai/sdk/lib/tools/BetaRunnableTool';
import type {
  BetaToolResultContentBlockParam,
  BetaToolUnion,
  BetaToolUseBlock,
} from '@anthropic-ai/sdk/resources/beta/messages';
import {
  betaEditTool,
  betaGlobTool,
  betaGrepTool,
  betaReadTool,
  betaWriteTool,
  type AgentToolContext,
} from '@anthropic-ai/sdk/tools/agent-toolset/node';

export type ToolCall = Pick<BetaToolUseBlock, 'id' | 'name' | 'input'>;

export interface ToolResult {
  content: string | BetaToolResultContentBlockParam[];
  isError: boolean;
}

export interface OfferedTool {
  definition: BetaToolUnion & { name: string };
  /** The tool changes nothing, so a call whose result was lost can be repeated. */
  readOnly: boolean;
  run(call: ToolCall, signal: AbortSignal): Promise<ToolResult>;
}

const READING = [betaReadTool, betaGlobTool, betaGrepTool];

export function fileTools(places: Pick<AgentToolContext, 'workdir' | 'allowedRoots' | 'readOnlyRoots'>): OfferedTool[] {
  return [...READING, betaWriteTool, betaEditTool].map((create) => {
    const tool = create(places);
    // JSON drops the tool's functions, which leaves its definition.
    const definition = JSON.parse(JSON.stringify(tool)) as OfferedTool['definition'];
    return {
      definition,
      readOnly: READING.includes(create),
      run(call, signal) {
        const toolUse = { ...call, type: 'tool_use' } as const;
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- The SDK's type still requires it.
        return runRunnableTool(tool, call.input, { toolUse, toolUseBlock: toolUse, signal });
      },
    };
  });
}
