// The one module that knows the MCP SDK. It is a bundle of its own, so only data, schemas and functions cross to it.
import { McpServer, type StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { inputSchemaOf, type Shape } from '../../base/json-schema';
import type { Reply } from '../tools/tool';

export interface Request {
  meta: unknown;
  signal: AbortSignal;
}

export interface ServedTool {
  name: string;
  description: string;
  parameters: Shape;
  readOnly: boolean;
  call(given: unknown, request: Request): Promise<Reply>;
}

export function serve(version: string, instructions: string, tools: readonly ServedTool[]): void {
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

/** The tools check their own arguments, for every protocol alike. */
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
