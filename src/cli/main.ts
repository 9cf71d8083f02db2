// The `baton` command: its table of commands, its help, and its error handling.
import { CommanderError } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { version } from '../../package.json';
import { isInRun } from '../agent/agents-shell';
import { answerHook } from '../agent/hook/answer';
import type { HookCall } from '../agent/hook/call';
import { BatonError, hasCode, isReadOnly, textOfError, type ErrorKind } from '../base/errors';
import { msg, sentences } from '../base/message';
import { removeKeysFromEnv } from '../base/secrets';
import { Cli, type Io } from './cli';
import { addAction } from './commands/actions';
import { addConnect, addDisconnect, addDoctor, addHook, addMcp } from './commands/agents';
import { addCheck, addVerify } from './commands/checks';
import { addGuard, addRetire } from './commands/guard';
import { addCheckpoint, addHandoff } from './commands/handoff';
import { addInit } from './commands/init';
import { addKeepBoth, addMergeDriverCommand } from './commands/merge';
import { addArchive, addDecide, addNote } from './commands/notes';
import { addAnswer, addAsk, addBlock, addDeliver, addResolve, addWait } from './commands/pending-items';
import { addPlugin } from './commands/plugin';
import { addPrune } from './commands/prune';
import { addRelay } from './commands/relay';
import { addPrefix, addReport } from './commands/reports';
import { addRun } from './commands/runs';
import { addBrief, addContext, addRecall } from './commands/sessions';
import { addRestore, addSnapshot, addSnapshots } from './commands/snapshots';
import { addStatus } from './commands/status';
import { addTask } from './commands/tasks';
import { configureHelp } from './help';
import { loadLanguage } from './language';
import { formatOutput } from './output';

const EXIT_CODES: Record<ErrorKind, number> = { failed: 1, usage: 2, blocked: 3 };

/** The groups of `baton --help`. It shows the `.summary()` of each command in the first group, and names the others. */
function commandGroups(): [title: string, commands: ((cli: Cli) => void)[]][] {
  return [
    [
      t('Everyday commands:'),
      [
        addInit,
        addConnect,
        addStatus,
        addContext,
        addHandoff,
        addBrief,
        addNote,
        addDecide,
        addTask,
        addRecall,
        addCheck,
      ],
    ],
    [t('Features:'), [addVerify, addGuard, addRetire]],
    [t('Checkpoints and snapshots:'), [addCheckpoint, addSnapshot, addSnapshots, addRestore]],
    [t('Questions, waits and actions:'), [addAsk, addAnswer, addWait, addBlock, addResolve, addDeliver, addAction]],
    [t('Unattended runs and reports:'), [addRun, addReport, addPrefix]],
    [t('Agent integration:'), [addDoctor, addDisconnect, addHook, addMcp, addRelay, addPlugin]],
    [t('Maintenance:'), [addArchive, addKeepBoth, addMergeDriverCommand, addPrune]],
  ];
}

/** Runs the command that `argv` names, and returns its exit code. */
export async function main(argv: readonly string[], io: Io): Promise<number> {
  loadLanguage();
  // A command that Baton runs for a run's agent must not get the API keys either.
  if (isInRun()) removeKeysFromEnv();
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

/** Prints the error, and returns the exit code. */
export function reportError(error: unknown, { stderr }: Pick<Io, 'stderr'>): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.usage;
  const output = error instanceof BatonError && error.output ? [error.output, ''] : [];
  const remedy = isReadOnly(error) && msg`Make that path writable, or run this outside the agent’s sandbox.`;
  stderr.write(formatOutput({}, {}, [...output, msg`baton: ${sentences(textOfError(error), remedy)}`]));
  return error instanceof BatonError ? EXIT_CODES[error.kind] : EXIT_CODES.failed;
}

export function processIo(): Io {
  // `baton brief | head` closes the pipe early, which is not a failure.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error) => {
      if (!hasCode(error, 'EPIPE')) throw error;
    });
  }
  return {
    cwd: '.',
    // A getter, because opening stdin changes the mode of a terminal or pipe that an action's command inherits.
    get stdin() {
      return process.stdin;
    },
    stdout: process.stdout,
    stderr: process.stderr,
  };
}

/** Answers a hook call that the quick path in `entry.ts` could not answer. */
export async function printHookAnswer(call: HookCall): Promise<void> {
  process.stdout.on('error', () => undefined);
  process.stdout.write(await answerHook(call));
}
