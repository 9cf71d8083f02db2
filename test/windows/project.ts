// A project folder in which the built command line runs as a Windows process.
import assert from 'node:assert/strict';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import { scratchEnvironment, scratchFolder, writeFiles } from '../support/scratch';

const CLI = path.resolve('dist', 'cli.js');

export function windowsProject(files: Record<string, string> = {}, name = 'my project') {
  const dir = scratchFolder(name);
  // Wine has no git or bash. They are left off the PATH on Windows too, so that both run the same tests.
  const env = {
    ...scratchEnvironment(scratchFolder('张三 Lee')),
    ProgramFiles: dir,
    PATH: [path.dirname(process.execPath), path.dirname(process.env.ComSpec ?? '')].join(';'),
  };
  writeFiles(dir, files);

  async function run(program: string, args: string[], input = '') {
    const child = spawn(program, args, { cwd: dir, env }) as ChildProcessWithoutNullStreams;
    child.stdin.end(input);
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { status, stdout, stderr };
  }

  const baton = (...args: string[]) => run(process.execPath, [CLI, ...args]);

  /** The output of a command that must succeed. */
  async function ok(...args: string[]) {
    const { status, stdout, stderr } = await baton(...args);
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  return {
    dir,
    env,
    run,
    baton,
    ok,
    has: (file: string) => existsSync(path.join(dir, file)),
    read: (file: string) => readFileSync(path.join(dir, file), 'utf8'),
  };
}
