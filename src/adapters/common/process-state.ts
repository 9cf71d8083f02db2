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
