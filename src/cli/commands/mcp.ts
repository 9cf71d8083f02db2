import { serveMcp } from '../../agent/mcp/server';
import { startFolder } from '../locate';
import type { Program } from '../main';

export function addMcp(program: Program): void {
  program
    .command('mcp')
    .description('serve Baton’s tools to an agent, by the Model Context Protocol on standard input and output')
    .option('--no-session', 'the agent is none whose transcripts Baton reads')
    .action(async ({ session }) =>
      serveMcp({ folder: await startFolder(program), isFixed: program.opts().C !== undefined, hasSessions: session }),
    );
}
