import { serveMcp } from '../../agent/mcp/server';
import type { Cli } from '../cli';

export function addMcp(cli: Cli): void {
  cli.program
    .command('mcp')
    .description('serve Baton’s tools to an agent, by the Model Context Protocol on standard input and output')
    .option('--no-session', 'the agent is none whose transcripts Baton reads')
    .action(async ({ session }) =>
      serveMcp({ folder: await cli.startFolder(), isFixed: cli.program.opts().C !== undefined, hasSessions: session }),
    );
}

/** For the help alone: `entry.ts` takes the calls. */
export function addHook(cli: Cli): void {
  cli.program.command('hook').description('answer an agent’s hook, whose JSON comes on standard input; always exits 0');
}
