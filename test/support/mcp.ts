// The MCP server as a client sees it: a process, and the official SDK.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI, type TestProject } from './project';

/** Call it inside `describe`. Servers are ended after each test. */
export function useMcp() {
  const clients: Client[] = [];
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));
  return async ({ dir, env }: TestProject, ...flags: string[]) => {
    const client = new Client({ name: 'test', version: '1' });
    clients.push(client);
    const server = {
      command: process.execPath,
      args: [CLI, 'mcp', ...flags],
      cwd: dir,
      env: env as Record<string, string>,
    };
    await client.connect(new StdioClientTransport(server));
    const call = async (name: string, given: Record<string, unknown> = {}, meta?: Record<string, unknown>) => {
      const { content, isError } = await client.callTool({ name, arguments: given, _meta: meta });
      return `${isError ? 'Error: ' : ''}${content.map((part) => (part.type === 'text' ? part.text : '')).join('')}`;
    };
    return { client, call };
  };
}
