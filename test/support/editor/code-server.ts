// Runs code-server on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../scratch';
import type { Profile } from './profile';

/** It brings its own Node, which must come first. */
export function codeServerEnvironment(program: string, env: NodeJS.ProcessEnv) {
  return { ...env, PATH: `${path.dirname(program)}${path.delimiter}${env.PATH}`, EXTENSIONS_GALLERY: '{}' };
}

/** Leaves out all other built-in extensions, which cost time in each window. It knows only conda-forge's layout. */
export function builtInFlags(program: string, names: string[]) {
  const all = path.resolve(program, '../../share/code-server/lib/vscode/extensions');
  if (!existsSync(all)) return [];
  const chosen = scratchFolder('built-in');
  for (const name of names) symlinkSync(path.join(all, name), path.join(chosen, name));
  return ['--builtin-extensions-dir', chosen];
}

/** Without `PASSWORD` in the environment, anyone on this machine gets a shell, so that is for tests only. */
export async function startCodeServer(program: string, profile: Profile, env: NodeJS.ProcessEnv, flags: string[] = []) {
  const args = [
    '--auth',
    env.PASSWORD ? 'password' : 'none',
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--ignore-last-opened',
    ...profile.args,
    ...flags,
  ];
  const child = spawn(program, args, {
    env: codeServerEnvironment(program, env),
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const kill = () => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  };
  // First, since removing the scratch folders is slow and may be cut short.
  process.prependOnceListener('exit', kill);

  let output = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const address = /listening on (http:\/\/[\d.:]+)/.exec(output)?.[1];
        if (address) resolve(address);
      });
    }
    child.on('error', reject).on('exit', () => reject(new Error(`code-server ended:\n${output}`)));
  });
  return {
    url,
    async stop() {
      const exited = child.exitCode === null && once(child, 'exit');
      kill();
      process.off('exit', kill);
      await exited;
    },
  };
}
