// Finds the program that has started this process, through any shells in between.
import { spawnSync } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import path from 'node:path';
import { readProcFile, statFields } from './process';

interface Described {
  parent: number;
  args: string[];
}

/** The nearest ancestor that runs `command`, as a program or as a script. Undefined on Windows. */
export function ancestorNamed(command: string): { pid: number; args: string[] } | undefined {
  for (let pid = process.ppid; pid > 1;) {
    const described = describe(pid);
    if (!described) return undefined;
    const [program = '', script = ''] = described.args.filter((word) => !word.startsWith('-'));
    if ([program, script].some((file) => path.parse(file).name === command)) return { pid, args: described.args };
    pid = described.parent;
  }
  return undefined;
}

/** Whether a process reads from and writes to a terminal. Only Linux can deny it. */
export function isAtTerminal(pid: number): boolean {
  return (
    process.platform !== 'linux' ||
    [0, 1].every((fd) => /^\/dev\/(?:pts|tty)/.test(readlinkSync(`/proc/${pid}/fd/${fd}`)))
  );
}

function describe(pid: number): Described | undefined {
  if (process.platform === 'win32') return undefined;
  if (process.platform === 'linux') {
    return { parent: Number(statFields(pid)[1]), args: readProcFile(pid, 'cmdline').split('\0') };
  }
  const { stdout } = spawnSync('/bin/ps', ['-ww', '-o', 'ppid=,command=', '-p', String(pid)], { encoding: 'utf8' });
  const [parent, ...args] = stdout.trim().split(/\s+/);
  return { parent: Number(parent), args };
}
