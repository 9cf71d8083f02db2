// Finds and ends every process that a command started, even one that left its process group or outlived its parent.
import { spawnSync, type ChildProcess } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { POWERSHELL, systemProgram } from './executable';
import { readProcFile, statFields } from './process';

export const MARKS = 'BATON_PROCESS_MARKS';
const SYSTEM_PROGRAM_MS = 10_000;
const LIST_PROCESSES =
  "Get-CimInstance Win32_Process | ForEach-Object { '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.Ticks }";

export interface ProcessTree {
  /** The command's first process, which leads a process group. */
  leader: number | undefined;
  /** A unique id in the environment of every process that the command starts. */
  mark: string;
}

interface ListedProcess {
  pid: number;
  parent: number;
  group: number;
  hasMark: (mark: string) => boolean;
}

/** Marks accumulate, because a command may itself run Baton. */
export function markedEnvironment(mark: string): NodeJS.ProcessEnv {
  return { [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(' ') };
}

/** The tree's live processes. Empty on Windows, where `taskkill` follows the tree. */
export function processesOf({ leader, mark }: ProcessTree): number[] {
  const all = listProcesses();
  const found = new Set(all.filter(({ group, hasMark }) => group === leader || hasMark(mark)).map(({ pid }) => pid));
  for (const member of found) for (const { pid, parent } of all) if (parent === member) found.add(pid);
  return [...found];
}

/** Signals the tree's processes and its `known` former members, and returns their ids. */
export function signalTree(tree: ProcessTree, signal: NodeJS.Signals, known: readonly number[] = []): number[] {
  if (tree.leader === undefined) return [];
  if (process.platform === 'win32') {
    endWindowsTree(tree.leader);
    return [];
  }
  const members = [...new Set([...processesOf(tree), ...known])];
  for (const pid of [-tree.leader, ...members]) signalIfAlive(pid, signal);
  return members;
}

/** On Windows this ends the child's whole tree: signals cannot be forwarded, and the child is often just cmd.exe. */
export function signalChild(child: ChildProcess, signal: NodeJS.Signals): void {
  if (process.platform !== 'win32') child.kill(signal);
  else if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) endWindowsTree(child.pid);
}

/** If a policy forbids `taskkill`, the processes are ended one by one. */
export function endWindowsTree(leader: number): void {
  if (runSystemProgram('taskkill.exe', ['/pid', String(leader), '/T', '/F']).status === 0) return;
  const { stdout } = runSystemProgram(POWERSHELL, ['-NoProfile', '-Command', LIST_PROCESSES]);
  for (const pid of treeInListing(leader, stdout ?? '')) signalIfAlive(pid, 'SIGKILL');
}

function runSystemProgram(name: string, args: string[]): { status: number | null; stdout: string | null } {
  return spawnSync(systemProgram(name), args, { encoding: 'utf8', windowsHide: true, timeout: SYSTEM_PROGRAM_MS });
}

/** Windows reuses process ids, so a process that is older than its listed parent is not that parent's child. */
export function treeInListing(leader: number, listing: string): number[] {
  const all = Array.from(listing.matchAll(/^(\d+) (\d+) (\d+)\r?$/gm), ([, pid, parent, started]) => ({
    pid: Number(pid),
    parent: Number(parent),
    started: Number(started),
  }));
  const found = new Set(all.filter(({ pid }) => pid === leader));
  for (const { pid, started } of found) {
    for (const child of all) if (child.parent === pid && child.started >= started) found.add(child);
  }
  return [...new Set([leader, ...Array.from(found, ({ pid }) => pid)])];
}

export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has already ended.
  }
}

function listProcesses(): ListedProcess[] {
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') {
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? listedInProc(Number(name)) : []));
  }
  // The empty environment keeps `ps` itself from having the mark.
  const options = { encoding: 'utf8', env: {}, maxBuffer: 2 ** 28 } as const;
  return listedByPs(
    spawnSync('/bin/ps', ['-A', '-E', '-ww', '-o', 'pid=,state=,ppid=,pgid=,command='], options).stdout,
  );
}

function listedInProc(pid: number): ListedProcess[] {
  const [state, parent, group] = statFields(pid);
  if (state === undefined || state === 'Z') return [];
  const hasMark = (mark: string): boolean => readProcFile(pid, 'environ').includes(mark);
  return [{ pid, parent: Number(parent), group: Number(group), hasMark }];
}

/** `ps` prints the environment after the arguments, where a mention of the mark must not count. */
export function listedByPs(output: string): ListedProcess[] {
  return Array.from(
    output.matchAll(/^ *(\d+) +[^Z\s]\S* +(\d+) +(\d+) (.*)$/gm),
    ([, pid, parent, group, rest = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      hasMark: (mark) =>
        rest
          .split(` ${MARKS}=`)
          .slice(1)
          .some((value) => value.includes(mark)),
    }),
  );
}
