// A real project in a scratch folder, with real git and the built command line.
import assert from 'node:assert/strict';
import { execFileSync, execSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, readFileSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { callMain, callMainAsync } from './call-main';
import { scratchFolder, writeFiles } from './scratch';

export const CHECKOUT = path.resolve(__dirname, '..', '..');
export const CLI = path.join(CHECKOUT, 'dist', 'cli.js');

/** Mocha cannot time out a test that waits for a process synchronously, so a hang would stop the whole run. */
export const HANG_MS = 110_000;

/** Actions and runs record their process, and Node reads these variables only when it starts. */
function needsOwnProcess(args: string[], env: NodeJS.ProcessEnv) {
  return /\b(?:action run|run start|run resume|hook)\b/.test(args.join(' ')) || 'NODE_OPTIONS' in env || 'TZ' in env;
}

export class TestProject {
  env: NodeJS.ProcessEnv = { ...process.env };

  constructor(readonly dir: string) {}

  private get options() {
    return { cwd: this.dir, env: this.env, encoding: 'utf8', timeout: HANG_MS, killSignal: 'SIGKILL' } as const;
  }

  path(name: string) {
    return path.join(this.dir, name);
  }

  write(files: Record<string, string | Buffer>) {
    writeFiles(this.dir, files);
    return this;
  }

  /** Like `write`, as if it had been done this long ago. */
  wrote(minutesAgo: number, files: Record<string, string | Buffer>) {
    const time = new Date(Date.now() - minutesAgo * 60_000);
    this.write(files);
    for (const name of Object.keys(files)) utimesSync(this.path(name), time, time);
    return this;
  }

  read(name: string) {
    return readFileSync(this.path(name), 'utf8');
  }

  bytes(name: string) {
    return readFileSync(this.path(name));
  }

  has(name: string) {
    return existsSync(this.path(name));
  }

  git(...args: string[]) {
    return execFileSync('git', args, { ...this.options, stdio: 'pipe' }).trimEnd();
  }

  shell(command: string) {
    return execSync(command, this.options);
  }

  commit(subject = 'Work') {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', subject);
    return this;
  }

  hook(name: string, script: string) {
    this.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(this.path(`.git/hooks/${name}`), 0o755);
  }

  /** Baton's own repository, which holds the snapshots. */
  get store() {
    return path.resolve(this.dir, this.git('rev-parse', '--git-common-dir'), 'baton', 'store');
  }

  /** Like `git`, but it can also read snapshots by their ids. */
  gitWithSnapshots(...args: string[]) {
    const env = { ...this.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: path.join(this.store, 'objects') };
    return execFileSync('git', args, { ...this.options, env, stdio: 'pipe' }).trimEnd();
  }

  /** The files that the last commit changed. */
  get committed() {
    return this.git('show', '--format=', '--no-renames', '--name-only', '-z').split('\0').filter(Boolean);
  }

  /** Every object that `git push --mirror` sends, as text. */
  mirrored() {
    const remote = new TestProject(scratchFolder('remote'));
    remote.git('init', '-q', '--bare');
    this.git('push', '-q', '--mirror', remote.dir);
    return remote.git('cat-file', '--batch-all-objects', '--batch');
  }

  /** The files of a commit or snapshot. */
  filesIn(id: string) {
    return this.gitWithSnapshots('ls-tree', '-r', '-z', '--name-only', id).split('\0').filter(Boolean);
  }

  baton(...args: string[]) {
    if (needsOwnProcess(args, this.env)) return this.batonInNewProcess(...args);
    return callMain({ argv: args, cwd: this.dir, env: this.env, timeoutMs: HANG_MS });
  }

  /** Like `baton`, but leaves this process free to answer the command's requests. One at a time. */
  batonAsync(...args: string[]) {
    if (needsOwnProcess(args, this.env)) return this.run(...args);
    return callMainAsync({ argv: args, cwd: this.dir, env: this.env, timeoutMs: HANG_MS });
  }

  /** Like `baton`, but through the entry file, which has its own quick paths. */
  batonInNewProcess(...args: string[]) {
    const { status, stdout, stderr, error } = spawnSync(process.execPath, [CLI, ...args], {
      ...this.options,
      maxBuffer: 2 ** 28,
    });
    assert.ifError(error);
    assert.doesNotMatch(stderr, /^\s+at .*:\d+:\d+/m, 'a stack trace reached the user');
    return { status, stdout, stderr };
  }

  /** The output of a command that must succeed. */
  ok(...args: string[]) {
    const { status, stdout, stderr } = this.baton(...args);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  json(...args: string[]) {
    return JSON.parse(this.ok(...args, '--json'));
  }

  /** Like `batonAsync`, but in a process of its own, which can run beside others and take a signal. */
  run(...args: string[]) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: this.dir,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return Object.assign(
      ended.then(([stdout, stderr, [status]]) => ({ status, stdout, stderr })),
      { child },
    );
  }

  /** Starts a command in a process group of its own, without waiting for it. */
  start(...args: string[]) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: this.dir,
      env: this.env,
      stdio: 'ignore',
      detached: true,
    });
    assert.ok(child.pid);
    return { pid: child.pid, exit: new Promise((resolve) => child.on('exit', resolve)) };
  }
}

export function folderWith(files: Record<string, string | Buffer> = {}, name = 'shop') {
  return new TestProject(scratchFolder(name)).write(files);
}

export function emptyRepo(files: Record<string, string | Buffer> = {}, name = 'shop') {
  const project = folderWith(files, name);
  project.git('init', '-q');
  return project;
}

export function repoWith(files: Record<string, string | Buffer> = {}, name = 'shop') {
  return emptyRepo({ 'README.md': '# Shop\n', ...files }, name).commit('Start the shop');
}

/** For a costly set-up: `create` runs on first use, and each caller gets a copy of its repository. */
export function copiesOf(create: () => TestProject) {
  let original: TestProject | undefined;
  return () => {
    original ??= create();
    const copy = folderWith({}, path.basename(original.dir));
    cpSync(original.dir, copy.dir, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    copy.git('update-index', '-q', '--refresh');
    return copy;
  };
}

export function texts(items: { text: string }[]) {
  return items.map(({ text }) => text);
}

/** Retries `check` until it stops throwing. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 15_000, pauseMs = 50) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(pauseMs);
    }
  }
}
