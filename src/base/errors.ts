import { english, msg, type Text } from './message';

/** `failed`: the operation failed. `usage`: invalid input. `blocked`: it needs a person, or another process is busy. */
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

/** An error or warning about one file. Everything else continues to work. */
export interface Problem {
  file: string;
  line: number | null;
  message: Text;
  /** A file with a warning is still read. A file with an error is neither read nor written. */
  severity: 'error' | 'warning';
  /** For a problem that a front end can offer to fix. `encoding`: by setting the file's encoding. */
  code?: 'encoding';
}

/** Thrown by readers, so that a caller can either report the problem or stop with it. */
export class FileError extends BatonError {
  readonly problem: Problem;

  constructor(file: string, line: number | null, message: Text, code?: Problem['code']) {
    super('usage', describeProblem({ file, line, message }));
    this.problem = { file, line, message, severity: 'error', ...(code && { code }) };
  }
}

export function describeProblem({ file, line, message }: Omit<Problem, 'severity'>): Text {
  return msg`${line === null ? file : `${file}:${line}`}: ${message}`;
}

export function problemLines(problems: readonly Problem[]): Text[] {
  return problems.map((problem) =>
    problem.severity === 'error'
      ? msg`Problem: ${describeProblem(problem)}`
      : msg`Warning: ${describeProblem(problem)}`,
  );
}

/** Runs a reader. If that throws a `FileError`, adds it to `problems` and returns undefined. */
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

/** The error's message, for a front end to localize. */
export function textOfError(error: unknown): Text {
  return error instanceof BatonError ? error.text : messageOf(error);
}

/** Says why a file that the user named could not be read. */
export function unreadableFileError(file: string, error: unknown): BatonError {
  if (hasCode(error, 'ENOENT', 'ENOTDIR')) return new FileError(file, null, msg`There is no such file.`);
  if (hasCode(error, 'EISDIR')) return new FileError(file, null, msg`This is not a regular file.`);
  return new FileError(
    file,
    null,
    isReadOnly(error) ? msg`You have no permission to read this file.` : messageOf(error),
  );
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function isReadOnly(error: unknown): boolean {
  return hasCode(error, 'EROFS', 'EACCES', 'EPERM');
}

/** The operation's result, or undefined if the file system denies it, as an agent's sandbox does in git's directory. */
export async function ifPermitted<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (isReadOnly(error)) return undefined;
    throw error;
  }
}

/** The operation's result, or undefined if its path does not exist. */
export async function ifExists<T>(operation: Promise<T>): Promise<T | undefined> {
  try {
    return await operation;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}
