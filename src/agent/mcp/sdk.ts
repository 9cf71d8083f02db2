// The only module that imports the MCP SDK. It is a separate bundle, so no class instance may be passed to it.
import { McpServer, type StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { inputSchemaOf, type Shape } from '../../base/json-schema';
import type { ToolReply } from '../tools/tool';

export interface McpRequest {
  meta: unknown;
  signal: AbortSignal;
}

export interface ServedTool {
  name: string;
  description: string;
  parameters: Shape;
  readOnly: boolean;
  call(given: unknown, request: McpRequest): Promise<ToolReply>;
}

export function serveTools(version: string, instructions: string, tools: readonly ServedTool[]): void {
  serveStdio(() => {
    const server = new McpServer({ name: 'baton', version }, { instructions });
    for (const tool of tools) {
      const annotations = tool.readOnly ? { readOnlyHint: true } : undefined;
      const config = { description: tool.description, inputSchema: unchecked(tool.parameters), annotations };
      server.registerTool(tool.name, config, async (given, { mcpReq }) => {
        const { text, isError } = await tool.call(given, { meta: mcpReq._meta, signal: mcpReq.signal });
        return { content: [{ type: 'text', text }], isError };
      });
    }
    return server;
  });
}

/** Accepts any value, because the tools validate their own arguments in the same way for every protocol. */
function unchecked(parameters: Shape): StandardSchemaWithJSON {
  const schema = inputSchemaOf(parameters);
  return {
    '~standard': {
      version: 1,
      vendor: 'baton',
      validate: (value) => ({ value }),
      jsonSchema: { input: () => schema, output: () => schema },
    },
  };
}
