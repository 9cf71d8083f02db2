import type { Program } from '../main';

/** For the help alone: `entry.ts` takes the calls. */
export function addHook(program: Program): void {
  program.command('hook').description('answer an agent’s hook, whose JSON comes on standard input; always exits 0');
}
