// Runs git from an argument array, with cancellation.
import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn, type ChildProcess, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError, hasCode } from '../base/errors';
import { findExecutable } from '../base/executable';
import { msg } from '../base/message';
import { lockPipes } from '../base/process';
import { signalChild, signalIfAlive } from '../base/process-tree';
import { gitEnvironment, NO_HOOKS_ARGS } from './environment';

const signals = new AsyncLocalStorage<AbortSignal>();

/** The signal ends every git that `work` starts. Those commands then fail with its reason, not with a `GitError`. */
export function cancellingGit<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return signals.run(signal, work);
}

export function gitSignal(): AbortSignal | undefined {
  return signals.getStore();
}

export interface GitOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** A promise must not reject. Git waits for it. */
  input?: string | Promise<string>;
  /** Git finishes even if Baton's process group is killed, so it leaves no lock file behind. */
  unkillable?: boolean;
  /** Runs the user's hooks. Only a commit or a merge does. */
  withHooks?: boolean;
  beforeInput?: (pid: number) => Promise<void>;
  /** Receives the standard output, which is then not returned. */
  onOutput?: (chunk: Buffer) => void;
}

export class GitError extends BatonError {
  constructor(command: string, output: string) {
    super('failed', msg`git ${command} failed: ${output.split('\n')[0] ?? ''}`, output);
  }
}

/** Returns the standard output, or throws a `GitError`. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString();
}

let windowsGit: string | undefined;

/** Given a bare name, Windows would prefer a `git.exe` in the repository. */
export async function gitProgram(): Promise<string> {
  if (process.platform !== 'win32') return 'git';
  windowsGit ??= await findExecutable('git.exe');
  if (windowsGit === undefined) throw gitMissing();
  return windowsGit;
}

function gitMissing(): BatonError {
  return new BatonError('failed', msg`git was not found. Install it, or put it on the PATH.`);
}

export async function gitBytes(
  args: readonly string[],
  { cwd, env, input, unkillable, withHooks, beforeInput, onOutput }: GitOptions,
): Promise<Buffer> {
  const program = await gitProgram();
  const noHooks = withHooks ? [] : [...NO_HOOKS_ARGS, ...(await withoutConfigHooks(args, { cwd, env }))];
  const signal = gitSignal();
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const child = spawn(program, [...noHooks, ...args], {
      cwd,
      env: { ...gitEnvironment(), [FALSE_VARIABLE]: 'false', ...env },
      windowsHide: true,
      // In its own process group, git can be ended together with a filter that it waits for.
      detached: (unkillable === true || signal !== undefined) && process.platform !== 'win32',
      // If git outlives Baton, it keeps Baton's locks alive for other sandboxes, which cannot see that it runs.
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
    child.stdin.on('error', () => undefined); // If git stops reading, its exit code reports why.
    const inputWritten = Promise.resolve(child.pid === undefined ? undefined : beforeInput?.(child.pid)).then(
      async () => void child.stdin.end(await input),
      (error: unknown) => {
        child.stdin.end();
        reject(error instanceof Error ? error : new Error(String(error)));
      },
    );
    child.on('error', (error) => reject(hasCode(error, 'ENOENT') ? gitMissing() : error));
    const settle = (code: number | null): void => {
      const output = Buffer.concat(code === 0 ? out : [...err, ...out]);
      if (code === 0) resolve(output);
      else reject(new GitError(subcommandOf(args), output.toString().trim()));
    };
    child.on('close', (code) => void inputWritten.then(() => settle(code)));
  });
}

/** On SIGTERM git removes its lock files. */
function endGroup(child: ChildProcess): void {
  if (process.platform === 'win32') signalChild(child, 'SIGTERM');
  else if (child.pid !== undefined) signalIfAlive(-child.pid, 'SIGTERM');
}

/** The subcommands that Baton uses which write an index or a ref, and so start hooks. */
const STARTS_HOOKS = /^(?:add|checkout|clone|read-tree|remote|reset|update-index|update-ref|worktree|write-tree)$/;
const FALSE_VARIABLE = 'BATON_GIT_FALSE';
const BURST_MS = 500;

let hookCache: { cwd: string; time: number; keys: string | undefined } | undefined;

/** Since git 2.54 the config can define hooks. `core.hooksPath` does not affect them, so each is disabled by name. */
async function withoutConfigHooks(args: readonly string[], options: GitOptions): Promise<string[]> {
  if (!STARTS_HOOKS.test(subcommandOf(args)) || options.env?.GIT_CONFIG_GLOBAL !== undefined) return [];
  // These commands come in bursts, so the config is cached briefly.
  if (hookCache?.cwd !== options.cwd || Date.now() - hookCache.time > BURST_MS) {
    const keys = await tryGit(['config', '-z', '--name-only', '--get-regexp', '^hook\\..+\\.event$'], options);
    hookCache = { cwd: options.cwd, time: Date.now(), keys };
  }
  const names = new Set(hookCache.keys?.split('\0').filter(Boolean));
  // Unlike `-c`, `--config-env` accepts a name that contains an equals sign.
  return Array.from(names, (key) => `--config-env=${key.replace(/event$/, 'enabled')}=${FALSE_VARIABLE}`);
}

/** The trimmed output, or undefined if git exits with an error. */
export async function tryGit(args: readonly string[], options: GitOptions): Promise<string | undefined> {
  try {
    return (await git(args, options)).trim();
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** Retries while a lock file exists. Editors refresh the index often, but hold its lock only briefly. */
export async function gitWithLockRetry(args: readonly string[], options: GitOptions): Promise<string> {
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
