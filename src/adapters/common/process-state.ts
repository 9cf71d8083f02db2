import { hasCode } from '../../base/errors';
import type { ProcessState } from '../sessions';

/** The state of the process whose id an agent has recorded. */
export function stateOfProcess(pid = 0): ProcessState {
  if (pid <= 0) return 'unknown';
  try {
    process.kill(pid, 0);
    return 'running';
  } catch (error) {
    return hasCode(error, 'ESRCH') ? 'gone' : 'unknown';
  }
}

/** The state of a session that several processes may have open. */
export function stateOfAny(states: readonly ProcessState[]): ProcessState {
  return (['running', 'unknown', 'gone'] as const).find((state) => states.includes(state)) ?? 'unknown';
}
