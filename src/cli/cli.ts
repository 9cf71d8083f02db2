// One invocation of `baton`: what a command uses to find the project, print, and ask the user.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline/promises';
import type { Readable, Writable } from 'node:stream';
import { Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { agentOfThisShell } from '../adapters/registry';
import { BatonError } from '../base/errors';
import { localize } from '../base/localize';
import { msg, type Line, type Text } from '../base/message';
import { recordNotes } from '../evidence/notes-record';
import type { Project } from '../git/project';
import { formatOutput, printable } from './output';
import { projectAt } from './project';
import { realFolder } from './real-folder';
import { LocalizedCommand } from './usage-errors';

/** The environment is always `process.env`, because git and other child processes inherit it. */
export interface Io {
  cwd: string;
  stdin: Readable & { isTTY?: boolean };
  stdout: Writable & { isTTY?: boolean };
  stderr: Writable & { isTTY?: boolean };
}

interface Flags {
  json?: true;
  yes?: true;
}

export function jsonOption(): Option<'--json'> {
  return new Option('--json', t('print JSON'));
}

export class Cli {
  readonly program = new LocalizedCommand('baton').option('-C <dir>', t('run as if started in this folder'));
  /** Set by a command that finishes but finds a failure. A thrown error has its own exit code. */
  exitCode = 0;
  private opened: Project | undefined;

  constructor(
    private readonly argv: readonly string[],
    readonly io: Io,
  ) {}

  /** The folder as the user gave it. It may be a link, or not exist. */
  get folder(): string {
    return path.resolve(this.io.cwd, this.program.opts().C ?? '.');
  }

  startFolder(): Promise<string> {
    return realFolder(this.folder);
  }

  async project(): Promise<Project> {
    return (this.opened = await projectAt(this.folder));
  }

  /** Saves a version of the state files that git ignores, since the command may have changed them. */
  async finish(): Promise<void> {
    // `prune --all` deletes the data folder, which must not be created again.
    if (this.opened && existsSync(this.opened.dataDir)) await recordNotes(this.opened, 'guard');
  }

  /** Commander drops the `--` that ends Baton's arguments. `names` precede it, and `words` follow it if it is there. */
  splitOperands(operands: readonly string[]): { names: string[]; words: string[] | undefined } {
    const dashes = this.argv.indexOf('--');
    const words = dashes < 0 ? undefined : this.argv.slice(dashes + 1);
    return { names: operands.slice(0, operands.length - (words?.length ?? 0)), words };
  }

  /** Prints a command's result: `data` with --json, and otherwise `lines` in the user's language. */
  report(flags: Flags, data: object, lines: readonly Line[]): void {
    this.io.stdout.write(formatOutput(flags, data, lines));
  }

  /** Prints lines that precede the result. With --json it prints nothing. */
  announce({ json }: Flags, lines: readonly Line[]): void {
    if (!json) this.report({}, {}, lines);
  }

  warn(...lines: Line[]): void {
    this.io.stderr.write(formatOutput({}, {}, lines));
  }

  /** Streams a command's output to a terminal. An agent pays for every line, so it gets only the end of a failure. */
  liveOutput({ json }: Flags): ((text: Text) => void) | undefined {
    return this.io.stderr.isTTY && !json ? (text) => void this.io.stderr.write(localize(text)) : undefined;
  }

  /** Whether a person is there to answer, and has not given --yes or --json. */
  canAsk({ yes, json }: Flags = {}): boolean {
    return !yes && !json && Boolean(this.io.stdin.isTTY && this.io.stderr.isTTY) && !agentOfThisShell();
  }

  /** Undefined if the input ends first. */
  async ask(question: Text): Promise<string | undefined> {
    const terminal = createInterface({ input: this.io.stdin, output: this.io.stderr });
    try {
      return (await terminal.question(`${printable(localize(question))} `).catch(() => undefined))?.trim();
    } finally {
      terminal.close();
    }
  }

  /** Undefined for any answer but yes or no. */
  async askYesOrNo(question: Text): Promise<boolean | undefined> {
    const answer = (await this.ask(msg`${question} [y/n]`)) ?? '';
    return /^(?:y|yes|是)$/i.test(answer) ? true : /^(?:no?|否)$/i.test(answer) ? false : undefined;
  }

  /** Asks for confirmation if `canAsk`, and fails with `refusal` unless the answer is yes. */
  async requireConsent(flags: Flags, question: Text, refusal: Text): Promise<void> {
    if (this.canAsk(flags) && !(await this.askYesOrNo(question))) throw new BatonError('failed', refusal);
  }
}
