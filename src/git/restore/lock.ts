import path from 'node:path';
import { isAlive } from '../../base/life-sign';
import type { Repository } from '../repository';

export function restoreLock(repo: Repository): string {
  return path.join(repo.privateDir, 'restore.lock');
}

/** Whether the process that began a restore is still at it, here or in another sandbox. */
export function isRestoring(repo: Repository | undefined, identity: string): boolean {
  return repo !== undefined && isAlive(identity, restoreLock(repo));
}
