// One invocation of `baton`: what a command uses to find the project, print, and ask the user.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline/promises';
import type { Readable, Writable } from 'node:stream';
import { Command, Option } from '@commander-js/extra-typings';
import { t } from '@vscode/l10n';
import { BatonError } from '../base/errors';
import { localize } from '../base/localize';
import { msg, type Line, type Text } from '../base/message';
import { agentOfThisShell } from '../context/agents';
import { recordNotes } from '../evidence/notes-record';
import type { Project } from '../git/project';
import { printable, textOf } from './output';
import { projectAt } from './project';
import { realFolder } from './real-folder';

/** The environment is the process's own, since git and the project's commands inherit it. */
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
  readonly program = new Command('baton').option('-C <dir>', t('run as if started in this folder'));
  /** For a command that ran to its end but found a failure. An error sets its own. */
  exitCode = 0;
  private opened: Project | undefined;

  constructor(
    private readonly argv: readonly string[],
    readonly io: Io,
  ) {}

  /** As it was given: it may be a link, or not exist. */
  get folder(): string {
    return path.resolve(this.io.cwd, this.program.opts().C ?? '.');
  }

  startFolder(): Promise<string> {
    return realFolder(this.folder);
  }

  async project(): Promise<Project> {
    return (this.opened = await projectAt(this.folder));
  }

  /** Records the state files that git ignores again, as the command leaves them. */
  async finish(): Promise<void> {
    // After `prune --all` nothing is to be left.
    if (this.opened && existsSync(this.opened.dataDir)) await recordNotes(this.opened, 'guard');
  }

  /** The parser drops the `--` that ends Baton's own arguments. `words` is what followed it, if it was there. */
  splitOperands(operands: readonly string[]): { names: string[]; words: string[] | undefined } {
    const dashes = this.argv.indexOf('--');
    const words = dashes < 0 ? undefined : this.argv.slice(dashes + 1);
    return { names: operands.slice(0, operands.length - (words?.length ?? 0)), words };
  }

  /** Prints a command's result: `data` with --json, and otherwise `lines` in the user's language. */
  report(flags: Flags, data: object, lines: readonly Line[]): void {
    this.io.stdout.write(textOf(flags, data, lines));
  }

  /** For lines that come before the result. They are left out with --json. */
  announce({ json }: Flags, lines: readonly Line[]): void {
    if (!json) this.report({}, {}, lines);
  }

  warn(...lines: Line[]): void {
    this.io.stderr.write(textOf({}, {}, lines));
  }

  /** A person watches a command's output. An agent pays for every line, so it gets only the end of a failing run. */
  liveOutput({ json }: Flags): ((text: string) => void) | undefined {
    return this.io.stderr.isTTY && !json ? (text) => void this.io.stderr.write(text) : undefined;
  }

  /** Whether a person is there to answer, and has not said --yes or --json. */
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
    return /^(?:y|yes)$/i.test(answer) ? true : /^no?$/i.test(answer) ? false : undefined;
  }

  /** Lets a person stop the command, where one can be asked. */
  async requireConsent(flags: Flags, question: Text, refusal: Text): Promise<void> {
    if (this.canAsk(flags) && !(await this.askYesOrNo(question))) throw new BatonError('failed', refusal);
  }
}
