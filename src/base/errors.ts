import { english, type Text } from './message';

/** `failed`: it could not be done. `usage`: bad input, nothing changed. `blocked`: it needs a person, or another process has it. */
export type ErrorKind = 'failed' | 'usage' | 'blocked';

/** A failure that a user can act on. The message names the cause and the remedy. */
export class BatonError extends Error {
  constructor(
    readonly kind: ErrorKind,
    /** `message` is this in English. */
    readonly text: Text,
    /** What another program printed, when that explains the failure. */
    readonly output = '',
  ) {
    super(english(text));
  }
}

/** Something wrong with a file, reported while everything else goes on working. */
export interface Problem {
  file: string;
  line: number | null;
  message: string;
  /** A warning's file is still read. An error's is not, and is never written. */
  severity: 'error' | 'warning';
  /** For a problem that a front end can offer to fix. `encoding`: by setting the file's encoding. */
  code?: 'encoding';
}

/** Thrown by readers, so that a caller can either report the problem or stop with it. */
export class FileError extends BatonError {
  readonly problem: Problem;

  constructor(file: string, line: number | null, message: string, code?: Problem['code']) {
    super('usage', describeProblem({ file, line, message }));
    this.problem = { file, line, message, severity: 'error', ...(code && { code }) };
  }
}

export function describeProblem({ file, line, message }: Omit<Problem, 'severity'>): string {
  return `${file}${line === null ? '' : `:${line}`}: ${message}`;
}

/** Runs a reader, and files its `FileError` under `problems`. */
export async function collectProblem<T>(problems: Problem[], read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    problems.push(error.problem);
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a front end to localize. */
export function textOfError(error: unknown): Text {
  return error instanceof BatonError ? error.text : messageOf(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function isReadOnly(error: unknown): boolean {
  return hasCode(error, 'EROFS', 'EACCES', 'EPERM');
}

/** The operation's result, or undefined where its path does not exist. */
export async function ifExists<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}
