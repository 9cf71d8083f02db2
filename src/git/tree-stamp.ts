// Detects whether a work tree has changed, with one `git status`. Loading simple-git would slow the hook down.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { checksum } from '../base/checksum';
import { stampSync } from '../base/stamp';
import { gitEnvironment, NO_HOOKS_ARGS, STATUS_FLAGS } from './environment';

const CHANGED = /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.+)$/s;

export interface TreeStamp {
  value: number;
  isDirty: boolean;
}

/** `top` is the top of the work tree, and `root` the project's folder in it. Undefined if git fails. */
export function stampTree(top: string, root: string): TreeStamp | undefined {
  const { status, stdout } = spawnSync('git', ['-C', root, ...NO_HOOKS_ARGS, 'status', ...STATUS_FLAGS, '--', '.'], {
    // Windows looks for a program in the working folder first, so that must not be the repository.
    cwd: path.dirname(process.execPath),
    env: gitEnvironment(),
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'ignore'],
    windowsHide: true,
  });
  if (status !== 0) return undefined;
  // A second change to a modified file does not change the status output, so the files' times are included.
  const changed = stdout.split('\0').flatMap((record) => CHANGED.exec(record)?.[1] ?? []);
  return {
    value: checksum(stdout + stampSync(changed.map((name) => path.join(top, name)))),
    isDirty: changed.length > 0,
  };
}
