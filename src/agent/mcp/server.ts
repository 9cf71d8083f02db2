// `baton mcp`: the tools, over standard input and output.
import { version } from '../../../package.json';
import { fill } from '../../base/text';
import { batonInShell } from '../baton-command';
import instructions from '../prompts/instructions.md';
import { callTool } from '../tools/call';
import { schemaOf } from '../tools/tool';
import { TOOLS } from '../tools/tools';
import { callerOf, type ServerOptions } from './caller';

export async function serveMcp(options: ServerOptions): Promise<void> {
  const { serve } = await import('./sdk');
  // A check runs in a process group of its own, and must not outlive the agent.
  const ending = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      ending.abort();
      process.stdin.destroy();
    });
  }
  process.stdin.once('end', () => ending.abort());
  serve(
    version,
    fill(instructions, { baton: batonInShell() }).trim(),
    Object.entries(TOOLS).map(([name, tool]) => ({
      name,
      description: tool.about,
      schema: schemaOf(tool),
      readOnly: tool.readOnly ?? false,
      call: (given, request) =>
        callTool(tool, given, () =>
          callerOf(options, { ...request, signal: AbortSignal.any([request.signal, ending.signal]) }),
        ),
    })),
  );
}
