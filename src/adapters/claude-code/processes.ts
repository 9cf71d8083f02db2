// Claude Code keeps `sessions/<pid>.json` in its home while it runs. The file remains if the process is killed.
import { existsSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { numberAt, stringAt } from '../../base/json';
import { jsonOf, namesIn } from '../common/files';
import { stateOfAny, stateOfProcess } from '../common/process-state';
import type { ProcessState } from '../sessions';

const NAMESPACE = '/proc/self/ns/pid';

export function sessionOfProcess(home: string, pid: number): string | undefined {
  return stringAt(jsonOf(path.join(home, 'sessions', `${pid}.json`)), 'sessionId');
}

export function processOf(home: string, id: string): ProcessState {
  const folder = path.join(home, 'sessions');
  const namespace = existsSync(NAMESPACE) ? readlinkSync(NAMESPACE) : '';
  const states = namesIn(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => jsonOf(path.join(folder, name)))
    .filter((file) => stringAt(file, 'sessionId') === id)
    // A process id means nothing in another PID namespace.
    .map((file) =>
      stringAt(file, 'pidDomain')?.endsWith(namespace) === false ? 'unknown' : stateOfProcess(numberAt(file, 'pid')),
    );
  return stateOfAny(states);
}
