// Tells whether a work tree has changed, for the price of one `git status`. A hook has no time to load simple-git.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { stampNow } from '../base/stamp';
import { gitEnvironment, QUIETLY } from './environment';

const FLAGS = ['--porcelain=v2', '--branch', '--no-ahead-behind', '-z', '--no-renames', '--untracked-files=all'];
const CHANGED = /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.+)$/s;

export interface TreeStamp {
  value: number;
  /** Something is uncommitted. */
  isDirty: boolean;
}

/** `top` is the top of the work tree, and `root` the folder in it that counts. Undefined if git fails. */
export function stampTree(top: string, root: string): TreeStamp | undefined {
  const { status, stdout } = spawnSync('git', ['-C', root, ...QUIETLY, 'status', ...FLAGS, '--', '.'], {
    // Windows looks for a program in the working folder first, so that must not be the repository.
    cwd: path.dirname(process.execPath),
    env: gitEnvironment(),
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    stdio: ['ignore', 'pipe', 'ignore'],
    windowsHide: true,
  });
  if (status !== 0) return undefined;
  // A file that was changed already is listed the same after a second change, so its own time counts too.
  const changed = stdout.split('\0').flatMap((record) => CHANGED.exec(record)?.[1] ?? []);
  return {
    value: checksum(stdout + stampNow(changed.map((name) => path.join(top, name)))),
    isDirty: changed.length > 0,
  };
}

/** FNV-1a. Loading `node:crypto` would take as long as git does. */
function checksum(text: string): number {
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 0x01000193);
  return sum;
}
