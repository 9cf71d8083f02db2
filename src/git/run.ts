// Runs git from an argument array.
import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError, hasCode } from '../base/errors';
import { findExecutable } from '../base/executable';
import { lockPipes } from '../base/life-sign';
import { signalChild, signalIfAlive } from '../base/process-tree';
import { gitSignal } from './cancel';
import { gitEnvironment, QUIETLY } from './environment';

export interface GitOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  input?: string;
  /** It finishes even if Baton's process group is killed, and so leaves no lock file of git's behind. */
  unkillable?: boolean;
  /** For the one thing that is done in the user's name: a commit. */
  withHooks?: boolean;
  beforeInput?: (pid: number) => Promise<void>;
  /** It takes the standard output, which is then not returned. */
  onOutput?: (chunk: Buffer) => void;
}

export class GitError extends BatonError {
  constructor(command: string, output: string) {
    super('failed', `git ${command} failed: ${output.split('\n')[0] ?? ''}`, output);
  }
}

/** Standard output, or a `GitError`. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString();
}

let located: string | undefined;

/** Given a bare name, Windows would prefer a `git.exe` in the repository. */
export async function gitProgram(): Promise<string> {
  if (process.platform !== 'win32') return 'git';
  located ??= await findExecutable('git.exe');
  if (located === undefined) throw gitMissing();
  return located;
}

function gitMissing(): BatonError {
  return new BatonError('failed', 'git was not found. Install it, or put it on the PATH.');
}

export async function gitBytes(
  args: readonly string[],
  { cwd, env, input, unkillable, withHooks, beforeInput, onOutput }: GitOptions,
): Promise<Buffer> {
  const program = await gitProgram();
  const quietly = withHooks ? [] : [...QUIETLY, ...(await withoutConfigHooks(args, { cwd, env }))];
  const signal = gitSignal();
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const child = spawn(program, [...quietly, ...args], {
      cwd,
      env: { ...gitEnvironment(), [FALSE_VARIABLE]: 'false', ...env },
      windowsHide: true,
      // In a group of its own, it can be ended with a filter that it waits for.
      detached: (unkillable === true || signal !== undefined) && process.platform !== 'win32',
      // A git that outlives Baton keeps its locks against other sandboxes, which cannot see that it still runs.
      stdio: ['pipe', 'pipe', 'pipe', ...(withHooks || unkillable ? lockPipes() : [])],
    }) as ChildProcessWithoutNullStreams;
    const cancel = (): void => {
      if (!unkillable && !withHooks) endGroup(child);
      reject(signal?.reason as Error);
    };
    signal?.addEventListener('abort', cancel);
    child.on('close', () => signal?.removeEventListener('abort', cancel));
    const out: Buffer[] = [];
    const err: Buffer[] = [];
    child.stdout.on('data', onOutput ?? ((chunk: Buffer) => out.push(chunk)));
    child.stderr.on('data', (chunk: Buffer) => err.push(chunk));
    child.stdin.on('error', () => undefined); // The exit code tells of a git that stopped reading.
    const fed = Promise.resolve(child.pid === undefined ? undefined : beforeInput?.(child.pid)).then(
      () => void child.stdin.end(input),
      (error: unknown) => {
        child.stdin.end();
        reject(error instanceof Error ? error : new Error(String(error)));
      },
    );
    child.on('error', (error) => reject(hasCode(error, 'ENOENT') ? gitMissing() : error));
    const settle = (code: number | null): void =>
      code === 0
        ? resolve(Buffer.concat(out))
        : reject(
            new GitError(
              subcommandOf(args),
              Buffer.concat([...err, ...out])
                .toString()
                .trim(),
            ),
          );
    child.on('close', (code) => void fed.then(() => settle(code)));
  });
}

/** On SIGTERM git removes its lock files. */
function endGroup(child: ChildProcess): void {
  if (process.platform === 'win32') signalChild(child, 'SIGTERM');
  else if (child.pid !== undefined) signalIfAlive(-child.pid, 'SIGTERM');
}

/** Those of Baton's commands that write an index or a ref, and so start hooks. */
const STARTS_HOOKS = /^(?:add|checkout|clone|read-tree|remote|reset|update-index|update-ref|worktree|write-tree)$/;
const FALSE_VARIABLE = 'BATON_GIT_FALSE';
const BURST_MS = 500;

let lastLook: { cwd: string; time: number; keys: string | undefined } | undefined;

/** Since git 2.54 the config can name hooks. `core.hooksPath` does not reach those, and each is turned off by its name. */
async function withoutConfigHooks(args: readonly string[], options: GitOptions): Promise<string[]> {
  if (!STARTS_HOOKS.test(subcommandOf(args)) || options.env?.GIT_CONFIG_GLOBAL !== undefined) return [];
  // Such commands come in bursts, which share one look at the config.
  if (lastLook?.cwd !== options.cwd || Date.now() - lastLook.time > BURST_MS) {
    const keys = await ask(['config', '-z', '--name-only', '--get-regexp', '^hook\\..+\\.event$'], options);
    lastLook = { cwd: options.cwd, time: Date.now(), keys };
  }
  const { keys } = lastLook;
  const names = new Set(keys?.split('\0').filter(Boolean));
  // Unlike `-c`, this takes a name with an equals sign in it.
  return Array.from(names, (key) => `--config-env=${key.replace(/event$/, 'enabled')}=${FALSE_VARIABLE}`);
}

/** One line of output, or undefined where git answers no by its exit code. */
export async function ask(args: readonly string[], options: GitOptions): Promise<string | undefined> {
  try {
    return (await git(args, options)).trim();
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** Editors refresh the index all the time, so its lock is worth a short wait. */
export async function gitPatiently(args: readonly string[], options: GitOptions): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await git(args, options);
    } catch (error) {
      if (attempt === 8 || !(error instanceof GitError) || !error.output.includes('.lock')) throw error;
      await sleep(attempt * 50);
    }
  }
}

/** For a command with `-z`. simple-git's parsers of file lists refuse that flag, and leave odd names quoted. */
export async function listPaths(args: readonly string[], options: GitOptions): Promise<string[]> {
  return (await git(args, options)).split('\0').filter(Boolean);
}

export function joinPaths(paths: readonly string[]): string {
  return paths.map((name) => `${name}\0`).join('');
}

function subcommandOf(args: readonly string[]): string {
  return args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '-c') ?? '';
}
