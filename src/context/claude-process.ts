// Claude Code keeps `sessions/<pid>.json` in its home while it runs, and a kill leaves that file behind.
import { readdir, readFile, readlink } from 'node:fs/promises';
import path from 'node:path';
import { hasCode } from '../base/errors';
import { numberAt, stringAt, tryParse } from '../base/json';
import type { ProcessState } from './agent';

export async function claudeProcess(home: string, id: string): Promise<ProcessState> {
  const folder = path.join(home, 'sessions');
  const names = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith('.json'));
  const files = await Promise.all(
    names.map((name) => readFile(path.join(folder, name), 'utf8').then(tryParse, String)),
  );
  const namespace = await readlink('/proc/self/ns/pid').catch(() => '');
  const states = files.filter((file) => stringAt(file, 'sessionId') === id).map((file) => stateOf(file, namespace));
  return (['running', 'unknown', 'gone'] as const).find((state) => states.includes(state)) ?? 'unknown';
}

function stateOf(file: unknown, namespace: string): ProcessState {
  const pid = numberAt(file, 'pid') ?? 0;
  // A process id means nothing in another PID namespace.
  if (pid <= 0 || stringAt(file, 'pidDomain')?.endsWith(namespace) === false) return 'unknown';
  try {
    process.kill(pid, 0);
    return 'running';
  } catch (error) {
    return hasCode(error, 'ESRCH') ? 'gone' : 'unknown';
  }
}
