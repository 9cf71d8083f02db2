// The `baton` command.
import { Command, CommanderError } from '@commander-js/extra-typings';
import { version } from '../../package.json';
import { answerHook } from '../agent/hook/answer';
import type { HookCall } from '../agent/hook/call';
import { isInRun } from '../agent/in-run';
import { BatonError, hasCode, isReadOnly, messageOf, type ErrorKind } from '../base/errors';
import { withdrawKeys } from '../base/secrets';
import { addAction } from './commands/action';
import { addBrief } from './commands/brief';
import { addCheck } from './commands/check';
import { addCheckpoint } from './commands/checkpoint';
import { addConnect, addDisconnect } from './commands/connect';
import { addContext } from './commands/context';
import { addDecide } from './commands/decide';
import { addDeliver } from './commands/deliver';
import { addDoctor } from './commands/doctor';
import { addGuard } from './commands/guard';
import { addHandoff } from './commands/handoff';
import { addHook } from './commands/hook';
import { addInit } from './commands/init';
import { addAnswer, addAsk, addBlock, addResolve, addWait } from './commands/matters';
import { addMcp } from './commands/mcp';
import { addNote } from './commands/note';
import { addPrefix } from './commands/prefix';
import { addPrune } from './commands/prune';
import { addRecall } from './commands/recall';
import { addReport } from './commands/report';
import { addRestore } from './commands/restore';
import { addRetire } from './commands/retire';
import { addRun } from './commands/run';
import { addSnapshot, addSnapshots } from './commands/snapshots';
import { addStatus } from './commands/status';
import { addArchive, addKeepBoth } from './commands/tidy';
import { addVerify } from './commands/verify';
import { recordOutcome } from './locate';
import { printable } from './output';

const EXIT_CODES: Record<ErrorKind, number> = { failed: 1, usage: 2, blocked: 3 };

const COMMANDS = [
  addInit,
  addStatus,
  addContext,
  addBrief,
  addRecall,
  addReport,
  addNote,
  addDecide,
  addCheck,
  addVerify,
  addGuard,
  addRetire,
  addCheckpoint,
  addHandoff,
  addSnapshot,
  addSnapshots,
  addRestore,
  addAsk,
  addAnswer,
  addWait,
  addBlock,
  addResolve,
  addDeliver,
  addAction,
  addPrune,
  addRun,
  addPrefix,
  addConnect,
  addDisconnect,
  addDoctor,
  addHook,
  addMcp,
  addArchive,
  addKeepBoth,
];

export type Program = ReturnType<typeof createProgram>;

function createProgram(): Command<[], { C?: string }> {
  return new Command('baton')
    .description('Keeps a coding agent’s long task on course across context windows.')
    .version(version)
    .option('-C <dir>', 'run as if started in this folder')
    .enablePositionalOptions()
    .configureOutput({ outputError: (message, write) => write(withHint(message)) })
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
}

function withHint(usageError: string): string {
  return usageError.startsWith("error: unknown option '-C")
    ? `${usageError}It goes before the command: baton -C DIR COMMAND\n`
    : usageError;
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.usage;
  const output = error instanceof BatonError && error.output ? `${error.output}\n\n` : '';
  const remedy = isReadOnly(error) ? ' Make that path writable, or run this outside the agent’s sandbox.' : '';
  process.stderr.write(printable(`${output}baton: ${messageOf(error)}${remedy}\n`));
  return error instanceof BatonError ? EXIT_CODES[error.kind] : EXIT_CODES.failed;
}

export function fail(error: unknown): void {
  process.exitCode = exitCodeOf(error);
}

/** For a call that `entry.ts` could not settle. */
export async function hook(call: HookCall): Promise<void> {
  process.stdout.on('error', () => undefined);
  process.stdout.write(await answerHook(call));
}

export async function main(): Promise<void> {
  // `baton brief | head` closes the pipe early, which is no failure.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (!hasCode(error, 'EPIPE')) throw error;
    });
  }
  // What an agent has Baton run for it gets no more than what the run itself runs.
  if (isInRun()) withdrawKeys();
  const program = createProgram();
  for (const add of COMMANDS) add(program);
  program.hook('postAction', () => recordOutcome(program));
  await program.parseAsync().catch(fail);
}
