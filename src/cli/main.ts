// The `baton` command: its table of commands, its help, and what becomes of an error.
import { CommanderError } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { version } from '../../package.json';
import { answerHook } from '../agent/hook/answer';
import type { HookCall } from '../agent/hook/call';
import { isInRun } from '../agent/in-run';
import { BatonError, hasCode, isReadOnly, textOfError, type ErrorKind } from '../base/errors';
import { msg, sentences } from '../base/message';
import { withdrawKeys } from '../base/secrets';
import { Cli, type Io } from './cli';
import { addAction } from './commands/action';
import { addHook, addMcp } from './commands/agents';
import { addBrief, addRecall } from './commands/brief';
import { addCheck } from './commands/check';
import { addCheckpoint } from './commands/checkpoint';
import { addConnect, addDisconnect, addDoctor } from './commands/connect';
import { addContext } from './commands/context';
import { addDeliver } from './commands/deliver';
import { addGuard, addRetire } from './commands/guard';
import { addHandoff } from './commands/handoff';
import { addInit } from './commands/init';
import { addAnswer, addAsk, addBlock, addResolve, addWait } from './commands/matters';
import { addArchive, addDecide, addKeepBoth, addNote } from './commands/notes';
import { addPrefix } from './commands/prefix';
import { addPrune } from './commands/prune';
import { addReport } from './commands/report';
import { addRestore } from './commands/restore';
import { addRun } from './commands/run';
import { addSnapshot, addSnapshots } from './commands/snapshots';
import { addStatus } from './commands/status';
import { addVerify } from './commands/verify';
import { configureHelp } from './help';
import { loadLanguage } from './language';
import { textOf } from './output';

const EXIT_CODES: Record<ErrorKind, number> = { failed: 1, usage: 2, blocked: 3 };

/** By their group in `baton --help`. It describes the first group's commands, and only names the others. */
function commandGroups(): [title: string, commands: ((cli: Cli) => void)[]][] {
  return [
    [
      t('Everyday commands:'),
      [addInit, addConnect, addStatus, addContext, addHandoff, addBrief, addNote, addDecide, addRecall, addCheck],
    ],
    [t('Features:'), [addVerify, addGuard, addRetire]],
    [t('Checkpoints and snapshots:'), [addCheckpoint, addSnapshot, addSnapshots, addRestore]],
    [t('Questions, waits and actions:'), [addAsk, addAnswer, addWait, addBlock, addResolve, addDeliver, addAction]],
    [t('Unattended runs and reports:'), [addRun, addReport, addPrefix]],
    [t('Agent integration:'), [addDoctor, addDisconnect, addHook, addMcp]],
    [t('Maintenance:'), [addArchive, addKeepBoth, addPrune]],
  ];
}

/** Runs the command that `argv` names, and returns its exit code. */
export async function main(argv: readonly string[], io: Io): Promise<number> {
  loadLanguage();
  // What an agent has Baton run for it gets no more than what the run itself runs.
  if (isInRun()) withdrawKeys();
  const cli = new Cli(argv, io);
  const { program } = cli;
  program.version(version, '-V, --version', t('print the version')).enablePositionalOptions().exitOverride();
  configureHelp(cli);
  for (const [title, commands] of commandGroups()) {
    program.commandsGroup(title);
    for (const add of commands) add(cli);
  }
  try {
    await program.parseAsync(argv, { from: 'user' });
    await cli.finish();
    return cli.exitCode;
  } catch (error) {
    return reportError(error, io);
  }
}

/** Returns the exit code. */
export function reportError(error: unknown, { stderr }: Pick<Io, 'stderr'>): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.usage;
  const output = error instanceof BatonError && error.output ? [error.output, ''] : [];
  const remedy = isReadOnly(error) && msg`Make that path writable, or run this outside the agent’s sandbox.`;
  stderr.write(textOf({}, {}, [...output, msg`baton: ${sentences(textOfError(error), remedy)}`]));
  return error instanceof BatonError ? EXIT_CODES[error.kind] : EXIT_CODES.failed;
}

export function processIo(): Io {
  // `baton brief | head` closes the pipe early, which is no failure.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (!hasCode(error, 'EPIPE')) throw error;
    });
  }
  return {
    cwd: '.',
    // Opening it would change the mode of a terminal or pipe that an action's command inherits.
    get stdin() {
      return process.stdin;
    },
    stdout: process.stdout,
    stderr: process.stderr,
  };
}

/** For a call that `entry.ts` could not settle. */
export async function hook(call: HookCall): Promise<void> {
  process.stdout.on('error', () => undefined);
  process.stdout.write(await answerHook(call));
}
