// Real PID namespaces, as agents' sandboxes and containers make them.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { CLI, HANG_MS, type TestProject } from './project';

/** Killing `unshare` ends all that is inside. */
const UNSHARE = ['unshare', '--map-root-user', '--pid', '--fork', '--kill-child', '--mount'];

export const SANDBOXES = {
  none: [],
  container: [...UNSHARE, '--mount-proc'],
  /** Its `/proc` shows other processes under its own ids. */
  outerProc: UNSHARE,
  withoutProc: [...UNSHARE, 'sh', '-c', 'mount -t tmpfs none /proc && exec "$@"', 'sh'],
  /** It shares nothing that it can write, but for the work tree. */
  readOnlyGit: [
    ...UNSHARE,
    '--mount-proc',
    'sh',
    '-c',
    'mount --bind -o ro .git .git && TMPDIR=$(mktemp -d -p "$HOME") exec "$@"',
    'sh',
  ],
} satisfies Record<string, string[]>;

export function needsSandboxes() {
  before(function () {
    const [program = '', ...args] = SANDBOXES.container;
    if (spawnSync(program, [...args, 'true']).status !== 0) this.skip();
  });
}

/** In a process group of its own, so that `signal` reaches all of it. */
export function startIn(sandbox: keyof typeof SANDBOXES, project: TestProject, words: string[]) {
  const [program = '', ...args] = [...SANDBOXES[sandbox], ...words];
  const child = spawn(program, args, { cwd: project.dir, env: project.env, detached: true });
  const exit = once(child, 'close').then(([status]) => status as number | null);
  const signal = (name: NodeJS.Signals) => process.kill(-Number(child.pid), name);
  const kill = async () => {
    if (child.exitCode === null && child.signalCode === null) signal('SIGKILL');
    await exit;
  };
  return { child, exit, signal, kill };
}

export function batonIn(sandbox: keyof typeof SANDBOXES, project: TestProject, ...args: string[]) {
  const [program = '', ...rest] = [...SANDBOXES[sandbox], process.execPath, CLI, ...args];
  return spawnSync(program, rest, { cwd: project.dir, env: project.env, encoding: 'utf8', timeout: HANG_MS });
}
